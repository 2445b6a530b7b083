package proxy

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// patience is how long a request waits for a member, when there is none just now.
	patience = 5 * time.Second
	// rest is how long a member whose connection failed is passed over, while there are others.
	rest = 500 * time.Millisecond
	// candidates bounds the members compared for one request, so that its cost does not grow with the pool.
	candidates = 16
)

var errNoMember = errors.New("no member is in service")

// traffic holds Counters while they count.
type traffic struct {
	epoch                               int64
	requests, errors, latency, inFlight atomic.Int64
}

// member is a Member with its traffic.
type member struct {
	Member
	*traffic
	restUntil atomic.Int64 // on the clock of now
	idle      idleConns
	// dismiss ends the goroutines that watch the member.
	dismiss context.CancelFunc
	// serving and leaving are guarded by the pool's lock.
	serving, leaving bool
}

var started = time.Now()

// now reads a clock that never jumps.
func now() int64 { return int64(time.Since(started)) }

func (t *traffic) counters() Counters {
	return Counters{t.requests.Load(), t.errors.Load(), t.latency.Load(), t.inFlight.Load(), t.epoch}
}

// count counts an answer, to the pool and to the member that gave it, if any did.
func (p *pool) count(m *member, began int64, failed bool) {
	latency := now() - began
	p.add(latency, failed)
	if m != nil {
		m.add(latency, failed)
	}
}

func (t *traffic) add(latency int64, failed bool) {
	t.requests.Add(1)
	t.latency.Add(latency)
	if failed {
		t.errors.Add(1)
	}
}

// release ends what pick began.
func (p *pool) release(m *member) {
	m.inFlight.Add(-1)
	p.inFlight.Add(-1)
}

func (m *member) rest() { m.restUntil.Store(now() + int64(rest)) }

// pool holds the members, and chooses among those in service.
type pool struct {
	traffic
	mu      sync.Mutex
	members map[string]*member
	serving []*member
	turn    int
	emptied time.Time // when the last member went out of service
}

// pick chooses the least busy member and counts a request as in flight on it, until release.
// Equals take turns. A resting member is chosen only when all are resting.
func (p *pool) pick() (best *member, hopeful bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.serving) == 0 {
		return nil, time.Since(p.emptied) < patience
	}
	const resting = 1 << 40
	var least int64
	p.turn++
	at := now()
	for i := range p.serving {
		m := p.serving[(p.turn+i)%len(p.serving)]
		load := m.inFlight.Load()
		if m.restUntil.Load() > at {
			load += resting
		}
		if best == nil || load < least {
			best, least = m, load
		}
		if least == 0 || i >= candidates && least < resting {
			break
		}
	}
	best.inFlight.Add(1)
	p.inFlight.Add(1)
	return best, true
}

// serve puts a member in service or takes it out. One that is leaving stays out.
func (p *pool) serve(m *member, serving bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.setServing(m, serving && !m.leaving)
}

func (p *pool) setServing(m *member, serving bool) {
	if m.serving == serving {
		return
	}
	if m.serving = serving; serving {
		p.serving = append(p.serving, m)
		return
	}
	i := slices.Index(p.serving, m)
	p.serving = slices.Delete(p.serving, i, i+1)
	if len(p.serving) == 0 {
		p.emptied = time.Now()
	}
}

// join puts a member in service, and returns nil if it is there already. The context ends when it leaves.
func (p *pool) join(id string, spec Member) (*member, context.Context) {
	p.mu.Lock()
	defer p.mu.Unlock()
	counted := &traffic{epoch: time.Now().UnixNano()}
	if old := p.members[id]; old != nil {
		if old.Member == spec && !old.leaving {
			return nil, nil
		}
		p.dismiss(old)
		counted = old.traffic // a later drain waits for the requests from before, too
	}
	ctx, cancel := context.WithCancel(context.Background())
	m := &member{Member: spec, traffic: counted, dismiss: cancel}
	p.members[id] = m
	p.setServing(m, true)
	return m, ctx
}

func (p *pool) find(id string) *member {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.members[id]
}

// takeOut ends a member's service for good. It can still be found, and drained, until it is forgotten.
func (p *pool) takeOut(m *member) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dismiss(m)
}

func (p *pool) dismiss(m *member) {
	m.leaving = true
	p.setServing(m, false)
	m.dismiss()
	m.idle.closeAll()
}

func (p *pool) forget(id string, m *member) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.members[id] == m {
		delete(p.members, id)
	}
}
