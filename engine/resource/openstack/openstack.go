// Package openstack runs Nova, Neutron and Octavia resources on a cloud, through gophercloud.
//
// Each type is a kind: Heat's schema, what hearth changes in it, and its steps. Every step can be repeated
// after a crash or a lost reply: what it creates carries the resource's token (see intent), and what it
// changes is compared with the cloud first.
package openstack

import (
	"cmp"
	"context"
	"strings"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/heattypes"
	"hearth/engine/resource/schema"
)

var kinds = []kind{
	server, ec2Instance, keyPair, serverGroup,
	network, subnet, port, router, routerInterface, securityGroup, floatingIP,
	loadBalancer, listener, pool, poolMember, healthMonitor,
}

// Types gives the resource types that run on the named cloud: an entry of clouds.yaml, or FromEnvironment.
// It reads the settings and does not call the cloud, which may be down. With no name the types are
// Unavailable, and serve rehearsals with their update rules.
func Types(name string) ([]*resource.Type, error) {
	if name == "" {
		return declare(nil), nil
	}
	a, err := readAccount(name)
	if err != nil {
		return nil, err
	}
	return declare(newCloud(a, newTransport(a))), nil
}

// Schemas gives the types as they are with a cloud, for the reference. Their steps cannot run.
func Schemas() []*resource.Type { return declare(newCloud(account{}, nil)) }

func declare(c *cloud) []*resource.Type {
	types := make([]*resource.Type, len(kinds))
	for i, k := range kinds {
		if types[i] = k.rules(); c != nil {
			k.bind(types[i], c)
		}
	}
	return types
}

// kind declares one resource type.
type kind struct {
	name, doc string
	// lookups gives the custom constraint of the properties that hold a name and have none in Heat's schema.
	lookups map[string]string
	// unsupported names the properties that hearth refuses.
	unsupported []string
	// refuse names a value that Heat takes and hearth cannot run.
	refuse   func(properties *hot.Map) error
	replaces func(old, next *hot.Map) bool
	holds    func(old, next *hot.Map) bool

	steps steps
}

// steps are a kind's lifecycle. refresh reads the attributes, and fails if the resource is not in good order.
type steps struct {
	create, update, delete, refresh action
	suspend, resume, watch, adopt   action
	release, reclaim                action
}

// rules gives the type as it is without a cloud.
func (k kind) rules() *resource.Type {
	t := heattypes.Type(k.name)
	t.Unavailable = "it needs a cloud: start hearth with --os-cloud, or create the stack as a rehearsal"
	k.document(t)
	for path, constraint := range k.lookups {
		edit(t.Properties, path, func(p *schema.Property) { cmp.Or(p.Items, p).Custom = constraint })
	}
	if t.Properties["admin_pass"].Kind != "" {
		edit(t.Properties, "admin_pass", func(p *schema.Property) { p.Secret = true })
	}
	t.Mendable = func(in *resource.Instance) bool { return !in.Data.Has("broken") }
	t.Replaces, t.Holds = compare(k.replaces), compare(k.holds)
	return t
}

// edit changes the property at a dotted path, which passes through the entries of lists.
func edit(properties schema.Properties, path string, change func(*schema.Property)) {
	name, rest, nested := strings.Cut(path, ".")
	property := properties[name]
	if nested {
		edit(cmp.Or(property.Items, &property).Fields, rest, change)
		return
	}
	change(&property)
	properties[name] = property
}

func compare(rule func(old, next *hot.Map) bool) func(*resource.Instance, resource.Spec) bool {
	if rule == nil {
		return nil
	}
	return func(old *resource.Instance, next resource.Spec) bool {
		return rule(revealed(old.Properties), revealed(next.Properties))
	}
}

// bind makes the type run on a cloud. Every project would spend the same account, and could name the
// others' ports and networks, so the type is Privileged.
func (k kind) bind(t *resource.Type, c *cloud) {
	t.Unavailable, t.Outside, t.Privileged = "", true, true
	for _, name := range k.unsupported {
		edit(t.Properties, name, func(p *schema.Property) { p.Unsupported = true })
	}
	delete(t.Attributes, "console_urls") // each is a new credential, made when it is read
	t.Prepare = func(ctx context.Context, s resource.Spec, memo *resource.Memo) error {
		if k.refuse != nil && s.ExternalID == "" && !s.Open {
			if err := k.refuse(revealed(s.Properties)); err != nil {
				return err
			}
		}
		return c.prepare(ctx, t.Properties, s.Properties, memo)
	}
	if k.name == server.name { // one type answers for the cloud
		t.Exists = c.exists
	}
	step := func(act action) resource.Step { return c.step(t.Properties, atHome(act)) }
	t.Create, t.Update, t.Check = step(k.steps.create), step(k.steps.update), step(k.steps.refresh)
	t.Suspend, t.Resume, t.Release, t.Reclaim = step(k.steps.suspend), step(k.steps.resume), step(k.steps.release), step(k.steps.reclaim)
	t.Delete, t.Watch = c.step(t.Properties, ifBegun(atHome(k.steps.delete))), c.step(t.Properties, untiring(k.steps.watch))
	if t.Adopt = t.Check; k.steps.adopt != nil {
		t.Adopt = step(k.steps.adopt)
	}
}

// ifBegun lets a resource that never reached the cloud, or has left it, be deleted without it.
func ifBegun(act action) action {
	return func(ctx context.Context, j *job) error {
		if j.Data.Has("released") || !j.begunOrWired() {
			return nil
		}
		return act(ctx, j)
	}
}

// untiring starts a watch once the cloud can be reached. Trouble with the account says nothing about the resource.
func untiring(watch action) action {
	if watch == nil {
		return nil
	}
	return func(ctx context.Context, j *job) error {
		for atHome(func(context.Context, *job) error { return nil })(ctx, j) != nil {
			if err := sleep(ctx, time.Minute); err != nil {
				return err
			}
		}
		return watch(ctx, j)
	}
}

// yielding is for a resource that cannot exist beside its replacement: it is deleted first, and made again on a rollback.
func (s steps) yielding() steps {
	s.release = func(ctx context.Context, j *job) error {
		if err := ifBegun(s.delete)(ctx, j); err != nil {
			return err
		}
		j.note("released", true)
		return nil
	}
	s.reclaim = func(ctx context.Context, j *job) error {
		if !j.Data.Has("released") && j.ID != "" {
			if err := s.refresh(ctx, j); !gone(err) { // the release was cut short, before or after its delete
				return err
			}
		}
		if j.ID != "" {
			j.ID, j.Data = "", pick(j.Data, "home")
		}
		j.note("released", nil)
		return s.create(ctx, j)
	}
	return s
}
