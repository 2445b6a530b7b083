package openstack

import (
	"context"
	"slices"
	"strings"

	"hearth/engine/hot"
	"hearth/engine/resource"
)

func adoptServer(ctx context.Context, j *job) error {
	found, err := j.get(ctx, servers, j.ID)
	if err != nil {
		return err
	}
	for _, tag := range texts(found, "tags") {
		if isMark(tag) {
			j.note("mark", tag)
			j.note("own ports", true)
		}
	}
	if j.Data.Has(resource.FromHeat) {
		if err := j.adoptPorts(ctx); err != nil {
			return err
		}
	}
	return j.describe(ctx, found)
}

// adoptPorts labels as the server's own the ports that Heat or Nova made for its networks entries.
// Or else a change of networks would make them a second time, and a delete would leave them behind.
func (j *job) adoptPorts(ctx context.Context) error {
	slots, _, err := j.wiring(ctx)
	if err != nil {
		return err
	}
	attached, err := j.list(ctx, ports, "device_id", j.ID)
	if err != nil {
		return err
	}
	// An entry with an address chooses first, since one without fits any port of its network.
	for _, pinning := range []string{"fixed_ip", "subnet", ""} {
		for n, s := range slots {
			if s.port != "" || (pinning != "" && !given(s.entry.Get(pinning))) {
				continue
			}
			taken := portsOf(slots)
			i := slices.IndexFunc(attached, func(port *hot.Map) bool { return s.fits(port) && !slices.Contains(taken, idOf(port)) })
			if i < 0 {
				continue
			}
			slots[n].port = idOf(attached[i])
			j.note("own ports", true)
			label := hot.NewMap("name", strings.TrimSuffix(text(attached[i], "name"), s.digest)+s.digest, "description", j.mark())
			if err := j.put(ctx, ports, slots[n].port, label); err != nil {
				return err
			}
		}
	}
	if len(slots) > 0 {
		j.note("attached", portsOf(slots)) // so that a port which someone else attached stays
	}
	return nil
}

// fits reports whether a port is where the slot's entry asks for one.
func (s slot) fits(port *hot.Map) bool {
	matches := func(wanted any, got string) bool { return !given(wanted) || wanted == got }
	return matches(first(s.entry, "network", "uuid"), text(port, "network_id")) &&
		(first(s.entry, "subnet", "fixed_ip") == nil || slices.ContainsFunc(children(port, "fixed_ips"), func(ip *hot.Map) bool {
			return matches(s.entry.Get("subnet"), text(ip, "subnet_id")) && matches(s.entry.Get("fixed_ip"), text(ip, "ip_address"))
		}))
}
