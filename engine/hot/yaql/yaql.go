// Package yaql parses and evaluates the query language of the template function of the same name.
//
// A value is nil, a bool, an int64, a float64, a string, a []any or a *Dict. A value of any other
// type that is comparable passes through an expression untouched.
package yaql

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dlclark/regexp2/v2"
)

const (
	maxLength = 64 << 10
	maxDepth  = 200
	// maxWork bounds one evaluation: each step costs stepCost, and each byte of text that is made or searched costs 1.
	maxWork  = 192 << 20
	stepCost = 48
	// maxMatching bounds the time in regular expressions, whose work cannot be counted.
	maxMatching = 2 * time.Second
)

// ErrLimit says that an expression needs more work, memory or nesting than is allowed.
var ErrLimit = errors.New("the expression does more work than the limit allows")

// UnknownFunction is the error of a call to a function that this package does not have.
type UnknownFunction struct{ Name string }

func (u *UnknownFunction) Error() string { return fmt.Sprintf("there is no function %q", u.Name) }

// unsupported lists yaql's functions that are left out: those of time and chance, whose results a
// plan could not foresee, and those that make endless sequences.
var unsupported = []string{
	"now", "datetime", "timespan", "localtz", "utctz", "isDatetime", "isTimespan", "random",
	"sequence", "cycle", "generate", "generateMany", "call", "characters",
}

// Functions lists the names of the functions, sorted.
func Functions() []string { return slices.Sorted(maps.Keys(functions)) }

// Expression is a parsed expression. It is safe for concurrent use.
type Expression struct{ root node }

// Parse reads an expression. It refuses, by name, a function of yaql that this package leaves out.
func Parse(text string) (x *Expression, err error) {
	defer catch(&err)
	if len(text) > maxLength {
		fail("the expression is longer than the limit of %d KiB", maxLength>>10)
	}
	p := parser{text: text}
	p.advance()
	root := p.expression(0)
	p.expect("")
	return &Expression{root}, nil
}

// Evaluate gives the value of the expression, with $ set to input.
func (x *Expression) Evaluate(input any) (result any, err error) {
	defer catch(&err)
	m := &machine{}
	return m.finish(m.eval(x.root, &scope{args: []any{input}}), 0), nil
}

// failure carries an error up to Parse or Evaluate, which is as far as its panic goes.
type failure struct{ err error }

func fail(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

func catch(err *error) {
	if r := recover(); r != nil {
		f, ok := r.(failure)
		if !ok {
			panic(r)
		}
		*err = f.err
	}
}

// machine is the state of one evaluation.
type machine struct {
	work, depth int
	matching    time.Duration
	patterns    map[string]*regexp2.Regexp
}

func (m *machine) spend(n int) {
	if m.work += n; n < 0 || n > maxWork || m.work > maxWork {
		panic(failure{ErrLimit})
	}
}

// reserve pays for count things of a size, before they are made.
func (m *machine) reserve(count, size int) {
	m.spend(max(0, min(count, maxWork+1)) * min(size, maxWork+1))
}

// descend pays for one value in a walk over nested ones.
func (m *machine) descend(depth int) {
	if m.spend(stepCost); depth > maxDepth {
		panic(failure{ErrLimit})
	}
}
