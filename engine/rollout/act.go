package rollout

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"hearth/engine/plan"
	"hearth/engine/resource"
	"hearth/engine/tree"
)

func derive(in *resource.Instance, kind *resource.Type) (err error) {
	if kind.Derive != nil {
		in.Attributes, err = kind.Derive(in.Properties)
	}
	return err
}

// make runs the step that brings a new resource into being.
func (j job) make(r *tree.Resource, want plan.Want, step resource.Step) error {
	kind, in := want.Kind, j.instance(r)
	var err error
	if !r.External {
		err = derive(in, kind)
	}
	if err == nil && kind.Reserve != nil && !r.External {
		if err = kind.Reserve(in); err == nil {
			j.put(j.handled(r, in))
			if err = j.commit(); err != nil && r.Action == tree.Create && j.closing.Err() == nil && !j.stored(r) {
				// The token is lost with the commit, so nothing later could give the claim back.
				j.wait(func() { _ = kind.Delete(j.closing, in) })
			}
		}
	}
	if err == nil {
		err = j.act(r, in, r.Action, step)
	}
	if err == nil && in.ID == "" && !kind.NoID {
		in.ID = r.Token
	}
	return j.settle(j.handled(r, in), err)
}

// stored reports whether a resource has ever been committed.
func (j job) stored(r *tree.Resource) bool { return j.Snapshot().Tree.Latest(r) != nil }

// act takes an action's time and runs its step. For a type with outside effects, the intent is committed first.
func (j job) act(r *tree.Resource, in *resource.Instance, action tree.Action, step resource.Step) (err error) {
	kind := j.tree.Kind(r)
	if kind.Wait != nil && !r.External {
		if err := j.sleep(kind.Wait(in, string(action))); err != nil {
			return err
		}
	}
	switch {
	case step == nil:
		return nil
	case !kind.Outside:
		return j.guarded(j.ctx, step, in)
	}
	if err := j.commit(); err != nil {
		return err
	}
	j.wait(func() { err = j.guarded(j.ctx, step, in) })
	if err != nil && j.ctx.Err() != nil {
		return context.Cause(j.ctx)
	}
	return err
}

// guarded keeps a panic in one type's step from taking every stack down with it.
func (o *Owner) guarded(ctx context.Context, step resource.Step, in *resource.Instance) (err error) {
	defer func() {
		if p := recover(); p != nil {
			o.config.Logger.Error("a resource type panicked", "resource", in.Path, "panic", p, "stack", string(debug.Stack()))
			err = errors.New("an internal error, which the server's log has")
		}
	}()
	return step(ctx, in)
}

// handled gives a copy of a resource's present record, with the handle that a step left.
func (j job) handled(r *tree.Resource, in *resource.Instance) *tree.Resource {
	r = new(*j.tree.Latest(r))
	r.Handle = in.Handle
	return r
}

// cutShort reports whether the job was interrupted for another to take up its work. A timeout is a failure.
func (j job) cutShort() bool {
	return j.ctx.Err() != nil && !errors.Is(context.Cause(j.ctx), errTimedOut)
}

// settle ends the action that a record, which the caller owns, is in.
func (j job) settle(r *tree.Resource, err error) error {
	switch {
	case err == nil:
		j.watch(j.transition(r, r.Action, tree.Complete, stateChanged))
	case j.cutShort():
		j.interrupted = append(j.interrupted, j.put(r))
	default:
		j.transition(r, r.Action, tree.Failed, describe(err, j.tree.Path(r)))
	}
	return err
}

// call runs a step that leaves a resource's status as it is.
func (j job) call(r *tree.Resource, action tree.Action, step resource.Step) error {
	in := j.instance(j.tree.Latest(r))
	before := in.Handle
	err := j.act(r, in, action, step)
	if in.Handle != before {
		j.put(j.handled(r, in))
	}
	return err
}

// release has old copies give up what their replacement needs.
func (j job) release(copies []*tree.Resource) error {
	for _, old := range copies {
		j.unwatch(old)
		j.edit(old, func(r *tree.Resource) { r.Released = true })
		if err := j.call(old, "", j.tree.Kind(old).Release); err != nil {
			return fmt.Errorf("the resource that it replaces did not make way: %w", err)
		}
	}
	return nil
}

// reclaim gives it back to those that were healthy.
func (j job) reclaim(copies ...*tree.Resource) error {
	for _, old := range copies {
		if old = j.tree.Latest(old); !old.Released || !old.Running() {
			continue
		}
		if err := j.call(old, "", j.tree.Kind(old).Reclaim); err != nil {
			if j.ctx.Err() == nil {
				j.setStatus(old, tree.Check, tree.Failed, err.Error())
			}
			return fmt.Errorf("the resource that was replaced could not be put back: %w", err)
		}
		j.watch(j.edit(old, func(r *tree.Resource) { r.Released = false }))
	}
	return nil
}
