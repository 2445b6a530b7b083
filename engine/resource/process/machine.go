// Package process holds the resource types that run programs on this machine, each under a keeper.
package process

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"

	"hearth/engine/resource"
	"hearth/engine/resource/balancer"
)

// Machine runs the programs of one data folder. It is safe for concurrent use.
type Machine struct {
	// Balancers also holds what programs and balancers share: the folders, the ports and the hearth binary.
	*balancer.Balancers
	limit int
	// starts has a slot for each program that may be starting up at once.
	starts chan struct{}
	meter  meter

	mu sync.Mutex
	// counted holds the tokens that count toward the limit.
	counted map[string]bool
	// opening holds the fixed ports of the processes that are starting.
	opening map[int]bool
}

// NewMachine allows at most limit programs.
func NewMachine(balancers *balancer.Balancers, limit int) *Machine {
	return &Machine{
		Balancers: balancers, limit: limit, starts: make(chan struct{}, 4*runtime.GOMAXPROCS(0)),
		counted: map[string]bool{}, opening: map[int]bool{},
	}
}

// Types gives Hearth::Process and Hearth::Command.
func (m *Machine) Types() []*resource.Type { return []*resource.Type{m.process(), m.command()} }

// admit counts a program toward the limit. One that exists already is let in whatever the count.
func (m *Machine) admit(token string, exists bool) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !exists && !m.counted[token] && len(m.counted) >= m.limit {
		return fmt.Errorf("this server runs at most %d processes; serve --max-processes raises the limit", m.limit)
	}
	m.counted[token] = true
	return nil
}

func (m *Machine) discharge(token string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.counted, token)
}

// open claims a fixed port while a process starts, or else two would both pass the winner's health check.
func (m *Machine) open(port int) (done func(), ok bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.opening[port] {
		return nil, false
	}
	m.opening[port] = true
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.opening, port)
	}, true
}

// pace waits for a turn to start, so that hundreds of new processes do not starve the ones that are serving.
// A turn ends with done, or after a second: a slow start is more likely waiting than working.
func (m *Machine) pace(ctx context.Context) (done func(), err error) {
	select {
	case m.starts <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	done = sync.OnceFunc(func() { <-m.starts })
	time.AfterFunc(time.Second, done)
	return done, nil
}
