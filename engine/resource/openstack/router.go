package openstack

import (
	"context"

	"hearth/engine/hot"
)

var router = kind{
	name:        "OS::Neutron::Router",
	doc:         "A Neutron router.",
	unsupported: []string{"l3_agent_id", "l3_agent_ids"},
	steps:       object{collection: routers, shape: shapeRouter}.steps(),
	lookups:     map[string]string{"external_gateway_info.network": "neutron.network"},
}

func shapeRouter(ctx context.Context, j *job, body *hot.Map) (*hot.Map, error) {
	gateway := child(body, "external_gateway_info")
	if gateway == nil {
		return body, nil
	}
	return body.With("external_gateway_info", compact(
		"network_id", gateway.Get("network"),
		"enable_snat", gateway.Get("enable_snat"),
		"external_fixed_ips", fixedIPs(children(gateway, "external_fixed_ips")),
	)), j.awaitSubnets(ctx, text(gateway, "network"))
}
