package rollout

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"time"

	"hearth/engine/fault"
	"hearth/engine/tree"
)

// Change is a checked request to create or update a stack.
type Change struct {
	Actor string
	// Root is the record of a new stack.
	Root *tree.Stack
	// From holds the records that a new stack starts with, if it is a copy of another.
	From *tree.Tree
	// Revision has no number yet.
	Revision  *tree.Loaded
	Renew     *tree.Renew
	Force     bool
	Rehearsal *tree.Rehearsal
	// Admit may refuse the change, given a copy of the tree.
	Admit func(*tree.Tree) error
}

// Stage puts a change's revision in a tree, and gives the operation that would reach it.
// A preview does so on a copy.
func Stage(t *tree.Tree, c Change) (tree.Operation, error) {
	op := tree.Operation{Action: tree.Update, Actor: c.Actor, Force: c.Force}
	root := new(*cmp.Or(t.Root(), c.Root))
	root.Root = new(*root.Root)
	switch {
	case t.Root() == nil && c.Revision.Adopt != nil:
		op.Action, root.Key = tree.Adopt, t.NextKey()
	case t.Root() == nil:
		op.Action, root.Key = tree.Create, t.NextKey()
	case root.Action == tree.Delete:
		return op, conflict(root, "updated")
	case root.Action == tree.Suspend:
		return op, unsupported("stack %s is suspended; resume it before updating it", root.Name)
	case root.State == tree.InProgress && (root.Action == tree.Resume || root.Action == tree.Check):
		return op, conflict(root, "updated")
	case !t.Emptied():
		op.Fallback = cmp.Or(root.Root.Settled, root.Revision)
	}
	loaded := c.Revision
	if t.Root() != nil && sameRevision(t.Current().Revision, loaded.Revision) {
		loaded = t.Current()
	} else {
		root.Root.Latest++
		loaded = &tree.Loaded{Revision: new(*loaded.Revision), Bundle: loaded.Bundle}
		loaded.Number, loaded.Created, loaded.Actor = root.Root.Latest, time.Now(), c.Actor
	}
	t.AddRevision(loaded)
	if c.Rehearsal != nil && root.Root.Rehearsal != nil {
		of := root.Root.Rehearsal.Of
		root.Root.Rehearsal = new(*c.Rehearsal)
		root.Root.Rehearsal.Of = of
	}
	if c.Renew != nil {
		op.Renew = &tree.Renew{Group: c.Renew.Group, Members: c.Renew.Members, Before: t.NextKey()}
	}
	op.Revision, root.Revision = loaded.Number, loaded.Number
	t.PutStack(root)
	return op, nil
}

// Apply starts a create or an update.
func (o *Owner) Apply(ctx context.Context, c Change) error {
	return o.command(ctx, func(j job) error {
		if err := c.Admit(cmp.Or(c.From, j.tree).Copy()); err != nil {
			return err
		}
		if c.From != nil {
			j.startFrom(c.From)
		}
		op, err := Stage(j.tree, c)
		if err != nil {
			return err
		}
		j.changes().Revisions[op.Revision] = j.tree.Current().Revision
		j.begin(op)
		return nil
	})
}

func sameRevision(a, b *tree.Revision) bool {
	return reflect.DeepEqual(a.Options, b.Options) && reflect.DeepEqual(a.Source, b.Source)
}

func (l *life) startFrom(t *tree.Tree) {
	l.tree = t
	changes := l.changes()
	for number := range t.RevisionsInUse() {
		changes.Revisions[number] = t.Revision(number).Revision
	}
	for s := range t.Stacks() {
		changes.Stacks[s.Key] = s
	}
	for r := range t.All() {
		changes.Resources[r.Key] = r
	}
}

func conflict(root *tree.Stack, verb string) error {
	return fault.New(fault.Conflict, "stack %s cannot be %s while it is %s", root.Name, verb, root.Label())
}

func unsupported(format string, args ...any) error {
	return fault.New(fault.Invalid, format, args...).Named("NotSupported")
}

