package rollout

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"hearth/engine/fault"
	"hearth/engine/hot"
	"hearth/engine/plan"
	"hearth/engine/scaling"
	"hearth/engine/tree"
)

// NotificationKey is the key in an event's data that marks a scaling notification.
const NotificationKey = "notification"

// GroupAt finds the group that is the resource at a place.
func GroupAt(t *tree.Tree, place tree.Place) (*tree.Stack, error) {
	r, err := ResourceAt(t, place)
	if err != nil {
		return nil, err
	}
	if t.Kind(r).Group == nil {
		return nil, fault.New(fault.Invalid, "%s is a %s, which is not a group", r.Name, r.Type)
	}
	if s := t.Stack(r.Nested); s != nil && r.ID != "" {
		return s, nil
	}
	return nil, fault.New(fault.Conflict, "group %s has not been created", r.Name)
}

// ResourceAt finds the resource at a place.
func ResourceAt(t *tree.Tree, place tree.Place) (*tree.Resource, error) {
	s := t.Stack(place.Stack)
	if s == nil {
		return nil, fault.New(fault.NotFound, "stack %s has been deleted", place.Stack)
	}
	if r := t.Resource(place.Stack, place.Name); r != nil {
		return r, nil
	}
	if _, declared := t.Declaration(&tree.Resource{Stack: s.ID, Name: place.Name, Member: s.Group != nil}); declared != nil {
		return nil, fault.New(fault.Conflict, "resource %s has not been created yet", place.Name).Named("ResourceNotAvailable")
	}
	return nil, fault.New(fault.NotFound, "stack %s has no resource %q", s.Name, place.Name)
}

// Scale resizes a group by hand. That ignores cooldowns, and starts none.
func (o *Owner) Scale(ctx context.Context, place tree.Place, actor string, request plan.ScaleRequest) (scaled plan.Scaled, err error) {
	err = o.command(ctx, func(j job) error {
		s, err := GroupAt(j.tree, place)
		if err != nil {
			return err
		}
		scaled, err = j.scale(s.ID, func(*tree.Group) (plan.ScaleRequest, tree.Scaling, error) {
			return request, tree.Scaling{Adjustment: words(request) + " by " + actor}, nil
		})
		if s = j.tree.Stack(s.ID); err != nil && s != nil {
			j.notice(j.tree.Holder(s), fmt.Sprintf("Refused to scale (%s by %s): %v", words(request), actor, err), "")
		}
		return err
	})
	return scaled, err
}

func words(r plan.ScaleRequest) string {
	switch {
	case r.Size != nil:
		return fmt.Sprint("size ", *r.Size)
	case r.Change != nil:
		return fmt.Sprintf("change %+d", *r.Change)
	}
	return fmt.Sprintf("remove %.200s", strings.Join(r.Remove, ", "))
}

// scale accepts or refuses one request. Requests to a group take turns, votes included, so each sees the size
// that the last one left; ask words the request for that size.
func (j job) scale(group string, ask func(*tree.Group) (plan.ScaleRequest, tree.Scaling, error)) (plan.Scaled, error) {
	release, err := j.claim(group, "")
	if err != nil {
		return plan.Scaled{}, err
	}
	defer release()
	for agreed := []string{}; ; {
		if j.resting(group) {
			return plan.Scaled{}, fault.New(fault.Conflict, "the group is suspended, or is being deleted")
		}
		s := j.tree.Stack(group)
		request, accepted, err := ask(s.Group)
		if err != nil {
			return plan.Scaled{}, err
		}
		scaled, err := plan.Scale(j.tree, s, request, j.config.MaxResources)
		if err != nil {
			return scaled, err
		}
		voters := slices.DeleteFunc(slices.Clone(scaled.Delete), among(agreed))
		asked := false
		if !request.Force {
			if asked, err = j.vote(group, voters); err != nil {
				return scaled, err
			}
		}
		if !asked {
			j.accept(s, scaled, accepted, request.Remove != nil)
			return scaled, nil
		}
		agreed = append(agreed, voters...) // the group may have changed during the vote
	}
}

