package group

import (
	"context"
	"math"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
	"hearth/engine/scaling"
)

// ScalingPolicy is OS::Heat::ScalingPolicy.
var ScalingPolicy = policyNames{
	group: "auto_scaling_group_id", kind: "adjustment_type", amount: "scaling_adjustment", step: "min_adjustment_step", cooldown: "cooldown",
	kinds: []any{"change_in_capacity", "exact_capacity", "percent_change_in_capacity"}, numbers: schema.Number,
}.define("OS::Heat::ScalingPolicy", nil, "alarm_url", "signal_url")

// AWSScalingPolicy is AWS::AutoScaling::ScalingPolicy. A reference to it is its URL.
var AWSScalingPolicy = policyNames{
	group: "AutoScalingGroupName", kind: "AdjustmentType", amount: "ScalingAdjustment", step: "MinAdjustmentStep", cooldown: "Cooldown",
	kinds: []any{"ChangeInCapacity", "ExactCapacity", "PercentChangeInCapacity"}, numbers: schema.Integer,
}.define("AWS::AutoScaling::ScalingPolicy", func(v resource.View) (any, error) { return v.Attribute("AlarmUrl", nil) }, "AlarmUrl")

// policyNames are one spelling of a scaling policy's properties.
type policyNames struct {
	group, kind, amount, step, cooldown string
	kinds                               []any
	numbers                             schema.Kind
}

func (n policyNames) define(name string, reference func(resource.View) (any, error), urls ...string) resource.Type {
	attributes := schema.Attributes{}
	for _, url := range urls {
		attributes[url] = "A signed URL. A POST to it signals this policy, and it can do nothing else."
	}
	// The server's address may differ from one start to the next.
	sign := func(_ context.Context, in *resource.Instance) error {
		in.Attributes = hot.NewMap()
		for _, url := range urls {
			in.Attributes.Set(url, in.Host.SignedURL())
		}
		return nil
	}
	return resource.Type{
		Name: name,
		Doc:  "Resizes a group each time that it is signalled, unless the group is in a cooldown.",
		Properties: schema.Properties{
			n.group:    {Kind: schema.String, Required: true, Doc: "A reference to the group."},
			n.kind:     {Kind: schema.String, Required: true, Allowed: n.kinds, Update: schema.InPlace, Doc: "How the adjustment is read."},
			n.amount:   {Kind: n.numbers, Required: true, Update: schema.InPlace, Doc: "The change, the size or the percentage."},
			n.step:     {Kind: schema.Integer, Min: new(0.0), Update: schema.InPlace, Doc: "The fewest members that a percentage adds or removes."},
			n.cooldown: {Kind: n.numbers, Update: schema.InPlace, Doc: "Seconds in which the group ignores signals after this policy acts, if longer than its own."},
		},
		Attributes: attributes,
		Validate: func(s resource.Spec, _ time.Duration) error {
			_, err := n.read(s.Properties)
			return err
		},
		Create: sign, Adopt: sign, Restore: sign,
		Policy:    n.read,
		Reference: reference,
	}
}

func (n policyNames) read(properties *hot.Map) (p resource.Policy, err error) {
	var r reader
	p.Group, _ = r.value(properties, n.group).(string)
	p.Cooldown, _ = r.number(properties, n.cooldown)
	p.Adjustment.Amount, _ = r.number(properties, n.amount)
	p.Adjustment.MinStep = r.countOr(properties, n.step, 0)
	spelling, known := r.value(properties, n.kind).(string)
	if p.Adjustment.Kind = scaling.Kinds[spelling]; !known || p.Adjustment.Kind == scaling.Percent {
		return p, nil
	}
	if r.count(properties, n.step) != nil {
		return p, schema.Bad(n.step, "applies only where %s is %s", n.kind, n.kinds[2])
	}
	if amount := p.Adjustment.Amount; amount != math.Trunc(amount) {
		return p, schema.Bad(n.amount, "must be a whole number, unless it is a percentage")
	}
	return p, nil
}
