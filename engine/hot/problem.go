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
}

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
	return slices.Compact(p)
}

// Suggest gives the candidate that name is most likely a misspelling of, or "" if none is close.
func Suggest(name string, candidates []string) string {
	if len(name) > 200 {
		return ""
	}
	typed := []rune(strings.ToLower(name))
	best, limit := "", min(max(1, len(typed)/3), 3)+1
	for _, candidate := range candidates {
		if candidate == name || len(candidate) > len(name)+4*limit {
			continue
		}
		d := editDistance(typed, []rune(strings.ToLower(candidate)))
		if d < len(typed) && (d < limit || d == limit && best != "" && candidate < best) {
			best, limit = candidate, d
		}
	}
	return best
}

// DidYouMean is the end of a message about an unknown name: `; did you mean "x"?`, or "".
func DidYouMean(name string, candidates []string) string {
	if best := Suggest(name, candidates); best != "" {
		return fmt.Sprintf("; did you mean %q?", best)
	}
	return ""
}

// editDistance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func editDistance(a, b []rune) int {
	n := len(b) + 1
	rows := make([]int, 3*n)
	older, old, row := rows[:n], rows[n:2*n], rows[2*n:]
	for j := range old {
		old[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			change := old[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, old[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, old, row = old, row, older
	}
	return old[len(b)]
}
