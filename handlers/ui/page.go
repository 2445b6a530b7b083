package ui

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/a-h/templ"
	"github.com/gorilla/websocket"
	"github.com/labstack/echo/v4"

	"hearth/engine"
	"hearth/engine/access"
	"hearth/handlers"
	"hearth/handlers/live"
	"hearth/views"
)

// A visit is a request for a page, over HTTP or from the live hub.
type visit struct {
	url.Values

	who   access.Principal
	stack string
}

// number reads a whole number from the query. What is not one counts as 0.
func (v visit) number(name string) int {
	n, _ := strconv.Atoi(v.Get(name))
	return max(n, 0)
}

// pageNumber is the page that the query asks for, counting from 0.
func (v visit) pageNumber() int { return max(v.number("page")-1, 0) }

// A page is what a visit comes to, and what would change it.
type page struct {
	title string
	body  templ.Component
	// shows is the snapshot that the page is of. With none, the page changes when the list of stacks does.
	shows *engine.Stack
	// every is set for a page that changes with time too.
	every time.Duration
}

type route struct {
	role  access.Role
	build func(ctx context.Context, v visit) (page, error)
}

func (r route) open(ctx context.Context, stack string, query url.Values) (page, error) {
	who := access.From(ctx)
	if err := who.Require(r.role); err != nil {
		return page{}, err
	}
	return r.build(ctx, visit{query, who, stack})
}

func (u *UI) servePage(c echo.Context) error {
	p, err := u.pages[c.Path()].open(c.Request().Context(), c.Param("stack"), c.QueryParams())
	if err != nil {
		return err
	}
	return Render(c, http.StatusOK, views.Document(p.title, views.Main(c.Request().URL.RequestURI(), p.body)))
}

// The server's middleware has checked the origin, and knows the public URL as this package does not.
var upgrader = websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}

// socket keeps a tab's page live. A plain GET tells a reconnecting tab that it is still signed in.
func (u *UI) socket(c echo.Context) error {
	who := handlers.Principal(c)
	if !websocket.IsWebSocketUpgrade(c.Request()) {
		c.Response().Header().Set(echo.HeaderXCSRFToken, who.CSRF)
		return c.NoContent(http.StatusNoContent)
	}
	conn, err := upgrader.Upgrade(c.Response(), c.Request(), nil)
	if err != nil {
		return nil //nolint:nilerr // Upgrade has answered
	}
	// Tabs share renderings, so those know a project and a role, and nobody's name or session.
	anyone := access.Principal{Project: who.Project, Role: who.Role, Name: "this session"}
	u.hub.Serve(access.With(c.Request().Context(), anyone), conn, func(address string) live.View {
		return live.View{Key: fmt.Sprintln(who.Project, who.Role, address), Render: u.renderer(c.Echo(), address)}
	})
	return nil
}

// renderer renders the page at an address for the hub. An address that is no page renders as nothing.
func (u *UI) renderer(e *echo.Echo, address string) func(context.Context) (string, func(context.Context)) {
	parsed, err := url.ParseRequestURI(address)
	found := e.NewContext(nil, nil)
	if err == nil {
		e.Router().Find(http.MethodGet, parsed.Path, found)
	}
	r, isPage := u.pages[found.Path()]
	return func(ctx context.Context) (string, func(context.Context)) {
		if !isPage {
			return "", func(ctx context.Context) { <-ctx.Done() }
		}
		listed := u.engine.Changed()
		text, p, err := renderLive(ctx, r, found.Param("stack"), parsed)
		if err != nil {
			failure := handlers.Describe(err)
			if failure.Status == http.StatusInternalServerError && ctx.Err() == nil {
				u.log.Error("a live page failed", "route", found.Path(), "error", err)
			}
			text, _ = markup(ctx, views.Main(address, views.Failure(failure.Status, failure.Message))) // it fails only once ctx has ended
			p = page{every: 5 * time.Second}
		}
		return text, func(ctx context.Context) { u.await(ctx, p, listed) }
	}
}

// renderLive runs outside any request, where a panic would otherwise end the server.
func renderLive(ctx context.Context, r route, stack string, address *url.URL) (text string, p page, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if p, err = r.open(ctx, stack, address.Query()); err != nil {
		return "", p, err
	}
	text, err = markup(ctx, views.Main(address.RequestURI(), p.body))
	return text, p, err
}

// await returns once a page may have changed.
func (u *UI) await(ctx context.Context, p page, listed <-chan struct{}) {
	if p.every > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, p.every)
		defer cancel()
	}
	if p.shows != nil && p.shows.Root.Deleted.IsZero() {
		if _, err := u.engine.Watch(ctx, *p.shows); err == nil {
			return
		}
	}
	select {
	case <-listed:
	case <-ctx.Done():
	}
}
