package schema

import (
	"fmt"
	"strings"
)

// Fault is one bad value. Path leads to it from the resource's declaration, as in ("properties", "min_size").
type Fault struct {
	Path    []string
	Message string
	// Name is true when the name at the end of Path is at fault, whatever its value.
	Name bool
	// Absent is true when a required property is not given.
	Absent bool
}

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
