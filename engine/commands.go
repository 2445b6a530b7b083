package engine

import (
	"context"

	"hearth/engine/fault"
	"hearth/engine/hot"
	"hearth/engine/plan"
	"hearth/engine/rollout"
	"hearth/engine/tree"
)

// Command is an order to a root stack.
type Command string

// The commands.
const (
	Delete   Command = "delete"
	Abandon  Command = "abandon" // call Export first
	Suspend  Command = "suspend"
	Resume   Command = "resume"
	Check    Command = "check"
	Pause    Command = "pause"
	Continue Command = "continue" // approves a held batch too
	Cancel   Command = "cancel_without_rollback"
	RollBack Command = "cancel_update" // of a running update, or of one that failed
	Retry    Command = "retry"         // of the failed operation
)

// Do gives a command, and returns once it is stored.
func (e *Engine) Do(ctx context.Context, s Stack, actor string, command Command) error {
	switch command {
	case Delete, Abandon:
		return s.owner.Delete(ctx, actor, command == Abandon)
	case Suspend:
		return s.owner.Visit(ctx, actor, tree.Suspend)
	case Resume:
		return s.owner.Visit(ctx, actor, tree.Resume)
	case Check:
		return s.owner.Visit(ctx, actor, tree.Check)
	case Pause:
		return s.owner.Pause(ctx, actor)
	case Continue:
		return s.owner.Continue(ctx, actor)
	case Cancel, RollBack:
		return s.owner.Cancel(ctx, actor, command == RollBack)
	case Retry:
		return s.owner.Retry(ctx, actor)
	}
	return fault.New(fault.Invalid, "there is no action %q", command)
}

// Export gives the stack in Heat's format for export, abandon and adopt.
func (e *Engine) Export(s Stack) *hot.Map { return rollout.Export(s.Tree, s.Stack) }

type (
	// ScaleRequest has one of Size, Change and Remove.
	ScaleRequest = plan.ScaleRequest
	// Scaled is what a scale request comes to.
	Scaled = plan.Scaled
)

func (s Stack) place(name string) tree.Place { return tree.Place{Stack: s.ID, Name: name} }

// Scale resizes the group that is resource name of s. It returns once the new size is stored.
// A member's no is fault.Vetoed.
func (e *Engine) Scale(ctx context.Context, s Stack, name, actor string, r ScaleRequest) (Scaled, error) {
	return s.owner.Scale(ctx, s.place(name), actor, r)
}

// PlanScale tells what Scale would do, without asking for votes. It costs what the scale touches.
func (e *Engine) PlanScale(s Stack, name string, r ScaleRequest) (Scaled, error) {
	group, err := rollout.GroupAt(s.Tree, s.place(name))
	if err != nil {
		return Scaled{}, err
	}
	return plan.Scale(s.Tree, group, r, e.config.MaxResources)
}

// Protect keeps a member of the group s from scale-in, or stops doing so.
func (e *Engine) Protect(ctx context.Context, s Stack, member, actor string, protected bool) error {
	return s.owner.Protect(ctx, s.place(member), actor, protected)
}

// Signal signals a resource; a body of {"unset_hook": NAME} clears a hook. A policy's signal that is ignored,
// as in a cooldown, is no error: the outcome says so, as its event does.
func (e *Engine) Signal(ctx context.Context, s Stack, name, actor string, body any) (outcome string, err error) {
	return s.owner.Signal(ctx, s.place(name), actor, body)
}

// SignalPath is where signed URLs lead: SignalPath + key, which takes POST and PUT.
const SignalPath = "/v1/signal/"

// SignalSigned is Signal through a signed URL's key.
func (e *Engine) SignalSigned(ctx context.Context, key string, body any) (outcome string, err error) {
	place := rollout.SignedPlace(key)
	e.mu.RLock()
	owner := e.byID[place.Stack]
	e.mu.RUnlock()
	if owner == nil || !rollout.Verify(owner.Snapshot().Tree, key) {
		return "", fault.New(fault.Forbidden, "this URL is not, or is no longer, a signed URL of any resource")
	}
	if fields, _ := body.(*hot.Map); fields.Has("unset_hook") {
		return "", fault.New(fault.Forbidden, "a signed URL cannot clear a hook")
	}
	return owner.Signal(ctx, place, "its signed URL", body)
}

// Mark marks a resource unhealthy, or takes the mark away.
func (e *Engine) Mark(ctx context.Context, s Stack, name string, unhealthy bool, reason string) error {
	return s.owner.Mark(ctx, s.place(name), unhealthy, reason)
}
