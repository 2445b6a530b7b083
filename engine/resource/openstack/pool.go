package openstack

import (
	"hearth/engine/hot"
	"hearth/engine/resource/schema"
)

var pool = kind{
	name: "OS::Octavia::Pool",
	doc:  "The members that an Octavia listener sends requests to.",
	refuse: func(properties *hot.Map) error {
		if first(properties, "listener", "loadbalancer") == nil {
			return schema.Bad("listener", "give listener or loadbalancer")
		}
		return nil
	},
	steps: object{
		collection: pools,
		fields:     map[string]string{"listener": "listener_id", "loadbalancer": "loadbalancer_id"},
	}.steps(),
}
