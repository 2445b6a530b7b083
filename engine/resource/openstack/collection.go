package openstack

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"strings"

	"hearth/engine/hot"
)

// collection is where a service keeps objects of one kind.
type collection struct {
	service *service
	path    string
	// one and many are the keys that an object and a list have in a body.
	one, many string
}

var (
	servers      = collection{nova, "servers", "server", "servers"}
	flavors      = collection{nova, "flavors", "flavor", "flavors"}
	keyPairs     = collection{nova, "os-keypairs", "keypair", "keypairs"}
	serverGroups = collection{nova, "os-server-groups", "server_group", "server_groups"}
	images       = collection{glance, "images", "image", "images"}

	networks       = collection{neutron, "networks", "network", "networks"}
	subnets        = collection{neutron, "subnets", "subnet", "subnets"}
	subnetPools    = collection{neutron, "subnetpools", "subnetpool", "subnetpools"}
	segments       = collection{neutron, "segments", "segment", "segments"}
	ports          = collection{neutron, "ports", "port", "ports"}
	routers        = collection{neutron, "routers", "router", "routers"}
	floatingIPs    = collection{neutron, "floatingips", "floatingip", "floatingips"}
	securityGroups = collection{neutron, "security-groups", "security_group", "security_groups"}
	securityRules  = collection{neutron, "security-group-rules", "security_group_rule", "security_group_rules"}
	qosPolicies    = collection{neutron, "qos/policies", "policy", "policies"}

	balancers       = collection{octavia, "lbaas/loadbalancers", "loadbalancer", "loadbalancers"}
	balancerFlavors = collection{octavia, "lbaas/flavors", "flavor", "flavors"}
	listeners       = collection{octavia, "lbaas/listeners", "listener", "listeners"}
	pools           = collection{octavia, "lbaas/pools", "pool", "pools"}
	monitors        = collection{octavia, "lbaas/healthmonitors", "healthmonitor", "healthmonitors"}
)

// noun names an object in a message.
func (k collection) noun() string { return strings.ReplaceAll(k.one, "_", " ") }

// request addresses the collection, or what the parts name below it. Each part stays one segment of the path.
func (k collection) request(method string, body *hot.Map, parts ...string) request {
	address := []string{k.path}
	for _, part := range parts {
		// An empty or a dotted part would address the collection itself.
		address = append(address, strings.ReplaceAll(url.PathEscape(cmp.Or(part, "-")), ".", "%2E"))
	}
	return request{service: k.service, method: method, path: strings.Join(address, "/"), body: body, single: method == http.MethodPost}
}

func (c *cloud) get(ctx context.Context, k collection, id string) (*hot.Map, error) {
	answer, err := c.call(ctx, k.request(http.MethodGet, nil, id))
	if k.service == glance { // which does not wrap an object
		return answer, err
	}
	return child(answer, k.one), err
}

// getShared is get for an object that many members read at once.
func (c *cloud) getShared(ctx context.Context, k collection, id string) (*hot.Map, error) {
	return shared(ctx, c, path.Join(k.service.name, k.path, id), func(ctx context.Context) (*hot.Map, error) { return c.get(ctx, k, id) })
}

func (c *cloud) post(ctx context.Context, k collection, fields *hot.Map) (*hot.Map, error) {
	answer, err := c.call(ctx, k.request(http.MethodPost, hot.NewMap(k.one, fields)))
	return child(answer, k.one), err
}

func (c *cloud) put(ctx context.Context, k collection, id string, fields *hot.Map) error {
	return c.do(ctx, k.request(http.MethodPut, hot.NewMap(k.one, fields), id))
}

func (c *cloud) remove(ctx context.Context, k collection, id string) error {
	return unlessGone(c.do(ctx, k.request(http.MethodDelete, nil, id)))
}

// list reads every page. filter holds alternating names and values.
func (c *cloud) list(ctx context.Context, k collection, filter ...string) ([]*hot.Map, error) {
	r := k.request(http.MethodGet, nil)
	r.query = url.Values{}
	for i := 0; i < len(filter); i += 2 {
		r.query.Add(filter[i], filter[i+1])
	}
	var all []*hot.Map
	for {
		page, err := c.call(ctx, r)
		if err != nil {
			return nil, err
		}
		objects := children(page, k.many)
		all = append(all, objects...)
		// Only the link's query is used: behind a proxy its host is often wrong, and must not get the token.
		next, err := url.Parse(nextLink(page, k))
		if err != nil {
			return nil, fmt.Errorf("%s gave a bad link to its next page: %w", k.service.name, err)
		}
		if marker := next.Query().Get("marker"); len(objects) == 0 || marker == "" || marker == r.query.Get("marker") {
			return all, nil
		}
		maps.Copy(r.query, next.Query())
	}
}

func nextLink(page *hot.Map, k collection) string {
	for _, link := range children(page, k.many+"_links") {
		if text(link, "rel") == "next" {
			return text(link, "href")
		}
	}
	return text(page, "next")
}
