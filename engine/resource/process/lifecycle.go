package process

import (
	"context"
	"errors"
	"fmt"
	"time"

	"hearth/engine/resource"
	"hearth/engine/resource/balancer/proxy"
	"hearth/engine/resource/health"
	"hearth/engine/resource/keeper"
	"hearth/engine/resource/ports"
)

const (
	// settle is how long a worker must stay up to count as healthy.
	settle = time.Second
	// portTries is how many ports a process is given, if others keep taking them before it can listen.
	portTries = 4
)

var errPortLost = errors.New("another program took its port")

// up makes a process run, healthy and behind its balancer. It adopts one that is running already.
func (m *Machine) up(ctx context.Context, in *resource.Instance, folder keeper.Folder) error {
	s := serviceOf(in.Properties)
	if s.Balancer != "" {
		if _, err := m.Find(s.Balancer); err != nil {
			return err
		}
	}
	// One that is serving was healthy when last seen, and Watch takes it from there.
	if !folder.Running() || !m.Serves(folder, s.Balancer) {
		err := m.bringUp(ctx, in, folder, s)
		for tries := 1; errors.Is(err, errPortLost) && tries < portTries; tries++ {
			err = m.bringUp(ctx, in, folder, s)
		}
		if err != nil {
			return err
		}
	}
	return m.enlist(ctx, in, folder, s)
}

// bringUp starts the process unless it runs, and waits until it is healthy. If it never is, it is stopped.
func (m *Machine) bringUp(ctx context.Context, in *resource.Instance, folder keeper.Folder, s service) error {
	if s.Port != 0 {
		done, ok := m.open(s.Port)
		if !ok {
			return fmt.Errorf("port %d is in use by another process that is starting", s.Port)
		}
		defer done()
	}
	if !folder.Running() {
		done, err := m.pace(ctx)
		if err != nil {
			return err
		}
		defer done()
		if err := m.start(ctx, in, folder, s); err != nil {
			return err
		}
		if s.Check == nil {
			time.AfterFunc(settle/20, done) // nothing tells when a worker has started
		}
	}
	reason := awaitHealth(ctx, in, folder, s)
	if reason == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	if err := m.down(ctx, in, folder); err != nil {
		return err
	}
	if s.Port == 0 && ports.Taken(ctx, portOf(in)) {
		return errPortLost
	}
	return failure(in, folder, reason.Error())
}

func (m *Machine) start(ctx context.Context, in *resource.Instance, folder keeper.Folder, s service) error {
	// An earlier run may have left a place in the balancer, or processes that hold the port.
	if err := m.down(ctx, in, folder); err != nil {
		return err
	}
	if s.Port == 0 {
		if err := m.Ports.Settle(ctx, in); err != nil {
			return err
		}
	} else if ports.Taken(ctx, s.Port) {
		return fmt.Errorf("port %d is in use by another program", s.Port)
	}
	spec, err := m.spec(in, folder, portOf(in))
	if err != nil {
		return err
	}
	return folder.Start(m.Executable, spec)
}

// unlessItExits runs check, and cuts it short with the reason if the process exits first.
func unlessItExits(ctx context.Context, folder keeper.Folder, check func(context.Context) error) error {
	running, cancel := context.WithCancelCause(ctx)
	waited := make(chan struct{})
	go func() {
		defer close(waited)
		if exit, err := folder.Wait(running); err == nil {
			cancel(fmt.Errorf("the process %s", exit))
		}
	}()
	if err := check(running); err != nil {
		cancel(fmt.Errorf("the process %w", err))
	}
	reason := context.Cause(running)
	cancel(nil)
	<-waited
	return reason
}

func awaitHealth(ctx context.Context, in *resource.Instance, folder keeper.Folder, s service) error {
	return unlessItExits(ctx, folder, func(ctx context.Context) error {
		if s.Check != nil {
			return s.Check.Await(ctx, ports.Loopback(portOf(in)))
		}
		status, err := folder.Status(ctx)
		if err != nil { // it is exiting, and the reason follows
			status.Uptime = -settle.Milliseconds()
		}
		health.Sleep(ctx, settle-time.Duration(status.Uptime)*time.Millisecond)
		return nil
	})
}

// enlist fills in the attributes of a healthy process, and puts it behind its balancer and no other.
func (m *Machine) enlist(ctx context.Context, in *resource.Instance, folder keeper.Folder, s service) error {
	status, err := folder.Status(ctx)
	if err != nil {
		exit, err := folder.Wait(ctx)
		if err != nil {
			return err
		}
		return failure(in, folder, "the process "+exit.String())
	}
	describe(in, status)
	return m.Place(ctx, folder, s.Balancer, proxy.Member{Host: "127.0.0.1", Port: portOf(in), Keeper: string(folder)})
}

// update applies a new health check or balancer. A process that fails the new check keeps serving.
func (m *Machine) update(ctx context.Context, in *resource.Instance, folder keeper.Folder) error {
	if !folder.Running() {
		return m.up(ctx, in, folder)
	}
	s := serviceOf(in.Properties)
	if reason := awaitHealth(ctx, in, folder, s); ctx.Err() != nil {
		return ctx.Err()
	} else if reason != nil {
		return failure(in, folder, reason.Error())
	}
	return m.enlist(ctx, in, folder, s)
}

// down takes a process out of its balancer, drains it and stops it.
func (m *Machine) down(ctx context.Context, in *resource.Instance, folder keeper.Folder) error {
	if err := m.Leave(ctx, folder); err != nil {
		return err
	}
	return folder.Stop(ctx, programOf(in.Properties).stopTimeout)
}

func (m *Machine) remove(ctx context.Context, in *resource.Instance, folder keeper.Folder) error {
	if err := m.down(ctx, in, folder); err != nil {
		return err
	}
	m.Ports.Free(in)
	m.discharge(in.Token)
	m.meter.forget(folder)
	return m.Destroy(folder)
}

func (m *Machine) check(ctx context.Context, in *resource.Instance, folder keeper.Folder) error {
	s := serviceOf(in.Properties)
	if s.Check != nil && folder.Running() {
		if err := s.Check.Probe(ctx, ports.Loopback(portOf(in))); err != nil {
			return m.condemn(ctx, in, folder, fmt.Errorf("the process failed its health check: %w", err))
		}
	}
	return m.enlist(ctx, in, folder, s)
}

func (m *Machine) watch(ctx context.Context, in *resource.Instance, folder keeper.Folder) error {
	s := serviceOf(in.Properties)
	return m.condemn(ctx, in, folder, unlessItExits(ctx, folder, func(ctx context.Context) error {
		if s.Check != nil {
			return s.Check.Watch(ctx, ports.Loopback(portOf(in)))
		}
		<-ctx.Done()
		return nil
	}))
}

// condemn takes a process out of its balancer at once, and says why.
func (m *Machine) condemn(ctx context.Context, in *resource.Instance, folder keeper.Folder, reason error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	err := m.TakeOut(ctx, folder)
	return errors.Join(failure(in, folder, reason.Error()), err)
}
