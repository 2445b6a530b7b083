// Package rollout carries plans out. Each root stack has one Owner, which alone changes its tree.
//
// The owner's work is written as plain sequential tasks that take turns: a task holds the owner's lock
// while it runs and lets go of it only to wait, so commands are taken in order and slow work blocks nothing.
// What the tasks change is committed beside them, and readers see it once it is.
package rollout

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"hearth/engine/fault"
	"hearth/engine/resource"
	"hearth/engine/store"
	"hearth/engine/tree"
)

// Config is what all owners share.
type Config struct {
	// Commit makes changes durable.
	Commit func(*store.Changes) error
	// Committed hears of each commit, in order, and calls publish to make its snapshot visible. It must not block.
	Committed func(o *Owner, t *tree.Tree, changes *store.Changes, publish func())
	// Admit refuses a type that the stack may not use.
	Admit                  func(*tree.Root, *resource.Type) error
	MaxResources, MaxDepth int
	// SignalURL is what a signed URL's key is added to.
	SignalURL string
	Logger    *slog.Logger
}

// Owner runs one root stack.
type Owner struct {
	config *Config
	feed   feed
	life   atomic.Pointer[life]

	closing context.Context
	close   context.CancelCauseFunc
	revival sync.WaitGroup
	// lastEvent and failures belong to the life of the moment.
	lastEvent int64
	failures  int
}

var errClosing = fault.New(fault.Unavailable, "hearth is stopping")

// New makes the owner of a tree, which is empty or as it was last committed. Nothing runs until Start.
func New(config *Config, t *tree.Tree, lastEvent int64) *Owner {
	o := &Owner{config: config, lastEvent: max(lastEvent, t.Number<<tree.KeyBits)}
	o.closing, o.close = context.WithCancelCause(context.Background())
	o.feed.start(t)
	o.life.Store(o.newLife())
	return o
}

// Start adopts what is running, and resumes what was under way.
func (o *Owner) Start() { o.life.Load().recover() }

// Close stops all work where it is. What was not committed is done again after the next Start.
func (o *Owner) Close() {
	o.close(errClosing)
	o.revival.Wait()
	o.life.Load().end()
}

// life is the owner's state from one start to the next. A failed commit ends it, as a crash would, and
// another begins from the last snapshot: so a change that was refused for a full disk has no effect.
type life struct {
	*Owner

	alive context.Context
	die   context.CancelCauseFunc
	tasks sync.WaitGroup

	mu   sync.Mutex
	tree *tree.Tree
	journal
	// stirred is closed when something that a task may wait for has happened.
	stirred chan struct{}
	// booting is true until what is running has been adopted.
	booting bool
	run     *run
	crews   map[string]*crew
	busy    map[tree.Place]bool
	watches map[int64]*watch
	// interrupted holds the records that were left in progress for a later operation to take up.
	interrupted []*tree.Resource
	// resumable holds the groups whose rolls were under way when this life began.
	resumable []string
}

func (o *Owner) newLife() *life {
	l := &life{
		Owner: o, tree: o.Snapshot().Tree.Copy(),
		crews: map[string]*crew{}, busy: map[tree.Place]bool{}, watches: map[int64]*watch{},
	}
	l.alive, l.die = context.WithCancelCause(o.closing)
	l.open(l.tree.Number)
	return l
}

// end waits for the tasks of a life that is over.
func (l *life) end() {
	l.mu.Lock()
	if l.run != nil {
		l.run.clock.Stop()
	}
	l.mu.Unlock() // no task is started after this, since spawn looks at alive under the lock
	l.tasks.Wait()
}

// fail ends a life whose commit failed, and starts the next one after a while.
func (l *life) fail(err error) {
	l.config.Logger.Error("cannot write to the database; changes are refused until it can", "error", err)
	l.die(fault.New(fault.Unavailable, "hearth cannot write to its database, so nothing was changed: %v", err))
	l.failures++
	delay := time.Duration(min(l.failures, 20)) * 250 * time.Millisecond
	if l.Snapshot().Tree.Root() == nil || l.closing.Err() != nil {
		return
	}
	l.revival.Go(func() {
		l.end()
		select {
		case <-l.closing.Done():
		case <-time.After(delay):
			next := l.newLife()
			next.recover()
			l.life.Store(next)
		}
	})
}

// command runs a caller's request in its turn, and returns once what it changed is committed.
// A refusal is committed too, since it may have left an event.
func (o *Owner) command(ctx context.Context, do func(j job) error) error {
	l := o.life.Load()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.alive.Err() != nil {
		return context.Cause(l.alive)
	}
	l.tasks.Add(1)
	defer l.tasks.Done()
	if root := l.tree.Root(); root != nil && !root.Root.Deleted.IsZero() {
		return fault.New(fault.NotFound, "stack %s has been deleted", root.Name)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(l.alive, func() { cancel(context.Cause(l.alive)) })()
	j := job{life: l, ctx: ctx}
	err := do(j)
	l.stir()
	if failed := j.commit(); failed != nil && (err == nil || errors.Is(err, context.Canceled)) {
		return failed
	}
	return err
}
