package schema

import (
	"fmt"
	"strings"
)

// Fault is one bad value. Path leads to it from the resource's declaration, as in ("properties", "min_size").
type Fault struct {
	Path    []string
	Message string
	Cause   Cause
}

// Cause is the sort of a fault.
type Cause int

// The sorts of fault.
const (
	BadValue Cause = iota // it breaks a constraint or a rule
	BadKind               // it cannot be coerced
	BadName               // there is no such property, or it is not supported
	Absent                // a required property is not given
)

func (f Fault) Error() string {
	if len(f.Path) == 0 {
		return f.Message
	}
	return strings.Join(f.Path, ".") + ": " + f.Message
}

// Faults is every bad value of one resource.
type Faults []Fault

func (f Faults) Error() string {
	lines := make([]string, len(f))
	for i, fault := range f {
		lines[i] = fault.Error()
	}
	return strings.Join(lines, "\n")
}

// Unwrap gives each fault as an error.
func (f Faults) Unwrap() []error {
	errs := make([]error, len(f))
	for i, fault := range f {
		errs[i] = fault
	}
	return errs
}

// Err is f, or nil if it is empty.
func (f Faults) Err() error {
	if len(f) == 0 {
		return nil
	}
	return f
}

// Bad is the error for one bad property; path is dotted, as in "health_check.path".
func Bad(path, format string, args ...any) error {
	return Faults{{Path: strings.Split("properties."+path, "."), Message: fmt.Sprintf(format, args...)}}
}
