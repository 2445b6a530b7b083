package plan

import (
	"fmt"

	"hearth/engine/hot"
	"hearth/engine/scaling"
	"hearth/engine/tree"
)

// NewStack adds the stack to nest in a new resource, and links the two.
func NewStack(t *tree.Tree, in *tree.Stack, r *tree.Resource, want Want, id string) *tree.Stack {
	const longest = 200 // Heat's clients take names of up to 255 characters
	name := in.Name + "-" + r.Name
	name = name[max(0, len(name)-longest):] + "-" + scaling.RandomName(id, 0)
	r.Nested = id
	s := &tree.Stack{
		Key: t.NextKey(), ID: id, Name: name, Parent: in.ID, Path: in.Child(r.Name), Created: r.Created,
		Action: tree.Init, State: tree.Complete, Revision: want.Revision, Definition: new(want.Written),
	}
	if want.Kind.Group != nil {
		// The seed is the same in a preview as in the apply after it, and differs from that of the group replaced.
		seed := fmt.Sprint(t.Root().Root.Project, "/", t.Root().Name, "/", s.Path)
		for _, old := range t.Copies(in.ID, r.Name) {
			if replaced := t.Stack(old.Nested); replaced != nil && replaced.Group != nil {
				seed = replaced.Group.Seed
			}
		}
		s.Group = &tree.Group{Seed: scaling.RandomName(seed, 0)}
	}
	t.PutStack(s)
	return s
}

// Rebind puts a nested template's stack on the wanted definition. It says why the stack differs from
// what it was, if it does; its resources are for the caller to look at. On an error the tree is as it was.
func Rebind(t *tree.Tree, old *tree.Stack, want Want) (s *tree.Stack, reason string, err error) {
	if old.Revision == want.Revision && sameDefinition(old.Definition, &want.Written) {
		_, err = t.ScopeFrom(old, &want.Spec)
		return old, "", err
	}
	before, unbound := t.Scope(old)
	s = new(*old)
	s.Revision, s.Definition = want.Revision, new(want.Written)
	t.PutStack(s)
	after, err := t.ScopeFrom(s, &want.Spec)
	if err == nil && unbound == nil {
		err = after.CheckImmutable(before.Parameters).Err()
	}
	switch {
	case err != nil:
		t.PutStack(old)
		return old, "", err
	case unbound != nil || before.Template.Digest != after.Template.Digest:
		reason = "its template, or a file that it reads, changes"
	case !hot.Equal(before.Parameters, after.Parameters):
		reason = "its parameters change"
	}
	return s, reason, nil
}

func sameDefinition(a, b *hot.Definition) bool {
	return a.Type == b.Type && a.File == b.File && a.DeletionPolicy == b.DeletionPolicy && a.Open == b.Open &&
		same(a.Properties, b.Properties) && same(a.Metadata, b.Metadata) && same(a.UpdatePolicy, b.UpdatePolicy)
}

func same(a, b *hot.Map) bool { return a == b || (hot.Equal(a, b) && sameMarks(a, b)) }
