package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"hearth/engine/plan"
	"hearth/engine/scaling"
	"hearth/engine/store"
	"hearth/engine/tree"
)

var (
	errSuperseded = errors.New("a newer operation took its place")
	errCancelled  = errors.New("cancelled")
	errTimedOut   = error(timedOut{})
)

// timedOut is a deadline to the steps that look at their context's cause.
type timedOut struct{}

func (timedOut) Error() string { return "timed out" }
func (timedOut) Unwrap() error { return context.DeadlineExceeded }

// run is an operation as it runs.
type run struct {
	number int
	action tree.Action
	cancel context.CancelCauseFunc
	// stop lets the work in flight finish, and no more start.
	stop error
	done bool

	// clock ends the run at its timeout. It stands still while the run is paused or a roll is held.
	clock *time.Timer
	spent time.Duration
	since time.Time // zero while the clock stands
	held  int
}

// begin stores a new operation and starts it. One that is still running is cut short.
func (l *life) begin(op tree.Operation) {
	op.State, op.Started, op.Number = tree.InProgress, time.Now(), 1
	if last := l.tree.Operation; last != nil {
		if op.Number = last.Number + 1; last.State == tree.InProgress {
			l.conclude(tree.Failed, fmt.Sprintf("Interrupted by %s, which %s asked for", op.Action, op.Actor), nil)
		}
	}
	l.putOperation(&op)
	root := l.tree.Root()
	if op.Revision != 0 {
		l.editStack(root.ID, func(s *tree.Stack) { s.Revision = op.Revision })
	}
	l.setStackStatus(root.ID, op.Action, tree.InProgress, "")
	l.launch()
}

// launch runs the stored operation, whether it is new or was under way when hearth stopped.
func (l *life) launch() {
	op, previous := l.tree.Operation, l.run
	if previous != nil {
		previous.clock.Stop()
		previous.cancel(errSuperseded)
	}
	ctx, cancel := context.WithCancelCause(l.alive)
	r := &run{number: op.Number, action: op.Action, cancel: cancel, spent: scaling.Seconds(op.Spent)}
	r.clock = time.AfterFunc(time.Hour, func() { cancel(errTimedOut) })
	l.run = r
	l.wind()
	l.heed()
	l.spawn(ctx, func(j job) {
		defer cancel(nil)
		if previous != nil {
			_ = job{life: l, ctx: l.alive}.until(func() bool { return previous.done }) // if the life ends, perform sees it
		}
		j.op = r
		err := j.perform()
		l.endUnresumed()
		r.done = true
		l.stir()
		if l.run == r && l.alive.Err() == nil {
			l.finish(err)
		}
	})
}

// wind counts the time used so far, and sets the clock going or standing.
func (l *life) wind() {
	r := l.run
	if r == nil {
		return
	}
	if !r.since.IsZero() {
		r.spent += time.Since(r.since)
	}
	r.since = time.Time{}
	r.clock.Stop()
	if r.held == 0 && !l.tree.Operation.Paused {
		r.since = time.Now()
		r.clock.Reset(l.tree.Current().Options.Timeout() - r.spent)
	}
	l.editOperation(func(op *tree.Operation) { op.Spent = r.spent.Seconds() })
}

// heed acts on the operation's Cancel.
func (l *life) heed() {
	if cancel := l.tree.Operation.Cancel; cancel != nil {
		if l.run.stop = errCancelled; cancel.Rollback {
			l.run.cancel(errCancelled)
		}
	}
}

func (j job) perform() error {
	if err := j.proceed(); err != nil {
		return err
	}
	op, root := j.tree.Operation, j.tree.Root()
	switch {
	case op.Revision == 0:
		for _, c := range j.crews {
			c.interrupt()
		}
		return j.empty(root, op.Abandon)
	case op.Action == tree.Suspend, op.Action == tree.Resume, op.Action == tree.Check:
		return j.visit(root)
	case op.Action == tree.Adopt:
		j.adopt = adoptees(j.tree.Current().Adopt)
	}
	if err := j.converge(root); err != nil {
		return err
	}
	// Old resources go only now, so that until here a rollback gets the same ones back.
	return j.sweep(root)
}

