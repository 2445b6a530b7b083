// Package hot is the template language: Heat's HOT and CloudFormation formats, their parameters,
// functions and environments. It does no I/O and reads no clock.
//
// A value is nil, a bool, an int64, a float64, a string, a []any, a *Map, a Secret or an Unknown.
// Values are never changed once built, so they are shared freely.
package hot

// Secret marks a value that must not be shown. It may sit at any depth of another value,
// and the result of a function that read one is marked too.
type Secret struct{ Value any }

// Unknown stands for a value that does not exist yet, such as the id of a resource being replaced.
// The result of a function that needs one is Unknown too.
//
// With a Label it is a rehearsal's placeholder, which never gets a value: it equals a placeholder
// of the same label, and a function of placeholders derives its label from its arguments.
type Unknown struct{ Label string }
