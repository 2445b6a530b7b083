package openstack

import (
	"context"
	"errors"
	"sync"
	"time"

	"hearth/engine/hot"
)

var network = kind{
	name:        "OS::Neutron::Net",
	doc:         "A Neutron network.",
	unsupported: []string{"dhcp_agent_ids"},
	steps: object{
		collection: networks,
		fields:     map[string]string{"qos_policy": "qos_policy_id"},
		shape: func(_ context.Context, _ *job, body *hot.Map) (*hot.Map, error) {
			return blank(body, "dns_domain"), nil
		},
	}.steps(),
}

// blank writes "" for the cleared fields that Neutron does not take a null for.
func blank(body *hot.Map, fields ...string) *hot.Map {
	for _, field := range fields {
		if value, ok := body.Lookup(field); ok && value == nil {
			body = body.With(field, "")
		}
	}
	return body
}

// subnetPatience is how long a port waits for a network of its own stack to get a subnet.
const subnetPatience = 30 * time.Second

// awaitSubnets holds a port or a gateway back until its network has its subnets. Heat orders them so without
// a depends_on, and a port that comes first gets no address.
func (j *job) awaitSubnets(ctx context.Context, networkID string) error {
	if _, own := j.Host.Find(networkID); !own {
		return nil
	}
	err := until(ctx, subnetPatience, func() (bool, error) {
		found, err := j.getShared(ctx, networks, networkID)
		return len(items(found, "subnets")) > 0 && !j.subnets.on(networkID), err
	})
	if errors.Is(err, errWaited) {
		return nil
	}
	return err
}

// underWay counts the subnets that are being created on each network.
type underWay struct {
	mu     sync.Mutex
	counts map[string]int
}

func (u *underWay) add(networkID string, n int) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.counts == nil {
		u.counts = map[string]int{}
	}
	if u.counts[networkID] += n; u.counts[networkID] == 0 {
		delete(u.counts, networkID)
	}
}

func (u *underWay) on(networkID string) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.counts[networkID] > 0
}
