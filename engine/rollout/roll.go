package rollout

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"hearth/engine/plan"
	"hearth/engine/scaling"
	"hearth/engine/tree"
)

// roll is one job's work on one group. Its progress is in the group's record, so it outlasts a restart.
type roll struct {
	job

	id   string
	crew *crew
	mold plan.Mold
	// ahead holds the batches still to start.
	ahead []tree.Batch
	held  bool
	// swept holds the members that this roll's batches have left tidy.
	swept map[string]bool
}

// group brings a group to its definition, in the batches that the planner gives.
func (j job) group(holder *tree.Resource, want plan.Want) error {
	r := &roll{job: j, id: holder.Nested, crew: j.crewOf(holder.Nested), swept: map[string]bool{}}
	defer j.mend(r.id)
	// The plan takes in whatever a scale or a heal leaves half done.
	r.crew.interrupt()
	r.crew.waiting++
	before := r.state().Size
	s, err := r.prepare(want)
	r.crew.waiting--
	if err != nil {
		r.endRoll(r.id)
		return err
	}
	created := s.Group.Settled == nil
	j.entered(holder, want)
	if err = r.batches(); err == nil {
		err = r.tidy()
	}
	if r.endRoll(r.id); err == nil {
		j.editGroup(r.id, func(g *tree.Group) {
			if g.Settled = &r.mold.Generation; created || g.Size != before {
				startCooldown(g, g.Spec.Cooldown)
			}
		})
	}
	return err
}

func (r *roll) stack() *tree.Stack { return r.tree.Stack(r.id) }
func (r *roll) state() *tree.Group { return r.stack().Group }

func (r *roll) options() plan.Options {
	o := plan.Options{MaxResources: r.config.MaxResources, MaxDepth: r.config.MaxDepth}
	if r.op != nil {
		o.Renew, o.Rollback = r.tree.Operation.Renew, r.op.action == tree.Rollback
	}
	return o
}

// prepare plans the group and, unless the plan is ruled out, stores the group's new definition.
func (r *roll) prepare(want plan.Want) (*tree.Stack, error) {
	if err := r.until(r.crew.idle); err != nil {
		return nil, err
	}
	resumed := r.state().Roll != nil
	if !resumed {
		_ = r.makeUpFor(r.id, r.state().Leaving) // a member that does not come up is this roll's to replace
		if err := r.deleteMembers(r.id, slices.Clone(r.state().Leaving)); err != nil {
			return nil, err
		}
	}
	s, planned, err := r.draft(want)
	if err == nil && !resumed {
		var asked bool
		if asked, err = r.askToShrink(s, planned); err == nil && asked {
			s, planned, err = r.draft(want) // the group may have been scaled meanwhile
		}
	}
	if err == nil && !resumed {
		err = plan.PausesFit(r.tree, planned.Batches)
	}
	if err != nil {
		return nil, err
	}
	r.putStack(s)
	if names := s.Group.Spec.Placeholders; names != nil {
		r.notice(r.tree.Holder(s), fmt.Sprintf("The rehearsal has only a placeholder for %s, and goes on without it: the size is %d",
			strings.Join(names, " and "), s.Group.Size), "")
	}
	r.mold = plan.Mold{Generation: plan.Wanted(s), Renew: r.options().Renew}
	r.ahead, r.crew.disturbed = planned.Batches, resumed
	return s, nil
}

func (r *roll) draft(want plan.Want) (s *tree.Stack, planned plan.Group, err error) {
	if s, err = plan.Regroup(r.tree, r.stack(), want, r.options().Rollback); err != nil {
		return nil, planned, err
	}
	if r.adopt != nil {
		planned.Batches = adoptMembers(s.Group, r.adopt)
		return s, planned, nil
	}
	planned, err = plan.Members(r.tree.Copy(), new(*s), r.options())
	return s, planned, err
}

// askToShrink puts a smaller size to the vote of the members that it would remove.
func (r *roll) askToShrink(s *tree.Stack, planned plan.Group) (asked bool, err error) {
	count := r.state().Size - s.Group.Size
	if count <= 0 || r.op == nil || r.op.action != tree.Update {
		return false, nil
	}
	var leaving []string
	for _, batch := range planned.Batches {
		leaving = append(leaving, batch.Delete...)
	}
	leaving = leaving[:min(count, len(leaving))]
	for _, name := range leaving {
		if slices.Contains(s.Group.Protected, name) && !slices.Contains(s.Group.Removed, name) {
			return false, fmt.Errorf("the smaller size would remove member %s, which is protected from scale-in", name)
		}
	}
	if r.tree.Operation.Force {
		return false, nil
	}
	return r.vote(r.id, leaving)
}

