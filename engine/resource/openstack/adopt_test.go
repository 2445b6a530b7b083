package openstack

import (
	"testing"

	"hearth/engine/hot"
	"hearth/engine/resource"
)

// takesOverFromHeat adopts a server and a key pair that bear none of hearth's marks, as Heat leaves them.
func takesOverFromHeat(r rig) {
	r.endsAsItBegan(servers, ports, keyPairs)
	const pinned, loose = "{network: private, fixed_ip: 10.0.0.99}", "{network: private}"
	original := r.declare(serverType, small+"networks: ["+loose+", "+pinned+"]")
	original.do(original.Create)
	r.must(r.cloud.do(r.Context(), servers.request("PUT", hot.NewMap("tags", []any{}), original.in.ID, "tags")))
	attached := func() []*hot.Map { return r.list(ports, "device_id", original.in.ID) }
	for _, id := range idsOf(attached()) {
		r.must(r.cloud.put(r.Context(), ports, id, hot.NewMap("name", "made-by-heat", "description", "")))
	}
	kept := idsOf(where(attached(), func(port *hot.Map) bool { return at(port, "fixed_ips.0.ip_address") == "10.0.0.99" }))

	external := r.declare(serverType, small+"networks: ["+loose+"]")
	external.in.ID = original.in.ID
	external.do(external.Adopt)
	r.equal(len(where(attached(), func(port *hot.Map) bool { return given(port.Get("description")) })), 0)

	s := r.declare(serverType, small+"networks: ["+loose+", "+pinned+"]")
	s.in.ID, s.in.Data = original.in.ID, hot.NewMap(resource.FromHeat, nil)
	s.do(s.Adopt)
	s.update(small + "networks: [" + pinned + "]")
	r.equal(idsOf(attached()), kept)
	s.do(s.Delete)

	generated := r.declare("OS::Nova::KeyPair", "name: moved, save_private_key: true")
	generated.do(generated.Create)
	pair := r.declare("OS::Nova::KeyPair", "name: moved, save_private_key: true")
	pair.in.ID, pair.in.Data = "moved", hot.NewMap("private_key", hot.Reveal(generated.at("private_key")), resource.FromHeat, nil)
	pair.do(pair.Adopt)
	r.equal([]any{pair.at("private_key"), hot.HasSecret(pair.in.Attributes)}, []any{generated.at("private_key"), true})
	pair.do(pair.Delete)
}

func TestHeatsServersAndKeysAreTakenOverWhole(t *testing.T) {
	onFake(t, func(r rig, _ *fake) { takesOverFromHeat(r) })
}
