package balancer

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"hearth/engine/resource"
	"hearth/engine/resource/balancer/proxy"
	"hearth/engine/resource/keeper"
	"hearth/engine/resource/schema"
)

// A member's folder records its balancers, a file for each, so that no interrupted move leaves it in one.
const (
	joinedFolder = "joined" // those that it names itself
	listedFolder = "listed" // AWS-style ones that name it
)

// Property declares load_balancer.
var Property = schema.Property{
	Kind: schema.String, Update: schema.InPlace,
	Doc: "The Hearth::LoadBalancer to join when healthy, by get_resource.",
}

// Find gives the folder of the balancer with a given id.
func (b *Balancers) Find(id string) (keeper.Folder, error) {
	lb, err := b.Root.Folder(id)
	if err != nil || !Is(lb) {
		return "", errors.New("load_balancer is not the id of a Hearth::LoadBalancer; give it by get_resource")
	}
	return lb, nil
}

// Place puts a member behind the balancer with a given id, if any, and then drains it out of all others.
func (b *Balancers) Place(ctx context.Context, member keeper.Folder, id string, spec proxy.Member) error {
	if id != "" {
		lb, err := b.Find(id)
		if err != nil {
			return err
		}
		if err := member.Write(nil, joinedFolder, id); err != nil {
			return err
		}
		if err := b.add(ctx, lb, member.ID(), spec); err != nil {
			return err
		}
	}
	for _, lb := range b.recorded(member, joinedFolder) {
		if lb.ID() == id {
			continue
		}
		if err := b.drain(ctx, lb, member.ID()); err != nil {
			return err
		}
		if err := member.Remove(joinedFolder, lb.ID()); err != nil {
			return err
		}
	}
	return nil
}

// Leave drains a member out of its balancer.
func (b *Balancers) Leave(ctx context.Context, member keeper.Folder) error {
	return b.Place(ctx, member, "", proxy.Member{})
}

// Destroy deletes the folder and the counters of a member that has left, or of a stopped balancer.
func (b *Balancers) Destroy(member keeper.Folder) error {
	b.totals.Delete(member)
	return member.Destroy()
}

// TakeOut ends a member's service at once. Leave will still wait for the requests that it has.
func (b *Balancers) TakeOut(ctx context.Context, member keeper.Folder) (err error) {
	for _, lb := range b.recorded(member, joinedFolder) {
		err = errors.Join(err, b.takeOut(ctx, lb, member.ID()))
	}
	return err
}

// Serves reports whether a member is behind the balancer with a given id.
func (b *Balancers) Serves(member keeper.Folder, id string) bool {
	lb, err := b.Root.Folder(id)
	return err == nil && lb.Has(proxy.MembersFolder, member.ID())
}

func (b *Balancers) recorded(member keeper.Folder, kind string) []keeper.Folder {
	ids, _ := member.List(kind)
	var folders []keeper.Folder
	for _, id := range ids {
		if lb, err := b.Root.Folder(id); err == nil {
			folders = append(folders, lb)
		}
	}
	return folders
}

// total adds up a member's counters over the lives of its balancers.
type total struct {
	mu    sync.Mutex
	usage resource.Usage
	last  map[keeper.Folder]proxy.Counters
}

// Traffic gives a member's counters. They only grow, though a balancer's start from 0 when it does.
func (b *Balancers) Traffic(ctx context.Context, member keeper.Folder) (resource.Usage, error) {
	balancers := slices.Concat(b.recorded(member, joinedFolder), b.recorded(member, listedFolder))
	return b.count(ctx, member, balancers, "GET /members/"+member.ID())
}

// count brings owner's total up to date, with what the balancers answer to request.
func (b *Balancers) count(ctx context.Context, owner keeper.Folder, balancers []keeper.Folder, request string) (resource.Usage, error) {
	stored, _ := b.totals.LoadOrStore(owner, &total{last: map[keeper.Folder]proxy.Counters{}})
	t := stored.(*total)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.usage.InFlight = 0
	for _, lb := range balancers {
		var now proxy.Counters
		err := call(ctx, lb, request, callTimeout, &now)
		if err != nil && !errors.Is(err, keeper.ErrNotRunning) {
			return resource.Usage{}, err
		}
		last := t.last[lb]
		if last.Epoch != now.Epoch {
			last = proxy.Counters{}
		}
		t.last[lb] = now
		t.usage = t.usage.Plus(resource.Usage{
			Requests: now.Requests - last.Requests, Errors: now.Errors - last.Errors,
			Latency: time.Duration(now.Latency - last.Latency), InFlight: now.InFlight,
		})
	}
	return t.usage, nil
}
