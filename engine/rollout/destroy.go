package rollout

import (
	"fmt"
	"slices"

	"hearth/engine/tree"
)

// inReverse does each of a stack's resources after all that require it.
func (j job) inReverse(resources []*tree.Resource, do func(j job, r *tree.Resource) error) error {
	var requiredBy map[string][]int
	for i, r := range resources {
		for _, name := range r.Requires {
			if requiredBy == nil {
				requiredBy = map[string][]int{}
			}
			requiredBy[name] = append(requiredBy[name], i)
		}
	}
	one := func(j job, i int) error { return do(j, resources[i]) }
	if requiredBy == nil {
		return j.each(len(resources), one)
	}
	return j.inOrder(len(resources), func(i int) []int { return requiredBy[resources[i].Name] }, one)
}

// sweep deletes what a stack, and the templates nested in it, no longer want. Groups sweep their own members.
func (j job) sweep(s *tree.Stack) error {
	if s.Group != nil {
		return nil
	}
	scope, err := j.tree.Scope(s)
	if err != nil {
		return err
	}
	unwanted := func(r *tree.Resource) bool { return r.Retired || scope.Resource(r.Name) == nil }
	resources := slices.Collect(j.tree.From(s.ID, ""))
	if !slices.ContainsFunc(resources, func(r *tree.Resource) bool { return r.Nested != "" || unwanted(r) }) {
		return nil
	}
	return j.inReverse(resources, func(j job, r *tree.Resource) error {
		switch {
		case unwanted(r):
			return j.destroy(r, false)
		case r.Nested != "":
			return j.sweep(j.tree.Stack(r.Nested))
		}
		return nil
	})
}

// sweepMember deletes a member's old copies, and what its own stack no longer wants.
func (j job) sweepMember(group, name string) error {
	for _, r := range j.tree.Copies(group, name) {
		var err error
		if r.Retired {
			err = j.destroy(r, false)
		} else if r.Nested != "" && r.Sound() {
			err = j.sweep(j.tree.Stack(r.Nested))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// empty deletes all of a stack's resources, or with keep forgets them.
func (j job) empty(s *tree.Stack, keep bool) error {
	if s.Group != nil {
		if err := j.dismiss(s.ID); err != nil {
			return err
		}
		if !keep {
			if err := j.feedBalancers(s.ID, func(string) bool { return true }); err != nil {
				return err
			}
		}
	}
	resources := slices.Collect(j.tree.From(s.ID, ""))
	if s.Group != nil {
		slices.SortFunc(resources, tree.OldestFirst) // the order of their rows, so that a commit writes few pages
	}
	return j.inReverse(resources, func(j job, r *tree.Resource) error { return j.destroy(r, keep) })
}

// destroy deletes one physical resource, or with keep forgets it.
func (j job) destroy(r *tree.Resource, keep bool) error {
	if err := j.proceed(); err != nil {
		return err
	}
	if r.Action == tree.Init {
		j.drop(r)
		return nil
	}
	path := j.tree.Path(r)
	if err := j.hookAt(r, tree.Delete, "pre-delete"); err != nil {
		return err
	}
	j.unwatch(r)
	r = j.setStatus(r, tree.Delete, tree.InProgress, stateChanged)
	if err := j.demolish(r, keep || r.Retain || r.External); err != nil {
		return j.blame(path, j.settle(new(*j.tree.Latest(r)), err))
	}
	j.tell(r, tree.Status{Action: tree.Delete, State: tree.Complete, Reason: stateChanged}, "")
	err := j.hookAt(r, tree.Delete, "post-delete")
	j.drop(r)
	return err
}

func (j job) demolish(r *tree.Resource, keep bool) error {
	if s := j.tree.Stack(r.Nested); s != nil {
		err := j.empty(j.setStackStatus(s.ID, tree.Delete, tree.InProgress, ""), keep)
		if j.settleStack(s.ID, tree.Delete, err); err == nil {
			j.tree.DropStack(s)
			j.changes().Stacks[s.Key], j.pending.Dropped = nil, append(j.pending.Dropped, s.ID)
			delete(j.crews, s.ID)
		}
		return err
	}
	if keep || r.Kind == "" {
		return nil
	}
	kind := j.tree.Kind(r)
	if kind.Unavailable != "" {
		return fmt.Errorf("type %s cannot be deleted: %s", kind.Name, kind.Unavailable)
	}
	return j.call(r, tree.Delete, kind.Delete)
}
