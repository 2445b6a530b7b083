package openstack

import (
	"context"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"hearth/engine/hot"
)

const (
	// pollEvery is the gap between lists of the servers that changed lately, while a step waits for one.
	pollEvery = time.Second
	// surveyEvery is the gap between lists of all servers.
	surveyEvery = 15 * time.Second
	// clockSlack widens "lately", since each of the cloud's hosts stamps changes by its own clock.
	clockSlack = 30 * time.Second
)

var serverDetails = collection{nova, "servers/detail", "server", "servers"}

// deleted stands for a server that Nova no longer has.
var deleted = hot.NewMap("status", "DELETED")

// poller follows all servers that steps and watches wait for, with one list call a round.
// Its goroutine runs only while someone waits.
type poller struct {
	cloud *cloud

	mu      sync.Mutex
	waiters map[*waiter]struct{}
	urgent  int
	stop    context.CancelFunc
}

type waiter struct {
	id      string
	urgent  bool
	reached func(server *hot.Map) bool
	answer  chan *hot.Map
}

func newPoller(c *cloud) *poller { return &poller{cloud: c, waiters: map[*waiter]struct{}{}} }

// await gives the server once it is deleted or reached says so. It sees only lists that began after the call,
// so never the state from before an action. A wait that is not urgent is served by the surveys alone.
func (p *poller) await(ctx context.Context, id string, urgent bool, reached func(server *hot.Map) bool) (*hot.Map, error) {
	w := &waiter{id, urgent, reached, make(chan *hot.Map, 1)}
	p.join(ctx, w)
	defer p.leave(w)
	select {
	case found := <-w.answer:
		return found, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (p *poller) join(ctx context.Context, w *waiter) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.waiters) == 0 {
		ctx, p.stop = context.WithCancel(context.WithoutCancel(ctx))
		go p.run(ctx)
	}
	p.waiters[w] = struct{}{}
	if w.urgent {
		p.urgent++
	}
}

func (p *poller) leave(w *waiter) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if w.urgent {
		p.urgent--
	}
	if delete(p.waiters, w); len(p.waiters) == 0 {
		p.stop()
	}
}

// due lists the waiters if a round is to be made.
func (p *poller) due(survey bool) []*waiter {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !survey && p.urgent == 0 {
		return nil
	}
	return slices.Collect(maps.Keys(p.waiters))
}

func (p *poller) run(ctx context.Context) {
	var surveyed, newest time.Time
	for sleep(ctx, pollEvery) == nil {
		survey := time.Since(surveyed) >= surveyEvery
		waiters := p.due(survey)
		if len(waiters) == 0 {
			continue
		}
		var filter []string
		if !survey && !newest.IsZero() {
			filter = []string{"changes-since", newest.Add(-clockSlack).Format(time.RFC3339)}
		}
		listed, err := p.cloud.list(ctx, serverDetails, filter...)
		if err != nil {
			if ctx.Err() == nil {
				slog.Warn("cannot list the cloud's servers", "error", err)
			}
			_ = sleep(ctx, surveyEvery)
			continue
		}
		byID := make(map[string]*hot.Map, len(listed))
		for _, found := range listed {
			byID[idOf(found)] = found
			if updated, err := time.Parse(time.RFC3339, text(found, "updated")); err == nil && updated.After(newest) {
				newest = updated
			}
		}
		p.deliver(ctx, waiters, byID, filter == nil)
		if survey {
			surveyed = time.Now()
		}
	}
}

// deliver hands out a list. Absence from it proves nothing, as a list skips the cells that are down:
// only Nova's 404 for the server itself does.
func (p *poller) deliver(ctx context.Context, waiters []*waiter, byID map[string]*hot.Map, whole bool) {
	var asking sync.WaitGroup
	for _, w := range waiters {
		if found := byID[w.id]; found != nil {
			w.offer(found)
		} else if whole {
			asking.Go(func() {
				answer, err := p.cloud.send(ctx, servers.request(http.MethodGet, nil, w.id))
				if missing(err) {
					w.offer(deleted)
				} else if err == nil {
					w.offer(child(answer, servers.one))
				}
			})
		}
	}
	asking.Wait()
}

func (w *waiter) offer(found *hot.Map) {
	if isDeleted(found) || w.reached(found) {
		select {
		case w.answer <- found:
		default:
		}
	}
}

func isDeleted(found *hot.Map) bool {
	return state(found) == "DELETED" || state(found) == "SOFT_DELETED"
}
