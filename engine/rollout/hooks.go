package rollout

import (
	"fmt"
	"strings"

	"hearth/engine/plan"
	"hearth/engine/tree"
)

// hookBefore waits at a resource's pre-create or pre-update hook. As in Heat, an update stops there
// even for a resource that turns out to need no change.
func (j job) hookBefore(s *tree.Stack, want plan.Want) error {
	if j.op == nil {
		return nil
	}
	r := j.tree.Resource(s.ID, want.Name)
	switch env := j.tree.EnvAt(s, want.Revision); {
	case r != nil && strings.HasPrefix(r.Hook, "post-"):
		return j.pauseAt(r, j.op.action, r.Hook) // hearth stopped while it waited
	case r != nil && r.State == tree.InProgress:
		return nil
	case r != nil && r.Action != tree.Init:
		if j.op.action == tree.Update && env.Hooked(want.Name, "pre-update") {
			return j.pauseAt(r, tree.Update, "pre-update")
		}
	case j.op.action != tree.Rollback && env.Hooked(want.Name, "pre-create"):
		if r == nil {
			r = j.newResource(s, want)
			r.Type, r.Requires = want.Type, want.Requires
			j.put(r)
		}
		return j.pauseAt(r, tree.Create, "pre-create")
	}
	return nil
}

func (j job) hookAfter(s *tree.Stack, want plan.Want, done plan.Action) error {
	action, hook := tree.Update, "post-update"
	if done == plan.Create {
		action, hook = tree.Create, "post-create"
	}
	if j.op == nil || j.op.action == tree.Rollback || done == plan.Keep || !j.tree.EnvAt(s, want.Revision).Hooked(want.Name, hook) {
		return nil
	}
	return j.pauseAt(j.tree.Resource(s.ID, want.Name), action, hook)
}

// hookAt waits at a delete hook. As in Heat, those apply when the resource's whole stack is deleted.
func (j job) hookAt(r *tree.Resource, action tree.Action, hook string) error {
	s := j.tree.Stack(r.Stack)
	if j.op == nil || s.Action != tree.Delete || r.Retired || !j.tree.Env(s).Hooked(r.Name, hook) {
		return nil
	}
	return j.pauseAt(r, action, hook)
}

// pauseAt waits until a signal clears the hook. Clients match the reasons of its events.
func (j job) pauseAt(r *tree.Resource, action tree.Action, hook string) error {
	j.changing()
	if r = j.tree.Latest(r); r.Hook != hook {
		j.notice(j.edit(r, func(r *tree.Resource) { r.Hook = hook }), fmt.Sprintf("%s paused until Hook %s is cleared", action, hook), "")
	}
	j.inMember = false // a cancel ends the wait
	err := j.until(func() bool { return j.tree.Latest(r).Hook == "" })
	if err != nil {
		j.edit(r, func(r *tree.Resource) { r.Hook = "" })
	}
	return err
}
