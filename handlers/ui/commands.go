package ui

import (
	"errors"
	"mime"
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"hearth/engine"
	"hearth/engine/access"
	"hearth/engine/fault"
	"hearth/engine/hot"
	"hearth/handlers"
	"hearth/views"
	"hearth/views/link"
)

// onStack finds the stack that a command is for. The engine's refusal of a command is
// an ordinary outcome on a page, so it is answered with a message and not as a failed request.
func (u *UI) onStack(handle func(echo.Context, engine.Stack) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		s, err := u.find(handlers.Principal(c).Project, c.Param("stack"))
		if err != nil {
			return err
		}
		if err = handle(c, s); refused(err) {
			return Render(c, http.StatusOK, views.Done("bad", err.Error()))
		}
		return err
	}
}

func refused(err error) bool {
	if err == nil {
		return false
	}
	status := handlers.Describe(err).Status
	return status == http.StatusBadRequest || status == http.StatusConflict
}

func hasKind(err error, kind string) bool {
	f, is := errors.AsType[*fault.Error](err)
	return is && f.Kind == kind
}

// done answers a command that has been carried out, unless err says otherwise.
func done(c echo.Context, message string, err error) error {
	if err != nil {
		return err
	}
	return Render(c, http.StatusOK, views.Done("ok", message))
}

var roles = map[engine.Command]access.Role{
	engine.Pause: access.Operator, engine.Continue: access.Operator,
	engine.Cancel: access.Admin, engine.RollBack: access.Admin, engine.Retry: access.Admin, engine.Check: access.Admin,
	engine.Suspend: access.Admin, engine.Resume: access.Admin, engine.Delete: access.Admin, engine.Abandon: access.Admin,
}

func confirm(c echo.Context, s engine.Stack) error {
	command := engine.Command(c.Param("command"))
	if command != engine.Suspend && command != engine.Delete && command != engine.Abandon {
		return echo.ErrNotFound
	}
	return Render(c, http.StatusOK, views.Confirm(stackView(s), command))
}

func (u *UI) command(c echo.Context, s engine.Stack) error {
	who, command := handlers.Principal(c), engine.Command(c.Param("command"))
	role, known := roles[command]
	if !known {
		return echo.ErrNotFound
	}
	if err := who.Require(role); err != nil {
		return err
	}
	ends := command == engine.Delete || command == engine.Abandon
	if ends && c.FormValue("name") != s.Name {
		return fault.New(fault.Invalid, "that is not the stack's name, so nothing was done")
	}
	err := u.engine.Do(c.Request().Context(), s, who.Name, command)
	if ends && err == nil {
		c.Response().Header().Set("HX-Location", `{"path": "/", "source": "#page", "target": "#page", "select": "#page", "swap": "outerMorph"}`)
	}
	return done(c, "", err)
}

func scaleRequest(c echo.Context) (r engine.ScaleRequest, err error) {
	r.Force = c.QueryParam("force") != ""
	if name := c.QueryParam("remove"); name != "" {
		r.Remove = []string{name}
		return r, nil
	}
	field, target := "size", &r.Size
	if c.QueryParam("change") != "" {
		field, target = "change", &r.Change
	}
	n, err := strconv.Atoi(c.FormValue(field))
	if err != nil {
		return r, fault.New(fault.Invalid, "the %s must be a whole number", field)
	}
	*target = &n
	return r, nil
}

// scale acts at once on + and -. A typed size or a named member is previewed first, if members would go.
func (u *UI) scale(c echo.Context, root engine.Stack) error {
	path := c.QueryParam("path")
	group, holder, err := locate(root, path)
	if err != nil {
		return err
	}
	request, err := scaleRequest(c)
	if err != nil {
		return err
	}
	again := func(flag string) string {
		return link.Stack(root.ID, "scale", "path", path, "size", c.FormValue("size"), "change", c.QueryParam("change"), "remove", c.QueryParam("remove"), flag, "1")
	}
	if request.Change == nil && !request.Force && c.QueryParam("sure") == "" {
		scaled, err := u.engine.PlanScale(holder, group.Name, request)
		if err != nil {
			return err
		}
		if len(scaled.Delete) > 0 {
			return Render(c, http.StatusOK, views.ConfirmScaleIn(path, again("sure"), scaled))
		}
	}
	_, err = u.engine.Scale(c.Request().Context(), holder, group.Name, handlers.Principal(c).Name, request)
	if hasKind(err, fault.Vetoed) {
		return Render(c, http.StatusOK, views.Veto(again("force"), err.Error()))
	}
	return done(c, "", err)
}

func (u *UI) protect(c echo.Context, root engine.Stack) error {
	member, group, err := locate(root, c.QueryParam("path"))
	if err != nil {
		return err
	}
	return done(c, "", u.engine.Protect(c.Request().Context(), group, member.Name, handlers.Principal(c).Name, c.QueryParam("on") != ""))
}

func (u *UI) mark(c echo.Context, root engine.Stack) error {
	r, holder, err := locate(root, c.QueryParam("path"))
	if err != nil {
		return err
	}
	return done(c, "", u.engine.Mark(c.Request().Context(), holder, r.Name, c.QueryParam("on") != "", "marked by "+handlers.Principal(c).Name))
}

func signalForm(c echo.Context, root engine.Stack) error {
	return Render(c, http.StatusOK, views.SignalForm(stackView(root), c.QueryParam("path")))
}

func (u *UI) signal(c echo.Context, root engine.Stack) error {
	r, holder, err := locate(root, c.QueryParam("path"))
	if err != nil {
		return err
	}
	var body any
	if hook := c.QueryParam("hook"); hook != "" {
		body = hot.NewMap("unset_hook", hook)
	} else if text := strings.TrimSpace(c.FormValue("body")); text != "" {
		if body, err = hot.ParseJSON([]byte(text)); err != nil {
			return fault.New(fault.Invalid, "the body is not JSON: %v", err)
		}
	}
	outcome, err := u.engine.Signal(c.Request().Context(), holder, r.Name, handlers.Principal(c).Name, body)
	return done(c, outcome, err)
}

func (u *UI) export(c echo.Context, s engine.Stack) error {
	c.Response().Header().Set(echo.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": s.Name + ".json"}))
	return c.JSONBlob(http.StatusOK, hot.JSON(hot.Reveal(u.engine.Export(s))))
}
