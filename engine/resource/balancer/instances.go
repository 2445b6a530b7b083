package balancer

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/balancer/proxy"
	"hearth/engine/resource/health"
	"hearth/engine/resource/keeper"
)

// references gives each instance's reference by its name in the balancer, which is the reference itself
// where that is fit to name a file.
func (b *Balancers) references(instances []any) map[string]string {
	byID := make(map[string]string, len(instances))
	for _, instance := range instances {
		reference := fmt.Sprint(instance)
		if _, err := b.Root.Folder(reference); err == nil {
			byID[reference] = reference
		} else {
			byID[fmt.Sprintf("%x", sha256.Sum256([]byte(reference)))] = reference
		}
	}
	return byID
}

// setInstances adds the new instances, each once it is healthy, and then drains those that have left the list.
func (b *Balancers) setInstances(ctx context.Context, host resource.Host, lb keeper.Folder, instances []any, check *proxy.Health) error {
	joining := b.references(instances)
	present, err := lb.List(proxy.MembersFolder)
	if err != nil {
		return err
	}
	var leaving []string
	for _, id := range present {
		if _, stays := joining[id]; !stays {
			leaving = append(leaving, id)
		}
		delete(joining, id)
	}
	joins, joinCtx := errgroup.WithContext(ctx)
	for id, reference := range joining {
		joins.Go(func() error { return b.addInstance(joinCtx, host, lb, id, reference, check) })
	}
	if err := joins.Wait(); err != nil {
		return err
	}
	return b.drainInstances(ctx, lb, leaving)
}

// drainInstances notes each instance before it drains, so that a step that is cut short finishes the drain.
func (b *Balancers) drainInstances(ctx context.Context, lb keeper.Folder, leaving []string) error {
	const drainingFolder = "draining"
	for _, id := range leaving {
		if err := lb.Write(nil, drainingFolder, id); err != nil {
			return err
		}
		if err := lb.Remove(proxy.MembersFolder, id); err != nil {
			return err
		}
	}
	ids, err := lb.List(drainingFolder)
	if err != nil {
		return err
	}
	var drains errgroup.Group
	for _, id := range ids {
		drains.Go(func() error {
			if !lb.Has(proxy.MembersFolder, id) { // unless it has come back since
				if err := b.drain(ctx, lb, id); err != nil {
					return err
				}
			}
			return lb.Remove(drainingFolder, id)
		})
	}
	return drains.Wait()
}

func (b *Balancers) addInstance(ctx context.Context, host resource.Host, lb keeper.Folder, id, reference string, check *proxy.Health) error {
	member, err := locate(host, reference)
	if err != nil {
		return err
	}
	if check != nil {
		if err := check.Await(ctx, member.Address(check.Port)); err != nil {
			return fmt.Errorf("instance %s %w", reference, err)
		}
	}
	// A local process gets its traffic counted, for alarms and guards.
	if local, err := b.Root.Folder(id); err == nil && local.Has() {
		if err := local.Write(nil, listedFolder, lb.ID()); err != nil {
			return err
		}
	}
	return b.add(ctx, lb, id, member)
}

// locate finds where an instance serves, from its attributes.
func locate(host resource.Host, reference string) (proxy.Member, error) {
	view, found := host.Find(reference)
	if !found {
		return proxy.Member{}, fmt.Errorf("instance %s is not a resource of this stack", reference)
	}
	attribute := func(name string) string {
		value, err := view.Attribute(name, nil)
		if value = hot.Reveal(value); err != nil || value == nil {
			return ""
		}
		return fmt.Sprint(value)
	}
	for _, name := range []string{"address", "PrivateIp", "PublicIp", "first_address"} {
		address, port, err := net.SplitHostPort(attribute(name))
		if err != nil {
			address, port = attribute(name), attribute("port")
		}
		if isHost(address) {
			number, _ := strconv.Atoi(port) // without one, the listener's applies
			return proxy.Member{Host: address, Port: number}, nil
		}
	}
	return proxy.Member{}, fmt.Errorf("instance %s has no address: it needs the attribute address, PrivateIp or PublicIp", reference)
}

// watchElastic keeps the balancer running, and follows instances that move, as a restored process may.
func (b *Balancers) watchElastic(ctx context.Context, in *resource.Instance, lb keeper.Folder) error {
	watches, ctx := errgroup.WithContext(ctx)
	watches.Go(func() error { return b.watch(ctx, lb) })
	watches.Go(func() error {
		instances := b.references(elasticOf(in.Properties).Instances)
		for health.Sleep(ctx, time.Second) {
			changed := in.Host.Changed()
			for id, reference := range instances {
				member, err := locate(in.Host, reference)
				var stored proxy.Member
				if err == nil && lb.Read(&stored, proxy.MembersFolder, id) == nil && stored != member {
					_ = b.add(ctx, lb, id, member) // tried again at the next change
				}
			}
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
		return ctx.Err()
	})
	return watches.Wait()
}
