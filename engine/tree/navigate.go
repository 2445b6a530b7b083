package tree

import (
	"iter"
	"slices"
	"strings"

	"hearth/engine/hot"
	"hearth/engine/resource"
)

// Child gives the path of one of the stack's resources.
func (s *Stack) Child(name string) string {
	if s.Path == "" {
		return name
	}
	return s.Path + "/" + name
}

// Depth counts the stacks above s.
func (s *Stack) Depth() int { return Depth(s.Path) }

// Depth counts the stacks above the one at a path.
func Depth(path string) int {
	if path == "" {
		return 0
	}
	return strings.Count(path, "/") + 1
}

// Path leads from the root to a resource.
func (t *Tree) Path(r *Resource) string { return t.Stack(r.Stack).Child(r.Name) }

// At finds the resource at a path, or gives nil.
func (t *Tree) At(path string) *Resource {
	r := &Resource{Nested: t.root.ID}
	for name := range strings.SplitSeq(path, "/") {
		if r = t.Resource(r.Nested, name); r == nil {
			return nil
		}
	}
	return r
}

// Holder gives the resource that a stack is nested in, or nil for the root.
func (t *Tree) Holder(s *Stack) *Resource {
	if s.Parent == "" {
		return nil
	}
	for _, r := range t.Copies(s.Parent, s.Definition.Name) {
		if r.Nested == s.ID {
			return r
		}
	}
	return nil
}

// Resources yields a stack's current resources, in the order of CompareNames.
func (t *Tree) Resources(stack string) iter.Seq[*Resource] {
	return func(yield func(*Resource) bool) {
		for r := range t.From(stack, "") {
			if !r.Retired && !yield(r) {
				return
			}
		}
	}
}

// Members lists a group's members: by index, or by age where names are random.
func (t *Tree) Members(group *Stack) []*Resource {
	if group.Group.Spec.Indexed {
		return slices.Collect(t.Resources(group.ID))
	}
	return slices.SortedFunc(t.Queue(group.ID), OldestFirst)
}

// Listing lists a stack's resources as users see them: the template's in order, with those that
// do not exist yet as INIT_COMPLETE, and then those that wait to be deleted.
func (t *Tree) Listing(s *Stack) []*Resource {
	if s.Group != nil {
		return t.Members(s)
	}
	scope, err := t.Scope(s)
	if err != nil || t.Emptied() {
		return slices.Collect(t.Resources(s.ID))
	}
	var list []*Resource
	for _, declared := range scope.Resources() {
		r := t.Resource(s.ID, declared.Name)
		if r == nil {
			r = &Resource{
				Stack: s.ID, Name: declared.Name, Type: declared.Type, Created: s.Created,
				Action: Init, State: Complete, Requires: scope.Requires(declared),
			}
		}
		list = append(list, r)
	}
	for r := range t.Resources(s.ID) {
		if scope.Resource(r.Name) == nil {
			list = append(list, r)
		}
	}
	return list
}

// Emptied reports whether the stack wants no resources: it is being deleted, or its create was rolled back.
func (t *Tree) Emptied() bool { return t.Operation != nil && t.Operation.Revision == 0 }

// Within yields r and every current resource nested in it.
func (t *Tree) Within(r *Resource) iter.Seq[*Resource] {
	return func(yield func(*Resource) bool) { t.within(r, yield) }
}

func (t *Tree) within(r *Resource, yield func(*Resource) bool) bool {
	if !yield(r) {
		return false
	}
	if r.Nested != "" {
		for child := range t.Resources(r.Nested) {
			if !t.within(child, yield) {
				return false
			}
		}
	}
	return true
}

// MemberOf gives the nearest member that r is, or is nested in, or nil.
func (t *Tree) MemberOf(r *Resource) *Resource {
	for r != nil && !r.Member {
		r = t.Holder(t.Stack(r.Stack))
	}
	return r
}

// Kind gives a resource's type. One that this server lacks can still be listed, and names itself when used.
func (t *Tree) Kind(r *Resource) *resource.Type {
	if kind := t.Catalog.Type(r.Kind); kind != nil {
		return kind
	}
	return &resource.Type{Name: r.Kind, Unavailable: "this server does not have the type"}
}

// Instance makes a working copy of a resource, with no Host.
func (t *Tree) Instance(r *Resource) *resource.Instance {
	s := t.Stack(r.Stack)
	return &resource.Instance{
		Handle: r.Handle, Token: r.Token, Name: r.Name, StackName: s.Name, Project: t.root.Root.Project,
		Path: s.Child(r.Name), Properties: r.Properties, Metadata: r.Metadata,
	}
}

// ShareWith has a record that was just read share what it has in common with another.
// The members of a group are much alike, and were shared before they were stored.
func (r *Resource) ShareWith(other *Resource) {
	share := func(text *string, with string) {
		if *text == with {
			*text = with
		}
	}
	share(&r.Stack, other.Stack)
	share(&r.Type, other.Type)
	share(&r.Kind, other.Kind)
	share(&r.Reason, other.Reason)
	share(&r.ID, r.Token)
	if r.Member && r.Stack == other.Stack && r.Revision == other.Revision && hot.Equal(r.Properties, other.Properties) {
		r.Properties = other.Properties
	}
}
