package openstack

import (
	"context"

	"hearth/engine/hot"
	"hearth/engine/resource/schema"
)

var listener = kind{
	name:        "OS::Octavia::Listener",
	doc:         "A port that an Octavia load balancer listens on.",
	unsupported: []string{"tenant_id"},
	refuse: func(properties *hot.Map) error {
		if first(properties, "loadbalancer", "default_pool") == nil {
			return schema.Bad("loadbalancer", "give loadbalancer or default_pool")
		}
		return nil
	},
	steps: object{
		collection: listeners,
		fields:     map[string]string{"loadbalancer": "loadbalancer_id", "default_pool": "default_pool_id"},
		shape:      shapeListener,
	}.steps(),
}

// shapeListener takes the balancer from the default pool where the template leaves it out.
func shapeListener(ctx context.Context, j *job, body *hot.Map) (*hot.Map, error) {
	if j.ID != "" || body.Has("loadbalancer_id") {
		return body, nil
	}
	found, err := j.get(ctx, pools, text(body, "default_pool_id"))
	return body.With("loadbalancer_id", hot.Select(found, []any{"loadbalancers", int64(0), "id"})), err
}
