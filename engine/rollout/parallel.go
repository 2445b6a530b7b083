package rollout

import (
	"errors"
	"slices"
)

// mostTasks bounds how many items of one list are worked on at a time.
const mostTasks = 4096

// pool works through items that are ready. It starts another task only when one has to wait,
// so items that take no time cost no goroutine.
type pool struct {
	do      func(j job, item int) error
	ready   []int
	workers int
	// starting is true from when a worker is spawned until it has its turn.
	starting bool
	idle     chan struct{}
	err      error
}

// each does n items at once. All are tried, whichever fail.
func (j job) each(n int, do func(j job, item int) error) error {
	switch n {
	case 0:
		return nil
	case 1:
		return do(j, 0)
	}
	p := &pool{do: do, ready: make([]int, n)}
	for i := range p.ready {
		p.ready[i] = i
	}
	return p.drain(j)
}

// inOrder does each of n items once those before it are done. After a failure no more become ready.
// A cycle, which the old and the new resources of a stack can form, is broken at its last item.
func (j job) inOrder(n int, before func(item int) []int, do func(j job, item int) error) error {
	waits, unlocks := make([]int, n), make([][]int, n)
	p := &pool{}
	for item := range n {
		for _, earlier := range before(item) {
			waits[item]++
			unlocks[earlier] = append(unlocks[earlier], item)
		}
		if waits[item] == 0 {
			p.ready = append(p.ready, item)
		}
	}
	p.do = func(j job, item int) error {
		if err := do(j, item); err != nil || p.err != nil {
			return err
		}
		for _, later := range unlocks[item] {
			if waits[later]--; waits[later] == 0 {
				p.ready = append(p.ready, later)
			}
		}
		return nil
	}
	for p.drain(j) == nil && len(p.ready) == 0 {
		for item, left := range slices.Backward(waits) {
			if left > 0 {
				waits[item], p.ready = 0, []int{item}
				break
			}
		}
		if len(p.ready) == 0 {
			break
		}
	}
	return p.err
}

// drain works on the items in this task, and then waits for the tasks that it started.
func (p *pool) drain(j job) error {
	inline := j
	inline.fork = func() {
		p.hire(j)
		if j.fork != nil {
			j.fork()
		}
	}
	p.work(inline)
	if p.workers > 0 {
		idle := make(chan struct{})
		p.idle = idle
		j.wait(func() { <-idle })
	}
	return p.err
}

func (p *pool) hire(j job) {
	if len(p.ready) == 0 || p.starting || p.workers >= mostTasks {
		return
	}
	p.starting = j.spawn(j.ctx, func(job) {
		p.starting = false
		worker := j
		worker.fork = func() { p.hire(j) }
		p.work(worker)
		if p.workers--; p.workers == 0 && p.idle != nil {
			close(p.idle)
			p.idle = nil
		}
	})
	if p.starting {
		p.workers++
	}
}

func (p *pool) work(j job) {
	for len(p.ready) > 0 {
		item := p.ready[0]
		p.ready = p.ready[1:]
		// A resource's own failure tells more than that the others were stopped.
		if err := p.do(j, item); err != nil && (p.err == nil || errors.Is(p.err, errCancelled)) {
			p.err = err
		}
	}
}
