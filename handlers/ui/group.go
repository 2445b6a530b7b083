package ui

import (
	"fmt"
	"slices"
	"time"

	"hearth/engine"
	"hearth/engine/access"
	"hearth/engine/scaling"
	"hearth/engine/tree"
	"hearth/views"
	"hearth/views/picture"
	"hearth/views/roster"
)

func (u *UI) group(v stackVisit, group *tree.Stack, filter roster.Filter) views.Group {
	t, now := v.root.Tree, time.Now()
	g := views.Group{Stack: group, Roster: roster.Read(t, group, filter), Cooling: coolingUntil(group.Group.Cooldown, now)}
	if roll := group.Group.Roll; roll != nil && v.root.State == tree.InProgress {
		g.Picture, g.Left = rolling(t, group, now)
	}
	if !v.who.Can(access.Operator) {
		return g
	}
	g.Policies = policies(t, group)
	if parent, found := v.root.Nested(group.Parent); found {
		// A group that cannot shrink now has no next member to name.
		scaled, _ := u.engine.PlanScale(parent, group.Definition.Name, engine.ScaleRequest{Change: new(-1)})
		g.Next = scaled.Delete[:min(len(scaled.Delete), 3)]
	}
	return g
}

func coolingUntil(c scaling.Cooldown, now time.Time) time.Time {
	if c.Left(now) == 0 {
		return time.Time{}
	}
	return c.From.Add(scaling.Seconds(c.Seconds))
}

// rolling draws a roll in progress, and estimates the seconds that it still needs.
func rolling(t *tree.Tree, group *tree.Stack, now time.Time) (*picture.Picture, float64) {
	g, roll := group.Group, group.Group.Roll
	var current []tree.Batch
	if roll.Current != nil {
		current = []tree.Batch{*roll.Current}
	}
	batches := slices.Concat(roll.Done, current, roll.Ahead)
	if len(batches) == 0 {
		return nil, 0
	}
	p := picture.Draw(batches, roster.Names(t, group.ID), 0).At(len(roll.Done), roll.Current != nil)
	p.Floor = g.Floor(p.Least)
	return p, picture.Seconds(batches[len(roll.Done):], g.BatchSeconds, t.Root().Root.Rehearsal) + max(0, roll.Until.Sub(now).Seconds())
}

// policies finds a group's scaling policies, in the templates that can refer to it.
func policies(t *tree.Tree, group *tree.Stack) []views.Policy {
	top := t.Stack(group.Parent)
	for top.Parent != "" && t.Stack(top.Parent).Group == nil {
		top = t.Stack(top.Parent)
	}
	if top.Group != nil {
		return nil
	}
	var found []views.Policy
	for r := range declared(t, top.ID) {
		read := t.Kind(r).Policy
		if read == nil || !r.Sound() {
			continue
		}
		if policy, err := read(r.Properties); err == nil && (policy.Group == group.ID || policy.Group == group.Name) {
			found = append(found, views.Policy{Path: t.Path(r), Adjustment: adjustment(policy.Adjustment)})
		}
	}
	return found
}

func adjustment(a scaling.Adjustment) string {
	formats := map[scaling.Kind]string{scaling.Exact: "to %g", scaling.Change: "%+g", scaling.Percent: "%+g%%"}
	return fmt.Sprintf(formats[a.Kind], a.Amount)
}
