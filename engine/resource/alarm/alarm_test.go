package alarm

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
)

// host notes the time of each signal.
type host struct {
	resource.Host
	usage   func() map[string]resource.Usage
	signals []time.Time
}

func (h *host) Find(string) (resource.View, bool) { return nil, false }
func (h *host) Usage(context.Context, string) (map[string]resource.Usage, error) {
	return h.usage(), nil
}

func (h *host) Signal(context.Context, string, any) error {
	h.signals = append(h.signals, time.Now())
	return nil
}

func (h *host) run(t *testing.T, kind resource.Type, span time.Duration, pairs ...any) {
	properties, err := kind.Properties.Resolve(hot.NewMap(pairs...).With("policy", "p"))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), span)
	defer cancel()
	if err := kind.Watch(ctx, &resource.Instance{Properties: properties, Host: h}); ctx.Err() == nil {
		t.Fatal(err)
	}
}

func TestMetricsIgnoreMembersThatComeOrGo(t *testing.T) {
	before := map[string]resource.Usage{"a": {Requests: 100, CPU: time.Second}, "b": {}, "gone": {Requests: 9000}}
	after := map[string]resource.Usage{
		"a":   {Requests: 160, Errors: 5, Latency: 20 * time.Second, InFlight: 3, CPU: 6 * time.Second, Memory: 30 << 20},
		"b":   {Requests: 40, InFlight: 1, Memory: 10 << 20},
		"new": {Requests: 7000, CPU: time.Hour},
	}
	want := map[string]float64{"cpu": 25, "memory": 20, "requests": 5, "in_flight": 2, "latency": 0.2, "error_rate": 0.05}
	for name, metric := range metrics {
		if got := metric(between(before, after, 10*time.Second)); got != want[name] {
			t.Errorf("%s is %v, want %v", name, got, want[name])
		}
	}
}

func TestAlarmNeedsPeriodsInARow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		inFlight := []int64{0, 9, 9, 0, 9, 9, 9, 9, 9, 9, 9}
		h := &host{usage: func() map[string]resource.Usage {
			return map[string]resource.Usage{"a": {InFlight: inFlight[time.Since(began)/(10*time.Second)]}}
		}}
		h.run(t, alarmType, 105*time.Second, "group", "g", "metric", "in_flight", "threshold", int64(5))
		if want := []time.Time{began.Add(60 * time.Second), began.Add(90 * time.Second)}; !slices.EqualFunc(h.signals, want, time.Time.Equal) {
			t.Errorf("signalled at %v, want %v", h.signals, want)
		}
	})
}

func TestGroupWithNoReadingIsNotIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := &host{usage: func() map[string]resource.Usage { return nil }}
		h.run(t, alarmType, time.Hour, "group", "g", "metric", "cpu", "comparison", "below", "threshold", int64(5))
		if len(h.signals) > 0 {
			t.Errorf("signalled %d times", len(h.signals))
		}
	})
}

// The bubble's clock starts on Saturday, 1 January 2000.
func TestScheduleKeepsItsZoneAndCrontabsDays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := &host{}
		h.run(t, scheduleType, 5*24*time.Hour, "cron", "30 8 5 * MON", "timezone", "Europe/Berlin")
		want := []time.Time{time.Date(2000, 1, 3, 7, 30, 0, 0, time.UTC), time.Date(2000, 1, 5, 7, 30, 0, 0, time.UTC)}
		if !slices.EqualFunc(h.signals, want, time.Time.Equal) {
			t.Errorf("signalled at %v, want %v", h.signals, want)
		}
	})
}