// Delete deletes the stack, or with abandon forgets it and leaves its resources as they are.
func (o *Owner) Delete(ctx context.Context, actor string, abandon bool) error {
	return o.command(ctx, func(j job) error {
		root := j.tree.Root()
		if abandon && (root.State == tree.InProgress || len(j.busy) > 0) {
			return conflict(root, "abandoned")
		}
		if !root.Is(tree.Delete, tree.InProgress) {
			j.begin(tree.Operation{Action: tree.Delete, Actor: actor, Abandon: abandon})
		}
		return nil
	})
}

// Visit starts a suspend, a resume or a check.
func (o *Owner) Visit(ctx context.Context, actor string, action tree.Action) error {
	return o.command(ctx, func(j job) error {
		root := j.tree.Root()
		verb := map[tree.Action]string{tree.Suspend: "suspended", tree.Resume: "resumed", tree.Check: "checked"}[action]
		if root.State == tree.InProgress || j.tree.Emptied() || (action == tree.Check && root.Action == tree.Suspend) {
			return conflict(root, verb)
		}
		j.begin(tree.Operation{Action: action, Actor: actor, Revision: root.Revision, Fallback: j.tree.Operation.Fallback})
		return nil
	})
}

// converging reports whether an action brings a stack to a revision.
func converging(action tree.Action) bool {
	return action == tree.Create || action == tree.Adopt || action == tree.Update || action == tree.Rollback
}

// Pause lets the work in flight finish, and starts no more until Continue.
func (o *Owner) Pause(ctx context.Context, actor string) error {
	return o.command(ctx, func(j job) error {
		root := j.tree.Root()
		if j.run == nil || !converging(root.Action) {
			return conflict(root, "paused")
		}
		if !j.tree.Operation.Paused {
			j.setPaused(true, "Paused by "+actor)
		}
		return nil
	})
}

func (l *life) setPaused(paused bool, reason string) {
	l.editOperation(func(op *tree.Operation) { op.Paused = paused })
	l.wind()
	root := l.tree.Root()
	l.tellStack(root, tree.Status{Action: root.Action, State: root.State, Reason: reason})
}

// Continue ends a pause, and approves the rolls that are held.
func (o *Owner) Continue(ctx context.Context, actor string) error {
	return o.command(ctx, func(j job) error {
		var held []string
		for s := range j.tree.Stacks() {
			if s.Group != nil && s.Group.Roll != nil && s.Group.Roll.Phase == tree.Held {
				held = append(held, s.ID)
			}
		}
		if j.run == nil || (held == nil && !j.tree.Operation.Paused) {
			return fault.New(fault.Conflict, "stack %s is neither paused nor held for approval", j.tree.Root().Name)
		}
		for _, id := range held {
			j.editRoll(id, func(roll *tree.Roll) { roll.Approved, roll.Phase = roll.Finished, tree.Working })
		}
		j.setPaused(false, "Continued by "+actor)
		return nil
	})
}

// Cancel stops a create or an update. With rollback it also undoes it, or the update that last failed.
func (o *Owner) Cancel(ctx context.Context, actor string, rollback bool) error {
	return o.command(ctx, func(j job) error {
		root := j.tree.Root()
		switch {
		case j.run != nil && (root.Action == tree.Create || root.Action == tree.Update || (converging(root.Action) && !rollback)):
			j.cancel(tree.Cancel{Actor: actor, Reason: fmt.Sprintf("Stack %s cancelled by %s", root.Action, actor), Rollback: rollback})
		case rollback && root.Is(tree.Update, tree.Failed):
			j.rollBack(actor)
		default:
			return unsupported("stack %s has nothing to cancel: it is %s", root.Name, root.Label())
		}
		return nil
	})
}

func (l *life) cancel(c tree.Cancel) {
	l.editOperation(func(op *tree.Operation) { op.Cancel = &c })
	l.heed()
}

// Retry runs the operation that failed again. It takes up the work where that stopped.
func (o *Owner) Retry(ctx context.Context, actor string) error {
	return o.command(ctx, func(j job) error {
		last := j.tree.Operation
		if last.State != tree.Failed {
			return conflict(j.tree.Root(), "retried")
		}
		j.begin(tree.Operation{
			Action: last.Action, Actor: actor, Revision: last.Revision, Fallback: last.Fallback, Renew: last.Renew, Abandon: last.Abandon,
		})
		return nil
	})
}
