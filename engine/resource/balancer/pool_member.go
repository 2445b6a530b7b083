package balancer

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/balancer/proxy"
	"hearth/engine/resource/health"
	"hearth/engine/resource/keeper"
	"hearth/engine/resource/schema"
)

func (b *Balancers) poolMember() *resource.Type {
	balancer := Property
	balancer.Required = true
	return &resource.Type{
		Name: "Hearth::PoolMember",
		Doc:  "Puts any server behind a Hearth::LoadBalancer: it joins when healthy, and is drained before it goes.",
		Properties: schema.Properties{
			"load_balancer": balancer,
			"address":       {Kind: schema.String, Required: true, Doc: "The server's IP address or host name."},
			"port":          {Kind: schema.Integer, Required: true, Min: new(1.0), Max: new(65535.0), Doc: "The port that it serves HTTP on."},
			"health_check":  health.Property,
		},
		Privileged: true, Outside: true,
		Validate: validatePoolMember,
		Create:   b.Root.Step(b.join), Update: b.Root.Step(b.join), Resume: b.Root.Step(b.join),
		Restore: b.Root.Step(func(ctx context.Context, in *resource.Instance, folder keeper.Folder) error {
			if b.Serves(folder, serverOf(in.Properties).Balancer) {
				return b.place(ctx, in, folder)
			}
			return b.join(ctx, in, folder)
		}),
		Check: b.Root.Step(func(ctx context.Context, in *resource.Instance, folder keeper.Folder) error {
			s := serverOf(in.Properties)
			if err := s.Check.Probe(ctx, s.member().Address(0)); err != nil {
				return errors.Join(err, b.TakeOut(ctx, folder))
			}
			return b.place(ctx, in, folder)
		}),
		Watch: b.Root.Step(func(ctx context.Context, in *resource.Instance, folder keeper.Folder) error {
			s := serverOf(in.Properties)
			err := s.Check.Watch(ctx, s.member().Address(0))
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return errors.Join(fmt.Errorf("the server %w", err), b.TakeOut(ctx, folder))
		}),
		Suspend: b.Root.Step(func(ctx context.Context, _ *resource.Instance, folder keeper.Folder) error {
			return b.Leave(ctx, folder)
		}),
		Delete: b.Root.Step(func(ctx context.Context, _ *resource.Instance, folder keeper.Folder) error {
			if err := b.Leave(ctx, folder); err != nil {
				return err
			}
			return b.Destroy(folder)
		}),
		Usage: func(ctx context.Context, in *resource.Instance) (resource.Usage, error) {
			return b.Traffic(ctx, b.Root.Of(in))
		},
	}
}

type server struct {
	Balancer string       `json:"load_balancer"`
	Address  string       `json:"address"`
	Port     int          `json:"port"`
	Check    health.Check `json:"health_check"`
}

func serverOf(properties *hot.Map) server {
	s := server{Check: health.Default}
	_ = properties.Decode(&s) // the schema has checked them
	return s
}

func (s server) member() proxy.Member { return proxy.Member{Host: s.Address, Port: s.Port} }

var hostName = regexp.MustCompile(`^[\w.-]+$`)

func isHost(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil || hostName.MatchString(text)
}

func validatePoolMember(spec resource.Spec, _ time.Duration) error {
	if address, known := hot.Reveal(spec.Properties.Get("address")).(string); known && !isHost(address) {
		return schema.Bad("address", "must be an IP address or a host name, with no port")
	}
	return nil
}

func (b *Balancers) join(ctx context.Context, in *resource.Instance, folder keeper.Folder) error {
	s := serverOf(in.Properties)
	if _, err := b.Find(s.Balancer); err != nil {
		return err
	}
	if err := s.Check.Await(ctx, s.member().Address(0)); err != nil {
		return fmt.Errorf("the server %w", err)
	}
	return b.place(ctx, in, folder)
}

func (b *Balancers) place(ctx context.Context, in *resource.Instance, folder keeper.Folder) error {
	s := serverOf(in.Properties)
	return b.Place(ctx, folder, s.Balancer, s.member())
}
