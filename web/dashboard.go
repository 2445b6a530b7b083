package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"hearth/handlers"
	"hearth/handlers/ui"
	"hearth/views"
)

// mountDashboard adds the pages, the websocket and the static files.
func (s *Server) mountDashboard(e *echo.Echo) {
	ui.New(s.Engine, s.Metrics, s.log).Register(e)
}

// setContentPolicy allows the server's own files only: no inline script or style, and no other host.
func setContentPolicy(c echo.Context) {
	c.Response().Header().Set(echo.HeaderContentSecurityPolicy, "default-src 'none'; script-src 'self'; style-src 'self'; "+
		"img-src 'self'; font-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
}

// signInPage shows a form that posts `token` and `next` to /signin, under a message that may be empty.
func signInPage(c echo.Context, status int, message, next string) error {
	return ui.Render(c, status, views.Outside("Sign in", views.SignIn(message, next)))
}

// errorPage shows why a dashboard request failed.
func errorPage(c echo.Context, failure handlers.Failure) error {
	title, body := http.StatusText(failure.Status), views.Failure(failure.Status, failure.Message)
	if handlers.Principal(c).Name == "" {
		return ui.Render(c, failure.Status, views.Outside(title, body))
	}
	return ui.Render(c, failure.Status, views.Document(title, views.Main("", body)))
}
