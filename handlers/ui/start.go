package ui

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"hearth/engine/fault"
	"hearth/engine/hot"
	"hearth/examples"
	"hearth/handlers"
	"hearth/views"
	"hearth/views/link"
)

// The two pages of a draft.
var (
	editor  = draftPage{"Editor", views.EditorPage}
	planner = draftPage{"Plan", views.PlanPage}
)

type draftPage struct {
	title string
	view  func(views.Draft) templ.Component
}

func newStack(p draftPage) func(context.Context, visit) (page, error) {
	return func(_ context.Context, v visit) (page, error) {
		to := func(path string) string { return link.To(path, "example", v.Get("example")) }
		d := views.Draft{New: true, Source: to("/editor/draft"), Edit: to("/new/edit"), Plan: to("/new/plan"), At: v.position()}
		return page{title: p.title + " · New stack", body: views.NewStack(p.view(d))}, nil
	}
}

// editing opens a draft of a stack. Going back, restarting and refreshing each have a draft
// of their own, so that they neither take in nor overwrite edits in progress.
func (u *UI) editing(p draftPage) func(context.Context, stackVisit) (section, error) {
	return func(ctx context.Context, v stackVisit) (section, error) {
		var query []string
		for _, name := range []string{"revision", "renew", "member", "refresh"} {
			query = append(query, name, v.Get(name))
		}
		d := views.Draft{
			Source: link.To("/editor/draft", append(query, "stack", v.root.ID)...), Rehearsal: v.root.Root.Rehearsal != nil,
			Edit: link.Stack(v.root.Name, "edit", query...), Plan: link.Stack(v.root.Name, "plan", query...),
		}
		if d.At = v.position(); d.At.Line > 0 && !v.Has("in-draft") {
			source := u.versionAt(ctx, v.root, cmp.Or(v.number("revision"), v.root.Revision)).Source
			d.At = placesOf(source, filesOf(source)).find(d.At)
		}
		switch {
		case v.Has("member"):
			d.Purpose = "Replaces the member " + v.Get("member") + " of " + v.Get("renew") + "."
		case v.Has("renew"):
			d.Purpose = "Restarts " + v.Get("renew") + ": every member is replaced."
		case v.Has("revision"):
			d.Purpose = "Starts from the files, parameters and settings of revision " + v.Get("revision") + "."
		}
		return section{tab: "edit", title: p.title, body: p.view(d)}, nil
	}
}

// position is the place that the editor is to open at: in the stored files, or with "in-draft" in the draft's.
func (v visit) position() hot.Position {
	return hot.Position{File: v.Get("file"), Line: v.number("line"), Column: v.number("column")}
}

const blankTemplate = `heat_template_version: 2021-04-16

# Ctrl+Space lists what fits at the cursor. Or drop files, a folder or a zip here.
resources:
  greeting:
    type: OS::Heat::Value
    properties:
      value: hello
`

// startDraft gives the draft that the editor starts from: a stack's revision, an example, or a blank.
func (u *UI) startDraft(c echo.Context) error {
	v := visit{c.QueryParams(), handlers.Principal(c), c.QueryParam("stack")}
	start := u.newDraft
	if v.stack != "" {
		start = u.stackDraft
	}
	d, err := start(c.Request().Context(), v)
	if err != nil {
		return err
	}
	return reply(c, d)
}

func (u *UI) newDraft(_ context.Context, v visit) (draft, error) {
	example := examples.Example{Name: "my-stack", Source: hot.Source{Template: blankTemplate}}
	if name := v.Get("example"); name != "" {
		i := slices.IndexFunc(u.gallery(), func(e examples.Example) bool { return e.Name == name })
		if i < 0 {
			return draft{}, fault.New(fault.NotFound, "there is no example %q", name)
		}
		example = u.gallery()[i]
	}
	d := draftOf(version{Source: example.Source})
	d.Settings["name"] = u.freeName(v.who.Project, example.Name)
	return d, nil
}

// freeName gives name, or name with the first number after it that no stack has.
func (u *UI) freeName(project, name string) string {
	free := name
	for n := 2; ; n++ {
		if _, err := u.find(project, free); err != nil {
			return free
		}
		free = name + "-" + strconv.Itoa(n)
	}
}

func (u *UI) stackDraft(ctx context.Context, v visit) (draft, error) {
	s, err := u.find(v.who.Project, v.stack)
	if err != nil {
		return draft{}, err
	}
	revision, err := u.engine.Revision(ctx, s, cmp.Or(v.number("revision"), s.Revision))
	if err != nil {
		return draft{}, err
	}
	d := draftOf(versionOf(revision))
	d.Stack, d.Base, d.From = s.ID, s.Revision, revision.Number
	if s.Root.Rehearsal != nil {
		d.Settings.setRehearsal(s.Root.Rehearsal)
	}
	if v.Has("renew") {
		d.Renew = &renew{v.Get("renew"), v.Values["member"]}
	}
	return d, nil
}