func (r *roll) batches() error {
	if r.state().Roll == nil {
		if len(r.ahead) == 0 {
			return nil
		}
		r.editGroup(r.id, func(g *tree.Group) { g.Roll = &tree.Roll{Operation: r.tree.Operation.Number, Phase: tree.Working} })
	} else {
		r.mend(r.id) // a resumed roll may be held, and scales and heals go on beside it
	}
	r.changing()
	if unfinished := r.state().Roll.Current; unfinished != nil {
		if err := r.work(*unfinished); err != nil {
			return err
		}
	}
	for {
		if err := r.guard(); err != nil {
			return err
		}
		if err := r.rest(); err != nil || len(r.ahead) == 0 {
			return err
		}
		batch := r.ahead[0]
		r.ahead = r.ahead[1:]
		r.start(batch)
		if err := r.work(batch); err != nil {
			return err
		}
	}
}

// start records a batch as the one at hand, with the names and the spares that it takes.
func (r *roll) start(batch tree.Batch) {
	members, _ := r.tree.Count(r.id)
	added := r.countNew(r.id, batch.Create)
	r.editGroup(r.id, func(g *tree.Group) {
		target := g.Size
		if !g.Spec.Indexed {
			target, g.Named = min(target, members-g.Spares), g.Named+added
		}
		if g.Spares = max(0, members+added-len(batch.Delete)-target); len(r.ahead) == 0 {
			g.Spares = 0
		}
		g.Roll = new(*g.Roll)
		g.Roll.Phase, g.Roll.Until, g.Roll.Current, g.Roll.Ahead = tree.Working, time.Time{}, &batch, r.ahead
	})
}

func (l *life) countNew(group string, names []string) (count int) {
	for _, name := range names {
		if l.tree.Resource(group, name) == nil {
			count++
		}
	}
	return count
}

// work carries out the batch at hand, and records it as done.
func (r *roll) work(batch tree.Batch) error {
	started := time.Now()
	if err := r.carry(r.id, batch, &r.mold); err != nil {
		return err
	}
	for _, name := range broughtUp(batch) {
		r.swept[name] = true
	}
	took := time.Since(started).Seconds()
	r.editGroup(r.id, func(g *tree.Group) {
		if g.BatchSeconds > 0 {
			took = (took + g.BatchSeconds) / 2
		}
		g.BatchSeconds, g.Roll = took, new(*g.Roll)
		g.Roll.Current, g.Roll.Done = nil, append(g.Roll.Done, batch)
		g.Roll.Finished++
		g.Roll.Phase, g.Roll.Until = tree.Pausing, time.Now().Add(r.shortened(batch.Pause))
		if guard := g.Spec.Settings.Guard; guard != nil && r.steered() && len(broughtUp(batch)) > 0 {
			g.Roll.Phase, g.Roll.Until = tree.Guarding, time.Now().Add(r.shortened(guard.Watch))
		}
	})
	if r.op != nil {
		changes := r.changes()
		changes.Batches = append(changes.Batches, tree.Carried{Operation: r.op.number, Path: r.stack().Path, Batch: batch})
		r.wind()
	}
	r.stir()
	return nil
}

// steered reports whether approvals and the guard apply: to an update of a group that has been whole before.
func (r *roll) steered() bool {
	return r.op != nil && r.op.action == tree.Update && r.state().Settled != nil
}

// shortened is a pause as long as a rehearsal lets it be.
func (l *life) shortened(seconds float64) time.Duration {
	if rehearsal := l.tree.Root().Root.Rehearsal; rehearsal != nil && rehearsal.MaxPause != nil {
		seconds = min(seconds, *rehearsal.MaxPause)
	}
	return scaling.Seconds(seconds)
}

func (l *life) editRoll(id string, change func(roll *tree.Roll)) {
	l.editGroup(id, func(g *tree.Group) {
		g.Roll = new(*g.Roll)
		change(g.Roll)
	})
}

// endRoll takes a roll off its group's record, unless hearth is stopping and will resume it.
func (l *life) endRoll(group string) (ended bool) {
	if l.tree.Stack(group).Group.Roll == nil || l.alive.Err() != nil {
		return false
	}
	l.editGroup(group, func(g *tree.Group) { g.Roll, g.Spares = nil, 0 })
	l.stir()
	return true
}
