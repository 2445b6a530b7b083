package balancer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"syscall"
	"time"

	"hearth/engine/resource"
	"hearth/engine/resource/balancer/proxy"
	"hearth/engine/resource/health"
	"hearth/engine/resource/keeper"
)

// run makes a balancer serve with the given settings: it starts one, or reconfigures the one that runs.
func (b *Balancers) run(ctx context.Context, lb keeper.Folder, config proxy.Config) error {
	if err := lb.Write(config, proxy.ConfigFile); err != nil {
		return err
	}
	if lb.Running() {
		if err := b.tell(ctx, lb, "/config", callTimeout); err != nil {
			return err
		}
	} else if err := b.start(ctx, lb, config); err != nil {
		return err
	}
	var status proxy.Status
	if err := call(ctx, lb, "GET /status", callTimeout, &status); err != nil {
		tail, _ := lb.Log(1000)
		return fmt.Errorf("the balancer did not start: %w\n%s", err, tail)
	}
	if status.Build != b.Build {
		b.takeOver(context.WithoutCancel(ctx), lb)
	}
	return nil
}

func (b *Balancers) start(ctx context.Context, lb keeper.Folder, config proxy.Config) error {
	if _, err := lb.Wait(ctx); err != nil { // ends what a killed keeper left
		return err
	}
	control, err := lb.Listen(proxy.SocketFile)
	if err != nil {
		return err
	}
	defer control.Close()
	sockets := []*os.File{control}
	for _, listener := range config.Listeners {
		socket, err := listen(ctx, listener.Address)
		if err != nil {
			return err
		}
		defer socket.Close()
		sockets = append(sockets, socket)
	}
	spec := keeper.Spec{
		Command:   []string{b.Executable, proxy.Mode, string(lb)},
		Directory: "/",
		Grace:     drainTimeout(lb).Milliseconds(),
	}
	return lb.Start(b.Executable, spec, sockets...)
}

// listen opens a port. It allows a moment for a balancer that has just been killed to let go of it.
func listen(ctx context.Context, address string) (*os.File, error) {
	for tries := 0; ; tries++ {
		listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", address)
		switch {
		case err == nil:
			defer listener.Close()
			return listener.(*net.TCPListener).File()
		case !errors.Is(err, syscall.EADDRINUSE):
			return nil, err
		case tries == 20 || !health.Sleep(ctx, 25*time.Millisecond):
			return nil, fmt.Errorf("cannot listen on %s: the port is in use by another program", address)
		}
	}
}

// takeOver has the keeper start this binary on the same listeners. Changes to the members wait until the
// older process has answered its last request, for at most the drain timeout.
func (b *Balancers) takeOver(ctx context.Context, lb keeper.Folder) {
	done := make(chan struct{})
	if _, begun := b.takeovers.LoadOrStore(lb, done); begun {
		return
	}
	go func() {
		defer close(done)
		defer b.takeovers.Delete(lb)
		ctx, cancel := context.WithTimeout(ctx, drainTimeout(lb)+proxy.Linger+time.Second)
		defer cancel()
		if err := lb.Replace(ctx, b.Executable); err != nil && ctx.Err() == nil {
			slog.Warn("balancer not taken over", "balancer", lb.ID(), "error", err)
		}
	}()
}

// Stop lets a balancer answer the requests that it has, and ends it. Its members stay in its folder.
func Stop(ctx context.Context, lb keeper.Folder) error { return lb.Stop(ctx, drainTimeout(lb)) }

// lifecycle gives a type the steps that all balancers share. up makes one serve as its properties say.
func (b *Balancers) lifecycle(t *resource.Type, up keeper.Step) *resource.Type {
	t.Privileged, t.Outside = true, true
	t.Create, t.Update, t.Resume = b.Root.Step(up), b.Root.Step(up), b.Root.Step(up)
	t.Restore, t.Reclaim, t.Check = b.Root.Step(up), b.Root.Step(up), b.Root.Step(up)
	t.Suspend = b.Root.Step(func(ctx context.Context, _ *resource.Instance, lb keeper.Folder) error { return Stop(ctx, lb) })
	t.Release = t.Suspend
	t.Delete = b.Root.Step(func(ctx context.Context, in *resource.Instance, lb keeper.Folder) error {
		if err := Stop(ctx, lb); err != nil {
			return err
		}
		b.Ports.Free(in)
		return b.Destroy(lb)
	})
	t.Watch = b.Root.Step(func(ctx context.Context, _ *resource.Instance, lb keeper.Folder) error { return b.watch(ctx, lb) })
	t.Usage = func(ctx context.Context, in *resource.Instance) (resource.Usage, error) {
		lb := b.Root.Of(in)
		return b.count(ctx, lb, []keeper.Folder{lb}, "GET /traffic")
	}
	t.Log = b.Root.Log
	return t
}

// watch starts a balancer again when its keeper is killed. The keeper does the same for the balancer.
func (b *Balancers) watch(ctx context.Context, lb keeper.Folder) error {
	for {
		if _, err := lb.Wait(ctx); err != nil {
			return err
		}
		var config proxy.Config
		if err := errors.Join(lb.Read(&config, proxy.ConfigFile), ctx.Err()); err != nil {
			return err
		}
		if err := b.run(ctx, lb, config); err != nil {
			return fmt.Errorf("the balancer was stopped, and cannot start again: %w", err)
		}
	}
}

// adopt checks that the balancer of an adopted resource exists, and gives its settings.
func adopt(lb keeper.Folder) (config proxy.Config, err error) {
	if lb.Read(&config, proxy.ConfigFile) != nil {
		return config, errors.New("this server has no balancer with that id")
	}
	return config, nil
}
