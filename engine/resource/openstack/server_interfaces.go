package openstack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"hearth/engine/hot"
)

// wiring reads the server's slots, with the ports that they have so far, and its security groups.
func (j *job) wiring(ctx context.Context) (slots []slot, groups []any, err error) {
	values, err := j.resolved(ctx, "networks", "security_groups")
	if err != nil {
		return nil, nil, err
	}
	own, err := j.ownPorts(ctx)
	slots = j.slots(values)
	for i, s := range slots {
		if found := s.among(own); s.port == "" && len(found) > 0 {
			slots[i].port = idOf(found[0])
		}
	}
	return slots, items(values, "security_groups"), err
}

func portsOf(slots []slot) (ids []string) {
	for _, s := range slots {
		if s.port != "" {
			ids = append(ids, s.port)
		}
	}
	return ids
}

// reconnect takes off the ports that the networks property no longer asks for, and attaches those that it does.
// A port that someone else attached stays.
func reconnect(ctx context.Context, j *job) error {
	slots, groups, err := j.wiring(ctx)
	if err != nil {
		return err
	}
	automatic := len(slots) == 0 && allocation(j.want) == "auto"
	keep := portsOf(slots)
	if automatic && j.Data.Has("automatic") {
		return nil
	}
	for _, id := range texts(j.Data, "attached") {
		if !slices.Contains(keep, id) {
			if err := j.detach(ctx, id); err != nil {
				return err
			}
		}
	}
	j.note("automatic", nil)
	if err := j.deleteOwnPorts(ctx, keep); err != nil {
		return err
	}
	if automatic {
		j.note("attached", nil)
		return j.attachAny(ctx)
	}
	return j.connect(ctx, slots, groups)
}

func (j *job) connect(ctx context.Context, slots []slot, groups []any) error {
	if err := j.provide(ctx, slots, groups); err != nil {
		return err
	}
	j.note("attached", portsOf(slots))
	if err := j.save(); err != nil {
		return err
	}
	for _, s := range slots {
		if err := j.attach(ctx, s); err != nil {
			return err
		}
	}
	return j.associate(ctx)
}

// holder gives the id of the server that has a port.
func (j *job) holder(ctx context.Context, id string) (string, error) {
	found, err := j.get(ctx, ports, id)
	return text(found, "device_id"), err
}

func (j *job) plug(ctx context.Context, fields *hot.Map) error {
	return j.do(ctx, servers.request(http.MethodPost, hot.NewMap("interfaceAttachment", fields), j.ID, "os-interface"))
}

// attach can be repeated, since a port is on one server at most. It waits for a server that is leaving to let go.
func (j *job) attach(ctx context.Context, s slot) error {
	var refusal error
	err := until(ctx, orderPatience, func() (bool, error) {
		holder, err := j.holder(ctx, s.port)
		if err != nil || holder == j.ID {
			return true, err
		}
		refusal = j.plug(ctx, compact("port_id", s.port, "tag", s.entry.Get("tag")))
		if unsure(refusal) || answered(refusal, http.StatusConflict) {
			return false, nil
		}
		return true, refusal
	})
	if errors.Is(err, errWaited) {
		return refusal
	}
	return err
}

// attachAny lets Nova choose the network, as it does for a server that names none.
func (j *job) attachAny(ctx context.Context) error {
	i := intent{
		name: "automatic",
		find: func(ctx context.Context) ([]*hot.Map, error) { return j.list(ctx, ports, "device_id", j.ID) },
		send: func(ctx context.Context) (*hot.Map, error) { return nil, j.plug(ctx, hot.NewMap()) },
	}
	found, err := i.find(ctx)
	if err == nil && len(found) == 0 {
		_, err = j.ensure(ctx, i)
	}
	return err
}

