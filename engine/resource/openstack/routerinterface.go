package openstack

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"hearth/engine/hot"
	"hearth/engine/resource/schema"
)

var routerInterface = kind{
	name: "OS::Neutron::RouterInterface",
	doc:  "Joins a router to a subnet or a port.",
	refuse: func(properties *hot.Map) error {
		if (first(properties, "subnet", "subnet_id") == nil) == (first(properties, "port", "port_id") == nil) {
			return schema.Bad("subnet", "give either subnet or port")
		}
		return nil
	},
	// A subnet's gateway address can be on one router only.
	holds: func(old, next *hot.Map) bool {
		return overlap([]any{first(old, "subnet", "subnet_id")}, []any{first(next, "subnet", "subnet_id")})
	},
	steps: steps{create: addInterface, delete: removeInterface, refresh: checkInterface}.yielding(),
}

// link joins a router to a subnet or a port. Its id is Heat's: "ROUTER:subnet_id=SUBNET".
type link struct{ router, field, target string }

func (l link) id() string { return l.router + ":" + l.field + "=" + l.target }

func parseLink(id string) (l link) {
	l.router, id, _ = strings.Cut(id, ":")
	l.field, l.target, _ = strings.Cut(id, "=")
	return l
}

func (l link) request(verb string) request {
	return routers.request(http.MethodPut, hot.NewMap(l.field, l.target), l.router, verb)
}

func (l link) intent(j *job) intent {
	self := hot.NewMap("id", l.id())
	return intent{
		name: "interface",
		find: func(ctx context.Context) ([]*hot.Map, error) {
			listed, err := j.list(ctx, ports, "device_id", l.router)
			if slices.ContainsFunc(listed, l.through) {
				return []*hot.Map{self}, nil
			}
			return nil, err
		},
		send: func(ctx context.Context) (*hot.Map, error) {
			r := l.request("add_router_interface")
			r.single = true
			return self, j.do(ctx, r)
		},
	}
}

func (l link) through(found *hot.Map) bool {
	return idOf(found) == l.target || slices.ContainsFunc(children(found, "fixed_ips"), func(ip *hot.Map) bool {
		return text(ip, "subnet_id") == l.target
	})
}

func addInterface(ctx context.Context, j *job) error {
	values, err := j.resolved(ctx, j.want.Keys()...)
	if err != nil {
		return err
	}
	l := link{fmt.Sprint(first(values, "router", "router_id")), "subnet_id", fmt.Sprint(first(values, "subnet", "subnet_id"))}
	if target, ok := first(values, "port", "port_id").(string); ok {
		l.field, l.target = "port_id", target
	}
	j.note("link", l.id())
	return j.ensureUnmarked(ctx, "the router's interface", l.intent(j))
}

func removeInterface(ctx context.Context, j *job) error {
	return j.discardAll(ctx, parseLink(text(j.Data, "link")).intent(j), func(ctx context.Context, id string) error {
		return unlessGone(j.do(ctx, parseLink(id).request("remove_router_interface")))
	})
}

func checkInterface(ctx context.Context, j *job) error {
	found, err := parseLink(j.ID).intent(j).find(ctx)
	if err == nil && len(found) == 0 {
		return &failure{service: neutron.name, status: http.StatusNotFound, message: "the router has no such interface"}
	}
	return err
}
