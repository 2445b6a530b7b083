package rollout

import (
	"context"
	"errors"

	"hearth/engine/plan"
	"hearth/engine/tree"
)

// crew is the work on a group that goes on beside operations: its scales and heals.
type crew struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	// tending is true while a task brings the group to its size; again has it take another look when done.
	tending, again bool
	// healing holds the members that a task looks after, and mending counts those being made again just now.
	healing map[string]bool
	mending int
	// waiting counts the jobs that need the group to themselves for a moment. No work starts meanwhile.
	waiting int
	// disturbed tells a roll that its plan is out of date.
	disturbed bool
}

var errRelieved = errors.New("an operation took the work over")

func (l *life) crewOf(group string) *crew {
	c := l.crews[group]
	if c == nil {
		c = &crew{healing: map[string]bool{}}
		l.crews[group] = c
	}
	return c
}

func (c *crew) idle() bool { return !c.tending && c.mending == 0 }

// context is for the crew's tasks.
func (c *crew) context(l *life) context.Context {
	if c.ctx == nil {
		c.ctx, c.cancel = context.WithCancelCause(l.alive)
	}
	return c.ctx
}

// interrupt cuts the crew's tasks short. What they were to do is still on record, for mend to start again.
func (c *crew) interrupt() {
	if c.ctx != nil {
		c.cancel(errRelieved)
		c.ctx = nil
	}
}

// timed holds work outside an operation to the stack's timeout.
func (j job) timed(work func(j job) error) error {
	var cancel context.CancelFunc
	j.ctx, cancel = context.WithTimeoutCause(j.ctx, j.tree.Current().Options.Timeout(), errTimedOut)
	defer cancel()
	return work(j)
}

// dismiss ends the work on a group that is being deleted.
func (j job) dismiss(group string) error {
	c := j.crewOf(group)
	c.interrupt()
	if err := j.until(func() bool { return c.idle() && len(c.healing) == 0 }); err != nil {
		return err
	}
	j.endScaling(group, len(j.tree.Stack(group).Group.Scaling), errors.New("the group is being deleted"))
	return nil
}

// resting reports whether a group is to be left alone: it, or a stack that it is in, is suspended or being deleted.
func (l *life) resting(group string) bool {
	for s := l.tree.Stack(group); s != nil; s = l.tree.Stack(s.Parent) {
		if s.Action == tree.Delete || s.Action == tree.Suspend || (s.Action == tree.Resume && s.State == tree.InProgress) {
			return true
		}
	}
	return l.tree.Stack(group) == nil || l.tree.Emptied()
}

// mend starts the scales and heals that a group has on record.
func (l *life) mend(group string) {
	if l.resting(group) {
		return
	}
	if len(l.tree.Stack(group).Group.Scaling) > 0 {
		l.tend(group)
	}
	for member := range l.tree.Queue(group) {
		if member.Sound() {
			break
		}
		l.heal(member)
	}
}

func (l *life) mendAll() {
	for group := range l.crews {
		l.mend(group)
	}
}

// mold gives the definition for members made outside a batch: the wanted one while a roll is moving,
// and otherwise the last that completed.
func (l *life) mold(group *tree.Stack) *plan.Mold {
	g := group.Group
	moving := g.Roll != nil && g.Roll.Phase != tree.Held && g.Roll.Phase != tree.Paused && g.Roll.Phase != tree.Guarding
	if g.Settled == nil || moving {
		return &plan.Mold{Generation: plan.Wanted(group)}
	}
	return &plan.Mold{Generation: *g.Settled}
}

// inBatch reports whether a roll has a batch of the group in hand.
func inBatch(g *tree.Group) bool { return g.Roll != nil && g.Roll.Current != nil }
