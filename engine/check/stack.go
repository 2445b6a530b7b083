package check

import (
	"fmt"

	"hearth/engine/hot"
	"hearth/engine/resource"
)

// stack is a checked template.
type stack struct {
	resources map[string]*sample
	size      int // of the whole subtree
}

// stackKey is all that the check of a nested stack depends on.
type stackKey struct {
	template             *hot.Template
	env                  *hot.Environment
	parameters, metadata string
	depth                int
}

func (c *checker) root() *stack {
	t := c.bundle.Root
	top := level{env: c.bundle.Env, name: c.StackName}
	at := site{locate: func(...string) hot.Position { return hot.Position{File: t.File} }}
	scope, problems := c.bind(t, top, top.env.Parameters, nil)
	c.report(at, problems, refusal)
	if scope == nil {
		scope = c.bindUnknown(t, top, nil)
	}
	return c.stack(scope, top, at)
}

func (c *checker) bind(t *hot.Template, l level, parameters *hot.Map, facade *hot.Definition) (*hot.Scope, hot.Problems) {
	scope, problems := t.Bind(hot.Inputs{
		Parameters: parameters, Defaults: l.env.ParameterDefaults, Facade: facade,
		StackName: l.name, StackID: c.StackID, Project: c.Project, Partial: c.Partial && l.depth == 0,
	})
	if problems.Err() != nil {
		scope = nil
	}
	return scope, problems
}

// bindUnknown binds a template whose parameters are at fault as if they were unknown, so that the rest
// of it is still checked. It gives nil if the fault lies elsewhere.
func (c *checker) bindUnknown(t *hot.Template, l level, facade *hot.Definition) *hot.Scope {
	unknown := hot.NewMap()
	for _, p := range t.Parameters {
		unknown.Set(p.Name, hot.Unknown{})
	}
	scope, _ := c.bind(t, l, unknown, facade)
	return scope
}

// nested checks the stack in a resource.
func (c *checker) nested(s resource.Spec, parent level, at site) *stack {
	l := parent.below(s)
	key := stackKey{s.Template, l.env, string(hot.MarshalValue(s.Parameters)), string(hot.MarshalValue(s.Metadata)), l.depth}
	if done := c.checked[key]; done != nil {
		return done
	}
	scope, problems := c.bind(s.Template, l, s.Parameters, &s.Definition)
	weight := refusal
	if scope == nil {
		if scope = c.bindUnknown(s.Template, l, &s.Definition); scope != nil {
			weight = parent.valueSeverity()
		}
	}
	for _, problem := range problems {
		c.report(at, atProperty(problem, s, at), weight)
	}
	done := c.stack(scope, l, at)
	if problems.Err() == nil {
		c.checked[key] = done
	}
	return done
}

// atProperty moves a problem with a parameter's value to the property that gave the value.
func atProperty(problem hot.Problem, s resource.Spec, at site) hot.Problem {
	for _, p := range s.Template.Parameters {
		if p.Position == problem.Position && s.Parameters.Has(p.Name) {
			problem.Position = at.locate("properties", p.Name)
		}
	}
	return problem
}

func (c *checker) stack(scope *hot.Scope, l level, owner site) *stack {
	s := &stack{resources: map[string]*sample{}}
	if scope == nil {
		return s
	}
	for _, r := range scope.Resources() {
		at := site{owner.child(r.Name), r.Locate}
		if r.Line == 0 { // in a template that a type composed
			at.locate = func(...string) hot.Position { return owner.locate("properties") }
		}
		made := c.resource(c.declare(scope, r, s, l, at), l, at)
		s.resources[r.Name] = made
		if !c.fits(&s.size, 1+made.size, at) || c.halted {
			return s
		}
	}
	for _, o := range scope.Template.Outputs {
		at := site{owner.child("outputs." + o.Name), func(...string) hot.Position { return o.Position }}
		with := &resolver{stack: s}
		_, err := scope.Output(o, with)
		// An output that fails does not fail its stack, but one that names no attribute is refused.
		c.report(at, err, with.severity(warning))
		c.report(at, with.doubts(), warning)
	}
	return s
}

// declare evaluates a declaration. Where that fails, it gives as much as the check can go on with.
func (c *checker) declare(scope *hot.Scope, r *hot.Resource, s *stack, l level, at site) hot.Definition {
	with := &resolver{stack: s}
	d, err := scope.Define(r, with)
	c.report(at, with.doubts(), warning)
	if err == nil {
		return d
	}
	open := hot.Definition{Name: r.Name, Type: r.Type, File: scope.Template.File, Open: true}
	weight := with.severity(l.valueSeverity())
	if spec, _ := c.Catalog.Define(c.bundle, l.env, open); spec.Kind != nil && spec.Kind.Inert() {
		weight = warning
	}
	c.report(at, err, weight)
	if d, err = scope.Define(r, &resolver{}); err != nil {
		return open
	}
	return d
}

// tooDeep refuses a stack nested in one that is already at the limit.
func (c *checker) tooDeep(l level, at site) bool {
	if l.depth < c.MaxDepth {
		return false
	}
	c.halt(at, fmt.Sprintf("nests deeper than the limit of %d levels, where each group and each template is one; does a template include itself?", c.MaxDepth))
	return true
}
