//go:build openstack

package openstack

import (
	"context"
	"os"
	"strings"
	"testing"

	"hearth/engine/hot"
)

// These tests make and delete real resources. docs/openstack.md says what the cloud must have.

func cloudName(t *testing.T) string {
	name := os.Getenv("HEARTH_TEST_CLOUD")
	if name == "" {
		t.Fatal("set HEARTH_TEST_CLOUD to an entry of clouds.yaml")
	}
	return name
}

// onCloud loses a reply to every write, unless HEARTH_TEST_RELIABLE is set.
func onCloud(t *testing.T) rig {
	a, err := readAccount(cloudName(t))
	if err != nil {
		t.Fatal(err)
	}
	transport := newTransport(a)
	if os.Getenv("HEARTH_TEST_RELIABLE") == "" {
		transport = unreliable(transport)
	}
	r := newRig(t, a, transport)
	r.endsAsItBegan(servers, ports, networks, subnets, routers, floatingIPs, keyPairs, serverGroups, balancers)
	return r
}

func TestCloudNetworking(t *testing.T) {
	r := onCloud(t)
	net := r.create("OS::Neutron::Net", "tags: [a]")
	sub := r.create("OS::Neutron::Subnet", "network_id: $1, cidr: 10.9.0.0/24, dns_nameservers: [10.9.0.53]", net)
	gateway := r.create("OS::Neutron::Router", "external_gateway_info: {network: public}")
	link := r.create("OS::Neutron::RouterInterface", "router: $1, subnet: $2", gateway, sub)
	group := r.create("OS::Neutron::SecurityGroup", "description: web, rules: [{protocol: tcp, port_range_min: 80, port_range_max: 80}, {remote_mode: remote_group_id}]")
	p := r.create("OS::Neutron::Port", "network: $1, security_groups: [$2], fixed_ips: [{ip_address: 10.9.0.9}], allowed_address_pairs: [{ip_address: 10.9.1.0/24}]", net, group)
	ip := r.create("OS::Neutron::FloatingIP", "floating_network: public, port_id: $1", p)
	r.equal(net.at("show.tags"), []string{"a"})
	r.equal(sub.at("gateway_ip"), "10.9.0.1")
	r.equal(link.in.ID, gateway.in.ID+":subnet_id="+sub.in.ID)
	r.equal(p.at("subnets.0.cidr"), "10.9.0.0/24")
	r.equal(ip.at("fixed_ip_address"), "10.9.0.9")
	r.equal(len(children(group.in.Attributes, "security_group_rules")), 4)

	net.update("name: renamed")
	r.equal([]any{net.at("name"), net.at("show.tags")}, []any{"renamed", []any{}})
	sub.update("network_id: $1, cidr: 10.9.0.0/24, host_routes: [{destination: 10.8.0.0/24, nexthop: 10.9.0.2}]", net)
	r.equal([]any{sub.at("dns_nameservers"), sub.at("host_routes.0.nexthop")}, []any{[]any{}, "10.9.0.2"})
	group.update("rules: [{protocol: tcp, port_range_min: 80, port_range_max: 80, remote_ip_prefix: 0.0.0.0/0}, {direction: egress, protocol: udp}]")
	r.equal(len(children(group.in.Attributes, "security_group_rules")), 2)
	ip.update("floating_network: public")
	r.equal(ip.at("port_id"), nil)
	p.update("network: $1, fixed_ips: [{ip_address: 10.9.0.9}]", net)
	r.equal([]any{p.at("allowed_address_pairs"), p.at("security_groups.0") == group.in.ID}, []any{[]any{}, false})

	p.do(p.Release)
	next := r.create("OS::Neutron::Port", "network: $1, fixed_ips: [{ip_address: 10.9.0.9}]", net)
	next.do(next.Delete)
	p.do(p.Reclaim)
	r.equal(at(r.get(ports, p.in.ID), "fixed_ips.0.ip_address"), "10.9.0.9")
	link.do(link.Release)
	link.do(link.Reclaim)
	link.do(link.Check)
	gateway.update("name: inside")
	r.equal(gateway.at("external_gateway_info"), nil)
}

func TestCloudServerChangesInPlace(t *testing.T) {
	r := onCloud(t)
	key := r.create("OS::Nova::KeyPair", "name: hearth-test, save_private_key: true")
	if private, _ := hot.Reveal(key.at("private_key")).(string); !strings.Contains(private, "PRIVATE KEY") || !hot.HasSecret(key.at("private_key")) {
		t.Error("the private key is not kept as a secret")
	}
	r.create("OS::Nova::KeyPair", "name: me@hearth.test, public_key: '"+text(key.in.Attributes, "public_key")+"'")
	group := r.create("OS::Nova::ServerGroup", "policies: [anti-affinity], rules: {max_server_per_host: 2}")
	p := r.create("OS::Neutron::Port", "network: private")
	fixed := "key_name: $1, scheduler_hints: {group: $2}, user_data_update_policy: REBUILD, "
	s := r.create("OS::Nova::Server", small+fixed+"networks: [{network: private, fixed_ip: 10.0.9.9}], metadata: {a: 1}, tags: [x], user_data: one", key, group)
	r.equal([]any{s.at("first_address"), s.at("networks.private"), s.at("tags"), s.at("show.metadata")},
		[]any{"10.0.9.9", []any{"10.0.9.9"}, []any{"x"}, hot.NewMap("a", "1")})

	s.update("image: cirros, flavor: m1.small, name: renamed, user_data: two, "+fixed+"networks: [{port: $3}, {subnet: private-subnet}]", key, group, p)
	r.equal([]any{s.at("name"), s.at("show.flavor.original_name"), s.at("first_address"), s.at("tags"), s.at("show.metadata")},
		[]any{"renamed", "m1.small", p.at("fixed_ips.0.ip_address"), []any{}, hot.NewMap()})
	r.equal(len(r.list(ports, "device_id", s.in.ID)), 2)

	s.do(s.Suspend)
	r.fails(s.try(s.Check), "SUSPENDED")
	s.do(s.Resume)
	s.do(s.Check)
}

