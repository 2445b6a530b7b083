// Package heatapi serves Heat's v1 API, and hearth's additions to it.
package heatapi

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"hearth/engine"
	"hearth/handlers"
)

// API is the handlers of the API.
type API struct{}

// New makes the handlers.
func New(*engine.Engine, string) *API { return &API{} }

// Register adds the routes.
func (a *API) Register(*echo.Echo) {}

// Versions answers version discovery.
func Versions(c echo.Context, _ string) error { return c.NoContent(http.StatusMultipleChoices) }

// WriteFailure sends an error.
func WriteFailure(c echo.Context, f handlers.Failure) error { return c.String(f.Status, f.Message) }
