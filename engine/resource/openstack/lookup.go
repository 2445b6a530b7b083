package openstack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"uuid"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
)

// planPatience bounds a look-up for a plan, which someone is waiting for.
const planPatience = 15 * time.Second

// constraints says where the value of a property with a custom constraint is looked up.
var constraints = map[string]collection{
	"glance.image": images, "nova.flavor": flavors, "nova.keypair": keyPairs,
	"neutron.network": networks, "neutron.subnet": subnets, "neutron.subnetpool": subnetPools, "neutron.segment": segments,
	"neutron.port": ports, "neutron.router": routers, "neutron.security_group": securityGroups, "neutron.qos_policy": qosPolicies,
	"octavia.loadbalancer": balancers, "octavia.listener": listeners, "octavia.pool": pools, "octavia.flavor": balancerFlavors,
}

// resolver gives the id that a name or an id stands for.
type resolver func(k collection, name string) (string, error)

// resolve gives values with ids in the place of names. Values that are not known yet stay as they are.
func (ids resolver) resolve(properties schema.Properties, values *hot.Map, path string) (*hot.Map, error) {
	out := hot.NewMap()
	for key, value := range values.All() {
		value, err := ids.value(properties[key], value, path+key)
		if err != nil {
			return nil, err
		}
		out.Set(key, value)
	}
	return out, nil
}

func (ids resolver) value(p schema.Property, value any, path string) (any, error) {
	switch value := value.(type) {
	case *hot.Map:
		return ids.resolve(p.Fields, value, path+".")
	case []any:
		entry := cmp.Or(p.Items, &p) // a list with no schema for its entries carries their constraint itself
		list := make([]any, len(value))
		for i, item := range value {
			var err error
			if list[i], err = ids.value(*entry, item, path+"."+strconv.Itoa(i)); err != nil {
				return nil, err
			}
		}
		return list, nil
	case string:
		if k, ok := constraints[p.Custom]; ok && value != "" {
			id, err := ids(k, value)
			if err != nil {
				return nil, badValue{path, err}
			}
			return id, nil
		}
	}
	return value, nil
}

// badValue is a look-up that failed.
type badValue struct {
	path string
	error
}

func (b badValue) Error() string { return b.path + ": " + b.error.Error() }

// planned is the resolver for plans. It looks each name up once, and waits for a cloud that is down only once.
func (c *cloud) planned(ctx context.Context, memo *resource.Memo) resolver {
	kept, _ := memo.Once("cloud outage", func() (any, error) { return new(atomic.Pointer[error]), nil })
	outage := kept.(*atomic.Pointer[error])
	return func(k collection, name string) (string, error) {
		id, err := memo.Once(lookupKey(k, name), func() (any, error) {
			if err := outage.Load(); err != nil {
				return "", *err
			}
			ctx, cancel := context.WithTimeout(ctx, planPatience)
			defer cancel()
			object, err := c.find(ctx, k, name)
			if err != nil && ctx.Err() != nil {
				if _, explained := errors.AsType[*failure](err); !explained {
					err = fmt.Errorf("the cloud did not answer within %s", planPatience)
				}
				outage.Store(&err)
			}
			return identity(k, object), err
		})
		return id.(string), err
	}
}

// exists checks a parameter's custom constraint. One that is not about these services passes.
func (c *cloud) exists(ctx context.Context, constraint, value string, memo *resource.Memo) error {
	k, known := constraints[constraint]
	if !known || value == "" {
		return nil
	}
	_, err := c.planned(ctx, memo)(k, value)
	return err
}

// prepare refuses a plan that names what the cloud does not have.
func (c *cloud) prepare(ctx context.Context, properties schema.Properties, values *hot.Map, memo *resource.Memo) error {
	_, err := c.planned(ctx, memo).resolve(properties, revealed(values), "")
	if bad, ok := errors.AsType[badValue](err); ok {
		return schema.Bad(bad.path, "%s", redact(bad.error, values))
	}
	return err
}

// ids is the resolver for steps. It takes a UUID for an id, as the call that uses it will check that.
func (c *cloud) ids(ctx context.Context) resolver {
	return func(k collection, name string) (string, error) {
		if k == keyPairs || isUUID(name) && k.service == neutron {
			return name, nil
		}
		object, err := c.findShared(ctx, k, name)
		return identity(k, object), err
	}
}

func isUUID(s string) bool {
	id, err := uuid.Parse(s)
	return err == nil && id.String() == s
}

func lookupKey(k collection, name string) string {
	return "find " + k.service.name + " " + k.path + " " + name
}

func identity(k collection, object *hot.Map) string {
	if k == keyPairs {
		return text(object, "name")
	}
	return idOf(object)
}

func (c *cloud) findShared(ctx context.Context, k collection, name string) (*hot.Map, error) {
	return shared(ctx, c, lookupKey(k, name), func(ctx context.Context) (*hot.Map, error) { return c.find(ctx, k, name) })
}

// find looks for the one object with a given id or name.
func (c *cloud) find(ctx context.Context, k collection, name string) (*hot.Map, error) {
	if k == keyPairs || isUUID(name) {
		if object, err := c.get(ctx, k, name); !gone(err) {
			return object, err
		}
	}
	listed, err := c.candidates(ctx, k, name)
	if err != nil {
		return nil, err
	}
	found := where(listed, func(object *hot.Map) bool { return idOf(object) == name })
	if len(found) == 0 {
		found = where(listed, func(object *hot.Map) bool { return text(object, "name") == name })
	}
	switch len(found) {
	case 0:
		names := only[string](each(listed, func(object *hot.Map) any { return object.Get("name") }))
		return nil, fmt.Errorf("the cloud has no %s \"%s\"%s", k.noun(), name, hot.DidYouMean(name, names))
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("more than one %s is called \"%s\"; give its id (%s)", k.noun(), name, strings.Join(idsOf(found[:min(len(found), 5)]), ", "))
}

func (c *cloud) candidates(ctx context.Context, k collection, name string) ([]*hot.Map, error) {
	switch k {
	case keyPairs:
		return nil, nil
	case flavors: // cannot be filtered by name, and their ids need not be UUIDs
		return c.list(ctx, k, "is_public", "None")
	case securityGroups: // every project has a "default", and an administrator sees them all
		signedIn, err := c.session(ctx)
		if err != nil {
			return nil, err
		}
		project, _, _ := strings.Cut(signedIn.home, "/")
		if own, err := c.list(ctx, k, "name", name, "project_id", project); len(own) > 0 || err != nil {
			return own, err
		}
	}
	return c.list(ctx, k, "name", name)
}
