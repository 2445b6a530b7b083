package web

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"hearth/engine/access"
	"hearth/handlers"
	"hearth/handlers/heatapi"
)

func (s *Server) routes() *echo.Echo {
	e := echo.New()
	e.HTTPErrorHandler = s.fail
	e.IPExtractor = echo.ExtractIPDirect()
	e.Use(middleware.RecoverWithConfig(middleware.RecoverConfig{DisableStackAll: true, LogErrorFunc: s.panicked}))
	e.Use(s.harden, s.authenticate, s.limitSockets)

	e.Match([]string{http.MethodGet, http.MethodHead}, "/healthz", s.health)
	e.GET("/metrics", s.prometheus)
	e.GET("/signin", s.signInByLink)
	e.POST("/signin", s.signInByToken)
	e.POST("/signout", s.signOut)
	heatapi.New(s.Engine, s.config.PublicURL).Register(e)
	s.mountDashboard(e)
	return e
}

// health stays 200 on a full disk: reads and traffic go on, and a restart would mend nothing.
func (s *Server) health(c echo.Context) error {
	if s.Engine.Health() != nil {
		return c.String(http.StatusOK, "read-only: the data folder cannot be written\n")
	}
	return c.String(http.StatusOK, "ok\n")
}

func (s *Server) prometheus(c echo.Context) error {
	c.Response().Header().Set(echo.HeaderContentType, "text/plain; version=0.0.4; charset=utf-8")
	s.Metrics.WritePrometheus(c.Request().Context(), c.Response(), handlers.Principal(c).Project)
	return nil
}

// forMachines reports whether a request is for the API and not the dashboard.
func forMachines(r *http.Request) bool {
	return r.URL.Path == "/v1" || strings.HasPrefix(r.URL.Path, "/v1/") || r.URL.Path == "/metrics"
}

// fail answers a request whose handler gave an error.
func (s *Server) fail(err error, c echo.Context) {
	failure := handlers.Describe(err)
	if failure.Status == http.StatusInternalServerError {
		s.log.Error("request failed", "method", c.Request().Method, "route", c.Path(), "error", err)
	}
	switch {
	case c.Response().Committed:
		return
	case forMachines(c.Request()):
		err = heatapi.WriteFailure(c, failure)
	case failure.Status == http.StatusUnauthorized && access.From(c.Request().Context()).Name == "":
		err = s.askToSignIn(c, failure)
	default:
		err = errorPage(c, failure)
	}
	if err != nil {
		s.log.Debug("an error could not be sent", "error", err)
	}
}

func (s *Server) panicked(c echo.Context, err error, stack []byte) error {
	s.log.Error("handler panicked", "route", c.Path(), "error", err, "stack", string(stack))
	return err
}
