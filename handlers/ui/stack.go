package ui

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/a-h/templ"

	"hearth/engine"
	"hearth/engine/fault"
	"hearth/engine/store"
	"hearth/engine/tree"
	"hearth/views"
	"hearth/views/diff"
	"hearth/views/graph"
	"hearth/views/roster"
)

const (
	// groupsOnOverview bounds the overview. Further groups are in its table of resources.
	groupsOnOverview = 8
	recentEvents     = 8
	eventsPerPage    = 50
)

// A stackVisit is a visit to one of a stack's pages.
type stackVisit struct {
	visit

	root engine.Stack
	view views.Stack
}

// A section is the part of a stack's page that is below its tabs.
type section struct {
	tab, title string
	body       templ.Component
	every      time.Duration
}

// find finds a root stack. Nested ones are reached through their root, by path.
func (u *UI) find(project, nameOrID string) (engine.Stack, error) {
	s, err := u.engine.Find(project, nameOrID)
	if err != nil || s.Root == nil || !s.Root.Deleted.IsZero() {
		return s, fault.New(fault.NotFound, "there is no stack %q. It may have been deleted.", nameOrID)
	}
	return s, nil
}

func (u *UI) ofStack(build func(context.Context, stackVisit) (section, error)) func(context.Context, visit) (page, error) {
	return func(ctx context.Context, v visit) (page, error) {
		s, err := u.find(v.who.Project, v.stack)
		if err != nil {
			return page{}, err
		}
		view := stackView(s)
		if err := u.explain(ctx, s, &view); err != nil {
			return page{}, err
		}
		part, err := build(ctx, stackVisit{v, s, view})
		title := s.Name
		if part.title != "" {
			title = part.title + " · " + title
		}
		return page{title: title, body: views.StackPage(view, part.tab, part.body), shows: &s, every: part.every}, err
	}
}

func stackView(s engine.Stack) views.Stack {
	view := views.Stack{Stack: s.Stack, Tree: s.Tree, Tried: s.Revision}
	if s.State == tree.Complete {
		for group := range groups(s.Tree, s.ID) {
			view.Degraded = view.Degraded || roster.Ailing(s.Tree, group.ID)
		}
	}
	if s.State == tree.InProgress {
		for nested := range s.Tree.Stacks() {
			if g := nested.Group; g != nil && g.Roll != nil && g.Roll.Phase == tree.Held {
				view.Held = true
				break
			}
		}
	}
	return view
}

// explain finds why a stack failed or rolled back. The cause of a rollback is with the operation before it.
func (u *UI) explain(ctx context.Context, s engine.Stack, view *views.Stack) error {
	op := s.Tree.Operation
	if op == nil {
		return nil
	}
	if view.Cause = op.Cause; op.Action != tree.Rollback || op.State == tree.Failed {
		return nil
	}
	records, err := u.engine.Operations(ctx, s, 2, false)
	if len(records) == 2 {
		undone := records[1].Operation
		view.Tried, view.Cause = undone.Revision, cmp.Or(undone.Cause, &tree.Cause{Message: undone.Reason})
	}
	return err
}

func (u *UI) overview(ctx context.Context, v stackVisit) (part section, err error) {
	s := v.root
	o := views.Overview{Outputs: outputs(v, s.Stack), Resources: listing(v, s.Stack)}
	for group := range groups(s.Tree, s.ID) {
		if len(o.Groups) == groupsOnOverview {
			break
		}
		g := u.group(v, group, roster.Filter{})
		if o.Groups = append(o.Groups, g); g.Timed() {
			part.every = time.Second
		}
	}
	if scope, err := s.Tree.Scope(s.Stack); err == nil {
		o.Parameters = valuesOf(scope.Parameters)
	}
	if s.Running() {
		o.OutOfDate, _ = diff.Steps(u.engine.OutOfDate(s), func(string) bool { return true })
	}
	o.Events, err = u.engine.Events(ctx, s, store.EventQuery{Depth: math.MaxInt32, Descending: true, Limit: recentEvents})
	part.body = views.OverviewPage(v.view, o)
	return part, err
}

func listing(v stackVisit, of *tree.Stack) views.Resources {
	all := v.root.Tree.Listing(of)
	from := min(v.pageNumber(), (len(all)-1)/views.ResourcesPerPage) * views.ResourcesPerPage
	return views.Resources{Of: of, Rows: all[from:min(len(all), from+views.ResourcesPerPage)], From: from, Total: len(all)}
}

func dependencies(_ context.Context, v stackVisit) (section, error) {
	t, of := v.root.Tree, v.root.Stack
	if path := v.Get("path"); path != "" {
		r := t.At(path)
		if r == nil || t.Stack(r.Nested) == nil || t.Stack(r.Nested).Group != nil {
			return section{}, fault.New(fault.NotFound, "%q is not a nested template of this stack", path)
		}
		of = t.Stack(r.Nested)
	}
	return section{tab: "graph", title: "Graph", body: views.GraphPage(v.view, of, graph.Lay(t.Listing(of)))}, nil
}

func (u *UI) events(ctx context.Context, v stackVisit) (section, error) {
	e := views.Events{Search: v.Get("q"), State: v.Get("state"), Marker: v.Get("after")}
	query := store.EventQuery{Depth: math.MaxInt32, Descending: true, Limit: eventsPerPage + 1, Marker: e.Marker, Search: e.Search}
	if e.State != "" {
		query.States = []string{e.State}
	}
	rows, err := u.engine.Events(ctx, v.root, query)
	if e.Rows = rows; len(rows) > eventsPerPage {
		e.Rows, e.Older = rows[:eventsPerPage], rows[eventsPerPage-1].ID
	}
	return section{tab: "events", title: "Events", body: views.EventsPage(v.view, e)}, err
}
