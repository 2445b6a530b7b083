package balancer

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"strconv"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/balancer/proxy"
	"hearth/engine/resource/health"
	"hearth/engine/resource/keeper"
	"hearth/engine/resource/ports"
	"hearth/engine/resource/schema"
)

const defaultDrainTimeout = 30

// Types gives the types that run on hearth's balancer.
func (b *Balancers) Types() []*resource.Type {
	return []*resource.Type{b.loadBalancer(), b.poolMember(), b.elasticLoadBalancer()}
}

func (b *Balancers) loadBalancer() *resource.Type {
	return b.lifecycle(&resource.Type{
		Name: "Hearth::LoadBalancer",
		Doc:  "An HTTP load balancer on this machine. Members join it when healthy, and are drained before they go.",
		Properties: schema.Properties{
			"listen": {
				Kind: schema.String, Default: "127.0.0.1:0",
				Doc: "The address and port to serve. Port 0 takes a free one, which then stays the same.",
			},
			"drain_timeout": health.Seconds(defaultDrainTimeout, 0, "Seconds to wait for the requests of a member that is leaving."),
			"certificate": {
				Kind: schema.String, Update: schema.InPlace, Secret: true,
				Doc: "A certificate chain in PEM. With it the balancer serves HTTPS and HTTP/2.",
			},
			"key": {Kind: schema.String, Update: schema.InPlace, Secret: true, Doc: "The certificate's private key, in PEM."},
		},
		Attributes: schema.Attributes{
			"url":     "Where the balancer answers.",
			"members": "The address and port of each member that has joined.",
		},
		Validate: validateBalancer,
		Replaces: func(old *resource.Instance, next resource.Spec) bool {
			return secure(old.Properties) != secure(next.Properties)
		},
		Holds: func(old *resource.Instance, next resource.Spec) bool {
			_, port := settingsOf(next.Properties).address()
			_, held := settingsOf(old.Properties).address()
			return port != 0 && port == cmp.Or(held, ports.Of(old))
		},
		Reserve: func(in *resource.Instance) error {
			if _, port := settingsOf(in.Properties).address(); port != 0 {
				return nil
			}
			return b.Ports.Reserve(in)
		},
		Adopt:     b.Root.Step(b.adoptBalancer),
		Attribute: b.balancerAttribute,
	}, b.balancerUp)
}

type settings struct {
	Listen       string  `json:"listen"`
	DrainTimeout float64 `json:"drain_timeout"`
	Certificate  string  `json:"certificate"`
	Key          string  `json:"key"`
}

func settingsOf(properties *hot.Map) (s settings) {
	_ = properties.Decode(&s) // the schema has checked them
	return s
}

// address splits Listen. The port is -1 if there is none.
func (s settings) address() (host string, port int) {
	host, digits, err := net.SplitHostPort(s.Listen)
	number, bad := strconv.ParseUint(digits, 10, 16)
	if err != nil || bad != nil {
		return "", -1
	}
	return host, int(number)
}

// secure reports whether there is a certificate, or will be one.
func secure(properties *hot.Map) bool {
	return !hot.Known(properties.Get("certificate")) || settingsOf(properties).Certificate != ""
}

func validateBalancer(spec resource.Spec, _ time.Duration) error {
	s, p := settingsOf(spec.Properties), spec.Properties
	if _, port := s.address(); port < 0 && p.Has("listen") && hot.Known(p.Get("listen")) {
		return schema.Bad("listen", `must be an address and a port, such as "127.0.0.1:8080"`)
	}
	switch {
	case !hot.Known(p.Get("certificate")) || !hot.Known(p.Get("key")) || s.Certificate == "" && s.Key == "":
		return nil
	case s.Key == "":
		return schema.Bad("certificate", "needs a key as well")
	case s.Certificate == "":
		return schema.Bad("key", "needs a certificate as well")
	}
	if _, err := tls.X509KeyPair([]byte(s.Certificate), []byte(s.Key)); err != nil {
		return schema.Bad("certificate", "cannot be used with this key: %v", err)
	}
	return nil
}

func (b *Balancers) balancerUp(ctx context.Context, in *resource.Instance, lb keeper.Folder) error {
	s := settingsOf(in.Properties)
	host, port := s.address()
	if port == 0 {
		// Once the URL has been given out, a port that is taken is an error and not a cause to move.
		if in.Attributes.Get("url") == nil && !lb.Running() {
			if err := b.Ports.Settle(ctx, in); err != nil {
				return err
			}
		}
		port = ports.Of(in)
	}
	config := proxy.Config{
		Listeners:    []proxy.Listener{{Address: net.JoinHostPort(host, strconv.Itoa(port))}},
		DrainTimeout: s.DrainTimeout, Certificate: s.Certificate, Key: s.Key,
	}
	if err := b.run(ctx, lb, config); err != nil {
		return err
	}
	in.Attributes = hot.NewMap("url", urlOf(config))
	return nil
}

func (b *Balancers) adoptBalancer(_ context.Context, in *resource.Instance, lb keeper.Folder) error {
	config, err := adopt(lb)
	if err != nil {
		return err
	}
	_, port := settings{Listen: config.Listeners[0].Address}.address()
	b.Ports.Adopt(in, port)
	in.Attributes = hot.NewMap("url", urlOf(config))
	return nil
}

func urlOf(config proxy.Config) string {
	host, port, _ := net.SplitHostPort(config.Listeners[0].Address)
	address := net.JoinHostPort(reachable(host), port)
	if config.Certificate != "" {
		return "https://" + address
	}
	return "http://" + address
}

// reachable turns "every address" into one that a client can use.
func reachable(host string) string {
	if host == "" || net.ParseIP(host).IsUnspecified() {
		return "127.0.0.1"
	}
	return host
}

func (b *Balancers) balancerAttribute(v resource.View, name string, path []any) (any, error) {
	in := v.Instance()
	if _, unknown := v.ID().(hot.Unknown); unknown {
		return hot.Unknown{}, nil
	}
	if name != "members" {
		return hot.Select(in.Attributes.Get(name), path), nil
	}
	addresses := []any{}
	lb := b.Root.Of(in)
	ids, err := lb.List(proxy.MembersFolder)
	for _, id := range ids {
		var member proxy.Member
		if lb.Read(&member, proxy.MembersFolder, id) == nil {
			addresses = append(addresses, member.Address(0))
		}
	}
	return hot.Select(addresses, path), err
}