func (j job) accept(s *tree.Stack, scaled plan.Scaled, request tree.Scaling, named bool) {
	removed := plan.Holes(j.tree, s, scaled.Delete)
	if named && s.Group.Spec.Indexed {
		removed = scaled.Delete
	}
	j.notifyScaling(s, "start", request, s.Group.Size, fmt.Sprintf("Scaling from %d to %d: %s", s.Group.Size, scaled.Size, request.Adjustment))
	j.editGroup(s.ID, func(g *tree.Group) {
		g.Size, g.Before = scaled.Size, scaled.Size
		g.Leaving, g.ByHand = slices.Concat(g.Leaving, scaled.Delete), slices.Concat(g.ByHand, removed)
		g.Scaling = slices.Concat(g.Scaling, []tree.Scaling{request})
	})
	if s.State != tree.InProgress {
		j.setStackStatus(s.ID, tree.Update, tree.InProgress, "")
	}
	j.tend(s.ID)
}

// notifyScaling records a scaling notification, as an event of the group.
func (l *life) notifyScaling(s *tree.Stack, stage string, request tree.Scaling, capacity int, reason string) {
	data := hot.NewMap(NotificationKey, "autoscaling."+stage, "group", s.Path, "adjustment", request.Adjustment, "capacity", int64(capacity))
	l.notice(l.tree.Holder(s), reason, string(hot.JSON(data)))
}

// endScaling ends a group's oldest scale requests.
func (j job) endScaling(group string, requests int, err error) {
	if requests == 0 {
		return
	}
	ended := j.tree.Stack(group).Group.Scaling[:requests]
	s := j.editGroup(group, func(g *tree.Group) {
		g.Scaling = g.Scaling[requests:]
		for _, request := range ended {
			if err == nil {
				startCooldown(g, request.Cooldown)
			}
		}
	})
	members, unsound := j.tree.Count(group)
	for _, request := range ended {
		if err == nil {
			j.notifyScaling(s, "end", request, s.Group.Size, fmt.Sprintf("Scaled to %d: %s", s.Group.Size, request.Adjustment))
		} else {
			j.notifyScaling(s, "error", request, members-unsound, fmt.Sprintf("Scaling failed (%s): %s", request.Adjustment, describe(err, s.Path)))
		}
	}
	if holder := j.tree.Holder(s); len(s.Group.Scaling) == 0 && holder.State != tree.InProgress {
		j.settleStack(group, tree.Update, err)
	}
}

// startCooldown never shortens one that is running.
func startCooldown(g *tree.Group, seconds float64) {
	if now := time.Now(); scaling.Seconds(seconds) > g.Cooldown.Left(now) {
		g.Cooldown = scaling.Cooldown{From: now, Seconds: seconds}
	}
}

// vote asks everything in the named members whether they may go. Members that have failed are not asked.
func (j job) vote(group string, names []string) (asked bool, err error) {
	var voters []*tree.Resource
	for _, name := range names {
		if member := j.tree.Resource(group, name); member != nil && member.Sound() {
			for part := range j.tree.Within(member) {
				if j.tree.Kind(part).Vote != nil && part.Running() {
					voters = append(voters, part)
				}
			}
		}
	}
	err = j.each(len(voters), func(j job, i int) (err error) {
		voter := j.tree.Latest(voters[i])
		if voter == nil {
			return nil
		}
		in, member := j.instanceFor(voter, false), strings.TrimPrefix(j.tree.Path(voter), j.tree.Stack(group).Path+"/")
		vote := j.tree.Kind(voter).Vote
		if j.wait(func() { err = j.guarded(j.ctx, vote, in) }); err == nil || j.ctx.Err() != nil {
			return context.Cause(j.ctx)
		}
		return fault.New(fault.Conflict, "member %s voted against scaling in: %v", member, err).Named(fault.Vetoed)
	})
	return len(voters) > 0, err
}

// Protect keeps a member from scale-in, or stops doing so.
func (o *Owner) Protect(ctx context.Context, member tree.Place, actor string, protected bool) error {
	return o.command(ctx, func(j job) error {
		r, err := ResourceAt(j.tree, member)
		if err != nil {
			return err
		}
		if !r.Member {
			return fault.New(fault.Invalid, "%s is not a member of a group", r.Name)
		}
		reason := "No longer protected from scale-in, by "
		j.editGroup(r.Stack, func(g *tree.Group) {
			if g.Protected = without(g.Protected, r.Name); protected {
				g.Protected, reason = append(g.Protected, r.Name), "Protected from scale-in by "
			}
		})
		j.crewOf(r.Stack).disturbed = true
		j.notice(j.put(r), reason+actor, "")
		return nil
	})
}
