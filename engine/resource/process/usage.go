package process

import (
	"context"
	"sync"
	"syscall"
	"time"

	ps "github.com/shirou/gopsutil/v4/process"

	"hearth/engine/resource"
	"hearth/engine/resource/keeper"
	"hearth/engine/scaling"
)

// meter reads the CPU time and memory of process groups.
type meter struct {
	mu sync.Mutex
	// groups lists each group's processes. One scan of the machine serves every member for a moment.
	groups  map[int][]int32
	scanned time.Time
	clocks  map[keeper.Folder]clock
}

// clock keeps the CPU time of processes that have since exited in a member's total.
type clock struct {
	total time.Duration
	last  map[int32]time.Duration
}

func (m *Machine) usage(ctx context.Context, in *resource.Instance) (resource.Usage, error) {
	folder := m.Root.Of(in)
	status, err := folder.Status(ctx)
	if err != nil {
		return resource.Usage{}, err
	}
	usage, err := m.Traffic(ctx, folder)
	usage.CPU, usage.Memory = m.meter.read(folder, status.PID)
	return usage, err
}

func (m *meter) read(folder keeper.Folder, group int) (cpu time.Duration, memory int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if time.Since(m.scanned) > time.Second || m.groups[group] == nil {
		m.scan()
	}
	before := m.clocks[folder]
	after := clock{before.total, map[int32]time.Duration{}}
	for _, pid := range m.groups[group] {
		process := &ps.Process{Pid: pid}
		if times, err := process.Times(); err == nil {
			after.last[pid] = scaling.Seconds(times.User + times.System)
			after.total += max(0, after.last[pid]-before.last[pid])
		}
		if info, err := process.MemoryInfo(); err == nil {
			memory += int64(info.RSS)
		}
	}
	if m.clocks == nil {
		m.clocks = map[keeper.Folder]clock{}
	}
	m.clocks[folder] = after
	return after.total, memory
}

func (m *meter) scan() {
	pids, _ := ps.Pids()
	m.groups, m.scanned = map[int][]int32{}, time.Now()
	for _, pid := range pids {
		if group, err := syscall.Getpgid(int(pid)); err == nil {
			m.groups[group] = append(m.groups[group], pid)
		}
	}
}

func (m *meter) forget(folder keeper.Folder) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.clocks, folder)
}
