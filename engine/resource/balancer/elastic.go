package balancer

import (
	"context"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/balancer/proxy"
	"hearth/engine/resource/keeper"
	"hearth/engine/resource/schema"
)

// bootTimeout is the seconds that a new instance has to pass its first health check.
const bootTimeout = 600

func count(doc string) schema.Property {
	return schema.Property{Kind: schema.Integer, Required: true, Doc: doc}
}

var elasticProperties = schema.Properties{
	"AvailabilityZones": {Kind: schema.List, Required: true, Doc: "Required by the format. The balancer runs on this machine and reaches every zone."},
	"Instances":         {Kind: schema.List, Update: schema.InPlace, Doc: "The instances to balance over. A group that names this balancer keeps the list."},
	"Listeners": {Kind: schema.List, Required: true, Doc: "The ports to serve.", Items: &schema.Property{Kind: schema.Map, Fields: schema.Properties{
		"LoadBalancerPort": count("The port that the balancer serves."),
		"InstancePort":     count("The port that instances serve, unless one has a `port` attribute."),
		"Protocol":         {Kind: schema.String, Required: true, Allowed: []any{"TCP", "HTTP"}, Doc: "Whether to balance connections or requests."},
		"PolicyNames":      {Kind: schema.List, Unsupported: true},
		"SSLCertificateId": {Kind: schema.String, Unsupported: true},
	}}},
	"HealthCheck": {Kind: schema.Map, Doc: "A check that each instance must pass to get traffic.", Fields: schema.Properties{
		"Target":             {Kind: schema.String, Required: true, Doc: "What to check, as in HTTP:80/healthz or TCP:80."},
		"Interval":           count("Seconds between checks."),
		"Timeout":            count("Seconds to wait for each answer."),
		"HealthyThreshold":   count("How many checks in a row bring an unhealthy instance back."),
		"UnhealthyThreshold": count("How many checks in a row must fail to take an instance out."),
	}},
	"SecurityGroups":            {Kind: schema.List, Update: schema.InPlace, Doc: "Must be empty: a cloud's firewall cannot guard a port on this machine."},
	"AppCookieStickinessPolicy": {Kind: schema.String, Unsupported: true},
	"LBCookieStickinessPolicy":  {Kind: schema.String, Unsupported: true},
	"Subnets":                   {Kind: schema.List, Unsupported: true},
}

func (b *Balancers) elasticLoadBalancer() *resource.Type {
	const empty = "Empty, as in Heat."
	t := b.lifecycle(&resource.Type{
		Name:       "AWS::ElasticLoadBalancing::LoadBalancer",
		Doc:        "An AWS-style load balancer, run on this machine. An instance is drained when it leaves the list.",
		Properties: elasticProperties,
		Attributes: schema.Attributes{
			"DNSName":                 "The address that the balancer listens on.",
			"CanonicalHostedZoneName": empty, "CanonicalHostedZoneNameID": empty,
			"SourceSecurityGroup.GroupName": empty, "SourceSecurityGroup.OwnerAlias": empty,
		},
		Validate: validateElastic,
		Prepare: func(_ context.Context, s resource.Spec, _ *resource.Memo) error {
			if groups, _ := hot.Reveal(s.Properties.Get("SecurityGroups")).([]any); len(groups) > 0 {
				return schema.Bad("SecurityGroups", "is not supported: the balancer runs on this machine, outside the cloud's firewall")
			}
			return nil
		},
		Holds: func(old *resource.Instance, next resource.Spec) bool {
			held := elasticOf(old.Properties).ports()
			return slices.ContainsFunc(elasticOf(next.Properties).ports(), func(port int) bool { return slices.Contains(held, port) })
		},
		Adopt: b.Root.Step(func(_ context.Context, in *resource.Instance, lb keeper.Folder) error {
			in.Attributes = b.elasticAttributes()
			_, err := adopt(lb)
			return err
		}),
	}, b.elasticUp)
	t.Watch = b.Root.Step(b.watchElastic)
	return t
}

