package rollout

import (
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/tree"
)

// Reserve claims again what a stored tree's resources hold. It is called for all trees before any is started.
func Reserve(t *tree.Tree, failed func(path string, err error)) {
	for r := range t.All() {
		if reserve := t.Kind(r).Reserve; reserve != nil && !r.External && r.Data != nil {
			if err := reserve(t.Instance(r)); err != nil {
				failed(t.Path(r), err)
			}
		}
	}
}

// recover is how every life starts: it adopts what is running, and takes up what was under way.
func (l *life) recover() {
	l.mu.Lock()
	defer l.mu.Unlock()
	op := l.tree.Operation
	if op == nil || !l.tree.Root().Root.Deleted.IsZero() {
		return
	}
	var running, healing []*tree.Resource
	for r := range l.tree.All() {
		kind := l.tree.Kind(r)
		if r.State == tree.InProgress {
			l.interrupted = append(l.interrupted, r)
		}
		if r.Running() && !r.Released && !r.External && (kind.Restore != nil || kind.Watch != nil) {
			running = append(running, r)
		}
		if r.Ailing() && !r.Retired {
			healing = append(healing, r)
		}
	}
	if len(running) > 0 {
		l.booting = l.spawn(l.alive, func(j job) {
			_ = j.each(len(running), func(j job, i int) error { j.restore(running[i]); return nil })
			l.booting = false
			l.stir()
		})
	}
	for s := range l.tree.Copy().Stacks() {
		if s.Group != nil {
			l.recoverGroup(s)
		}
	}
	for _, member := range healing {
		l.heal(member)
	}
	if op.State == tree.InProgress {
		l.launch()
	}
}

func (j job) restore(r *tree.Resource) {
	kind := j.tree.Kind(r)
	if kind.Restore != nil {
		in := j.instance(r)
		var err error
		if run := func() { err = j.guarded(j.ctx, kind.Restore, in) }; kind.Outside {
			j.wait(run)
		} else {
			run()
		}
		if !sameHandle(in.Handle, r.Handle) {
			j.put(j.handled(r, in))
		}
		if err != nil && j.ctx.Err() == nil {
			j.died(r, err)
		}
	}
	j.watch(j.tree.Latest(r))
}

func sameHandle(a, b resource.Handle) bool {
	return a.ID == b.ID && hot.Equal(a.Attributes, b.Attributes) && hot.Equal(a.Data, b.Data)
}

func (l *life) recoverGroup(s *tree.Stack) {
	g, op, now := s.Group, l.tree.Operation, time.Now()
	if g.Roll != nil && (g.Roll.Operation != op.Number || op.State != tree.InProgress) {
		l.endRoll(s.ID)
		g = l.tree.Stack(s.ID).Group
	}
	if g.Roll != nil {
		l.resumable = append(l.resumable, s.ID)
	}
	// Stored times are by the wall clock, which may jump. From here on they count by the one that does not.
	if left := g.Cooldown.Left(now); left > 0 {
		l.editGroup(s.ID, func(g *tree.Group) { g.Cooldown.From, g.Cooldown.Seconds = now, left.Seconds() })
	}
	if g.Roll != nil && len(g.Roll.Done) > 0 && g.Roll.Phase != tree.Guarding {
		left := min(g.Roll.Until.Sub(now), l.shortened(g.Roll.Done[len(g.Roll.Done)-1].Pause))
		l.editRoll(s.ID, func(progress *tree.Roll) { progress.Until = now.Add(max(left, 0)) })
	}
	if len(g.Scaling) > 0 && !l.resting(s.ID) {
		l.tend(s.ID)
	}
}

// endUnresumed ends the rolls that a resumed operation never got back to, as when it had been cancelled.
// Left on record, they would hold up scales, and the next operation would take them for its own.
func (l *life) endUnresumed() {
	for _, group := range l.resumable {
		if l.tree.Stack(group) != nil && l.endRoll(group) {
			l.mend(group)
		}
	}
	l.resumable = nil
}
