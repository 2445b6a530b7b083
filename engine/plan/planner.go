package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"hearth/engine/hot"
	"hearth/engine/tree"
)

// Options are the inputs of a plan besides the tree.
type Options struct {
	Renew    *tree.Renew
	Rollback bool
	// MaxResources and MaxDepth bound the tree.
	MaxResources, MaxDepth int
}

// detail is how far a planner goes into groups.
type detail int

const (
	outline  detail = iota // not at all
	existing               // into the members that exist, which is all that batches depend on
	full                   // into new members too
)

// planner plays an update through on a tree of its own, where what does not exist yet is unknown.
type planner struct {
	Options

	t      *tree.Tree
	detail detail
	groups []Group
	// atHand is the group that Members was asked about. Nothing reads its members afterwards.
	atHand *tree.Stack
}

// Preview plans the way to the root stack's revision. It leaves t as the plan would.
func Preview(t *tree.Tree, o Options) (*Plan, error) {
	p := &planner{Options: o, t: t, detail: full, groups: []Group{}}
	changes, err := p.stack(t.Root())
	return &Plan{Groups: p.groups, Changes: changes}, err
}

// Outline is Preview without the members of groups, so its cost does not follow their number.
func Outline(t *tree.Tree, o Options) ([]Change, error) {
	return (&planner{Options: o, t: t, detail: outline}).stack(t.Root())
}

// Members plans the members of one group, given as Regroup leaves it. It changes t.
func Members(t *tree.Tree, group *tree.Stack, o Options) (Group, error) {
	t.PutStack(group)
	return (&planner{Options: o, t: t, detail: existing, atHand: group}).members(group)
}

func (p *planner) stack(s *tree.Stack) ([]Change, error) {
	scope, err := p.t.Scope(s)
	if err != nil {
		return nil, err
	}
	changes := make([]Change, 0, len(scope.Resources()))
	for _, declared := range scope.Resources() {
		want, err := Declared(p.t, s, scope, declared)
		change, err := p.resource(s, want, err)
		if err != nil {
			if failure, named := errors.AsType[*Failure](err); named && failure.At.Line == 0 {
				failure.At = declared.Position
			}
			return nil, err
		}
		changes = append(changes, change)
	}
	for _, r := range slices.Collect(p.t.Resources(s.ID)) {
		if scope.Resource(r.Name) == nil {
			changes = append(changes, p.deleted(s, r))
			p.t.Drop(r)
		}
	}
	return changes, nil
}

func (p *planner) deleted(s *tree.Stack, r *tree.Resource) Change {
	c := Change{Name: r.Name, Path: s.Child(r.Name), Type: r.Type, Action: Delete, Old: r}
	if nested := p.t.Stack(r.Nested); nested != nil && p.detail == full {
		for child := range p.t.Resources(nested.ID) {
			c.Inside = append(c.Inside, p.deleted(nested, child))
		}
	}
	return c
}

// resource plans one resource. A preview stops at an error. The others take the resource to change
// in some unknown way, and leave the error for the apply to meet in its proper place.
func (p *planner) resource(s *tree.Stack, want Want, err error) (Change, error) {
	var d Decision
	if err == nil {
		if d, err = Decide(p.t, s, want); err == nil {
			err = p.expect(s, want, &d)
		}
	}
	if err == nil {
		return d.Change, nil
	}
	if _, refused := errors.AsType[Refusal](err); p.detail == full || (refused && p.detail == outline) {
		if _, named := errors.AsType[*Failure](err); !named {
			err = &Failure{Path: s.Child(want.Name), Err: err}
		}
		return d.Change, err
	}
	c := Change{Name: want.Name, Path: s.Child(want.Name), Type: want.Type, Action: Update, Uncertain: true, Outage: true}
	if c.Old = p.t.Resource(s.ID, want.Name); c.Old != nil {
		p.t.Drop(c.Old)
	}
	p.t.Put(&tree.Resource{Key: p.t.NextKey(), Stack: s.ID, Name: want.Name, Status: planned(tree.Create), ID: tree.Opaque})
	return c, nil
}

func planned(action tree.Action) tree.Status {
	return tree.Status{Action: action, State: tree.Complete}
}

