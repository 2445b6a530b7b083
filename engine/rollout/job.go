package rollout

import (
	"context"
	"slices"
	"time"

	"hearth/engine/hot"
	"hearth/engine/tree"
)

// job is a task's place in its work. It is passed by value, and its methods need the owner's lock.
type job struct {
	*life

	ctx context.Context
	// op is the operation that the job is part of. It is nil in a scale, a heal or a command.
	op *run
	// fork starts another task on the work beside this one's. It is called when this one is about to wait.
	fork func()
	// touch tells the resources that the job is nested in that something inside them changes.
	touch func()
	// inMember is true below a group. There a pause takes effect between batches only.
	inMember bool
	// adopt describes the existing resources of the stack at hand.
	adopt *hot.Map
}

// spawn starts a task, unless the life is over.
func (l *life) spawn(ctx context.Context, task func(j job)) bool {
	if l.alive.Err() != nil {
		return false
	}
	l.tasks.Go(func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		task(job{life: l, ctx: ctx})
	})
	return true
}

// wait gives up the turn for as long as f takes. Afterwards, any record read before may be out of date.
func (j job) wait(f func()) {
	if j.fork != nil {
		j.fork()
	}
	j.mu.Unlock()
	defer j.mu.Lock()
	f()
}

func (j job) changing() {
	if j.touch != nil {
		j.touch()
	}
}

// stir wakes the tasks that wait for a condition.
func (l *life) stir() {
	if l.stirred != nil {
		close(l.stirred)
		l.stirred = nil
	}
}

// doze waits until the owner is stirred or the alarm, which may be nil, goes off.
func (j job) doze(alarm <-chan time.Time) error {
	if j.stirred == nil {
		j.stirred = make(chan struct{})
	}
	stirred := j.stirred
	j.wait(func() {
		select {
		case <-stirred:
		case <-alarm:
		case <-j.ctx.Done():
		}
	})
	return j.stopped()
}

// stopped says why the job must start nothing more, if it must not.
func (j job) stopped() error {
	if j.ctx.Err() != nil {
		return context.Cause(j.ctx)
	}
	if j.op != nil && !j.inMember {
		return j.op.stop
	}
	return nil
}

func (j job) until(ready func() bool) error {
	for !ready() {
		if err := j.doze(nil); err != nil {
			return err
		}
	}
	return nil
}

// sleep takes time as work does: only the end of the job's context cuts it short.
func (j job) sleep(d time.Duration) error {
	if d > 0 {
		j.wait(func() {
			select {
			case <-time.After(d):
			case <-j.ctx.Done():
			}
		})
	}
	return context.Cause(j.ctx)
}

// proceed is passed before each piece of work is started.
func (j job) proceed() error {
	j.breathe()
	if err := j.stopped(); err != nil {
		return err
	}
	return j.until(func() bool { return !j.booting && (j.op == nil || j.inMember || !j.tree.Operation.Paused) })
}

// claim waits until no other task works on any of the named resources, and keeps them until release is called.
func (j job) claim(stack string, names ...string) (release func(), err error) {
	err = j.until(func() bool {
		return len(j.busy) == 0 || !slices.ContainsFunc(names, func(name string) bool { return j.busy[tree.Place{Stack: stack, Name: name}] })
	})
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		j.busy[tree.Place{Stack: stack, Name: name}] = true
	}
	return func() {
		for _, name := range names {
			delete(j.busy, tree.Place{Stack: stack, Name: name})
		}
		j.stir()
	}, nil
}
