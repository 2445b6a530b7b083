// Package metrics samples every group's size and counters, and keeps a bounded history of them in memory.
package metrics

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"hearth/engine"
	"hearth/engine/resource"
	"hearth/engine/tree"
)

// DefaultInterval is the time between samples, and MaxSamples how many a group keeps: an hour's worth.
const (
	DefaultInterval = 5 * time.Second
	MaxSamples      = 720
)

// Sample is one group at one moment. Rates and Latency cover the time since the sample before.
type Sample struct {
	Time time.Time
	// Size is the size that is wanted, and InService how many members are sound.
	Size, InService int
	// Counted is false when the members have no counters, so that the fields below mean nothing.
	Counted          bool
	Requests, Errors float64       // per second
	Latency          time.Duration // the mean
	InFlight         int64
	CPU              float64 // in cores
	Memory           int64   // in bytes
}

// Source is the part of the engine that is sampled.
type Source interface {
	List(project string, deletedToo bool) []engine.Stack
	Usage(ctx context.Context, s engine.Stack, r *tree.Resource) (resource.Usage, bool)
}

// Sampler keeps the history of every group.
type Sampler struct {
	source Source

	// Only Sample writes what mu guards, so it reads without it.
	mu     sync.Mutex
	roots  map[string]*root  // by id
	groups map[string]*group // by the id of the group's stack
}

// root is what was found in a tree at one version, so that a tree at rest is not walked again.
type root struct {
	version   uint64
	groups    []string
	counted   []string
	balancers []tree.Place
}

type group struct {
	project, stack, path string
	history              []Sample
	total                resource.Usage
	members              map[int64]resource.Usage // each member's last counters; only Sample uses it
}

// New makes a sampler. It samples once Run is called.
func New(source Source) *Sampler {
	return &Sampler{source: source, groups: map[string]*group{}}
}

// Run samples until ctx ends.
func (s *Sampler) Run(ctx context.Context, interval time.Duration) {
	for tick := time.Tick(interval); ; {
		s.Sample(ctx, time.Now())
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}

// History gives a group's samples, oldest first, by the id of the group's own stack. A group with
// no counters gets a sample only when its size changes, so its last sample holds until now.
func (s *Sampler) History(group string) []Sample {
	s.mu.Lock()
	defer s.mu.Unlock()
	if g := s.groups[group]; g != nil {
		return slices.Clone(g.history)
	}
	return nil
}

// Sample takes one round of samples. Calls must not overlap.
func (s *Sampler) Sample(ctx context.Context, now time.Time) {
	roots := make(map[string]*root, len(s.roots))
	for _, stack := range s.source.List("", false) {
		found := s.roots[stack.ID]
		var due []string
		if found == nil || found.version != stack.Version {
			found = survey(stack)
			due = found.groups
		} else {
			due = found.counted
		}
		roots[stack.ID] = found
		for _, id := range due {
			group, _ := stack.Nested(id) // the survey was of this version
			s.sample(ctx, group, now)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, old := range s.roots {
		s.forget(old, roots[id])
	}
	s.roots = roots
}

// forget drops the groups that a tree had, and no longer has.
func (s *Sampler) forget(old, next *root) {
	if old == next {
		return
	}
	if next == nil {
		next = &root{}
	}
	for _, id := range old.groups {
		if _, kept := slices.BinarySearch(next.groups, id); !kept {
			delete(s.groups, id)
		}
	}
}

func survey(stack engine.Stack) *root {
	found := &root{version: stack.Version}
	for s := range stack.Tree.Stacks() {
		if s.Group == nil {
			found.balancers = append(found.balancers, balancersIn(stack.Tree, s)...)
			continue
		}
		found.groups = append(found.groups, s.ID)
		if hasCounters(stack.Tree, s) {
			found.counted = append(found.counted, s.ID)
		}
	}
	return found
}

func balancersIn(t *tree.Tree, s *tree.Stack) (places []tree.Place) {
	for r := range t.Resources(s.ID) {
		if strings.HasSuffix(r.Kind, "::LoadBalancer") && t.Kind(r).Usage != nil {
			places = append(places, r.Place())
		}
	}
	return places
}

// hasCounters looks at the newest sound member only, since members are alike.
func hasCounters(t *tree.Tree, group *tree.Stack) bool {
	for member := range t.Newest(group.ID) {
		for r := range t.Within(member) {
			if t.Kind(r).Usage != nil {
				return true
			}
		}
		break
	}
	return false
}

func (s *Sampler) sample(ctx context.Context, stack engine.Stack, now time.Time) {
	g := s.groups[stack.ID]
	if g == nil {
		g = &group{project: stack.Tree.Root().Root.Project, stack: stack.Tree.Root().Name, path: stack.Path}
	}
	members, unsound := stack.Tree.Count(stack.ID)
	sample := Sample{Time: now, Size: stack.Group.Size, InService: members - unsound, Counted: hasCounters(stack.Tree, stack.Stack)}
	var used resource.Usage
	if sample.Counted {
		used = s.usedSinceLast(ctx, stack, g)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.groups[stack.ID] = g
	g.add(sample, used)
}

// usedSinceLast works member by member, since a plain sum would fall whenever a member goes.
func (s *Sampler) usedSinceLast(ctx context.Context, stack engine.Stack, g *group) (used resource.Usage) {
	members := make(map[int64]resource.Usage, len(g.members))
	for member := range stack.Tree.From(stack.ID, "") {
		last, seen := g.members[member.Key]
		if now, ok := s.source.Usage(ctx, stack, member); ok {
			members[member.Key], used = now, used.Plus(since(last, now))
		} else if seen {
			members[member.Key] = last
		}
	}
	g.members = members
	return used
}

// since subtracts counters. One that has fallen was started again from zero.
func since(last, now resource.Usage) resource.Usage {
	if now.Requests >= last.Requests {
		now.Requests -= last.Requests
		now.Errors = max(0, now.Errors-last.Errors)
		now.Latency = max(0, now.Latency-last.Latency)
	}
	now.CPU = max(0, now.CPU-last.CPU)
	return now
}

func (g *group) add(sample Sample, used resource.Usage) {
	g.total = g.total.Plus(used)
	sample.InFlight, sample.Memory = used.InFlight, used.Memory
	if len(g.history) > 0 {
		last := g.history[len(g.history)-1]
		if !sample.Counted && !last.Counted && last.Size == sample.Size && last.InService == sample.InService {
			return
		}
		seconds := sample.Time.Sub(last.Time).Seconds()
		sample.Requests, sample.Errors = float64(used.Requests)/seconds, float64(used.Errors)/seconds
		sample.Latency, sample.CPU = used.Latency/time.Duration(max(1, used.Requests)), used.CPU.Seconds()/seconds
	}
	g.history = append(g.history[max(0, len(g.history)+1-MaxSamples):], sample)
}
