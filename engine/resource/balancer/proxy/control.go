package proxy

import (
	"context"
	"crypto/tls"
	"encoding/json/v2"
	"errors"
	"io/fs"
	"log/slog"
	"net/http"
	"time"

	"hearth/engine/resource/health"
	"hearth/engine/resource/keeper"
	"hearth/engine/scaling"
)

// control is the API on the balancer's Unix socket.
func (b *balancer) control() http.Handler {
	mux := http.NewServeMux()
	route := func(pattern string, answer func(ctx context.Context, id string) (any, error)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			value, err := answer(r.Context(), r.PathValue("id"))
			if err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
				return
			}
			_ = json.MarshalWrite(w, value)
		})
	}
	route("GET /status", func(context.Context, string) (any, error) { return Status{Build: b.build}, nil })
	route("GET /traffic", func(context.Context, string) (any, error) { return b.pool.counters(), nil })
	route("POST /config", func(context.Context, string) (any, error) { return nil, b.loadConfig() })
	route("POST /members/{id}", func(_ context.Context, id string) (any, error) { return nil, b.loadMember(id) })
	route("POST /members/{id}/drain", func(ctx context.Context, id string) (any, error) { return nil, b.drain(ctx, id) })
	route("GET /members/{id}", func(_ context.Context, id string) (any, error) {
		if m := b.pool.find(id); m != nil {
			return m.counters(), nil
		}
		return Counters{}, nil
	})
	return mux
}

func (b *balancer) loadConfig() error {
	var config Config
	if err := b.folder.Read(&config, ConfigFile); err != nil {
		return err
	}
	if config.Certificate != "" {
		certificate, err := tls.X509KeyPair([]byte(config.Certificate), []byte(config.Key))
		if err != nil {
			return err
		}
		b.certificate.Store(&certificate)
	}
	b.config.Store(&config)
	return nil
}

// loadMember brings the pool into line with one member's file.
func (b *balancer) loadMember(id string) error {
	b.loading.Lock()
	defer b.loading.Unlock()
	var spec Member
	if err := b.folder.Read(&spec, MembersFolder, id); errors.Is(err, fs.ErrNotExist) {
		if m := b.pool.find(id); m != nil {
			b.pool.takeOut(m)
		}
		return nil
	} else if err != nil {
		return err
	}
	m, ctx := b.pool.join(id, spec)
	if m == nil {
		return nil
	}
	if spec.Keeper != "" {
		go b.followKeeper(ctx, m)
	}
	if check := b.config.Load().Health; check != nil {
		go b.followHealth(ctx, m, *check)
	}
	return nil
}

// drain takes out a member whose file is gone, and waits for its requests, for at most the drain timeout.
func (b *balancer) drain(ctx context.Context, id string) error {
	m := b.pool.find(id)
	if m == nil {
		return nil
	}
	b.pool.takeOut(m)
	limited, cancel := context.WithTimeout(ctx, scaling.Seconds(b.config.Load().DrainTimeout))
	defer cancel()
	for m.inFlight.Load() > 0 && health.Sleep(limited, 5*time.Millisecond) { //nolint:revive // the condition is the work
	}
	if ctx.Err() == nil {
		b.pool.forget(id, m)
	}
	return ctx.Err()
}

// followKeeper drops a local member when it dies, so that whatever takes its port next gets no traffic.
func (b *balancer) followKeeper(ctx context.Context, m *member) {
	for keeper.Folder(m.Keeper).Gone(ctx) != nil {
		if !health.Sleep(ctx, time.Second) {
			return
		}
	}
	slog.Info("member is gone", "address", m.Address(0))
	b.pool.takeOut(m)
}

func (b *balancer) followHealth(ctx context.Context, m *member, check Health) {
	address := m.Address(check.Port)
	for {
		err := check.Watch(ctx, address)
		if ctx.Err() != nil {
			return
		}
		slog.Info("member is out of service", "address", address, "reason", err)
		b.pool.serve(m, false)
		for passes := 0; passes < check.Passes && health.Sleep(ctx, scaling.Seconds(check.Interval)); {
			if passes++; check.Probe(ctx, address) != nil {
				passes = 0
			}
		}
		b.pool.serve(m, true)
	}
}
