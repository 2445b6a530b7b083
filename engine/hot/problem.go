package hot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Position is a place in a file. Lines and columns count from 1, and columns count characters.
type Position struct {
	File         string
	Line, Column int
}

// Where gives "file:line:column", leaving out the parts that are not known.
func (p Position) Where() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", cmp.Or(p.File, "template"), p.Line, p.Column)
}

// Problem is one fault in a template. Error gives "file:line:column: message". It never quotes a secret.
type Problem struct {
	Position
	Message string
	Warning bool
	// Kind is Heat's error.type for this fault; empty means StackValidationFailed.
	Kind string
	// Missing is the key that Source.Files lacks, when that is the fault.
	Missing string
	// Cause is the error behind the fault, such as a Resolver's, if there is one.
	Cause error `json:"-"`
}

// Unwrap gives the cause.
func (p Problem) Unwrap() error { return p.Cause }

func (p Problem) Error() string {
	message := p.Message
	if p.Warning {
		message = "warning: " + message
	}
	if where := p.Where(); where != "" {
		return where + ": " + message
	}
	return message
}

// Problems is every fault found, in file order.
type Problems []Problem

// Error gives one line for each problem.
func (p Problems) Error() string { return strings.Join(convert(p, Problem.Error), "\n") }

// Unwrap lets errors.As find the first Problem that is more than a warning.
func (p Problems) Unwrap() []error {
	var errs []error
	for _, problem := range p {
		if !problem.Warning {
			errs = append(errs, problem)
		}
	}
	return errs
}

// Err is p if it holds more than warnings, else nil.
func (p Problems) Err() error {
	if slices.ContainsFunc(p, func(problem Problem) bool { return !problem.Warning }) {
		return p
	}
	return nil
}

// Sorted puts the problems in file order and drops repeats. It reuses p.
func (p Problems) Sorted() Problems {
	slices.SortStableFunc(p, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(p, func(a, b Problem) bool { return a.Position == b.Position && a.Message == b.Message })
}

// Heat's error.type values.
const (
	kindUnreadable = "HTTPBadRequest"
	kindLimit      = "RequestLimitExceeded"
	kindVersion    = "InvalidTemplateVersion"
	kindSection    = "InvalidTemplateSection"
	kindSchema     = "InvalidSchemaError"
	kindReference  = "InvalidTemplateReference"
	kindCycle      = "CircularDependencyException"
	kindMissing    = "UserParameterMissing"
	kindUnknown    = "UnknownUserParameter"
	kindImmutable  = "ImmutableParameterModified"
)

// report collects the problems of one file, up to maxProblems errors and as many warnings.
type report struct {
	file             string
	problems         Problems
	errors, warnings int
	stalled          bool // a pattern ran out of time, so no more values are checked
}

func (r *report) add(p Problem) {
	count := &r.errors
	if p.Warning {
		count = &r.warnings
	}
	if *count++; *count <= maxProblems {
		r.problems = append(r.problems, p)
	}
}

func (r *report) full() bool { return r.errors >= maxProblems }

func (r *report) position(at spot) Position { return Position{r.file, int(at.line), int(at.column)} }

func (r *report) errorf(at spot, format string, args ...any) { r.refuse("", at, format, args...) }

func (r *report) refuse(kind string, at spot, format string, args ...any) {
	r.add(Problem{Position: r.position(at), Kind: kind, Message: fmt.Sprintf(format, args...)})
}

func (r *report) warnf(at spot, format string, args ...any) {
	r.add(Problem{Position: r.position(at), Warning: true, Message: fmt.Sprintf(format, args...)})
}

// hint is DidYouMean among a map's keys. It costs nothing once the report is full.
func (r *report) hint(name string, among *Map) string {
	if r.full() {
		return ""
	}
	return DidYouMean(name, among.Keys())
}

// allowKeys refuses each key of a map that is not among the allowed ones.
func (r *report) allowKeys(kind, where string, n *node, allowed []string) {
	for f := range n.fields() {
		if !slices.Contains(allowed, f.name) && !r.full() {
			hint := cmp.Or(DidYouMean(f.name, allowed), "; its keys are "+strings.Join(allowed, ", "))
			r.refuse(kind, f.key, "%s cannot have the key %s%s", where, quote(f.name), hint)
		}
	}
}
