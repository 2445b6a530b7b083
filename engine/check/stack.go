package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
)

// stack is a checked template.
type stack struct {
	resources map[string]*sample
	size      count // of the whole subtree
}

// stackKey is all that the check of a nested stack depends on.
type stackKey struct {
	template *hot.Template
	env      *hot.Environment
	inputs   string
	depth    int
	doubtful bool
}

// maxRemembered bounds the memory that a check spends on stacks that it may meet again.
const maxRemembered = 10_000

func (c *checker) root() *stack {
	t := c.bundle.Root
	top := level{env: c.bundle.Env, name: c.StackName}
	at := site{locate: func(...string) hot.Position { return hot.Position{File: t.File} }}
	scope, problems := c.bind(t, c.inputs(top, top.env.Parameters))
	c.report(at, problems, refusal)
	return c.stack(scope, top, at)
}

func (c *checker) inputs(l level, parameters *hot.Map) hot.Inputs {
	return hot.Inputs{
		Parameters: parameters, Defaults: l.env.ParameterDefaults, Now: c.Now,
		StackName: l.name, StackID: c.StackID, Project: c.Project, Partial: c.Partial && l.depth == 0 || c.blind,
	}
}

func (c *checker) bind(t *hot.Template, in hot.Inputs) (*hot.Scope, hot.Problems) {
	scope, problems := t.Bind(in)
	if c.Lookup == nil {
		return scope, problems
	}
	for _, lookup := range scope.Lookups() {
		if err := c.Lookup(lookup); err != nil {
			message := fmt.Sprintf("parameters.%s: %v", lookup.Parameter.Name, err)
			problems = append(problems, hot.Problem{Position: lookup.Parameter.Position, Message: message})
		}
	}
	return scope, problems
}

// nested checks the stack in a resource.
func (c *checker) nested(s resource.Spec, parent level, at site) *stack {
	l := parent.below(s)
	if c.blind {
		s.Parameters, s.Metadata = hot.NewMap(), nil
	}
	key := stackKey{s.Template, l.env, string(hot.MarshalValue([]any{s.Parameters, s.Metadata})), l.depth, l.doubtful}
	if done := c.checked[key]; done != nil {
		return done
	}
	c.report(at, s.Template.Problems, refusal)
	inputs := c.inputs(l, s.Parameters)
	inputs.Facade = &s.Definition
	scope, problems := c.bind(s.Template, inputs)
	for _, problem := range problems {
		i := slices.IndexFunc(s.Template.Parameters, func(p *hot.Parameter) bool { return p.Position == problem.Position })
		if i < 0 {
			c.report(at, problem, refusal)
			continue
		}
		// A bad value is told at the property that gave it.
		if name := s.Template.Parameters[i].Name; s.Parameters.Has(name) {
			problem.Position = at.locate("properties", name)
		}
		c.report(at, problem, parent.valueSeverity())
	}
	done := c.stack(scope, l, at)
	if problems == nil && len(c.checked) < maxRemembered {
		c.checked[key] = done
	}
	return done
}

func (c *checker) stack(scope *hot.Scope, l level, owner site) *stack {
	s := &stack{resources: map[string]*sample{}}
	for _, r := range scope.Resources() {
		at := site{owner.child(r.Name), r.Locate, owner.gravest}
		if r.Line == 0 { // in a template that a type composed
			at.locate = func(...string) hot.Position { return owner.locate("properties") }
		}
		here := l
		here.doubtful = l.doubtful || scope.Undecided(r)
		with := &resolver{stack: s}
		d, err := scope.Define(r, with)
		made := c.resource(d, here, at)
		if made.kind == nil || !made.kind.Inert() {
			c.report(owner, err, l.valueSeverity())
		}
		if with.referred && made.kind != nil {
			c.checkReferences(scope, r, s, here, at)
		}
		if s.resources[r.Name] = made; !here.doubtful {
			s.size.add(made.size, 1)
		}
		if !c.fits(s.size, at) {
			return s
		}
	}
	c.outputs(scope, s, owner)
	return s
}

// checkReferences finds a get_resource where no string will do, as in "networks: {get_resource: net}".
func (c *checker) checkReferences(scope *hot.Scope, r *hot.Resource, s *stack, l level, at site) {
	d, _ := scope.Define(r, &resolver{stack: s, asText: true}) // its faults have been told, or come of that text
	_, err := c.Catalog.Define(c.bundle, l.env, d)
	faults, _ := errors.AsType[schema.Faults](err)
	for _, fault := range faults {
		if fault.Cause == schema.BadKind && strings.Contains(fault.Message, referenceText) {
			fault.Message, _, _ = strings.Cut(fault.Message, ", not ")
			fault.Message += ", and get_resource gives a string"
			c.report(at, fault, l.valueSeverity())
		}
	}
}

func (c *checker) outputs(scope *hot.Scope, s *stack, owner site) {
	with := &resolver{stack: s}
	for _, o := range scope.Template.Outputs {
		_, err := scope.Output(o, with)
		problems, _ := errors.AsType[hot.Problems](err)
		for _, problem := range problems {
			if problem.Missing != "" {
				c.report(owner, problem, late)
			} else {
				c.report(owner, problem, warning) // an output that fails does not fail its stack
			}
		}
	}
}

// tooDeep reports whether a stack is at the limit of nesting, and refuses one more that is sure to exist.
func (c *checker) tooDeep(l level, at site) bool {
	if l.depth >= c.MaxDepth && !l.doubtful {
		c.halt(at, fmt.Sprintf("nests deeper than the limit of %d levels, where each group and each template is one; does a template include itself?", c.MaxDepth))
	}
	return l.depth >= c.MaxDepth
}
