package plan

import (
	"fmt"
	"maps"
	"slices"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/tree"
)

// Want is what one resource should be.
type Want struct {
	resource.Spec

	// Written is the definition before its properties were coerced.
	Written  hot.Definition
	Revision int
	Requires []string
	// Before makes a resource with a lower key count as out of date, whatever its definition.
	Before int64
}

// Declared works out what a resource of a stack's template should be, from the tree as it is.
func Declared(t *tree.Tree, s *tree.Stack, scope *hot.Scope, declared *hot.Resource) (Want, error) {
	d, err := scope.Define(declared, t.Resolver(s))
	if err != nil {
		// As in Heat, a type that is switched off has its properties left unread.
		bare := hot.Definition{Name: declared.Name, Type: declared.Type, File: scope.Template.File}
		if spec, _ := t.Define(s, s.Revision, bare); spec.Kind == nil || !spec.Kind.Inert() {
			return Want{Definition: bare, Revision: s.Revision}, err
		}
		d = bare
	}
	want, err := Wanting(t, s, s.Revision, d)
	want.Requires = scope.Requires(declared)
	return want, err
}

// Wanting resolves a definition in a stack. A load balancer keeps the members that groups have fed it.
func Wanting(t *tree.Tree, s *tree.Stack, revision int, d hot.Definition) (Want, error) {
	if s.Group == nil {
		if r := t.Resource(s.ID, d.Name); r != nil && r.Fed != nil && len(r.Fed.Members) > 0 && r.Type == d.Type {
			d.Properties = d.Properties.With(r.Fed.Property, FedValue(r.Fed))
		}
	}
	spec, err := t.Define(s, revision, d)
	return Want{Spec: spec, Written: d, Revision: revision}, err
}

// FedValue is the value of a fed property.
func FedValue(feed *tree.Feed) []any {
	value := []any{}
	for _, group := range slices.Sorted(maps.Keys(feed.Members)) {
		for _, reference := range feed.Members[group] {
			value = append(value, reference)
		}
	}
	return value
}

// Wanted is the generation that a group's template asks for.
func Wanted(group *tree.Stack) tree.Generation {
	return tree.Generation{Revision: group.Revision, Member: group.Group.Spec.Member, IndexVar: group.Group.Spec.IndexVar}
}

// Mold gives the members of one generation their definitions. Members that are alike share one.
type Mold struct {
	tree.Generation

	// Renew names the members to replace although they have the definition.
	Renew *tree.Renew

	last       Want
	lastTarget string
}

// Member works out what a member should be.
func (m *Mold) Member(t *tree.Tree, group *tree.Stack, name string) (want Want, err error) {
	d := resource.Substitute(m.Generation.Member, m.IndexVar, name)
	d.Name = name
	target, _, err := t.EnvAt(group, m.Revision).Resolve(d.File, name, d.Type)
	if err == nil && m.last.Kind != nil && target == m.lastTarget && d.Properties == m.last.Written.Properties {
		want = m.last
		want.Name, want.Written = name, d
	} else if want, err = Wanting(t, group, m.Revision, d); err == nil {
		m.last, m.lastTarget = want, target
	}
	if r := m.Renew; r != nil && r.Group == group.Path && (len(r.Members) == 0 || slices.Contains(r.Members, name)) {
		want.Before = r.Before
	}
	return want, err
}

// Nests reports whether the resource has a stack nested in it.
func (w Want) Nests() bool {
	return w.ExternalID == "" && (w.Kind.Group != nil || w.Kind.Nested != nil || w.Kind.Name == resource.ProviderName)
}

// Onto gives a copy of r with the wanted definition.
func (w Want) Onto(r *tree.Resource) *tree.Resource {
	next := *r
	next.Type, next.Properties, next.Metadata, next.Requires = w.Type, w.Properties, w.Metadata, w.Requires
	next.Retain, next.External = w.DeletionPolicy == "Retain", w.ExternalID != ""
	if w.Kind != nil {
		next.Kind = w.Kind.Name
	}
	return &next
}

// Restates reports whether a resource that needs no change differs in what is only recorded about it.
func (w Want) Restates(r *tree.Resource) bool {
	return r.Type != w.Type || r.Retain != (w.DeletionPolicy == "Retain") || r.External != (w.ExternalID != "") ||
		!slices.Equal(r.Requires, w.Requires) || !sameMarks(r.Properties, w.Properties) || !sameMarks(r.Metadata, w.Metadata)
}

// sameMarks reports whether two equal values have their secrets in the same places.
func sameMarks(a, b *hot.Map) bool {
	return a == b || (!hot.HasSecret(a) && !hot.HasSecret(b)) || hot.Equal(hot.Mask(a), hot.Mask(b))
}

// Failure is an error that one resource caused.
type Failure struct {
	Path string
	At   hot.Position
	Err  error
}

func (f *Failure) Error() string { return fmt.Sprintf("%s: %v", f.Path, f.Err) }
func (f *Failure) Unwrap() error { return f.Err }
