package ui

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"hearth/engine"
	"hearth/engine/fault"
	"hearth/engine/hot"
	"hearth/handlers"
	"hearth/views"
	"hearth/views/link"
)

// An edit is a draft that the browser has sent, with what the server adds to it.
type edit struct {
	Draft draft `json:"draft"`
	// Plan is the id of the plan that the user saw.
	Plan string `json:"plan"`

	// stack is nil for a new one, and stored is then empty.
	stack   *engine.Stack
	stored  hot.Source
	request engine.Request
}

// An answer is the outcome of a check, a preview or an apply. static/src/editor/protocol.ts explains its fields.
type answer struct {
	Problems []problem `json:"problems"`
	HTML     string    `json:"html"`
	Location string    `json:"location"`
	Merged   *draft    `json:"merged,omitzero"`

	view     templ.Component
	problems hot.Problems
}

type problem struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
	Warning bool   `json:"warning"`
}

// onDraft runs a step on the draft in a request. What is wrong with the draft is part of the answer.
func (u *UI) onDraft(step func(context.Context, *edit) (answer, error)) echo.HandlerFunc {
	return func(c echo.Context) error {
		ctx := c.Request().Context()
		e, err := readEdit(c)
		if err != nil {
			return err
		}
		var a answer
		if err = u.prepare(c, e); err == nil {
			a, err = step(ctx, e)
		}
		if problems, are := errors.AsType[hot.Problems](err); are {
			a.problems = problems
		} else if refused(err) || (err != nil && handlers.Describe(err).Status == http.StatusForbidden) {
			a.problems = hot.Problems{{Message: err.Error()}}
		} else if err != nil {
			return err
		}
		return a.send(c, placesOf(e.request.Source, e.Draft.Files))
	}
}

func (a answer) send(c echo.Context, shown places) (err error) {
	for _, p := range a.problems {
		at := shown.find(p.Position)
		a.Problems = append(a.Problems, problem{at.File, at.Line, at.Column, p.Message, p.Warning})
	}
	if a.view != nil {
		if a.HTML, err = markup(c.Request().Context(), a.view); err != nil {
			return err
		}
	}
	return reply(c, a)
}

// maxFiles bounds a draft, as the editor does.
const maxFiles = 2000

func readEdit(c echo.Context) (*edit, error) {
	body, err := io.ReadAll(c.Request().Body)
	if err != nil {
		return nil, err
	}
	var e edit
	if err := json.Unmarshal(body, &e); err != nil {
		return nil, fault.New(fault.Invalid, "the request is not a draft")
	}
	if len(e.Draft.Files) > maxFiles {
		return nil, fault.New(fault.Invalid, "the draft has more than the limit of %d files", maxFiles)
	}
	return &e, nil
}

func reply(c echo.Context, value any) error {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return c.JSONBlob(http.StatusOK, text)
}

// prepare finds a draft's stack and the revision that it came from, and makes the engine's request.
func (u *UI) prepare(c echo.Context, e *edit) (err error) {
	who, rehearsal := handlers.Principal(c), e.Draft.Settings["rehearsal"] != ""
	if e.Draft.Stack != "" {
		s, err := u.find(who.Project, e.Draft.Stack)
		if err != nil {
			return err
		}
		e.stack, e.Draft.Stack, rehearsal = &s, s.ID, s.Root.Rehearsal != nil
		e.stored = u.versionAt(c.Request().Context(), s, e.Draft.From).Source
	}
	e.request, err = e.Draft.request(e.stored, rehearsal)
	e.request.Project, e.request.Actor = who.Project, who.Name
	return err
}

// versionAt reads a revision. The current one stands in for one that is too old to be kept.
func (u *UI) versionAt(ctx context.Context, s engine.Stack, number int) version {
	if number != s.Revision {
		if revision, err := u.engine.Revision(ctx, s, number); err == nil {
			return versionOf(revision)
		}
	}
	return versionOf(s.Tree.Current().Revision)
}

func (u *UI) check(ctx context.Context, e *edit) (answer, error) {
	bundle, problems := u.engine.Check(ctx, e.request)
	a := answer{problems: problems}
	if bundle != nil {
		a.view = views.Parameters(form(bundle, e.stored, problems))
	}
	if e.overtaken() {
		message := fmt.Sprintf("%s changed this stack after this draft began; Preview shows both changes", e.stack.Tree.Current().Actor)
		a.problems = append(slices.Clone(a.problems), hot.Problem{Message: message, Warning: true})
	}
	return a, nil
}

func (e *edit) overtaken() bool { return e.stack != nil && e.stack.Revision != e.Draft.Base }

func (u *UI) preview(ctx context.Context, e *edit) (answer, error) {
	if e.overtaken() {
		return u.conflict(ctx, e), nil
	}
	preview, err := u.engine.Plan(ctx, e.request)
	if err != nil {
		return answer{}, err
	}
	return answer{view: views.PlanView(e.plan(preview))}, nil
}

// apply carries out the plan that the user saw. If that is stale, the answer is the new one.
func (u *UI) apply(ctx context.Context, e *edit) (answer, error) {
	if e.Plan == "" {
		return answer{}, fault.New(fault.Invalid, "preview the draft before applying it")
	}
	r := e.request
	r.Plan = e.Plan
	s, err := u.engine.Apply(ctx, r)
	switch {
	case err == nil:
		return answer{Location: link.Stack(s.Name, "")}, nil
	case !hasKind(err, fault.StalePlan):
		return answer{}, err
	case e.stack != nil:
		if *e.stack, err = u.find(r.Project, r.Stack); err != nil {
			return answer{}, err
		}
	}
	return u.preview(ctx, e)
}

func (u *UI) rehearse(ctx context.Context, e *edit) (a answer, err error) {
	if e.stack == nil {
		return a, fault.New(fault.Invalid, "there is no stack to copy; create this one as a rehearsal")
	}
	r := e.request
	r.Name = cmp.Or(strings.TrimSpace(e.Draft.Settings["copy"]), u.freeName(r.Project, e.stack.Name+"-rehearsal"))
	if r.Rehearsal, err = e.Draft.Settings.rehearsal(); err != nil {
		return a, err
	}
	copied, err := u.engine.Rehearse(ctx, r)
	if err != nil {
		return a, err
	}
	return answer{Location: link.Stack(copied.Name, "")}, nil
}

func (u *UI) conflict(ctx context.Context, e *edit) answer {
	current := e.stack.Tree.Current().Revision
	base, theirs := u.versionAt(ctx, *e.stack, e.Draft.Base), versionOf(current)
	c := views.Conflict{
		Base: e.Draft.Base, Current: current,
		Theirs: compare(base, theirs), Mine: compare(base, version{e.request.Source, e.request.Options}),
	}
	onto := draftOf(theirs)
	onto.Base, onto.From = current.Number, current.Number
	var a answer
	if merged, ok := merge(draftOf(base), e.Draft, onto); ok {
		a.Merged, c.Mergeable = &merged, true
	}
	a.view = views.ConflictView(c)
	return a
}
