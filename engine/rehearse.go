package engine

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"strings"
	"uuid"

	"hearth/engine/fault"
	"hearth/engine/tree"
)

// Rehearse copies a live stack as a rehearsal called r.Name, and applies r to the copy.
func (e *Engine) Rehearse(ctx context.Context, r Request) (Stack, error) {
	original, err := e.Find(r.Project, r.Stack)
	if err != nil {
		return Stack{}, err
	}
	if original.Root == nil || original.State == tree.InProgress || original.Tree.Emptied() || original.Action == tree.Suspend {
		return Stack{}, fault.New(fault.Conflict, "only a root stack that is at rest and not suspended can be copied for a rehearsal")
	}
	r.Rehearsal = new(*cmp.Or(r.Rehearsal, &tree.Rehearsal{}))
	r.Rehearsal.Of = &tree.Place{Stack: original.ID, Name: original.Name}
	r.Stack, r.Plan, r.Base = "", "", 0
	p, err := e.propose(ctx, r)
	if err != nil {
		return Stack{}, err
	}
	return e.create(ctx, p, original.Tree)
}

// copyTree fills an empty tree with another's records, under a new root. Nested stacks get new ids, wherever
// those are mentioned. Resources lose their tokens and private data, so nothing in the copy leads to a real one.
func copyTree(to, from *tree.Tree, root *tree.Stack) error {
	var pairs []string
	for s := range from.Stacks() {
		if s.Root == nil {
			pairs = append(pairs, s.ID, uuid.NewV7().String())
		}
	}
	ids, shift := strings.NewReplacer(pairs...), (to.Number-from.Number)<<tree.KeyBits
	under := func(parent string) string {
		if parent == from.Root().ID {
			return root.ID
		}
		return parent
	}
	for number := range from.RevisionsInUse() {
		to.AddRevision(from.Revision(number))
	}
	for original := range from.Stacks() {
		s, err := translate(original, ids)
		if err != nil {
			return err
		}
		if s.Key, s.Parent = original.Key+shift, under(s.Parent); s.Root != nil {
			s.ID, s.Name, s.Created, s.Root = root.ID, root.Name, root.Created, new(*root.Root)
			s.Root.Latest, s.Root.Settled = original.Root.Latest, original.Root.Settled
		}
		to.PutStack(s)
	}
	for original := range from.All() {
		r, err := translate(original, ids)
		if err != nil {
			return err
		}
		if r.Key, r.Stack, r.Token, r.Healing = original.Key+shift, under(r.Stack), uuid.New().String(), nil; from.Kind(original).Outside {
			r.Data = nil
		}
		to.Put(r)
	}
	return nil
}

func translate[R any](record *R, ids *strings.Replacer) (*R, error) {
	text, err := json.Marshal(record, jsontext.AllowInvalidUTF8(true))
	translated := new(R)
	if err == nil {
		err = json.Unmarshal([]byte(ids.Replace(string(text))), translated)
	}
	return translated, err
}
