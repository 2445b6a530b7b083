// Package ports hands out the TCP ports of local members and balancers.
package ports

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	"hearth/engine/resource"
)

// Pool is a range of ports, each with at most one owner. It is safe for concurrent use.
type Pool struct {
	first, last int

	mu     sync.Mutex
	next   int
	owners map[int]string
	ports  map[string]int
}

// NewPool reads a range such as "20000-29999".
func NewPool(span string) (*Pool, error) {
	from, to, _ := strings.Cut(span, "-")
	first, _ := strconv.Atoi(strings.TrimSpace(from))
	last, _ := strconv.Atoi(strings.TrimSpace(to))
	if first < 1 || last < first || last > 65535 {
		return nil, fmt.Errorf("%q is not a range of ports, such as 20000-29999", span)
	}
	// A random start keeps two servers on one machine out of each other's way.
	next := first + rand.IntN(last-first+1)
	return &Pool{first: first, last: last, next: next, owners: map[int]string{}, ports: map[string]int{}}, nil
}

// Of is the port that a resource was given, or 0.
func Of(in *resource.Instance) int {
	port, _ := in.Data.Get("port").(int64)
	return int(port)
}

// Reserve claims the port that a resource was given before, or gives it one.
func (p *Pool) Reserve(in *resource.Instance) error {
	if Of(in) == 0 {
		return p.change(in)
	}
	p.Adopt(in, Of(in))
	return nil
}

// Adopt gives a resource the port that it already listens on.
func (p *Pool) Adopt(in *resource.Instance, port int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.claim(in, port)
}

// change gives a resource another port. Ports are taken in turn, so a freed one rests as long as it can.
func (p *Pool) change(in *resource.Instance) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for range p.last - p.first + 1 {
		port := p.next
		if p.next++; p.next > p.last {
			p.next = p.first
		}
		if _, owned := p.owners[port]; !owned {
			p.claim(in, port)
			return nil
		}
	}
	return p.exhausted()
}

// Settle makes sure that nothing listens on a resource's port, by changing it as often as that takes.
func (p *Pool) Settle(ctx context.Context, in *resource.Instance) error {
	if err := p.Reserve(in); err != nil {
		return err
	}
	before := Of(in)
	for tries := p.last - p.first; Taken(ctx, Of(in)); tries-- {
		if tries == 0 {
			return p.exhausted()
		}
		if err := p.change(in); err != nil {
			return err
		}
	}
	if Of(in) == before {
		return nil
	}
	return in.Host.Save(in)
}

// Free gives a resource's port back.
func (p *Pool) Free(in *resource.Instance) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free(in.Token)
}

func (p *Pool) claim(in *resource.Instance, port int) {
	p.free(in.Token)
	p.owners[port], p.ports[in.Token] = in.Token, port
	if Of(in) != port {
		in.Data = in.Data.With("port", int64(port))
	}
}

func (p *Pool) free(owner string) {
	if port := p.ports[owner]; p.owners[port] == owner {
		delete(p.owners, port)
	}
	delete(p.ports, owner)
}

// Loopback is the address of a port on this machine.
func Loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

// Taken reports whether something listens on a port. It connects, because a listener opened as a test
// would live on in any child forked at that moment, and take the port itself.
func Taken(ctx context.Context, port int) bool {
	conn, err := (&net.Dialer{Timeout: time.Second}).DialContext(ctx, "tcp", Loopback(port))
	if err == nil {
		conn.Close()
	}
	return err == nil
}

func (p *Pool) exhausted() error {
	return fmt.Errorf("every port from %d to %d is in use; widen serve --ports", p.first, p.last)
}
