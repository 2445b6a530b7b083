package rollout

import (
	"context"

	"hearth/engine/hot"
	"hearth/engine/plan"
	"hearth/engine/scaling"
	"hearth/engine/tree"
)

// nest converges the stack nested in a resource. Unless the resource is known to change, it and its stack
// get a new status only when something inside does.
func (j job) nest(r *tree.Resource, want plan.Want, changes bool) error {
	action := tree.Update
	if r.State == tree.InProgress && (r.Action == tree.Create || r.Action == tree.Adopt) {
		action = r.Action
	}
	begun := false
	begin := func() {
		if !begun {
			begun = true
			j.changing()
			j.transition(new(*j.tree.Latest(r)), action, tree.InProgress, stateChanged)
			if !j.tree.Stack(r.Nested).Is(action, tree.InProgress) {
				j.setStackStatus(r.Nested, action, tree.InProgress, "")
			}
		}
	}
	if changes || j.tree.Stack(r.Nested).State == tree.Failed {
		begin()
	}
	inner, cancel := j.within(r, want)
	defer cancel()
	inner.touch = begin
	err := inner.enter(r, want)
	if err == nil && !begun {
		return nil
	}
	if !begun && j.stopped() != nil {
		return err
	}
	begin()
	j.settleStack(r.Nested, action, err)
	return j.settle(new(*j.tree.Latest(r)), err)
}

// within gives the job for the inside of a resource.
func (j job) within(r *tree.Resource, want plan.Want) (job, context.CancelFunc) {
	if j.adopt != nil {
		entry, _ := j.adopt.Get(r.Name).(*hot.Map)
		j.adopt = adoptees(entry)
	}
	cancel := func() {}
	if minutes, _ := hot.Reveal(want.Properties.Get("TimeoutInMinutes")).(int64); minutes > 0 && want.Kind.Nested != nil {
		j.ctx, cancel = context.WithTimeoutCause(j.ctx, scaling.Seconds(60*float64(minutes)), errTimedOut)
	}
	return j, cancel
}

func (j job) enter(r *tree.Resource, want plan.Want) error {
	old := j.tree.Stack(r.Nested)
	switch {
	case templateDepth(j.tree, old) > j.config.MaxDepth:
		return plan.TooDeep(j.config.MaxDepth)
	case old.Group != nil:
		return j.group(r, want)
	}
	s, reason, err := plan.Rebind(j.tree, old, want)
	if err != nil {
		return err
	}
	if s != old {
		j.putStack(s)
	}
	if reason != "" {
		j.changing()
	}
	j.entered(r, want)
	return j.converge(s)
}

// entered records a resource's definition and id, once its stack has accepted the definition.
func (j job) entered(r *tree.Resource, want plan.Want) {
	if r = j.tree.Latest(r); r.ID == "" || r.State == tree.InProgress || want.Restates(r) {
		r = want.Onto(r)
		if r.ID = r.Nested; r.State == tree.InProgress {
			r.Revision = want.Revision
		}
		j.put(r)
	}
}

// templateDepth counts the nested templates down to s. The check counts groups too, and refuses what it can see;
// this stops a template that includes itself by a name worked out at run time.
func templateDepth(t *tree.Tree, s *tree.Stack) (depth int) {
	for ; s.Parent != ""; s = t.Stack(s.Parent) {
		if s.Group == nil {
			depth++
		}
	}
	return depth
}

func (j job) settleStack(id string, action tree.Action, err error) {
	switch {
	case err == nil:
		j.setStackStatus(id, action, tree.Complete, "")
	case !j.cutShort():
		j.setStackStatus(id, action, tree.Failed, "Resource "+string(action)+" failed: "+describe(err, j.tree.Stack(id).Path))
	}
}
