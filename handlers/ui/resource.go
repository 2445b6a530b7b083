package ui

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"time"

	"hearth/engine"
	"hearth/engine/access"
	"hearth/engine/fault"
	"hearth/engine/store"
	"hearth/engine/tree"
	"hearth/views"
	"hearth/views/chart"
	"hearth/views/roster"
)

// logTail is how much of a log a page shows, in bytes.
const logTail = 16 << 10

var terminalCodes = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

// locate finds the resource at a path, and the stack or the group that holds it.
func locate(root engine.Stack, path string) (*tree.Resource, engine.Stack, error) {
	if r := root.Tree.At(path); r != nil {
		holder, _ := root.Nested(r.Stack)
		return r, holder, nil
	}
	return nil, root, fault.New(fault.NotFound, "%s has no resource %q", root.Name, path)
}

func (u *UI) resource(ctx context.Context, v stackVisit) (section, error) {
	t, path := v.root.Tree, v.Get("path")
	part := section{title: path}
	r, holder, err := locate(v.root, path)
	if err != nil {
		events, err := u.engine.Events(ctx, v.root, store.EventQuery{Depth: math.MaxInt32, Descending: true, Limit: recentEvents, Search: path})
		part.body = views.GonePage(v.view, path, events)
		return part, err
	}
	p := views.Resource{Resource: r, Path: path, Parent: holder.Stack, Properties: valuesOf(r.Properties), Metadata: valuesOf(t.Metadata(r))}
	query := store.EventQuery{Descending: true, Limit: recentEvents}
	nested, isNested := v.root.Nested(r.Nested)
	if !isNested {
		nested, query.Resources = holder, []string{r.Name}
	}
	if p.Events, err = u.engine.Events(ctx, nested, query); err != nil {
		return part, err
	}
	if isNested && nested.Group != nil {
		part.every, err = u.addGroup(ctx, v, nested.Stack, &p)
	} else {
		if isNested {
			p.Resources = listing(v, nested.Stack)
		}
		p.Attributes = attributes(v, r)
		part.every = u.addActivity(ctx, v, holder, &p)
	}
	part.body = views.ResourcePage(v.view, p)
	return part, err
}

// addGroup adds a group's members and charts, and tells how often they change with time alone.
func (u *UI) addGroup(ctx context.Context, v stackVisit, group *tree.Stack, p *views.Resource) (time.Duration, error) {
	p.Group = new(u.group(v, group, roster.Filter{State: v.Get("state"), Search: v.Get("q"), Revision: v.number("revision"), Page: v.pageNumber()}))
	operations, err := u.operations(ctx, v.root)
	const step = 2 * time.Second
	p.Charts = chart.Draw(u.metrics.History(group.ID), operations, time.Now().Truncate(step))
	if p.Group.Timed() {
		return time.Second, err
	}
	return step, err
}

// addActivity adds a resource's counters and log, where it has them, and tells how often to read them again.
func (u *UI) addActivity(ctx context.Context, v stackVisit, holder engine.Stack, p *views.Resource) (every time.Duration) {
	t := v.root.Tree
	if usage, counted := u.engine.Usage(ctx, holder, t.Serving(p.Resource)); counted {
		p.Usage, every = &usage, time.Second
	}
	if !v.who.Can(access.Admin) || !logs(t, p.Resource) {
		return every
	}
	text, err := u.engine.Log(holder, p.Resource, logTail)
	if err != nil {
		text = cmp.Or(text, "The log cannot be read: "+err.Error())
	}
	p.Log = new(terminalCodes.ReplaceAllString(text, ""))
	return time.Second
}

// logs reports whether a resource has a log, or is a member with something in it that has.
func logs(t *tree.Tree, r *tree.Resource) bool {
	for inner := range t.Within(r) {
		if t.Kind(inner).Log != nil {
			return true
		}
		if !r.Member {
			break
		}
	}
	return false
}
