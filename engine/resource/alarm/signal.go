package alarm

import (
	"context"
	"log/slog"
	"slices"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
)

// checkReferences fails a resource that names no group or policy, which would otherwise just stay silent.
func checkReferences(_ context.Context, in *resource.Instance) error {
	find := func(name string) (*resource.Type, bool) {
		reference, _ := hot.Reveal(in.Properties.Get(name)).(string)
		view, found := in.Host.Find(reference)
		if !found {
			return nil, false
		}
		return view.Kind(), true
	}
	if kind, found := find("policy"); !found || kind.Policy == nil {
		return schema.Bad("policy", "must be a scaling policy of this stack, given by get_resource")
	}
	if kind, found := find("group"); in.Properties.Has("group") && (!found || kind.Group == nil) {
		return schema.Bad("group", "must be a group of this stack, given by get_resource")
	}
	return nil
}

// signal signals a policy, unless that is pointless: an idle group at its least size would
// otherwise get an event every few periods, for ever. A refusal has its own event.
func signal(ctx context.Context, in *resource.Instance, policy string, body *hot.Map) {
	if atBound(in.Host, policy) {
		return
	}
	if err := in.Host.Signal(ctx, policy, body); err != nil && ctx.Err() == nil {
		slog.Debug("signal refused", "stack", in.StackName, "resource", in.Path, "reason", err)
	}
}

// atBound reports whether a policy's group is known to be at the bound that the policy pushes toward.
func atBound(host resource.Host, reference string) bool {
	view, found := host.Find(reference)
	if !found || view.Kind().Policy == nil {
		return false
	}
	policy, err := view.Kind().Policy(view.Instance().Properties)
	if err != nil {
		return false
	}
	if view, found = host.Find(policy.Group); !found || view.Kind().Group == nil {
		return false
	}
	spec := resource.Spec{Kind: view.Kind(), Properties: view.Instance().Properties}
	group, err := view.Kind().Group(spec, host.Find)
	if err != nil {
		return false
	}
	members := view.Members()
	size := len(members)
	return (size == group.Min || size == group.Max) && policy.Adjustment.Apply(size, group.Min, group.Max) == size &&
		!slices.ContainsFunc(members, resource.View.Failed)
}
