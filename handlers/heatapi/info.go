package heatapi

import (
	"net/http"
	"os"
	"time"

	"github.com/labstack/echo/v4"

	"hearth/engine/hot"
	"hearth/handlers"
)

// Versions answers version discovery. Links lead to publicURL, unless that is empty.
func Versions(c echo.Context, publicURL string) error {
	return send(c, http.StatusMultipleChoices, object{"versions": []object{
		{"id": "v1.0", "status": "CURRENT", "links": []link{{origin(c, publicURL) + "/v1/", "self"}}},
	}})
}

func buildInfo(c *call) error {
	build := object{"revision": "hearth " + handlers.Version()}
	return c.ok(object{"api": build, "engine": build})
}

// services lists the one engine that there is.
func (a *API) services(c *call) error {
	const layout = "2006-01-02T15:04:05.000000"
	host, err := os.Hostname()
	if err != nil {
		return err
	}
	status := "up"
	if a.engine.Health() != nil {
		status = "down"
	}
	return c.ok(hot.NewMap("services", []any{hot.NewMap(
		"id", a.id, "binary", "hearth", "engine_id", a.id, "host", host, "hostname", host, "topic", "engine", "report_interval", 0,
		"created_at", a.started.UTC().Format(layout), "updated_at", time.Now().UTC().Format(layout), "deleted_at", nil, "status", status,
	)}))
}
