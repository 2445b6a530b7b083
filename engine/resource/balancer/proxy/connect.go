package proxy

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	"hearth/engine/resource/health"
)

const (
	// idleLimit is how long a connection to a member is kept for reuse. It is shorter than the keep-alive
	// time of common servers (2 s in gunicorn), so that none closes a connection just as a POST is sent.
	idleLimit = time.Second
	// busyLimit is how long a request keeps trying members that are too busy to accept a connection.
	busyLimit = 30 * time.Second
)

// connect picks members until open succeeds with one, and leaves a request counted as in flight on that one.
// Nothing has been sent when open fails, so any request may try again.
func (p *pool) connect(ctx context.Context, open func(m *member, timeout time.Duration) error) (*member, error) {
	began := now()
	for attempt := 0; ; attempt++ {
		m, hopeful := p.pick()
		limit, err := patience, errNoMember
		if m != nil {
			if err = open(m, m.dialTimeout(attempt)); err == nil {
				return m, nil
			}
			p.release(m)
			if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
				limit = busyLimit
			}
			if ctx.Err() == nil {
				m.rest()
			}
		}
		if !hopeful || time.Duration(now()-began) > limit {
			p.count(nil, began, true)
			return nil, err
		}
		if !health.Sleep(ctx, min(time.Duration(attempt)*time.Millisecond, 50*time.Millisecond)) {
			return nil, ctx.Err()
		}
	}
}

// dialTimeout is short on loopback, where a connection is made at once or was dropped by a full backlog
// (Python's http.server has one of 5), and the kernel would wait a whole second to try again.
func (m *member) dialTimeout(attempt int) time.Duration {
	if m.Keeper == "" && m.Host != "127.0.0.1" {
		return 2 * time.Second
	}
	return 50 * time.Millisecond << min(attempt/2, 4)
}

// idleConns holds a member's open connections that no request is using, the newest last.
type idleConns struct {
	mu     sync.Mutex
	conns  []*conn
	sweep  *time.Timer
	closed bool
}

// take gives the connection that was used last and is still good, or nil.
func (p *idleConns) take(port int) *conn {
	for {
		c := p.pop(port)
		if c == nil || now()-c.idled < int64(idleLimit) && c.quiet() {
			return c
		}
		c.Close()
	}
}

func (p *idleConns) pop(port int) *conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, c := range slices.Backward(p.conns) {
		if c.port == port {
			p.conns = slices.Delete(p.conns, i, i+1)
			return c
		}
	}
	return nil
}

func (p *idleConns) put(c *conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		c.Close()
		return
	}
	c.idled = now()
	p.conns = append(p.conns, c)
	if p.sweep == nil {
		p.sweep = time.AfterFunc(idleLimit, p.closeStale)
	}
}

func (p *idleConns) closeStale() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closeBefore(now() - int64(idleLimit))
	if p.sweep = nil; len(p.conns) > 0 {
		p.sweep = time.AfterFunc(idleLimit/2, p.closeStale)
	}
}

func (p *idleConns) closeAll() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.closeBefore(now())
}

func (p *idleConns) closeBefore(moment int64) {
	for len(p.conns) > 0 && p.conns[0].idled <= moment {
		p.conns[0].Close()
		p.conns[0], p.conns = nil, p.conns[1:]
	}
}
