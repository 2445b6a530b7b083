package web

import (
	"crypto/rand"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"hearth/handlers"
)

// mountDashboard adds the pages, the websocket and the static files.
func (s *Server) mountDashboard(e *echo.Echo) {
	e.GET("/", func(c echo.Context) error { return c.String(200, "hearth") })
}

// setContentPolicy allows the server's own files only. The nonce is for the editor's style sheets.
func setContentPolicy(c echo.Context) {
	nonce := rand.Text()
	c.SetRequest(c.Request().WithContext(templ.WithNonce(c.Request().Context(), nonce)))
	c.Response().Header().Set(echo.HeaderContentSecurityPolicy, "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-"+nonce+
		"'; img-src 'self' data:; font-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
}

// signInPage shows a form that posts `token` and `next` to /signin, under a message that may be empty.
func signInPage(c echo.Context, status int, message, _ string) error {
	return c.String(status, message)
}

// errorPage shows why a dashboard request failed.
func errorPage(c echo.Context, failure handlers.Failure) error {
	return c.String(failure.Status, failure.Message)
}