// elastic holds the properties of an AWS-style balancer.
type elastic struct {
	Instances []any
	Listeners []struct {
		LoadBalancerPort, InstancePort *int
		Protocol                       string
	}
	HealthCheck *struct {
		Target                                                  *string
		Interval, Timeout, HealthyThreshold, UnhealthyThreshold int
	}
}

func elasticOf(properties *hot.Map) (e elastic) {
	_ = properties.Decode(&e) // the schema has checked them
	return e
}

func (e elastic) ports() (ports []int) {
	for _, listener := range e.Listeners {
		if listener.LoadBalancerPort != nil {
			ports = append(ports, *listener.LoadBalancerPort)
		}
	}
	return ports
}

var target = regexp.MustCompile(`^(?i:(HTTP|TCP)):(\d{1,5})(/\S*)?$`)

func validateElastic(spec resource.Spec, _ time.Duration) error {
	e := elasticOf(spec.Properties)
	for i, listener := range e.Listeners {
		for _, port := range []*int{listener.LoadBalancerPort, listener.InstancePort} {
			if port != nil && (*port < 1 || *port > 65535) {
				return schema.Bad(fmt.Sprint("Listeners.", i), "ports must be from 1 to 65535")
			}
		}
	}
	if ports := slices.Sorted(slices.Values(e.ports())); len(slices.Compact(slices.Clone(ports))) < len(ports) {
		return schema.Bad("Listeners", "two listeners have the same LoadBalancerPort")
	}
	if check := e.HealthCheck; check != nil && check.Target != nil && !target.MatchString(*check.Target) {
		return schema.Bad("HealthCheck.Target", "must be like HTTP:80/healthz or TCP:80")
	}
	return nil
}

func (e elastic) config(host string) proxy.Config {
	config := proxy.Config{DrainTimeout: defaultDrainTimeout}
	for _, listener := range e.Listeners {
		config.Listeners = append(config.Listeners, proxy.Listener{
			Address: net.JoinHostPort(host, strconv.Itoa(*listener.LoadBalancerPort)),
			TCP:     listener.Protocol == "TCP", MemberPort: *listener.InstancePort,
		})
	}
	if check := e.HealthCheck; check != nil {
		parts := target.FindStringSubmatch(*check.Target)
		config.Health = &proxy.Health{
			Interval: float64(max(1, check.Interval)), Timeout: float64(max(1, check.Timeout)),
			Failures: check.UnhealthyThreshold, Passes: max(1, check.HealthyThreshold), StartTimeout: bootTimeout,
		}
		config.Health.Port, _ = strconv.Atoi(parts[2])
		if strings.EqualFold(parts[1], "HTTP") {
			config.Health.Path = "/" + strings.TrimPrefix(parts[3], "/")
		}
	}
	return config
}

func (b *Balancers) elasticUp(ctx context.Context, in *resource.Instance, lb keeper.Folder) error {
	// Values that were unknown in the plan have not been checked yet.
	if err := validateElastic(resource.Spec{Properties: in.Properties}, 0); err != nil {
		return err
	}
	e := elasticOf(in.Properties)
	config := e.config(b.ELBAddress)
	if lb.Running() { // it keeps the address that it was started with
		if running, err := adopt(lb); err == nil {
			config.Listeners = running.Listeners
		}
	}
	if err := b.run(ctx, lb, config); err != nil {
		return err
	}
	in.Attributes = b.elasticAttributes()
	return b.setInstances(ctx, in.Host, lb, e.Instances, config.Health)
}

func (b *Balancers) elasticAttributes() *hot.Map {
	return hot.NewMap("DNSName", reachable(b.ELBAddress), "CanonicalHostedZoneName", "", "CanonicalHostedZoneNameID", "",
		"SourceSecurityGroup.GroupName", "", "SourceSecurityGroup.OwnerAlias", "")
}
