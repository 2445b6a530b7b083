package rollout

import (
	"cmp"
	"slices"

	"hearth/engine/plan"
	"hearth/engine/tree"
)

func broughtUp(batch tree.Batch) []string {
	return slices.Concat(batch.Create, batch.Update, batch.Replace)
}

// carry carries out one batch. New and failed members come up before healthy ones are touched,
// and old resources go last. Doing a batch again finishes it.
func (j job) carry(group string, batch tree.Batch, mold *plan.Mold) (err error) {
	names := broughtUp(batch)
	release, err := j.claim(group, slices.Concat(names, batch.Delete)...)
	if err != nil {
		return err
	}
	defer release()
	j.inMember = true
	var down, serving []string
	for _, name := range names {
		if r := j.tree.Resource(group, name); r != nil && r.Sound() {
			serving = append(serving, name)
		} else {
			down = append(down, name)
		}
	}
	for _, part := range [][]string{down, serving} {
		if err = j.bringUp(group, part, batch, mold); err != nil {
			break
		}
	}
	if err != nil {
		if j.ctx.Err() == nil {
			return cmp.Or(err, j.feedBalancers(group, nil))
		}
		return err
	}
	if err := j.feedBalancers(group, among(batch.Delete)); err != nil {
		return err
	}
	return j.each(len(names)+len(batch.Delete), func(j job, i int) error {
		if i >= len(names) {
			return j.deleteMember(group, batch.Delete[i-len(names)])
		}
		err := j.sweepMember(group, names[i])
		j.noteHealed(j.tree.Resource(group, names[i]))
		return err
	})
}

// among makes a test for being one of names. It does no work until it is used.
func among(names []string) func(name string) bool {
	var set map[string]bool
	return func(name string) bool {
		if set == nil {
			set = make(map[string]bool, len(names))
			for _, n := range names {
				set[n] = true
			}
		}
		return set[name]
	}
}

func (j job) bringUp(group string, names []string, batch tree.Batch, mold *plan.Mold) error {
	if len(names) == 0 {
		return nil
	}
	changing, inPlace := among(names), among(batch.Update)
	if err := j.feedBalancers(group, func(name string) bool { return changing(name) && inPlace(name) }); err != nil {
		return err
	}
	s := j.tree.Stack(group)
	return j.each(len(names), func(j job, i int) error {
		if err := j.proceed(); err != nil {
			return err
		}
		want, err := mold.Member(j.tree, s, names[i])
		return j.step(s, want, err)
	})
}

// deleteMembers takes members out of the group's balancers and deletes them.
func (j job) deleteMembers(group string, names []string) error {
	if len(names) == 0 {
		return nil
	}
	err := j.carry(group, tree.Batch{Delete: names}, nil)
	// One that could not be deleted is failed now, and so the first to go at the next scale.
	if gone := among(names); !j.cutShort() {
		j.editGroup(group, func(g *tree.Group) { g.Leaving = slices.DeleteFunc(slices.Clone(g.Leaving), gone) })
	}
	return err
}

// deleteMember deletes the current copy last, so that the member is there for as long as any copy is.
func (j job) deleteMember(group, name string) error {
	copies := j.tree.Copies(group, name)
	if i := slices.IndexFunc(copies, func(r *tree.Resource) bool { return !r.Retired }); i >= 0 {
		copies = append(slices.Concat(copies[:i], copies[i+1:]), copies[i])
	}
	for _, r := range copies {
		if err := j.destroy(r, false); err != nil {
			return err
		}
	}
	if protected := j.tree.Stack(group).Group.Protected; slices.Contains(protected, name) {
		j.editGroup(group, func(g *tree.Group) { g.Protected = without(protected, name) })
	}
	return nil
}

func without(names []string, name string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(n string) bool { return n == name })
}
