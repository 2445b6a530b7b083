package plan

import (
	"fmt"
	"slices"

	"hearth/engine/tree"
)

// group plans a group, and gives the changes to its members.
func (p *planner) group(old *tree.Stack, r *tree.Resource, want Want) ([]Change, error) {
	s, err := Regroup(p.t, old, want, p.Rollback)
	if err != nil {
		return nil, err
	}
	if s.Group.Roll != nil {
		s.Group.Roll, s.Group.Spares = nil, 0 // a newer operation starts over
	}
	p.t.PutStack(s)
	if p.detail == outline || s.Group.Spec.Uncertain {
		r.ID = tree.Opaque
		p.groups = append(p.groups, Group{Path: s.Path, Batches: []tree.Batch{}, State: s.Group})
		return nil, nil
	}
	at := len(p.groups)
	g, err := p.members(s)
	if err != nil {
		return nil, err
	}
	if err := p.finish(s, &g); err != nil {
		return nil, err
	}
	if len(g.Batches)+len(g.Warnings) > 0 {
		p.groups = slices.Insert(p.groups, at, g)
	}
	return g.Members, nil
}

// members decides what each existing member needs, and orders that into batches.
func (p *planner) members(s *tree.Stack) (Group, error) {
	state := s.Group
	g := Group{Path: s.Path, Certain: !Pending(state.Spec.Member), State: state}
	existing := slices.SortedFunc(p.t.Queue(s.ID), tree.OldestFirst)
	if state.Size-len(existing) > p.MaxResources-p.t.Len() {
		return g, TooMany(p.MaxResources)
	}
	mold := Mold{Generation: Wanted(s), Renew: p.Renew}
	kept, frozen := 0, state.Spec.Frozen()
	g.Members = make([]Change, 0, len(existing))
	for _, member := range existing {
		want, err := mold.Member(p.t, s, member.Name)
		var change Change
		switch {
		case state.Size == 0 && err != nil:
			change = Change{Name: member.Name, Old: member, Action: Keep} // the definition does not matter to a group that empties
		case frozen && member.Sound() && want.Before == 0:
			if d, _ := Decide(p.t, s, want); err == nil && d.Action != Keep {
				kept++
			}
			change = Change{Name: member.Name, Path: s.Child(member.Name), Type: member.Type, Old: member, Action: Keep}
		default:
			if change, err = p.member(s, want, err); err != nil {
				return g, err
			}
		}
		if change.Action == Update && len(state.Spec.Balancers) > 0 {
			change.Outage = true // it leaves the balancers while it changes
		}
		g.Members, g.Certain = append(g.Members, change), g.Certain && !change.Uncertain
	}
	g.Batches = append([]tree.Batch{}, Batches(state, g.Members)...)
	g.warn(p.t, kept)
	return g, nil
}

// member plans an existing member. Nothing reads the inside of one in the group at hand,
// so that is played through on a copy of the tree and forgotten.
func (p *planner) member(s *tree.Stack, want Want, err error) (Change, error) {
	if s != p.atHand || err != nil || !want.Nests() {
		return p.resource(s, want, err)
	}
	aside := *p
	aside.t = p.t.Copy()
	change, err := aside.resource(s, want, nil)
	change.Inside, change.Differences = nil, nil
	return change, err
}

// finish plays a group's creates and deletes through, so that what reads the group sees it as it will be.
func (p *planner) finish(s *tree.Stack, g *Group) error {
	index := make(map[string]int, len(g.Members))
	for i, m := range g.Members {
		index[m.Name] = i
	}
	mold := Mold{Generation: Wanted(s)}
	for _, batch := range g.Batches {
		for _, name := range batch.Create {
			if p.t.Resource(s.ID, name) != nil {
				continue // its creation was cut short, and goes on
			}
			want, err := mold.Member(p.t, s, name)
			change, err := p.resource(s, want, err)
			if err != nil {
				return err
			}
			if p.t.Len() > 2*p.MaxResources { // replaced resources count too, until they go
				return TooMany(p.MaxResources)
			}
			if i, again := index[name]; again {
				change.Old, change.Action = g.Members[i].Old, Replace
				g.Members[i] = change
			} else {
				index[name], g.Members = len(g.Members), append(g.Members, change)
			}
		}
		for _, name := range batch.Delete {
			member := &g.Members[index[name]]
			gone := p.deleted(s, p.t.Resource(s.ID, name))
			for _, r := range p.t.Copies(s.ID, name) {
				p.t.Drop(r)
			}
			gone.Old = member.Old
			if gone.Old == nil {
				gone.Reason, gone.Inside = "it is a spare, made and deleted by this roll", nil
			}
			*member = gone
		}
	}
	return nil
}

func (g *Group) warn(t *tree.Tree, kept int) {
	add := func(kind, format string, args ...any) {
		g.Warnings = append(g.Warnings, Warning{kind, fmt.Sprintf(format, args...)})
	}
	spec, sound, changing := g.State.Spec, 0, 0
	for _, m := range g.Members {
		if m.Old.Sound() {
			if sound++; m.Action != Keep {
				changing++
			}
		}
	}
	g.Floor = g.State.Floor(sound)
	fewest, peak := sound, 0
	for _, batch := range g.Batches {
		fewest, peak = min(fewest, batch.InService), max(peak, batch.Peak)
	}
	if fewest == 0 && sound > 0 && g.State.Size > 0 {
		add("downtime", "No member is in service for part of this change. Raise the minimum in service to avoid that.")
	}
	if peak > spec.Max {
		add("surge", "Up to %d members exist at once, past the group's maximum of %d.", peak, spec.Max)
	}
	if spec.Rolling == nil && changing > 1 {
		add("all_at_once", "The group has no rolling update policy, so %d members change at once.", changing)
	}
	if kept > 0 {
		add("members_kept", "The group has no update policy, so %d existing members stay as they are. Only new members get the new definition.", kept)
	}
	if err := PausesFit(t, g.Batches); err != nil {
		add("timeout", "This will fail before its first batch: %v.", err)
	}
}

// PausesFit refuses batches whose pauses alone use up the stack's timeout.
func PausesFit(t *tree.Tree, batches []tree.Batch) error {
	if pauses, timeout := Pauses(batches), t.Current().Options.Timeout().Seconds(); pauses >= timeout {
		return fmt.Errorf("the pauses between %d batches add up to %g seconds, and the stack's timeout is %g", len(batches), pauses, timeout)
	}
	return nil
}
