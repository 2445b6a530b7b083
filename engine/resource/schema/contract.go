package schema

import "hearth/engine/hot"

// Resolve checks values, coerces them as Heat does and fills in defaults. Marks are kept, and an Unknown passes.
// A property with no value and no default is left out. The error is Faults.
func (p Properties) Resolve(values *hot.Map) (*hot.Map, error) { panic("todo") }

// Fault is one bad value. Path leads to it from the resource's declaration, as in ("properties", "min_size").
type Fault struct {
	Path    []string
	Message string
}

func (f Fault) Error() string { panic("todo") }

// Faults is every bad value of one resource.
type Faults []Fault

func (f Faults) Error() string { panic("todo") }

// Bad is the error for one bad property; path is dotted, as in "health_check.path".
func Bad(path, format string, args ...any) error { panic("todo") }
