package metrics_test

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"time"

	"hearth/engine"
	"hearth/engine/metrics"
	"hearth/engine/resource"
	"hearth/engine/tree"
)

// source is stacks that each have one group, whose members' counters the test sets.
type source struct {
	stacks []engine.Stack
	usage  map[string]resource.Usage
	asked  int
}

func (s *source) List(string, bool) []engine.Stack { return s.stacks }

func (s *source) Usage(_ context.Context, _ engine.Stack, r *tree.Resource) (resource.Usage, bool) {
	s.asked++
	return s.usage[r.Name], true
}

var catalog = resource.NewCatalog([]*resource.Type{
	{Name: "plain"}, {Name: "counted", Usage: func(context.Context, *resource.Instance) (resource.Usage, error) { return resource.Usage{}, nil }},
})

// stack has a group whose id is the stack's name and "/web". Each letter of members is a member.
func stack(name string, version uint64, kind, members string) engine.Stack {
	t, sound := tree.New(1, catalog), tree.Status{Action: tree.Create, State: tree.Complete}
	t.PutStack(&tree.Stack{Status: sound, ID: name, Name: name, Root: &tree.Root{Project: "admin"}})
	t.PutStack(&tree.Stack{ID: name + "/web", Parent: name, Path: `w"eb`, Group: &tree.Group{Size: len(members)}})
	for _, letter := range members {
		t.Put(&tree.Resource{Status: sound, Key: int64(letter), Stack: name + "/web", Name: string(letter), Kind: kind, Member: true})
	}
	return engine.Stack{Stack: t.Root(), Tree: t, Version: version}
}

func TestRatesHoldWhileMembersAreReplaced(t *testing.T) {
	s := &source{stacks: []engine.Stack{stack("shop", 1, "counted", "ab")}, usage: map[string]resource.Usage{"a": {Requests: 1000}, "b": {Requests: 500}}}
	sampler, now := metrics.New(s), time.Now()
	sampler.Sample(t.Context(), now)
	s.stacks[0] = stack("shop", 2, "counted", "bc")
	s.usage["b"] = resource.Usage{Requests: 530, Latency: 30 * time.Millisecond, CPU: time.Second, Memory: 7}
	s.usage["c"] = resource.Usage{Requests: 20, Errors: 5, Latency: 70 * time.Millisecond, Memory: 3}
	now = now.Add(5 * time.Second)
	sampler.Sample(t.Context(), now)

	want := metrics.Sample{Time: now, Size: 2, InService: 2, Counted: true, Requests: 10, Errors: 1, Latency: 2 * time.Millisecond, CPU: 0.2, Memory: 10}
	if got := sampler.History("shop/web")[1]; got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	for project, want := range map[string]bool{"admin": true, "other": false} {
		var text strings.Builder
		sampler.WritePrometheus(t.Context(), &text, project)
		if strings.Contains(text.String(), `stack="shop",group="w\"eb"} 1550`) != want {
			t.Errorf("for %s:\n%s", project, text.String())
		}
	}
}

func TestHistoryIsBoundedAndQuietGroupsCostNothing(t *testing.T) {
	s := &source{stacks: []engine.Stack{stack("busy", 1, "counted", "a"), stack("quiet", 1, "plain", "abc")}}
	sampler, now := metrics.New(s), time.Now()
	const rounds = metrics.MaxSamples + 10
	for i := range rounds {
		s.stacks[1].Version++
		sampler.Sample(t.Context(), now.Add(time.Duration(i)*time.Second))
	}
	if busy, quiet := len(sampler.History("busy/web")), len(sampler.History("quiet/web")); busy != metrics.MaxSamples || quiet != 1 || s.asked != rounds {
		t.Errorf("%d and %d samples, from %d questions", busy, quiet, s.asked)
	}
	s.stacks = nil
	if sampler.Sample(t.Context(), now); sampler.History("busy/web") != nil {
		t.Error("a deleted group is remembered")
	}
}

func BenchmarkIdleRoundOf1000Stacks(b *testing.B) {
	s := &source{}
	for i := range 1000 {
		s.stacks = append(s.stacks, stack(strconv.Itoa(i), 1, "plain", "abcdefgh"))
	}
	sampler := metrics.New(s)
	for b.Loop() {
		sampler.Sample(b.Context(), time.Now())
	}
}
