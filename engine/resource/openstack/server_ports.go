package openstack

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"hearth/engine/hot"
	"hearth/engine/resource/schema"
)

// A server's networks entry names a port of the template, or describes one that the server then owns.
// Its own ports carry its token, and a name that ends in a digest of their entry.

func refuseNetworks(properties *hot.Map) error {
	entries := children(properties, "networks")
	for i, entry := range entries {
		path, entry := fmt.Sprint("networks.", i), pick(entry, entry.Keys()...)
		switch {
		case !hot.Known(entry.Without("port")):
		case entry.Has("allocate_network") && (len(entries) > 1 || entry.Len() > 1):
			return schema.Bad(path, "allocate_network must stand alone")
		case first(entry, "network", "uuid", "subnet", "port", "allocate_network") == nil:
			return schema.Bad(path, "give a network, a subnet or a port")
		case entry.Has("port") && first(entry, "fixed_ip", "port_extra_properties") != nil:
			return schema.Bad(path, "a port has its own address and settings: drop fixed_ip and port_extra_properties")
		case entry.Has("port") && given(properties.Get("security_groups")):
			return schema.Bad("security_groups", "a port has its own security groups: set them on the port")
		}
	}
	return nil
}

// pinned lists the addresses of an own port that no second port can have.
func pinned(entry *hot.Map) []any {
	return slices.DeleteFunc([]any{entry.Get("fixed_ip"), child(entry, "port_extra_properties").Get("mac_address")},
		func(v any) bool { return !given(v) })
}

// holdsPorts reports whether two definitions of a server name one port or one address.
func holdsPorts(old, next *hot.Map) bool {
	claims := func(properties *hot.Map) (all []any) {
		for _, entry := range children(properties, "networks") {
			all = append(append(all, entry.Get("port"), entry.Get("floating_ip")), pinned(entry)...)
		}
		return all
	}
	return overlap(claims(old), claims(next))
}

// slot is a networks entry that has or needs a port.
type slot struct {
	entry *hot.Map
	// digest tells the entry's own port from the others.
	digest string
	port   string
}

// slots pairs the entries as the template has them with the same entries resolved.
func (j *job) slots(values *hot.Map) (slots []slot) {
	seen := map[string]int{}
	written := children(j.want, "networks")
	for i, entry := range children(values, "networks") {
		if given(entry.Get("allocate_network")) {
			continue
		}
		key := string(hot.JSON(hot.NewMap("on", first(written[i], "network", "uuid")).Merge(pick(written[i], "subnet", "fixed_ip", "port_extra_properties"))))
		seen[key]++
		slots = append(slots, slot{entry, fmt.Sprintf("-%.4x", sha256.Sum256(fmt.Append(nil, key, seen[key]))), text(entry, "port")})
	}
	return slots
}

func (j *job) ownPorts(ctx context.Context) ([]*hot.Map, error) {
	if !j.Data.Has("own ports") {
		return nil, nil
	}
	return j.marked(ctx, ports, "description", j.mark())
}

func (s slot) among(own []*hot.Map) []*hot.Map {
	return where(own, func(found *hot.Map) bool { return strings.HasSuffix(text(found, "name"), s.digest) })
}

func (j *job) portIntent(s slot) intent {
	return intent{
		name: ports.one + s.digest,
		find: func(ctx context.Context) ([]*hot.Map, error) {
			own, err := j.ownPorts(ctx)
			return s.among(own), err
		},
		discard: func(ctx context.Context, id string) error { return j.remove(ctx, ports, id) },
	}
}

// provide gives every slot its port.
func (j *job) provide(ctx context.Context, slots []slot, groups []any) error {
	own, err := j.ownPorts(ctx)
	if err != nil {
		return err
	}
	for n, s := range slots {
		if s.port != "" {
			continue
		}
		i := j.portIntent(s)
		if found := s.among(own); len(found) > 0 {
			slots[n].port = idOf(found[0])
			j.note(i.key(sent), nil)
			continue
		}
		fields, err := j.portFields(ctx, s, groups)
		if err != nil {
			return err
		}
		j.note("own ports", true)
		i.send = func(ctx context.Context) (*hot.Map, error) { return j.post(ctx, ports, fields) }
		made, err := j.ensure(ctx, i)
		if err != nil {
			return err
		}
		slots[n].port = idOf(made)
	}
	return nil
}

func (j *job) portFields(ctx context.Context, s slot, groups []any) (*hot.Map, error) {
	networkID, _ := first(s.entry, "network", "uuid").(string)
	if networkID == "" {
		found, err := j.getShared(ctx, subnets, text(s.entry, "subnet"))
		if err != nil {
			return nil, err
		}
		networkID = text(found, "network_id")
	}
	extra := child(s.entry, "port_extra_properties")
	fields := pick(extra, "admin_state_up", "port_security_enabled", "propagate_uplink_status", "mac_address", "binding:vnic_type").Merge(compact(
		"network_id", networkID, "security_groups", groups, "qos_policy_id", extra.Get("qos_policy"),
		"allowed_address_pairs", addressPairs(children(extra, "allowed_address_pairs")),
		"fixed_ips", fixedIPs([]*hot.Map{hot.NewMap("subnet", s.entry.Get("subnet"), "ip_address", s.entry.Get("fixed_ip"))}),
	)).Merge(child(extra, "value_specs")).Merge(hot.NewMap("name", j.Name+"-"+j.suffix()+s.digest, "description", j.mark()))
	if extra.Get("no_fixed_ips") == true {
		return fields.With("fixed_ips", []any{}), nil
	}
	return fields, j.awaitSubnets(ctx, networkID)
}

// nics gives the fields of a boot request that are about networks.
func (j *job) nics(ctx context.Context, values *hot.Map) (*hot.Map, error) {
	slots, groups := j.slots(values), items(values, "security_groups")
	if len(slots) == 0 {
		named := make([]any, len(groups))
		for i, id := range groups {
			named[i] = hot.NewMap("name", id)
		}
		return compact("networks", allocation(values), "security_groups", named), nil
	}
	if err := j.provide(ctx, slots, groups); err != nil {
		return nil, err
	}
	nics := make([]any, len(slots))
	for i, s := range slots {
		nics[i] = compact("port", s.port, "tag", s.entry.Get("tag"))
	}
	return hot.NewMap("networks", nics), nil
}

// allocation is what Nova is to do for a server that names no network: "auto" or "none".
func allocation(values *hot.Map) string {
	if hot.Select(values, []any{"networks", int64(0), "allocate_network"}) == "none" {
		return "none"
	}
	return "auto"
}

// deleteOwnPorts deletes the server's own ports but for those to keep, and any whose request is still on its way.
func (j *job) deleteOwnPorts(ctx context.Context, keep []string) error {
	for _, key := range j.Data.Keys() {
		if digest, ok := strings.CutPrefix(key, sent+":"+ports.one); ok {
			if _, err := j.landed(ctx, j.portIntent(slot{digest: digest})); err != nil {
				return err
			}
			j.note(key, nil)
		}
	}
	own, err := j.ownPorts(ctx)
	for _, id := range idsOf(own) {
		if err == nil && !slices.Contains(keep, id) {
			err = j.remove(ctx, ports, id)
		}
	}
	return err
}