// detach returns once the port is off the server, in Neutron and in Nova's own record of its addresses:
// deleting a server unbinds every port in that record, whoever has it by then.
func (j *job) detach(ctx context.Context, id string) error {
	found, err := j.get(ctx, ports, id)
	if err != nil {
		return unlessGone(err)
	}
	if text(found, "device_id") == j.ID {
		if err := unlessGone(j.do(ctx, servers.request(http.MethodDelete, nil, j.ID, "os-interface", id))); err != nil {
			return err
		}
	}
	err = until(ctx, orderPatience, func() (bool, error) {
		holder, err := j.holder(ctx, id)
		if err != nil || holder == j.ID {
			return gone(err), unlessGone(err)
		}
		now, err := j.get(ctx, servers, j.ID)
		return !hasMAC(now, text(found, "mac_address")), unlessGone(err)
	})
	if errors.Is(err, errWaited) {
		return fmt.Errorf("port %s did not come off the server", id)
	}
	return err
}

func hasMAC(found *hot.Map, mac string) bool {
	addresses := child(found, "addresses")
	return slices.ContainsFunc(addresses.Keys(), func(label string) bool {
		return slices.ContainsFunc(children(addresses, label), func(address *hot.Map) bool { return text(address, macField) == mac })
	})
}

// associate points the floating IPs that the entries name at their ports, and takes off those no longer named.
func (j *job) associate(ctx context.Context) error {
	wanted := hot.NewMap()
	if slices.ContainsFunc(children(j.want, "networks"), func(entry *hot.Map) bool { return given(entry.Get("floating_ip")) }) {
		slots, _, err := j.wiring(ctx)
		if err != nil {
			return err
		}
		for _, s := range slots {
			wanted = wanted.Merge(compact(text(s.entry, "floating_ip"), s.port)).Without("")
		}
	}
	for id, was := range child(j.Data, "floating").Without(wanted.Keys()...).All() {
		found, err := j.get(ctx, floatingIPs, id)
		if found.Get("port_id") == was {
			err = j.put(ctx, floatingIPs, id, hot.NewMap("port_id", nil))
		}
		if unlessGone(err) != nil {
			return err
		}
	}
	j.note("floating", orNil(wanted))
	for id, target := range wanted.All() {
		if err := j.put(ctx, floatingIPs, id, hot.NewMap("port_id", target)); err != nil {
			return err
		}
	}
	return nil
}

// releasePorts frees the template's ports, and the fixed addresses of the server's own, for its replacement.
func releasePorts(ctx context.Context, j *job) error {
	slots, _, err := j.wiring(ctx)
	if err != nil {
		return err
	}
	var keep, free []string
	for _, s := range slots {
		if given(s.entry.Get("port")) || len(pinned(s.entry)) > 0 && s.port != "" {
			free = append(free, s.port)
		} else {
			keep = append(keep, s.port)
		}
	}
	if err := j.letGo(ctx, free); err != nil {
		return err
	}
	return j.deleteOwnPorts(ctx, keep)
}

func (j *job) letGo(ctx context.Context, ids []string) error {
	if j.ID == "" { // its create was cut short: it has never served, and may yet appear
		return j.discardAll(ctx, serverIntent(j), j.destroy)
	}
	found, err := j.current(ctx)
	if err != nil {
		return err
	}
	if state(found) == "ERROR" { // Nova detaches nothing from it
		return j.destroy(ctx, j.ID)
	}
	for _, id := range ids {
		if err := j.detach(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

// reclaimPorts gives the server back what releasePorts took.
func reclaimPorts(ctx context.Context, j *job) error {
	if j.ID == "" {
		return nil
	}
	found, err := j.current(ctx)
	if err != nil {
		return err
	}
	if err := expect(found, "ACTIVE", "SHUTOFF", "PAUSED"); err != nil {
		return err
	}
	slots, groups, err := j.wiring(ctx)
	if err != nil {
		return err
	}
	if err := j.connect(ctx, slots, groups); err != nil {
		return err
	}
	return j.describe(ctx, found)
}
