package builtin

import (
	"math/rand/v2"
	"slices"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
)

// Delay is OS::Heat::Delay.
var Delay = resource.Type{
	Name: "OS::Heat::Delay",
	Doc: "Takes time, so that what depends on it starts later. It waits min_wait seconds, plus a random share of " +
		"max_jitter times jitter_multiplier. The longest wait must fit the stack's timeout.",
	Properties: schema.Properties{
		"min_wait":          {Kind: schema.Number, Default: 0, Min: new(0.0), Update: schema.InPlace, Doc: "Seconds to wait at least."},
		"max_jitter":        {Kind: schema.Number, Default: 0, Min: new(0.0), Update: schema.InPlace, Doc: "The most units of jitter to add."},
		"jitter_multiplier": {Kind: schema.Number, Default: 1.0, Min: new(0.0), Update: schema.InPlace, Doc: "Seconds in one unit of jitter."},
		"actions": {
			Kind: schema.List, Default: []any{"CREATE"}, Allowed: []any{"CREATE", "DELETE", "SUSPEND", "RESUME"},
			Update: schema.InPlace, Doc: "The actions that wait.",
		},
	},
	NoID: true,
	Validate: func(s resource.Spec, timeout time.Duration) error {
		if longest := delayOf(s.Properties, 1); timeout > 0 && longest > timeout {
			return schema.Bad("min_wait", "with its jitter, the delay can be longer than the stack's timeout of %s", timeout)
		}
		return nil
	},
	Wait: func(in *resource.Instance, action string) time.Duration {
		actions, _ := property[[]any](in.Properties, "actions")
		if !slices.ContainsFunc(actions, func(a any) bool { return hot.Equal(a, action) }) {
			return 0
		}
		return delayOf(in.Properties, rand.Float64())
	},
}

// delayOf is the wait that uses the given share of the jitter.
func delayOf(p *hot.Map, share float64) time.Duration {
	return seconds(number(p, "min_wait") + share*number(p, "max_jitter")*number(p, "jitter_multiplier"))
}
