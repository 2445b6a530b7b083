package openstack

import (
	"context"
	"slices"
	"strings"

	"hearth/engine/hot"
)

const macField = "OS-EXT-IPS-MAC:mac_addr"

// describe stores a server's attributes. Its addresses come from Neutron, as Nova's copy of them lags.
func (j *job) describe(ctx context.Context, found *hot.Map) error {
	attached, err := j.attachedPorts(ctx)
	if err != nil {
		return err
	}
	floating, err := j.floatingOn(ctx, attached)
	if err != nil {
		return err
	}
	addresses, byNetwork, firstAddress := hot.NewMap(), hot.NewMap(), ""
	for _, p := range attached {
		more, err := portAttributes(ctx, j, p)
		if err != nil {
			return err
		}
		for _, address := range addressesOf(p, more, floating) {
			if firstAddress == "" {
				firstAddress = text(address, "addr")
			}
			for _, label := range []string{text(child(more, "network"), "name"), text(p, "network_id")} {
				addresses.Set(label, append(items(addresses, label), address))
				byNetwork.Set(label, append(items(byNetwork, label), address.Get("addr")))
			}
		}
	}
	j.Attributes = pick(found, "name").Merge(hot.NewMap(
		"addresses", addresses, "networks", byNetwork, "first_address", firstAddress,
		"accessIPv4", found.Get("accessIPv4"), "accessIPv6", found.Get("accessIPv6"),
		"instance_name", found.Get("OS-EXT-SRV-ATTR:instance_name"), "os_collect_config", hot.NewMap(),
		"tags", slices.DeleteFunc(texts(found, "tags"), isMark),
		"show", found.Without("OS-EXT-SRV-ATTR:user_data"),
	))
	return nil
}

// attachedPorts lists the server's ports in the order of the networks property. The first time, it notes them as
// the ones that a change to that property may take off.
func (j *job) attachedPorts(ctx context.Context) ([]*hot.Map, error) {
	listed, err := j.list(ctx, ports, "device_id", j.ID)
	if err != nil {
		return nil, err
	}
	slots := j.slots(j.want)
	rank := func(p *hot.Map) int {
		i := slices.IndexFunc(slots, func(s slot) bool {
			return s.port == idOf(p) || s.port != "" && s.port == text(p, "name") || s.port == "" && strings.HasSuffix(text(p, "name"), s.digest)
		})
		if i < 0 {
			return len(slots)
		}
		return i
	}
	slices.SortStableFunc(listed, func(a, b *hot.Map) int { return rank(a) - rank(b) })
	if !j.Data.Has("attached") {
		j.note("attached", idsOf(listed))
		if len(slots) == 0 && allocation(j.want) == "auto" {
			j.note("automatic", true)
		}
	}
	return listed, nil
}

func (j *job) floatingOn(ctx context.Context, attached []*hot.Map) ([]*hot.Map, error) {
	if len(attached) == 0 {
		return nil, nil
	}
	var filter []string
	for _, id := range idsOf(attached) {
		filter = append(filter, "port_id", id)
	}
	listed, err := j.list(ctx, floatingIPs, filter...)
	return listed, unlessGone(err) // a cloud without routers has none
}

// addressesOf lists a port's fixed addresses and then its floating ones, in Heat's form.
func addressesOf(p, more *hot.Map, floating []*hot.Map) (list []*hot.Map) {
	address := func(ip, kind string) *hot.Map {
		version := 4
		if strings.Contains(ip, ":") {
			version = 6
		}
		return hot.NewMap("addr", ip, "version", version, macField, p.Get("mac_address"), "OS-EXT-IPS:type", kind, "port", nil)
	}
	for _, ip := range children(p, "fixed_ips") {
		list = append(list, address(text(ip, "ip_address"), "fixed").With("port", idOf(p)).Merge(more))
	}
	for _, ip := range floating {
		if text(ip, "port_id") == idOf(p) {
			list = append(list, address(text(ip, "floating_ip_address"), "floating"))
		}
	}
	return list
}
