package rollout

import (
	"fmt"
	"time"

	"hearth/engine/plan"
	"hearth/engine/tree"
)

// rest waits between two batches: for the pause, for approval, and for any scale or heal.
// When one of those has changed the group, the rest is planned again.
func (r *roll) rest() error {
	defer r.hold(false)
	between := r.job
	between.inMember = false // a cancel takes effect here, however deep the group is
	for err := between.stopped(); ; {
		if err != nil {
			return err
		}
		if r.crew.disturbed && r.crew.idle() {
			if err := r.replan(); err != nil {
				return err
			}
		}
		phase, left := r.phase()
		if phase == tree.Working && r.crew.idle() {
			return nil
		}
		r.enterPhase(phase)
		var alarm <-chan time.Time
		if phase == tree.Pausing {
			alarm = time.After(left)
		}
		err = between.doze(alarm)
	}
}

func (r *roll) phase() (tree.Phase, time.Duration) {
	g := r.state()
	progress, approve := g.Roll, g.Spec.Settings.Approve
	switch left := time.Until(progress.Until); {
	case len(r.ahead) == 0:
		return tree.Working, 0
	case r.steered() && progress.Approved < progress.Finished && (approve == "each" || (approve == "first" && progress.Approved == 0)):
		return tree.Held, 0
	case r.op != nil && r.tree.Operation.Paused:
		return tree.Paused, 0
	case left > 0:
		return tree.Pausing, left
	}
	return tree.Working, 0
}

func (r *roll) enterPhase(phase tree.Phase) {
	r.hold(phase == tree.Held)
	if progress := r.state().Roll; progress.Phase != phase {
		r.editRoll(r.id, func(progress *tree.Roll) { progress.Phase, progress.Ahead = phase, r.ahead })
		if phase == tree.Held {
			r.notice(r.tree.Holder(r.stack()), fmt.Sprintf("Held for approval after batch %d of %d", progress.Finished, progress.Finished+len(r.ahead)), "")
		}
	}
}

// hold stops the operation's clock, or lets it go on.
func (r *roll) hold(held bool) {
	if held != r.held {
		if r.held = held; held {
			r.op.held++
		} else {
			r.op.held--
		}
		r.wind()
	}
}

func (r *roll) replan() error {
	r.crew.disturbed = false
	for member := range r.tree.Queue(r.id) {
		if member.Sound() {
			break
		}
		if member.CrashLooping() && member.Revision == r.mold.Revision && r.state().Roll.Finished > 0 && r.steered() {
			return &plan.Failure{Path: r.tree.Path(member), Err: fmt.Errorf("it keeps dying on the new definition: %s", member.Reason)}
		}
	}
	planned, err := plan.Members(r.tree.Copy(), new(*r.stack()), r.options())
	r.ahead = planned.Batches
	r.editRoll(r.id, func(progress *tree.Roll) { progress.Ahead = r.ahead })
	return err
}
