// Package ui serves the dashboard: its pages, the commands behind its buttons, and the editor's calls.
package ui

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"hearth/engine"
	"hearth/engine/access"
	"hearth/engine/metrics"
	"hearth/examples"
	"hearth/handlers"
	"hearth/handlers/live"
	"hearth/static"
)

// UI is the dashboard.
type UI struct {
	engine  *engine.Engine
	metrics *metrics.Sampler
	log     *slog.Logger
	hub     *live.Hub
	// pages holds each page by its route, for requests and for the websocket alike.
	pages    map[string]route
	index    atomic.Pointer[index]
	gallery  func() []examples.Example
	language func() language
}

// New makes the dashboard of an engine.
func New(e *engine.Engine, m *metrics.Sampler, log *slog.Logger) *UI {
	u := &UI{
		engine: e, metrics: m, log: log, hub: live.NewHub(),
		gallery: sync.OnceValue(examples.All), language: sync.OnceValue(func() language { return describe(e.Catalog()) }),
	}
	u.pages = map[string]route{
		"/":                       {access.Viewer, u.list},
		"/new":                    {access.Admin, u.examples},
		"/new/edit":               {access.Admin, newStack(editor)},
		"/new/plan":               {access.Admin, newStack(planner)},
		"/stacks/:stack":          {access.Viewer, u.ofStack(u.overview)},
		"/stacks/:stack/resource": {access.Viewer, u.ofStack(u.resource)},
		"/stacks/:stack/graph":    {access.Viewer, u.ofStack(dependencies)},
		"/stacks/:stack/events":   {access.Viewer, u.ofStack(u.events)},
		"/stacks/:stack/history":  {access.Viewer, u.ofStack(u.history)},
		"/stacks/:stack/edit":     {access.Admin, u.ofStack(u.editing(editor))},
		"/stacks/:stack/plan":     {access.Admin, u.ofStack(u.editing(planner))},
	}
	return u
}

// Register adds the dashboard's routes. The server's middleware has signed the user in, and has
// refused a viewer's POST, before any of them runs.
func (u *UI) Register(e *echo.Echo) {
	admin, operator := handlers.Need(access.Admin), handlers.Need(access.Operator)
	zipped := middleware.GzipWithConfig(middleware.GzipConfig{Level: 1})

	e.GET(static.Prefix+"*", echo.WrapHandler(static.Handler()))
	e.GET("/live", u.socket)
	for path := range u.pages {
		e.GET(path, u.servePage)
	}

	e.GET("/stacks/:stack/commands/:command", u.onStack(confirm), admin)
	e.POST("/stacks/:stack/commands/:command", u.onStack(u.command))
	e.POST("/stacks/:stack/scale", u.onStack(u.scale))
	e.POST("/stacks/:stack/protect", u.onStack(u.protect))
	e.GET("/stacks/:stack/signal", u.onStack(signalForm), operator)
	e.POST("/stacks/:stack/signal", u.onStack(u.signal))
	e.POST("/stacks/:stack/mark", u.onStack(u.mark), admin)
	e.GET("/stacks/:stack/value", u.onStack(wholeValue))
	e.GET("/stacks/:stack/export", u.onStack(u.export), admin)

	e.GET("/editor/language", func(c echo.Context) error { return c.JSON(http.StatusOK, u.language()) }, admin, zipped)
	e.GET("/editor/draft", u.startDraft, admin)
	e.POST("/editor/check", u.onDraft(u.check), admin)
	e.POST("/editor/preview", u.onDraft(u.preview), admin)
	e.POST("/editor/apply", u.onDraft(u.apply), admin)
	e.POST("/editor/rehearse", u.onDraft(u.rehearse), admin)
}

// Render answers with a component.
func Render(c echo.Context, status int, component templ.Component) error {
	text, err := markup(c.Request().Context(), component)
	if err != nil {
		return err
	}
	return c.HTML(status, text)
}

func markup(ctx context.Context, component templ.Component) (string, error) {
	text, err := templ.ToGoHTML(ctx, component)
	return string(text), err
}
