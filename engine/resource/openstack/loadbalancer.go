package openstack

var loadBalancer = kind{
	name: "OS::Octavia::LoadBalancer",
	doc:  "An Octavia load balancer.",
	steps: object{
		collection: balancers,
		fields:     map[string]string{"vip_subnet": "vip_subnet_id", "flavor": "flavor_id", "tenant_id": "project_id"},
	}.steps(),
}
