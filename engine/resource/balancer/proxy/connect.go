package proxy

import (
	"context"
	"errors"
	"net"
	"net/http"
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
	conns  []idleConn
	sweep  *time.Timer
	closed bool
}

type idleConn struct {
	*http.ClientConn
	port  int // the listener's MemberPort
	since int64
}

// take reserves the connection that was used last, or gives nil.
func (c *idleConns) take(port int) *http.ClientConn {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, conn := range slices.Backward(c.conns) {
		if conn.port != port {
			continue
		}
		c.conns = slices.Delete(c.conns, i, i+1)
		if now()-conn.since < int64(idleLimit) && conn.Reserve() == nil {
			return conn.ClientConn
		}
		conn.Close()
	}
	return nil
}

// put keeps a connection for reuse, if it is fit for that.
func (c *idleConns) put(conn *http.ClientConn, port int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed || conn.Available() == 0 {
		conn.Close()
		return
	}
	c.conns = append(c.conns, idleConn{conn, port, now()})
	if c.sweep == nil {
		c.sweep = time.AfterFunc(idleLimit, c.closeStale)
	}
}

func (c *idleConns) closeStale() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closeBefore(now() - int64(idleLimit))
	if c.sweep = nil; len(c.conns) > 0 {
		c.sweep = time.AfterFunc(idleLimit/2, c.closeStale)
	}
}

func (c *idleConns) closeAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.closeBefore(now())
}

func (c *idleConns) closeBefore(moment int64) {
	c.conns = slices.DeleteFunc(c.conns, func(conn idleConn) bool {
		if conn.since <= moment {
			conn.Close()
		}
		return conn.since <= moment
	})
}
