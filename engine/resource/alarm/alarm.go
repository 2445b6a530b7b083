// Package alarm holds the resource types that signal scaling policies: on a group's load, or on a schedule.
package alarm

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/health"
	"hearth/engine/resource/schema"
	"hearth/engine/scaling"
)

// Types gives Hearth::Alarm and Hearth::Schedule.
func Types() []*resource.Type { return []*resource.Type{&alarmType, &scheduleType} }

var policyProperty = schema.Property{
	Kind: schema.String, Required: true, Update: schema.InPlace, Doc: "The scaling policy to signal, by get_resource.",
}

var alarmType = resource.Type{
	Name: "Hearth::Alarm",
	Doc:  "Signals a scaling policy when a group's load has been past a threshold for a number of periods.",
	Properties: schema.Properties{
		"group":  {Kind: schema.String, Required: true, Update: schema.InPlace, Doc: "The group to measure, by get_resource."},
		"policy": policyProperty,
		"metric": {
			Kind: schema.String, Required: true, Update: schema.InPlace, Allowed: metricNames(),
			Doc: "Per member: cpu (percent of one core), memory (MiB), requests (per second) or in_flight. " +
				"Over all requests: latency (mean seconds) or error_rate (the share of 5xx answers, from 0 to 1).",
		},
		"comparison": {
			Kind: schema.String, Default: "above", Update: schema.InPlace, Allowed: []any{"above", "below"},
			Doc: "Which side of the threshold sets the alarm off.",
		},
		"threshold": {Kind: schema.Number, Required: true, Update: schema.InPlace, Doc: "The limit, in the metric's unit."},
		"period":    health.Seconds(10, 0.1, "Seconds that each measurement covers."),
		"periods": {
			Kind: schema.Integer, Default: 3, Min: new(1.0), Update: schema.InPlace,
			Doc: "How many periods in a row must be past the threshold. The count begins again after each signal.",
		},
	},
	Create: checkReferences, Update: checkReferences,
	Watch: watchLoad,
}

// period is a group's use over one period: what its counters grew by, and its gauges at the end.
type period struct {
	resource.Usage
	members float64
	length  time.Duration
}

var metrics = map[string]func(p period) float64{
	"cpu":        func(p period) float64 { return 100 * p.CPU.Seconds() / p.length.Seconds() / p.members },
	"memory":     func(p period) float64 { return float64(p.Memory) / (1 << 20) / p.members },
	"requests":   func(p period) float64 { return float64(p.Requests) / p.length.Seconds() / p.members },
	"in_flight":  func(p period) float64 { return float64(p.InFlight) / p.members },
	"latency":    func(p period) float64 { return p.Latency.Seconds() / float64(max(1, p.Requests)) },
	"error_rate": func(p period) float64 { return float64(p.Errors) / float64(max(1, p.Requests)) },
}

func metricNames() (names []any) {
	for _, name := range slices.Sorted(maps.Keys(metrics)) {
		names = append(names, name)
	}
	return names
}

// between covers the members that were there at both readings, so that one coming or going is no change of load.
func between(before, after map[string]resource.Usage, length time.Duration) period {
	p := period{length: length}
	for id, now := range after {
		if then, ok := before[id]; ok {
			now.Requests, now.Errors = now.Requests-then.Requests, now.Errors-then.Errors
			now.Latency, now.CPU = now.Latency-then.Latency, now.CPU-then.CPU
			p.Usage = p.Plus(now)
			p.members++
		}
	}
	return p
}

type alarm struct {
	Group      string  `json:"group"`
	Policy     string  `json:"policy"`
	Metric     string  `json:"metric"`
	Comparison string  `json:"comparison"`
	Threshold  float64 `json:"threshold"`
	Period     float64 `json:"period"`
	Periods    int     `json:"periods"`
}

// measure gives the metric, and whether it is past the threshold. With no member to measure, it is not.
func (a alarm) measure(p period) (value float64, past bool) {
	if p.members == 0 {
		return 0, false
	}
	value = metrics[a.Metric](p)
	if a.Comparison == "below" {
		return value, value < a.Threshold
	}
	return value, value > a.Threshold
}

func watchLoad(ctx context.Context, in *resource.Instance) error {
	var a alarm
	if err := in.Properties.Decode(&a); err != nil {
		return err
	}
	var before map[string]resource.Usage
	streak := 0
	for at := time.Now(); ctx.Err() == nil; health.Sleep(ctx, scaling.Seconds(a.Period)) {
		after, err := in.Host.Usage(ctx, a.Group)
		if err != nil && ctx.Err() == nil {
			slog.Warn("alarm has no reading", "stack", in.StackName, "alarm", in.Path, "error", err)
		}
		value, past := a.measure(between(before, after, time.Since(at)))
		before, at = after, time.Now()
		if streak++; !past {
			streak = 0
		} else if streak >= a.Periods {
			streak = 0
			signal(ctx, in, a.Policy, hot.NewMap("alarm", in.Name, "metric", a.Metric, "value", value, a.Comparison, a.Threshold))
		}
	}
	return ctx.Err()
}
