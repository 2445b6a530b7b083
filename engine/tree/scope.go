package tree

import (
	"fmt"
	"sync"

	"hearth/engine/hot"
	"hearth/engine/resource"
)

// binding is what follows from a stack's revision and definition. It is worked out once, when first needed.
type binding struct {
	revision   int
	definition *hot.Definition

	envOnce   sync.Once
	env       *hot.Environment
	scopeOnce sync.Once
	scope     *hot.Scope
	err       error
}

func (b *binding) fits(s *Stack) bool {
	return b != nil && b.revision == s.Revision && b.definition == s.Definition
}

// Env is the environment as the stack sees it.
func (t *Tree) Env(s *Stack) *hot.Environment {
	s.binding.envOnce.Do(func() { s.binding.env = t.derivedEnv(s, s.Revision) })
	return s.binding.env
}

// EnvAt is the environment as the stack would see it at a revision.
func (t *Tree) EnvAt(s *Stack, revision int) *hot.Environment {
	if s.Revision == revision {
		return t.Env(s)
	}
	return t.derivedEnv(s, revision)
}

func (t *Tree) derivedEnv(s *Stack, revision int) *hot.Environment {
	if s.Parent == "" {
		return t.revisions[revision].Bundle.Env
	}
	return t.EnvAt(t.Stack(s.Parent), revision).Child(s.Definition.Name, s.Definition.Type)
}

// Define resolves a definition in a stack, with the files and the environment of a revision.
func (t *Tree) Define(in *Stack, revision int, d hot.Definition) (resource.Spec, error) {
	return t.Catalog.Define(t.revisions[revision].Bundle, t.EnvAt(in, revision), d)
}

// Scope gives the stack's template, bound to its parameters. A group has none.
func (t *Tree) Scope(s *Stack) (*hot.Scope, error) { return t.ScopeFrom(s, nil) }

// ScopeFrom is Scope for a caller that has already resolved the stack's definition.
func (t *Tree) ScopeFrom(s *Stack, spec *resource.Spec) (*hot.Scope, error) {
	s.binding.scopeOnce.Do(func() { s.binding.scope, s.binding.err = t.bind(s, spec) })
	return s.binding.scope, s.binding.err
}

func (t *Tree) bind(s *Stack, spec *resource.Spec) (*hot.Scope, error) {
	bundle, env := t.revisions[s.Revision].Bundle, t.Env(s)
	template := bundle.Root
	inputs := hot.Inputs{
		Parameters: env.Parameters, Defaults: env.ParameterDefaults,
		StackName: s.Name, StackID: s.ID, Project: t.root.Root.Project, Facade: s.Definition,
	}
	if rehearsal := t.root.Root.Rehearsal; s.Parent == "" && rehearsal != nil && rehearsal.Of != nil {
		inputs.StackName, inputs.StackID = rehearsal.Of.Name, rehearsal.Of.Stack
	}
	if s.Parent != "" {
		if spec == nil {
			defined, err := t.Define(t.Stack(s.Parent), s.Revision, *s.Definition)
			if err != nil {
				return nil, err
			}
			spec = &defined
		}
		if template = spec.Template; template == nil {
			return nil, fmt.Errorf("%s has no template", s.Path)
		}
		inputs.Parameters, inputs.Partial = spec.Parameters, spec.Open
	}
	scope, problems := template.Bind(inputs)
	return scope, problems.Err()
}

// Output is an output with its value, or with the reason why it has none.
type Output struct {
	Name, Description string
	Value             any
	Err               error
}

// Outputs lists a stack's outputs, without their values.
func (t *Tree) Outputs(s *Stack) []*hot.Output {
	if s.Group != nil || (t.Emptied() && s.Parent == "") {
		return nil
	}
	scope, err := t.Scope(s)
	if err != nil {
		return nil
	}
	return scope.Template.Outputs
}

// Output evaluates one output against the tree as it is, so it is never out of date.
func (t *Tree) Output(s *Stack, name string) (Output, bool) {
	for _, declared := range t.Outputs(s) {
		if declared.Name == name {
			scope, _ := t.Scope(s) // there are outputs only where there is a scope
			value, err := scope.Output(declared, t.Resolver(s))
			return Output{declared.Name, declared.Description, value, err}, true
		}
	}
	return Output{}, false
}

// Declaration finds a resource in its stack's template. A member has none, nor has a resource that was taken out.
func (t *Tree) Declaration(r *Resource) (*hot.Scope, *hot.Resource) {
	if r.Member {
		return nil, nil
	}
	scope, err := t.Scope(t.Stack(r.Stack))
	if err != nil {
		return nil, nil
	}
	return scope, scope.Resource(r.Name)
}

// Metadata evaluates a resource's metadata against the tree as it is.
func (t *Tree) Metadata(r *Resource) *hot.Map {
	if scope, declared := t.Declaration(r); declared != nil {
		if d, err := scope.Define(declared, t.Resolver(t.Stack(r.Stack))); err == nil {
			return d.Metadata
		}
	}
	return r.Metadata
}

// Locate gives the place in a template that declares a resource, or the group that it is a member of.
func (t *Tree) Locate(r *Resource) hot.Position {
	for ; r != nil; r = t.Holder(t.Stack(r.Stack)) {
		if _, declared := t.Declaration(r); declared != nil {
			return declared.Position
		}
	}
	return hot.Position{}
}
