package heatapi

import (
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"hearth/engine/hot"
)

// MaxSignalBytes bounds a signal's body, which is kept in an event.
const MaxSignalBytes = 1 << 20

func signal(c *call) error {
	if _, err := c.find(); err != nil {
		return err
	}
	data, err := signalBody(c)
	if err != nil {
		return err
	}
	outcome, err := c.engine.Signal(c.Request().Context(), c.stack, c.param("resource"), c.who.Name, data)
	return signalled(c, outcome, err)
}

// signalSigned needs no token: the key in its path can do this one thing.
func (a *API) signalSigned(c echo.Context) error {
	data, err := signalBody(c)
	if err != nil {
		return err
	}
	outcome, err := a.engine.SignalSigned(c.Request().Context(), c.Param("key"), data)
	return signalled(c, outcome, err)
}

func signalBody(c echo.Context) (data any, err error) {
	c.Request().Body = http.MaxBytesReader(c.Response().Writer, c.Request().Body, MaxSignalBytes)
	text, err := readAll(c)
	if err != nil || len(text) == 0 {
		return data, err
	}
	if data, err = hot.ParseJSON(text); err != nil {
		return nil, badRequest("a signal's body must be JSON or empty: %v", err)
	}
	return data, nil
}

// signalled answers null, as Heat does, and tells the outcome in a header.
func signalled(c echo.Context, outcome string, err error) error {
	if err != nil {
		return err
	}
	const most = 500
	c.Response().Header().Set("X-Signal-Outcome", url.QueryEscape(outcome[:min(most, len(outcome))]))
	return send(c, http.StatusOK, nil)
}
