package openstack

import (
	"context"

	"hearth/engine/hot"
	"hearth/engine/resource/schema"
)

var port = kind{
	name:    "OS::Neutron::Port",
	doc:     "A Neutron port. It keeps its address while its server is replaced.",
	lookups: map[string]string{"security_groups": "neutron.security_group"},
	refuse: func(properties *hot.Map) error {
		if properties.Get("replacement_policy") == "REPLACE_ALWAYS" {
			return schema.Bad("replacement_policy", "REPLACE_ALWAYS is not supported: an update that changes nothing replaces nothing")
		}
		return nil
	},
	holds: func(old, next *hot.Map) bool { return overlap(fixedAddresses(old), fixedAddresses(next)) },
	steps: portSteps(),
}

func fixedAddresses(properties *hot.Map) []any {
	return each(children(properties, "fixed_ips"), func(ip *hot.Map) any { return ip.Get("ip_address") })
}

func portSteps() steps {
	s := object{
		collection: ports,
		fields: map[string]string{
			"network": "network_id", "qos_policy": "qos_policy_id", "replacement_policy": "", "no_fixed_ips": "",
		},
		shape: shapePort,
		more:  portAttributes,
	}.steps()
	// A replaced port gives up its addresses, and keeps its id for a rollback.
	s.release = func(ctx context.Context, j *job) error {
		if j.ID == "" {
			return nil
		}
		return unlessGone(j.put(ctx, ports, j.ID, hot.NewMap("fixed_ips", []any{})))
	}
	s.reclaim = func(ctx context.Context, j *job) error {
		if j.ID == "" {
			return nil
		}
		return j.put(ctx, ports, j.ID, hot.NewMap("fixed_ips", fixedIPs(children(j.Attributes, "fixed_ips"))))
	}
	return s
}

func fixedIPs(entries []*hot.Map) []any {
	return only[any](each(entries, func(ip *hot.Map) any {
		return orNil(compact("subnet_id", first(ip, "subnet", "subnet_id"), "ip_address", ip.Get("ip_address")))
	}))
}

func shapePort(ctx context.Context, j *job, body *hot.Map) (*hot.Map, error) {
	body = blank(body, "dns_name")
	switch ips := fixedIPs(children(body, "fixed_ips")); {
	case j.want.Get("no_fixed_ips") == true:
		body = body.With("fixed_ips", []any{})
	case len(ips) > 0:
		body = body.With("fixed_ips", ips)
	default:
		body = body.Without("fixed_ips")
		if j.ID == "" {
			if err := j.awaitSubnets(ctx, text(body, "network_id")); err != nil {
				return nil, err
			}
		}
	}
	if pairs := children(body, "allowed_address_pairs"); len(pairs) > 0 {
		body = body.With("allowed_address_pairs", addressPairs(pairs))
	}
	switch groups := j.want.Get("security_groups"); {
	case groups != nil && !given(groups) && j.ID == "":
		body = body.With("security_groups", []any{}) // none, where leaving it out gives the default group
	case groups == nil && body.Has("security_groups") && j.want.Get("port_security_enabled") != false:
		id, err := j.ids(ctx)(securityGroups, "default")
		return body.With("security_groups", []any{id}), err
	}
	return body, nil
}

func addressPairs(pairs []*hot.Map) []any {
	return each(pairs, func(pair *hot.Map) any { return pick(pair, "ip_address", "mac_address") })
}

// portAttributes reads the port's network and subnets.
func portAttributes(ctx context.Context, j *job, found *hot.Map) (*hot.Map, error) {
	owner, err := j.getShared(ctx, networks, text(found, "network_id"))
	if err != nil {
		return nil, err
	}
	list := []any{}
	for _, ip := range children(found, "fixed_ips") {
		part, err := j.getShared(ctx, subnets, text(ip, "subnet_id"))
		if err != nil {
			return nil, err
		}
		list = append(list, part)
	}
	return hot.NewMap("network", owner, "subnets", list), nil
}