func TestCloudRefusedResizeLeavesTheServer(t *testing.T) {
	r := onCloud(t)
	s := r.create("OS::Nova::Server", small+"networks: [{network: private}]")
	r.fails(s.change("image: cirros, flavor: m1.huge, networks: [{network: private}]"), "resize did not take effect")
	s.update(small + "networks: [{network: private}]")
	r.equal(s.at("show.status"), "ACTIVE")
}

func TestCloudPortGoesToTheReplacementAndBack(t *testing.T) {
	r := onCloud(t)
	p := r.create("OS::Neutron::Port", "network: private")
	const networks = "networks: [{port: $1}, {network: private, fixed_ip: 10.0.9.8}]"
	old := r.create("OS::Nova::Server", small+networks, p)
	old.do(old.Release)

	failed := r.declare("OS::Nova::Server", "image: cirros, flavor: m1.huge, "+networks, p)
	r.fails(failed.try(failed.Create), "No valid host")
	old.do(old.Reclaim)
	failed.do(failed.Delete)
	r.equal(len(r.list(ports, "device_id", old.in.ID)), 2)

	old.do(old.Release)
	next := r.create("OS::Nova::Server", small+networks, p)
	old.do(old.Delete)
	r.equal(r.get(ports, p.in.ID).Get("device_id"), next.in.ID)
	r.equal(next.at("networks.private"), []any{p.at("fixed_ips.0.ip_address"), "10.0.9.8"})
}

func TestCloudWatchNoticesADeletedInstance(t *testing.T) {
	r := onCloud(t)
	s := r.create("AWS::EC2::Instance", "ImageId: cirros, InstanceType: m1.tiny, SecurityGroups: [default], Tags: [{Key: a, Value: b}]")
	r.equal([]any{s.at("AvailabilityZone"), s.at("show.metadata"), given(s.at("PrivateIp"))}, []any{"nova", hot.NewMap("a", "b"), true})
	s.update("ImageId: cirros, InstanceType: m1.tiny, SecurityGroups: [default], SubnetId: private-subnet")
	r.equal(len(r.list(ports, "device_id", s.in.ID)), 1)
	r.must(r.cloud.remove(context.Background(), servers, s.in.ID))
	r.fails(s.try(s.Watch), "deleted from the cloud")
}

func TestCloudLoadBalancer(t *testing.T) {
	r := onCloud(t)
	lb := r.create("OS::Octavia::LoadBalancer", "vip_subnet: private-subnet")
	front := r.create("OS::Octavia::Listener", "loadbalancer: $1, protocol: HTTP, protocol_port: 80", lb)
	back := r.create("OS::Octavia::Pool", "listener: $1, protocol: HTTP, lb_algorithm: ROUND_ROBIN, session_persistence: {type: SOURCE_IP}", front)
	check := r.create("OS::Octavia::HealthMonitor", "pool: $1, type: HTTP, delay: 5, timeout: 2, max_retries: 2, url_path: /up", back)
	member := r.create("OS::Octavia::PoolMember", "pool: $1, address: 10.0.0.50, protocol_port: 80, subnet: private-subnet", back)
	r.equal(given(lb.at("vip_port_id")), true)

	lb.update("vip_subnet: private-subnet, description: front")
	front.update("loadbalancer: $1, protocol: HTTP, protocol_port: 80, connection_limit: 9", lb)
	back.update("listener: $1, protocol: HTTP, lb_algorithm: LEAST_CONNECTIONS", front)
	check.update("pool: $1, type: HTTP, delay: 6, timeout: 2, max_retries: 2", back)
	member.update("pool: $1, address: 10.0.0.50, protocol_port: 80, subnet: private-subnet, weight: 0, tags: [a]", back)
	r.equal([]any{lb.at("description"), front.at("connection_limit"), back.at("session_persistence"), check.at("url_path"), member.at("weight")},
		[]any{"front", 9, nil, "/", 0})
	member.do(member.Release)
	member.do(member.Reclaim)
	r.equal(len(items(r.get(pools, back.in.ID), "members")), 1)
}

func TestCloudTakesOverFromHeat(t *testing.T) { takesOverFromHeat(onCloud(t)) }
