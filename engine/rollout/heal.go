package rollout

import (
	"context"
	"fmt"
	"slices"
	"time"

	"hearth/engine/tree"
)

const (
	// A member that has lived for steadyAfter starts a new count of attempts when it dies.
	steadyAfter = time.Minute
	// The first heal is at once. Each further one in a row waits twice as long as the last.
	firstBackOff, longestBackOff = time.Second, 5 * time.Minute
)

// watch is a type's Watch as it runs.
type watch struct {
	cancel context.CancelFunc
	done   chan struct{}
}

// watch has a healthy resource's type tell when it no longer is.
func (l *life) watch(r *tree.Resource) {
	step := l.tree.Kind(r).Watch
	if step == nil || !r.Running() || r.Released || r.External || l.watches[r.Key] != nil {
		return
	}
	ctx, cancel := context.WithCancel(l.alive)
	w, in := &watch{cancel, make(chan struct{})}, l.instanceFor(r, false)
	started := l.spawn(ctx, func(j job) {
		defer cancel()
		err := j.commit() // it reads snapshots, which must have the resource
		if err == nil {
			j.wait(func() { err = j.guarded(ctx, step, in) })
		}
		close(w.done)
		if l.watches[r.Key] == w {
			delete(l.watches, r.Key)
		}
		if err != nil && ctx.Err() == nil {
			l.died(r, err)
		}
	})
	if started {
		l.watches[r.Key] = w
	}
}

// unwatch ends a resource's watch, so that a step has it to itself.
func (j job) unwatch(r *tree.Resource) {
	if w := j.watches[r.Key]; w != nil {
		delete(j.watches, r.Key)
		w.cancel()
		j.wait(func() { <-w.done })
	}
}

// died fails a resource that was healthy, and has the member that it is part of healed.
func (l *life) died(r *tree.Resource, cause error) {
	if r = l.tree.Latest(r); r == nil {
		return
	}
	r = l.setStatus(r, tree.Check, tree.Failed, cause.Error())
	member := l.tree.MemberOf(r)
	if member == nil {
		return
	}
	current := l.tree.Resource(member.Stack, member.Name)
	// An old copy matters only while it stands in for a replacement that failed.
	if current == nil || ((r.Retired || member.Retired) && current.State != tree.Failed) {
		return
	}
	l.crewOf(member.Stack).disturbed = true
	l.stir()
	if l.tree.Stack(member.Stack).Group.Spec.Settings.Heal {
		current = l.scheduleHeal(current)
	}
	if !l.busy[current.Place()] {
		l.markBroken(current)
	}
	l.heal(current)
}

func (l *life) scheduleHeal(member *tree.Resource) *tree.Resource {
	return l.edit(member, func(r *tree.Resource) {
		next := tree.Healing{Attempts: 1, Next: time.Now(), Due: true}
		if last := r.Healing; last != nil && (last.Due || time.Since(last.Next) < steadyAfter) {
			next.Attempts = last.Attempts + 1
			next.Next = next.Next.Add(min(firstBackOff<<min(last.Attempts-1, 16), longestBackOff))
		}
		r.Healing = &next
	})
}

// broken finds what has failed in a member, leaving groups inside it to heal their own.
func (l *life) broken(r *tree.Resource) *tree.Resource {
	if s := l.tree.Stack(r.Nested); s != nil && s.Group == nil {
		for part := range l.tree.Resources(s.ID) {
			if found := l.broken(part); found != nil {
				return found
			}
		}
	}
	if !r.Sound() && r.Action != tree.Init {
		return r
	}
	return nil
}

// markBroken gives a nested member the failure of its part, so that it no longer counts as in service.
func (l *life) markBroken(member *tree.Resource) {
	if part := l.broken(member); part != nil && member.Sound() {
		reason := fmt.Sprintf("%s: %s", part.Name, part.Reason)
		l.setStackStatus(member.Nested, tree.Check, tree.Failed, reason)
		l.setStatus(member, tree.Check, tree.Failed, reason)
	}
}

// noteHealed ends the healing of a member that is whole again. Its count of attempts stays for a while.
func (l *life) noteHealed(member *tree.Resource) {
	if member.Ailing() && l.broken(member) == nil {
		l.edit(member, func(r *tree.Resource) { r.Healing = &tree.Healing{Attempts: r.Healing.Attempts, Next: time.Now()} })
	}
}

// heal has a task look after a member that is due for it.
func (l *life) heal(member *tree.Resource) {
	c, place := l.crewOf(member.Stack), member.Place()
	if c.healing[place.Name] || l.healable(place) == nil {
		return
	}
	started := l.spawn(c.context(l), func(j job) {
		for j.healOnce(c, place) {
		}
		delete(c.healing, place.Name)
		if j.stir(); j.ctx.Err() != nil && c.waiting == 0 {
			if member := l.healable(place); member != nil {
				l.heal(member) // the operation that cut this short has already gone by
			}
		}
	})
	if started {
		c.healing[place.Name] = true
	}
}

// healable gives the member at a place if it is to be healed.
func (l *life) healable(place tree.Place) *tree.Resource {
	member := l.tree.Resource(place.Stack, place.Name)
	if member == nil || !member.Ailing() || member.Action == tree.Delete || l.resting(place.Stack) {
		return nil
	}
	if g := l.tree.Stack(place.Stack).Group; !g.Spec.Settings.Heal || slices.Contains(g.Leaving, place.Name) {
		return nil
	}
	return member
}

// healOnce waits until a member is due and no one else has it, makes one attempt, and says whether to look again.
func (j job) healOnce(c *crew, place tree.Place) (again bool) {
	member := j.healable(place)
	if member == nil {
		return false
	}
	group := j.tree.Stack(place.Stack)
	if j.booting || j.busy[place] || c.waiting > 0 || (inBatch(group.Group) && names(*group.Group.Roll.Current, place.Name)) {
		return j.doze(nil) == nil
	}
	j.markBroken(member)
	if left := min(time.Until(member.Healing.Next), longestBackOff); left > 0 {
		return j.doze(time.After(left)) == nil
	}
	j.notice(j.tree.Latest(member), fmt.Sprintf("Healing, attempt %d", member.Healing.Attempts), "")
	batch := tree.Batch{Replace: []string{place.Name}}
	c.mending++
	err := j.timed(func(j job) error { return j.carry(place.Stack, batch, j.mold(group)) })
	c.mending--
	c.disturbed = true
	j.stir()
	if j.ctx.Err() != nil {
		return false
	}
	if member = j.healable(place); member != nil && (err != nil || !member.Healing.Next.After(time.Now())) {
		j.scheduleHeal(member)
	}
	return true
}

func names(batch tree.Batch, name string) bool {
	return slices.Contains(broughtUp(batch), name) || slices.Contains(batch.Delete, name)
}
