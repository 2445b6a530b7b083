package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
)

// world is what lies outside the engine: machines that take time to start and stop, and that outlive it.
type world struct {
	mu       sync.Mutex
	machines map[string]*machine
	// fewest is the fewest machines in service, and most the most that existed, since the last mark.
	fewest, most int
	made         int
	faults       []string
}

type machine struct {
	path, version, config, port string
	serving, dead, refuses      bool
	died                        chan struct{}
	usage                       resource.Usage
}

const machineTime = time.Second

func (w *world) change(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
	w.fewest, w.most = min(w.fewest, w.count()), max(w.most, len(w.machines))
}

func (w *world) count() (serving int) {
	for _, m := range w.machines {
		if m.serving {
			serving++
		}
	}
	return serving
}

// mark gives the extremes since the last mark, and starts over.
func (w *world) mark() (fewest, most int) {
	w.change(func() { fewest, most, w.fewest, w.most = w.fewest, w.most, w.count(), len(w.machines) })
	return fewest, most
}

// versions counts the machines in service by version and configuration.
func (w *world) versions() map[string]int {
	counts := map[string]int{}
	w.change(func() {
		for _, m := range w.machines {
			if m.serving {
				counts[m.version+m.config]++
			}
		}
	})
	return counts
}

func (w *world) tokens() (tokens []string) {
	w.change(func() { tokens = slices.Sorted(maps.Keys(w.machines)) })
	return tokens
}

// kill ends the nth machine in service, if there is one.
func (w *world) kill(n int) (killed bool) {
	w.change(func() {
		serving := slices.DeleteFunc(slices.Collect(maps.Values(w.machines)), func(m *machine) bool { return !m.serving })
		slices.SortFunc(serving, func(a, b *machine) int { return int(a.usage.Memory - b.usage.Memory) })
		if killed = len(serving) > 0; killed {
			m := serving[n%len(serving)]
			m.serving, m.dead = false, true
			close(m.died)
		}
	})
	return killed
}

func pass(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func text(in *resource.Instance, name string) string {
	value, _ := hot.Reveal(in.Properties.Get(name)).(string)
	return value
}

// kind is Test::Machine. Version "bad" never comes up, and "flaky" answers with errors.
// It has the properties of an AWS instance too, so that it can stand in for one.
func (w *world) kind() *resource.Type {
	return &resource.Type{
		Name: "Test::Machine", Outside: true, Privileged: true,
		Properties: schema.Properties{
			"ImageId": {Kind: schema.String}, "InstanceType": {Kind: schema.String, Update: schema.InPlace},
			"Tags": {Kind: schema.List}, "port": {Kind: schema.String},
		},
		Attributes: schema.Attributes{"PublicIp": ""},
		Derive:     func(p *hot.Map) (*hot.Map, error) { return hot.NewMap("PublicIp", p.Get("ImageId")), nil },
		Create:     w.create, Update: w.start, Resume: w.start, Reclaim: w.start,
		Suspend: w.stop, Release: w.stop, Delete: w.remove, Watch: w.watch,
		Holds: func(old *resource.Instance, next resource.Spec) bool {
			return text(old, "port") != "" && hot.Equal(old.Properties.Get("port"), next.Properties.Get("port"))
		},
		Vote: func(_ context.Context, in *resource.Instance) (err error) {
			w.change(func() {
				if w.machines[in.Token].refuses {
					err = errors.New("it is busy")
				}
			})
			return err
		},
		Usage: func(_ context.Context, in *resource.Instance) (usage resource.Usage, _ error) {
			w.change(func() {
				if m := w.machines[in.Token]; m != nil {
					if m.usage.Requests += 10; m.version == "flaky" {
						m.usage.Errors += 5
					}
					usage = m.usage
				}
			})
			return usage, nil
		},
	}
}

func (w *world) create(ctx context.Context, in *resource.Instance) error {
	w.change(func() {
		if w.machines[in.Token] == nil {
			w.made++
			w.machines[in.Token] = &machine{
				path: in.Path, version: text(in, "ImageId"), port: text(in, "port"),
				died: make(chan struct{}), usage: resource.Usage{Memory: int64(w.made)},
			}
		}
	})
	return w.start(ctx, in)
}

func (w *world) start(ctx context.Context, in *resource.Instance) (err error) {
	if in.Previous != nil {
		_ = w.stop(ctx, in)
	}
	if err := pass(ctx, machineTime); err != nil {
		return err
	}
	w.change(func() {
		m := w.machines[in.Token]
		for _, other := range w.machines {
			if other != m && other.serving && m.port != "" && other.port == m.port {
				w.faults = append(w.faults, fmt.Sprintf("two machines have port %s", m.port))
			}
		}
		if m.config = text(in, "InstanceType"); m.version == "bad" || m.config == "bad" || m.dead {
			err = errors.New("it did not come up")
		}
		m.serving = err == nil
	})
	return err
}

func (w *world) stop(_ context.Context, in *resource.Instance) error {
	w.change(func() {
		if m := w.machines[in.Token]; m != nil {
			m.serving = false
		}
	})
	return nil
}

func (w *world) remove(ctx context.Context, in *resource.Instance) error {
	_ = w.stop(ctx, in)
	if err := pass(ctx, machineTime/2); err != nil {
		return err
	}
	w.change(func() { delete(w.machines, in.Token) })
	return nil
}

func (w *world) watch(ctx context.Context, in *resource.Instance) error {
	var died chan struct{}
	w.change(func() { died = w.machines[in.Token].died })
	select {
	case <-died:
		return errors.New("it died")
	case <-ctx.Done():
		return ctx.Err()
	}
}
