// Package check validates a bundle before anything is made from it, and reads a bundle's files from a folder.
//
// References and attributes are unknown to the check. It goes into every nested template and into one
// sample member of each group, so its cost follows the size of the templates and not that of the groups.
package check

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
)

// The limits that apply where Options leaves them at 0.
const (
	DefaultMaxDepth     = 5
	DefaultMaxResources = 500_000
)

// Options says what a bundle is checked against.
type Options struct {
	Catalog                     *resource.Catalog
	StackName, StackID, Project string
	// Timeout is the stack's, which delays and pauses must fit.
	Timeout                time.Duration
	MaxDepth, MaxResources int
	// Partial takes a parameter with no value as unknown, and a template at a URL that is not in the bundle too.
	Partial bool
	// Strict makes an error of a bad value below the root stack. Heat accepts such a template and then fails
	// the resource, so by default it is a warning, unless the bundle uses a type that only hearth has.
	Strict bool
	// Admit refuses a type by giving an error. Nil admits all.
	Admit func(*resource.Type) error
	// Visit, if set, is called for each spec that is free of faults. An error becomes a problem at that resource.
	Visit func(resource.Spec) error
	// Lookup, if set, is called for each parameter value that must name something in a cloud.
	// An error becomes a problem at that parameter, so it must not quote a secret value.
	Lookup func(hot.Lookup) error
	// Now, if set, is the time that a parameter with the constraint "expiration" must lie after.
	Now time.Time
}

// Report is what a check found.
type Report struct {
	Problems hot.Problems
	// Missing lists the files that are named and absent. The caller may fetch them and ask again.
	Missing []string
	// Resources counts the resources of the whole tree, as far as the sizes of its groups are known.
	Resources int
}

// Bundle checks a bundle.
func Bundle(b *hot.Bundle, o Options) Report {
	o.MaxDepth = cmp.Or(o.MaxDepth, DefaultMaxDepth)
	o.MaxResources = cmp.Or(o.MaxResources, DefaultMaxResources)
	c := newChecker(b, o)
	root := c.root()
	if c.Strict {
		for _, i := range c.late {
			c.problems[i].Warning = false
		}
	}
	slices.Sort(c.missing)
	return Report{Problems: c.problems.Sorted(), Missing: slices.Compact(c.missing), Resources: root.size.all}
}

// checker is the state of one check.
type checker struct {
	Options
	bundle *hot.Bundle

	problems hot.Problems
	late     []int // the problems that are warnings unless the check is strict
	seen     map[finding]bool
	told     [warning + 1]int
	missing  []string

	// checked holds each nested stack by what decides its outcome, so that a template that is used
	// many times in the same way is checked once.
	checked map[stackKey]*stack
	steps   int
	halted  bool
	// blind takes the parameters of every nested template as unknown.
	blind bool
}

func newChecker(b *hot.Bundle, o Options) *checker {
	return &checker{Options: o, bundle: b, seen: map[finding]bool{}, checked: map[stackKey]*stack{}}
}

// level is one stack of the tree, as the resources in it see it.
type level struct {
	env   *hot.Environment
	name  string
	depth int
	// doubtful is true at and below a resource whose condition is undecided, and which may never exist.
	doubtful bool
}

func (l level) below(s resource.Spec) level {
	return level{l.env.Child(s.Name, s.Type), l.name + "-" + s.Name, l.depth + 1, l.doubtful}
}

// valueSeverity is how much a bad value in this stack weighs.
func (l level) valueSeverity() severity {
	if l.depth > 0 {
		return late
	}
	return refusal
}

// site is where a resource is declared.
type site struct {
	path   string // as in "web/0/server"
	locate func(part ...string) hot.Position
	// gravest is the most that a problem here can weigh.
	gravest severity
}

// firm is the site for a problem that is a refusal wherever it is.
func (s site) firm() site {
	s.gravest = refusal
	return s
}

func (s site) child(name string) string { return strings.TrimPrefix(s.path+"/"+name, "/") }
