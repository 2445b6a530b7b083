package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"hearth/engine/fault"
	"hearth/engine/hot"
	"hearth/engine/plan"
	"hearth/engine/resource"
	"hearth/engine/tree"
)

// longestBody is how much of a signal's body its event keeps.
const longestBody = 16 << 10

// Signal signals a resource, and gives the reason of the event that tells what came of it.
func (o *Owner) Signal(ctx context.Context, place tree.Place, actor string, body any) (outcome string, err error) {
	err = o.command(ctx, func(j job) error {
		r, err := ResourceAt(j.tree, place)
		if err != nil {
			return err
		}
		if fields, _ := body.(*hot.Map); fields.Has("unset_hook") {
			outcome, err = j.clearHook(r, fields.Get("unset_hook"))
			return err
		}
		kind := j.tree.Kind(r)
		switch {
		case kind.Policy == nil && kind.Signal == nil:
			return fault.New(fault.Invalid, "%s is a %s, which takes no signals", r.Name, r.Type).Named("ResourceActionNotSupported")
		case r.Action == tree.Suspend || r.Action == tree.Delete || r.Action == tree.Init:
			return unsupported("%s takes no signal while it is %s", r.Name, r.Label())
		case kind.Policy != nil:
			outcome, err = j.applyPolicy(r, actor, body)
		default:
			in := j.instanceFor(r, true)
			if outcome, err = kind.Signal(in, body); err != nil {
				return fault.New(fault.Invalid, "%s refused the signal: %v", r.Name, err)
			}
			j.put(j.handled(r, in))
		}
		if r = j.tree.Latest(r); err == nil && r != nil {
			j.tell(r, tree.Status{Action: tree.Signal, State: tree.Complete, Reason: outcome}, keptBody(body))
		}
		return err
	})
	return outcome, err
}

func keptBody(body any) string {
	if body == nil {
		return ""
	}
	text := hot.JSON(body)
	if len(text) > longestBody {
		text = hot.JSON(hot.NewMap("truncated", fmt.Sprintf("%.*s", longestBody, text)))
	}
	return string(text)
}

func (j job) clearHook(r *tree.Resource, hook any) (string, error) {
	if r.Hook == "" || hook != r.Hook {
		return "", fault.New(fault.Invalid, "%s is not waiting at the hook %s", r.Name, hot.JSON(hook)).Named("InvalidBreakPointHook")
	}
	reason := fmt.Sprintf("Hook %s is cleared", r.Hook)
	j.notice(j.edit(r, func(r *tree.Resource) { r.Hook = "" }), reason, "")
	return reason, nil
}

// applyPolicy scales a policy's group. What stands in the way is no fault of the sender, so it is an outcome and no error.
func (j job) applyPolicy(r *tree.Resource, actor string, body any) (string, error) {
	if !firing(body) {
		return "Signal ignored: it reports no alert that is firing", nil
	}
	policy, err := j.tree.Kind(r).Policy(r.Properties)
	if err != nil {
		return "", err
	}
	target := j.tree.Finder(j.tree.Stack(r.Stack))(policy.Group)
	if target == nil {
		return "Signal ignored: the policy names no group of this stack", nil
	}
	s, err := GroupAt(j.tree, target.Place())
	var scaled plan.Scaled
	if err == nil {
		scaled, err = j.scale(s.ID, func(g *tree.Group) (plan.ScaleRequest, tree.Scaling, error) {
			size, err := adjusted(g, policy)
			by := fmt.Sprintf("policy %s, signalled by %s", r.Name, actor)
			return plan.ScaleRequest{Size: &size}, tree.Scaling{Adjustment: by, Cooldown: max(policy.Cooldown, g.Spec.Cooldown)}, err
		})
	}
	if _, refused := errors.AsType[*fault.Error](err); refused && j.ctx.Err() == nil {
		return fmt.Sprintf("Signal ignored: %v", err), nil
	}
	return fmt.Sprintf("Signal accepted: scaling %s to %d", target.Name, scaled.Size), err
}

func adjusted(g *tree.Group, policy resource.Policy) (int, error) {
	size := policy.Adjustment.Apply(g.Size, g.Spec.Min, g.Spec.Max)
	switch left := g.Cooldown.Left(time.Now()); {
	case size == g.Size:
		return size, fault.New(fault.Conflict, "the size stays at %d", size)
	case left > 0:
		return size, fault.New(fault.Conflict, "the group's cooldown has %.0f s left", math.Ceil(left.Seconds()))
	case slices.ContainsFunc(g.Scaling, func(s tree.Scaling) bool { return s.Cooldown > 0 }):
		return size, fault.New(fault.Conflict, "the group is still scaling, and a cooldown follows")
	}
	return size, nil
}

// firing is false for a webhook of Alertmanager or Grafana in which no alert fires.
// Any other body counts, whatever alarm state it reports: the alarm chose to send it.
func firing(body any) bool {
	fields, _ := body.(*hot.Map)
	if alerts, listed := fields.Get("alerts").([]any); listed && fields.Has("status") {
		return slices.ContainsFunc(alerts, func(alert any) bool {
			return hot.Select(alert, []any{"status"}) == "firing"
		}) || (len(alerts) == 0 && fields.Get("status") == "firing")
	}
	if fields.Has("ruleId") || fields.Has("evalMatches") { // Grafana's older format
		return fields.Get("state") == "alerting"
	}
	return true
}

// Mark marks a resource unhealthy, so that the next update replaces it, or takes the mark away.
func (o *Owner) Mark(ctx context.Context, place tree.Place, unhealthy bool, reason string) error {
	return o.command(ctx, func(j job) error {
		r, err := ResourceAt(j.tree, place)
		switch {
		case err != nil:
			return err
		case r.State == tree.InProgress || r.Action == tree.Init || r.Action == tree.Suspend || j.busy[place]:
			return fault.New(fault.Conflict, "%s cannot be marked while it is %s", r.Name, r.Label())
		case unhealthy && r.Action != tree.Delete:
			j.setStatus(r, tree.Check, tree.Failed, cmp.Or(reason, "marked unhealthy"))
		case !unhealthy && r.Is(tree.Check, tree.Failed):
			j.watch(j.setStatus(r, tree.Check, tree.Complete, cmp.Or(reason, "marked healthy")))
		}
		if r.Member {
			j.crewOf(r.Stack).disturbed = true
		}
		return nil
	})
}
