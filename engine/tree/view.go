package tree

import (
	"fmt"
	"maps"
	"slices"

	"hearth/engine/hot"
	"hearth/engine/resource"
)

// Planned is the ID of a resource that a plan expects and that does not exist yet.
const Planned = "\x00planned"

// Opaque is the ID of a planned resource of which nothing can be told, not even what is nested in it.
const Opaque = "\x00opaque"

// View reads a resource as templates and types do.
func (t *Tree) View(r *Resource) resource.View { return view{t, r} }

type view struct {
	t *Tree
	r *Resource
}

func (v view) Name() string                 { return v.r.Name }
func (v view) Kind() *resource.Type         { return v.t.Kind(v.r) }
func (v view) Failed() bool                 { return v.r.State == Failed }
func (v view) nested() *Stack               { return v.t.Stack(v.r.Nested) }
func (v view) Instance() *resource.Instance { return v.t.Instance(v.r) }

func (v view) ID() any {
	if (v.r.ID == Planned && !v.Kind().NoID) || v.r.ID == Opaque {
		return hot.Unknown{}
	}
	if v.r.ID == "" || v.r.ID == Planned {
		return v.r.Name // as in Heat
	}
	return v.r.ID
}

func (v view) Reference() (any, error) {
	if reference := v.Kind().Reference; reference != nil && v.r.ID != Opaque {
		return reference(v)
	}
	return v.ID(), nil
}

func (v view) Attribute(name string, path []any) (any, error) {
	kind := v.Kind()
	switch {
	case v.r.ID == Opaque:
		return hot.Unknown{}, nil
	case kind.Attribute != nil && (name != "show" || v.r.Kind == resource.ProviderName):
		return kind.Attribute(v, name, path)
	}
	value, known := v.r.Attributes.Lookup(name)
	if _, declared := kind.Attributes[name]; !declared && !kind.AnyAttributes && name != "show" && v.r.Kind != "" {
		return nil, fmt.Errorf("%s has no attribute %q%s", v.r.Name, name, hot.DidYouMean(name, v.t.AttributeNames(v.r)))
	}
	if !known && v.r.ID == Planned {
		return hot.Unknown{}, nil
	}
	return hot.Select(value, path), nil
}

func (v view) StackName() string {
	if s := v.nested(); s != nil {
		return s.Name
	}
	return ""
}

func (v view) Output(name string) (any, bool, error) {
	s := v.nested()
	if s == nil {
		return nil, true, nil
	}
	output, declared := v.t.Output(s, name)
	return output.Value, declared, output.Err
}

func (v view) Child(name string) (resource.View, bool) {
	child := v.t.Resource(v.r.Nested, name)
	return view{v.t, child}, child != nil
}

func (v view) Members() []resource.View {
	s := v.nested()
	if s == nil || s.Group == nil {
		return nil
	}
	members := v.t.Members(s)
	views := make([]resource.View, 0, len(members))
	for _, member := range members {
		// A member that is still being made, or is on its way out, has nothing to tell.
		if member = v.t.Serving(member); member.State != InProgress || (member.Action != Create && member.Action != Delete) {
			views = append(views, view{v.t, member})
		}
	}
	return views
}

func (v view) Removed() []string {
	if s := v.nested(); s != nil && s.Group != nil {
		return s.Group.Gone()
	}
	return nil
}

// Gone lists the names that the group will not use again, sorted as text.
func (g *Group) Gone() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(g.Removed, g.ByHand))))
}

// Serving gives the copy of a resource that does its work: r itself, or the one that it is to replace
// while r is not up.
func (t *Tree) Serving(r *Resource) *Resource {
	if !r.Sound() {
		for _, old := range slices.Backward(t.Copies(r.Stack, r.Name)) {
			if old.Running() && !old.Released {
				return old
			}
		}
	}
	return r
}

// AttributeNames lists the attributes that a resource declares.
func (t *Tree) AttributeNames(r *Resource) []string {
	names := slices.Collect(maps.Keys(t.Kind(r).Attributes))
	if s := t.Stack(r.Nested); s != nil && r.Kind == resource.ProviderName {
		for _, output := range t.Outputs(s) {
			names = append(names, output.Name)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return name == "show" })
}

// Resolver answers get_resource and get_attr for a stack's template.
func (t *Tree) Resolver(s *Stack) hot.Resolver { return resolver{t, s.ID} }

type resolver struct {
	t     *Tree
	stack string
}

func (s resolver) find(name string) *Resource {
	if r := s.t.Resource(s.stack, name); r != nil && r.Action != Init {
		return s.t.Serving(r)
	}
	return nil
}

func (s resolver) Reference(name string) (any, error) {
	if r := s.find(name); r != nil {
		return s.t.View(r).Reference()
	}
	return name, nil
}

func (s resolver) Attribute(name, attribute string, path []any) (value any, err error) {
	if r := s.find(name); r != nil {
		value, err = s.t.View(r).Attribute(attribute, path)
	}
	return value, err
}

func (s resolver) Attributes(name string) (all any, err error) {
	r := s.find(name)
	switch {
	case r == nil:
		return all, nil
	case r.ID == Opaque:
		return hot.Unknown{}, nil
	}
	values := hot.NewMap()
	for _, attribute := range s.t.AttributeNames(r) {
		value, err := s.t.View(r).Attribute(attribute, nil)
		if err != nil {
			return nil, err
		}
		values.Set(attribute, value)
	}
	return values, nil
}

// Finder looks for resources by reference or physical id. It tries the stacks from near up to the root first,
// which is where nearly all are, and indexes the whole tree once if it has to.
func (t *Tree) Finder(near *Stack) func(reference string) *Resource {
	var index map[string]*Resource
	return func(reference string) *Resource {
		if s := t.Stack(reference); s != nil {
			return t.Holder(s)
		}
		if r, found := index[reference]; found {
			return r
		}
		for s := near; s != nil; s = t.Stack(s.Parent) {
			if s.Group != nil {
				continue
			}
			for r := range t.Resources(s.ID) {
				if r.ID == reference || t.Reference(r) == reference {
					return r
				}
			}
		}
		if index == nil {
			index = map[string]*Resource{}
			for r := range t.All() {
				index[r.ID], index[t.Reference(r)] = r, r
			}
			delete(index, "")
		}
		return index[reference]
	}
}

// Views is a Finder for resource types.
func (t *Tree) Views(near *Stack) resource.Finder {
	find := t.Finder(near)
	return func(reference string) (resource.View, bool) {
		r := find(reference)
		return view{t, r}, r != nil
	}
}

// Reference is a resource's get_resource as text, or empty where it has none yet.
func (t *Tree) Reference(r *Resource) string {
	value, _ := t.View(r).Reference() // a reference that cannot be worked out names nothing
	text, _ := hot.Reveal(value).(string)
	return text
}
