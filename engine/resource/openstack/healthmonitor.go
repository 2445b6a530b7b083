package openstack

import "hearth/engine/hot"

var healthMonitor = kind{
	name:        "OS::Octavia::HealthMonitor",
	doc:         "The health check of an Octavia pool's members.",
	unsupported: []string{"tenant_id"},
	// A pool has one monitor.
	holds: func(old, next *hot.Map) bool { return same(old, next, "pool") },
	steps: object{collection: monitors, fields: map[string]string{"pool": "pool_id"}}.steps().yielding(),
}
