package openstack

import (
	"context"

	"hearth/engine/hot"
)

var floatingIP = kind{
	name: "OS::Neutron::FloatingIP",
	doc:  "An address on an external network, which may lead to a port.",
	steps: object{
		collection: floatingIPs,
		fields:     map[string]string{"floating_network": "floating_network_id", "floating_subnet": "subnet_id"},
		shape:      shapeFloatingIP,
	}.steps(),
	// Neutron takes the DNS fields only at creation.
	replaces: func(old, next *hot.Map) bool { return !same(old, next, "dns_name", "dns_domain") },
}

// shapeFloatingIP sends the port and its address together, as Neutron reads one without the other as a new association.
func shapeFloatingIP(ctx context.Context, j *job, body *hot.Map) (*hot.Map, error) {
	if j.ID == "" || !body.Has("port_id") && !body.Has("fixed_ip_address") {
		return body, nil
	}
	values, err := j.resolved(ctx, "port_id", "fixed_ip_address")
	return body.Without("fixed_ip_address").With("port_id", nil).Merge(pick(values, values.Keys()...)), err
}