// finish ends the operation, and starts its rollback if it is to have one.
func (l *life) finish(err error) {
	l.run.clock.Stop()
	l.run = nil
	op := l.tree.Operation
	l.failInterrupted()
	if err == nil {
		l.succeed(op)
		return
	}
	reason, cause := explain(op, err)
	l.conclude(tree.Failed, reason, cause)
	rollback := l.tree.Current().Options.Rollback && (op.Action == tree.Create || op.Action == tree.Update)
	actor := op.Actor
	if op.Cancel != nil {
		rollback, actor = op.Cancel.Rollback, op.Cancel.Actor
	}
	if rollback {
		l.rollBack(actor)
	}
}

func (l *life) rollBack(actor string) {
	fallback := l.tree.Operation.Fallback
	l.begin(tree.Operation{Action: tree.Rollback, Actor: actor, Revision: fallback, Fallback: fallback})
}

func (l *life) succeed(op *tree.Operation) {
	l.editRoot(func(root *tree.Root) {
		switch op.Action {
		case tree.Delete:
			root.Deleted = time.Now()
		case tree.Create, tree.Adopt, tree.Update, tree.Rollback:
			root.Settled = op.Revision
		default:
		}
	})
	l.conclude(tree.Complete, "", nil)
	l.mendAll()
}

func (l *life) conclude(state tree.State, reason string, cause *tree.Cause) {
	root := l.setStackStatus(l.tree.Root().ID, l.tree.Operation.Action, state, reason)
	l.editOperation(func(op *tree.Operation) {
		op.Status, op.Ended, op.Paused, op.Cause = root.Status, time.Now(), false, cause
	})
	if l.run != nil {
		return // its tasks still read their revisions
	}
	used := l.tree.RevisionsInUse()
	l.tree.KeepRevisions(used)
	l.changes().Expired = store.Expired{
		Operations: l.tree.Operation.Number - historyKept + 1,
		Revisions:  root.Root.Latest - historyKept + 1, InUse: slices.Collect(maps.Keys(used)),
	}
}

// failInterrupted fails what an earlier operation left in progress and this one did not take up.
func (l *life) failInterrupted() {
	for _, left := range l.interrupted {
		if r := l.tree.Latest(left); r != nil && r.State == tree.InProgress && !l.attended(r) {
			const reason = "interrupted before it finished"
			l.setStatus(r, r.Action, tree.Failed, reason)
			if r.Nested != "" && l.tree.Stack(r.Nested) != nil {
				l.setStackStatus(r.Nested, r.Action, tree.Failed, reason)
			}
		}
	}
	l.interrupted = nil
}

// attended reports whether a scale or a heal has r in hand.
func (l *life) attended(r *tree.Resource) bool {
	for ; r != nil; r = l.tree.Holder(l.tree.Stack(r.Stack)) {
		if c := l.crews[r.Stack]; l.busy[r.Place()] || (c != nil && (c.tending || c.healing[r.Name])) {
			return true
		}
	}
	return false
}

// explain words an operation's failure.
func explain(op *tree.Operation, err error) (string, *tree.Cause) {
	var cause *tree.Cause
	if failure, named := errors.AsType[*plan.Failure](err); named {
		cause = &tree.Cause{Path: failure.Path, Message: failure.Err.Error(), At: failure.At}
	}
	switch {
	case errors.Is(err, errCancelled):
		return cmp.Or(op.Cancel, &tree.Cancel{Reason: "Cancelled"}).Reason, nil
	case errors.Is(err, errTimedOut) && cause == nil:
		return "Timed out", nil
	case errors.Is(err, errTimedOut):
		return "Timed out: " + describe(err, ""), cause
	}
	return fmt.Sprintf("Resource %s failed: %s", op.Action, describe(err, "")), cause
}

// describe words an error for the stack at a path, naming each resource on the way to its cause.
func describe(err error, within string) string {
	failure, named := errors.AsType[*plan.Failure](err)
	if !named {
		return err.Error()
	}
	path := strings.TrimPrefix(strings.TrimPrefix(failure.Path, within), "/")
	if path == "" {
		return failure.Err.Error()
	}
	return "resources." + strings.ReplaceAll(path, "/", ".resources.") + ": " + failure.Err.Error()
}
