package openstack

import (
	"context"

	"hearth/engine/hot"
)

var subnet = kind{
	name:  "OS::Neutron::Subnet",
	doc:   "A range of addresses on a network.",
	steps: subnetSteps(),
}

func subnetSteps() steps {
	s := object{
		collection: subnets,
		fields:     map[string]string{"network": "network_id", "subnetpool": "subnetpool_id", "segment": "segment_id"},
		shape:      shapeSubnet,
	}.steps()
	create := s.create
	s.create = func(ctx context.Context, j *job) error {
		networkID, _ := first(j.want, "network", "network_id").(string)
		j.subnets.add(networkID, 1)
		defer j.subnets.add(networkID, -1)
		return create(ctx, j)
	}
	return s
}

func shapeSubnet(_ context.Context, j *job, body *hot.Map) (*hot.Map, error) {
	if j.ID == "" && j.want.Get("gateway_ip") == "" {
		body = body.With("gateway_ip", nil) // no gateway, where leaving it out gives the first address
	}
	if j.want.Get("gateway_ip") == nil {
		body = body.Without("gateway_ip")
	}
	if j.want.Get("allocation_pools") == nil {
		body = body.Without("allocation_pools")
	}
	return body, nil
}
