// Package fault holds the few kinds of error that callers act on. Handlers map them to HTTP once.
package fault

import "fmt"

// Code is a kind of error.
type Code int

// The kinds of error.
const (
	Invalid Code = iota + 1
	Forbidden
	NotFound
	Conflict
	Unavailable // the store cannot be written, or the server is stopping
)

// Error is an error that is the caller's to mend.
type Error struct {
	Code Code
	// Kind is Heat's error.type, where the code alone does not tell it.
	Kind    string
	Message string
}

func (e *Error) Error() string { return e.Message }

// New makes an error of a given kind.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Named gives the error its Kind.
func (e *Error) Named(kind string) *Error {
	e.Kind = kind
	return e
}

// Kinds that Heat lacks.
const (
	StalePlan = "StalePlan"
	Vetoed    = "ScaleInVetoed"
)
