package plan

import (
	"fmt"
	"slices"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
	"hearth/engine/tree"
)

// Decision is what to do about one resource, leaving aside what is nested in it.
type Decision struct {
	Change

	// Revive is a retired copy that already is what is wanted, and takes the place of a new one.
	Revive *tree.Resource
	// Release holds the copies that must give up what the new one needs, before it is made.
	Release []*tree.Resource
}

// Decide compares a resource with what is wanted of it.
func Decide(t *tree.Tree, s *tree.Stack, want Want) (Decision, error) {
	d := Decision{Name: want.Name, Path: s.Child(want.Name), Type: want.Type, Action: Create}
	copies := t.Copies(s.ID, want.Name)
	if i := slices.IndexFunc(copies, func(r *tree.Resource) bool { return !r.Retired }); i >= 0 {
		d.Old = copies[i]
		if err := d.compare(t, d.Old, want); err != nil || d.Action == Keep {
			return d, err
		}
	}
	for _, old := range slices.Backward(copies) {
		if !old.Retired || !old.Running() {
			continue
		}
		var trial Change
		if trial.compare(t, old, want) == nil && trial.Action == Keep {
			d.Action, d.Revive = Replace, old
			break
		}
	}
	if d.Action == Replace || d.Action == Create {
		for _, old := range copies {
			resumed := d.Action == Create && old == d.Old
			if holds := t.Kind(old).Holds; holds != nil && old != d.Revive && !resumed && holds(t.Instance(old), want.Spec) {
				d.Release = append(d.Release, old)
			}
		}
	}
	d.Outage = len(d.Release) > 0 || d.Action == Update
	return d, nil
}

func (c *Change) compare(t *tree.Tree, r *tree.Resource, want Want) error {
	if r.Action == tree.Init {
		c.Action = Create
		return nil
	}
	if want.ExternalID != "" && r.State != tree.Failed {
		if c.Action = Keep; r.ID != want.ExternalID {
			return fmt.Errorf("external_id cannot change from %q to %q", r.ID, want.ExternalID)
		}
		return nil
	}
	c.Action = Keep
	if r.Kind == want.Kind.Name {
		if err := c.compareDefinitions(t, r, want); err != nil {
			return err
		}
	}
	if reason := beyondRepair(t, r, want); reason != "" {
		c.Action, c.Reason, c.Uncertain = Replace, reason, false
		return nil
	}
	if r.Sound() {
		return nil
	}
	// What is left was cut short, or has a nested stack that can be mended.
	switch made := r.Action != tree.Create && r.Action != tree.Adopt; {
	case c.Action == Replace:
	case r.Nested != "" || made:
		c.Action, c.Reason = Update, "its last change did not finish"
	case c.Action == Keep:
		c.Action = Create
	default:
		c.Action = Replace
	}
	return nil
}

// beyondRepair says why a resource must be replaced, whatever its properties.
func beyondRepair(t *tree.Tree, r *tree.Resource, want Want) string {
	nested := t.Stack(r.Nested)
	switch {
	case r.Kind != want.Kind.Name:
		return "its type changes"
	case r.Action == tree.Delete:
		return "it was being deleted"
	case nested == nil && want.Nests():
		return "it has no stack of its own"
	case r.Key < want.Before:
		return "a restart was asked for"
	case r.Is(tree.Update, tree.Failed) && want.Kind.Mendable != nil && want.Kind.Mendable(t.Instance(r)):
		return ""
	case nested == nil && r.State == tree.Failed:
		return "it has failed"
	case nested == nil && r.Action == tree.Suspend:
		return "it was left suspended"
	case r.Is(tree.Check, tree.Failed) && !nested.Is(tree.Check, tree.Failed):
		return "it is marked unhealthy"
	}
	return ""
}

func (c *Change) compareDefinitions(t *tree.Tree, r *tree.Resource, want Want) error {
	kind := want.Kind
	if kind.Inert() {
		return nil
	}
	replaces, certain := false, false
	for _, change := range kind.Properties.Changes(r.Properties, want.Properties) {
		old, next := r.Properties.Get(change.Name), want.Properties.Get(change.Name)
		pending := hot.Pending(next)
		if change.Update == schema.Immutable && !pending && r.State != tree.Failed {
			return fmt.Errorf("property %q cannot be changed", change.Name)
		}
		forces := change.Update != schema.InPlace && kind.Name != resource.ProviderName
		c.Differences = append(c.Differences, Difference{change.Name, old, next, forces})
		replaces, certain = replaces || forces, certain || (!pending && (forces || !replaces))
	}
	if !hot.Equal(r.Metadata, want.Metadata) {
		c.Differences = append(c.Differences, Difference{Property: Metadata, Old: r.Metadata, New: want.Metadata})
		certain = certain || !hot.Pending(want.Metadata)
	}
	if len(c.Differences) == 0 {
		return nil
	}
	c.Action, c.Uncertain = Update, !certain
	if replaces || (kind.Replaces != nil && kind.Replaces(t.Instance(r), want.Spec)) {
		c.Action = Replace
	}
	return nil
}

// Metadata names a Difference in the resource's metadata, which is no property.
const Metadata = "(metadata)"
