package rollout

import (
	"cmp"
	"slices"

	"hearth/engine/plan"
	"hearth/engine/tree"
)

// tend has a task bring a group to its size.
func (l *life) tend(group string) {
	c := l.crewOf(group)
	if c.again, c.disturbed = true, true; c.tending || c.waiting > 0 {
		return
	}
	c.tending = l.spawn(c.context(l), func(j job) {
		for c.again && j.proceed() == nil {
			c.again = false
			requests := len(j.tree.Stack(group).Group.Scaling)
			if err := j.timed(func(j job) error { return j.resize(group) }); j.ctx.Err() == nil {
				j.endScaling(group, requests, err)
			}
		}
		c.tending, c.disturbed = false, true
		j.stir()
	})
}

// resize deletes the surplus and then makes what is missing. Only the deleting waits for a roll's batch
// or a heal, because that could take the group below its floor.
func (j job) resize(group string) error {
	next := func() tree.Batch { return plan.Resize(j.tree, j.tree.Stack(group)) }
	var failure error
	if len(next().Delete) > 0 {
		if err := j.until(func() bool { return !inBatch(j.tree.Stack(group).Group) && j.crewOf(group).mending == 0 }); err != nil {
			return err
		}
	}
	if g := j.tree.Stack(group).Group; !inBatch(g) {
		failure = j.makeUpFor(group, next().Delete)
		surplus := next().Delete
		if failure != nil { // only those go that a scale has named
			surplus = slices.Clone(j.tree.Stack(group).Group.Leaving)
		}
		failure = cmp.Or(j.deleteMembers(group, append(surplus, j.alreadyGone(group)...)), failure)
	}
	s, batch := j.tree.Stack(group), next()
	batch.Delete = nil
	batch.Replace = j.unattended(s, batch.Replace)
	if plan.Empty(batch) || j.ctx.Err() != nil {
		return failure
	}
	if !s.Group.Spec.Indexed {
		j.editGroup(group, func(g *tree.Group) { g.Named += len(batch.Create) })
	}
	return cmp.Or(j.carry(group, batch, j.mold(s)), failure)
}

// unattended keeps, of members that are down, those that no other task is seeing to.
func (j job) unattended(s *tree.Stack, down []string) []string {
	return slices.DeleteFunc(down, func(name string) bool {
		member := j.tree.Resource(s.ID, name)
		return j.busy[member.Place()] || inBatch(s.Group) || member.Action == tree.Delete || member.Ailing()
	})
}

// makeUpFor brings up the members that stay and are down, if deleting others would take the group below its floor.
// An interrupted batch leaves such members.
func (j job) makeUpFor(group string, leaving []string) error {
	s := j.tree.Stack(group)
	members, unsound := j.tree.Count(group)
	if unsound == 0 {
		return nil
	}
	serving := members - unsound
	floor := s.Group.Floor(serving)
	for _, name := range leaving {
		if member := j.tree.Resource(group, name); member != nil && member.Sound() {
			serving--
		}
	}
	if serving >= floor {
		return nil
	}
	down := slices.DeleteFunc(plan.Resize(j.tree, s).Replace, among(leaving))
	return j.carry(group, tree.Batch{Replace: j.unattended(s, down)}, j.mold(s))
}

// alreadyGone lists the members that were to leave, and that a roll has deleted first.
func (j job) alreadyGone(group string) []string {
	return slices.DeleteFunc(slices.Clone(j.tree.Stack(group).Group.Leaving), func(name string) bool { return j.tree.Resource(group, name) != nil })
}
