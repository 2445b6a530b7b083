// Package balancer holds the resource types that run on hearth's own load balancer, and the client that
// puts members behind one. The balancer itself is in the package proxy.
package balancer

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"syscall"
	"time"

	"hearth/engine/resource/balancer/proxy"
	"hearth/engine/resource/health"
	"hearth/engine/resource/keeper"
	"hearth/engine/resource/ports"
	"hearth/engine/scaling"
)

// callTimeout is how long a balancer may take over anything but a drain.
const callTimeout = 10 * time.Second

// Balancers runs and configures the balancers of one data folder. It is safe for concurrent use.
type Balancers struct {
	Root  keeper.Root
	Ports *ports.Pool
	// Executable is the hearth binary, and Build tells it from others.
	Executable, Build string
	// ELBAddress is the address that AWS-style balancers listen on.
	ELBAddress string

	// takeovers holds a channel for each balancer that is being taken over, which closes when that is done.
	takeovers sync.Map
	// totals holds the traffic of each member and balancer, by folder.
	totals sync.Map
}

// call asks a balancer something. It gives keeper.ErrNotRunning if there is none to ask.
// If the balancer dies meanwhile, its keeper starts another, which is asked in turn.
func call(ctx context.Context, lb keeper.Folder, request string, timeout time.Duration, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(ctx, method, "http://balancer"+path, nil)
	if err != nil {
		return err
	}
	transport := &http.Transport{
		DisableKeepAlives: true,
		DialContext:       func(context.Context, string, string) (net.Conn, error) { return lb.Dial(proxy.SocketFile) },
	}
	for {
		response, err := transport.RoundTrip(r)
		switch {
		case err == nil:
			return decode(response, answer)
		case errors.Is(err, syscall.ECONNREFUSED), errors.Is(err, syscall.ENOENT):
			return keeper.ErrNotRunning
		case !health.Sleep(ctx, 20*time.Millisecond):
			return fmt.Errorf("the balancer does not answer: %w", err)
		}
	}
}

func decode(response *http.Response, answer any) error {
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		text, _ := io.ReadAll(response.Body)
		return fmt.Errorf("the balancer says: %s", strings.TrimSpace(string(text)))
	}
	if answer == nil {
		return nil
	}
	return json.UnmarshalRead(response.Body, answer)
}

// tell says that a file has changed. A balancer that is not running reads it when it starts.
func (b *Balancers) tell(ctx context.Context, lb keeper.Folder, path string, timeout time.Duration) error {
	// While two processes share the traffic, only one of them could be told.
	if done, ok := b.takeovers.Load(lb); ok {
		select {
		case <-done.(chan struct{}):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if err := call(ctx, lb, "POST "+path, timeout, nil); !errors.Is(err, keeper.ErrNotRunning) {
		return err
	}
	return nil
}

func (b *Balancers) add(ctx context.Context, lb keeper.Folder, id string, member proxy.Member) error {
	if err := lb.Write(member, proxy.MembersFolder, id); err != nil {
		return err
	}
	return b.tell(ctx, lb, "/members/"+id, callTimeout)
}

// takeOut ends a member's service at once.
func (b *Balancers) takeOut(ctx context.Context, lb keeper.Folder, id string) error {
	if err := lb.Remove(proxy.MembersFolder, id); err != nil {
		return err
	}
	return b.tell(ctx, lb, "/members/"+id, callTimeout)
}

// drain ends a member's service, and waits for the requests that it has.
func (b *Balancers) drain(ctx context.Context, lb keeper.Folder, id string) error {
	if err := lb.Remove(proxy.MembersFolder, id); err != nil {
		return err
	}
	if err := b.tell(ctx, lb, "/members/"+id+"/drain", drainTimeout(lb)+callTimeout); err != nil && ctx.Err() == nil {
		// The drain timeout has passed, and a stuck balancer must not keep its stack from being deleted.
		slog.Warn("member not drained", "balancer", lb.ID(), "member", id, "error", err)
	}
	return ctx.Err()
}

func drainTimeout(lb keeper.Folder) time.Duration {
	var config proxy.Config
	_ = lb.Read(&config, proxy.ConfigFile) // a balancer with no settings has no requests
	return scaling.Seconds(config.DrainTimeout)
}

// Is reports whether a folder is a balancer's.
func Is(folder keeper.Folder) bool { return folder.Has(proxy.ConfigFile) }