// expect puts in the tree what a decision will lead to.
func (p *planner) expect(s *tree.Stack, want Want, d *Decision) (err error) {
	if !want.Nests() && (d.Action == Keep || s == p.atHand) {
		return nil
	}
	r := want.Onto(p.successor(s, want, d))
	if d.Action != Keep && d.Revive == nil && !want.Nests() && want.Kind.Derive != nil {
		if r.Attributes, err = want.Kind.Derive(want.Properties); err != nil {
			return err
		}
	}
	if want.Nests() {
		if err = p.nested(s, r, want, d); err != nil {
			return err
		}
	}
	if d.Action != Keep || r.ID == tree.Opaque {
		p.t.Put(r)
	}
	return nil
}

// successor gives the record that will stand under a name, and takes the one it replaces out of the way.
func (p *planner) successor(s *tree.Stack, want Want, d *Decision) *tree.Resource {
	switch d.Action {
	case Keep:
		return d.Old
	case Update:
		r := new(*d.Old)
		r.Status = planned(tree.Update)
		return r
	case Create, Replace, Delete:
	}
	if d.Old != nil && d.Old.Nested == "" {
		p.t.Drop(d.Old)
	} else if d.Old != nil { // a new group's seed comes from the one that it replaces
		old := new(*d.Old)
		old.Retired = true
		p.t.Put(old)
	}
	if d.Revive != nil {
		r := new(*d.Revive)
		r.Retired = false
		return r
	}
	return &tree.Resource{
		Key: p.t.NextKey(), Stack: s.ID, Name: want.Name, Member: s.Group != nil, Revision: want.Revision,
		Status: planned(tree.Create), ID: cmp.Or(want.ExternalID, tree.Planned),
	}
}

// nested plans what is nested in r, and tells the decision what it found.
func (p *planner) nested(in *tree.Stack, r *tree.Resource, want Want, d *Decision) (err error) {
	if want.Open {
		r.ID, d.Uncertain = tree.Opaque, true
		d.Action = atLeastUpdate(d.Action)
		return nil
	}
	s := p.t.Stack(r.Nested)
	if s == nil {
		if s = NewStack(p.t, in, r, want, "planned-"+strconv.FormatInt(r.Key, 10)); s.Depth() > 2*p.MaxDepth {
			return TooDeep(p.MaxDepth)
		}
	}
	changed, reason := s.Action == tree.Init || s.State == tree.Failed, ""
	if s.Group != nil {
		d.Inside, err = p.group(s, r, want)
		changed = changed || r.ID == tree.Opaque && p.detail != outline
	} else if s, reason, err = Rebind(p.t, s, want); err == nil {
		d.Inside, err = p.stack(s)
	}
	if changed || reason != "" || slices.ContainsFunc(d.Inside, func(c Change) bool { return c.Action != Keep }) {
		if d.Action == Keep {
			d.Action, d.Reason = Update, reason
			d.Uncertain = reason == "" && !changed && !slices.ContainsFunc(d.Inside, func(c Change) bool { return c.Action != Keep && !c.Uncertain })
		}
		d.Outage = d.Action == Update && !p.seamless(d.Inside)
	}
	return err
}

func atLeastUpdate(a Action) Action {
	if a == Keep {
		return Update
	}
	return a
}

// seamless reports whether a nested stack serves all through its update: something in it is replaced
// create-first, and nothing that runs is changed in place or released first.
func (p *planner) seamless(inside []Change) (replaced bool) {
	for _, c := range inside {
		switch {
		case c.Outage && (c.Action == Replace || c.Old == nil || c.Old.Nested != "" || p.runs(c.Old)):
			return false
		case c.Action == Replace, c.Action == Update && !c.Outage:
			replaced = true
		}
	}
	return replaced
}

// runs reports whether a resource does work, as against holding a value.
func (p *planner) runs(r *tree.Resource) bool {
	kind := p.t.Kind(r)
	return kind.Outside || kind.Wait != nil
}

// TooDeep is the error for stacks nested past the limit.
func TooDeep(limit int) error { return fmt.Errorf("templates nest more than %d deep", limit) }

// TooMany is the error for a tree that would grow past the limit.
func TooMany(limit int) error {
	return Refusal(fmt.Sprintf("the stack would have more than the limit of %d resources, nested ones and members included", limit))
}

// Pending reports whether a definition holds values that are not known yet.
func Pending(d hot.Definition) bool {
	return d.Open || hot.Pending(d.Properties) || hot.Pending(d.Metadata)
}
