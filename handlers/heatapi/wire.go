package heatapi

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"hearth/engine/fault"
	"hearth/engine/hot"
	"hearth/handlers"
)

// object is the outside of an answer. A hot value inside one goes through plain.
type object = map[string]any

type link struct {
	Href string `json:"href"`
	Rel  string `json:"rel"`
}

// stamp is a time as Heat writes it, and null when it is zero.
type stamp time.Time

// MarshalJSONTo writes the time to the second, in UTC.
func (s stamp) MarshalJSONTo(enc *jsontext.Encoder) error {
	if time.Time(s).IsZero() {
		return enc.WriteToken(jsontext.Null)
	}
	return enc.WriteValue(append(time.Time(s).UTC().AppendFormat(append(enc.AvailableBuffer(), '"'), time.RFC3339), '"'))
}

// plain writes a hot value for a client, with its secrets masked. A *hot.Map's own JSON would reveal them.
func plain(v any) jsontext.Value { return hot.JSON(v) }

// orNull makes null of a zero value.
func orNull[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

var writeOptions = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

func send(c echo.Context, status int, body any) error {
	if m, ok := body.(*hot.Map); ok {
		return c.JSONBlob(status, hot.JSON(m))
	}
	c.Response().Header().Set(echo.HeaderContentType, echo.MIMEApplicationJSON)
	c.Response().WriteHeader(status)
	return json.MarshalWrite(c.Response(), body, writeOptions)
}

func (c *call) ok(body any) error { return send(c, http.StatusOK, body) }

// WriteFailure sends an error in Heat's form.
func WriteFailure(c echo.Context, f handlers.Failure) error {
	if f.Status == http.StatusUnauthorized {
		c.Response().Header().Set(echo.HeaderWWWAuthenticate, "Bearer")
	}
	return send(c, f.Status, hot.NewMap(
		"code", f.Status, "title", http.StatusText(f.Status), "explanation", f.Message,
		"error", hot.NewMap("type", f.Kind, "message", f.Message, "traceback", nil),
	))
}

func badRequest(format string, args ...any) error {
	return fault.New(fault.Invalid, format, args...).Named("HTTPBadRequest")
}

func notSupported(format string, args ...any) error {
	return fault.New(fault.Invalid, format, args...).Named("NotSupported")
}

func notFound(format string, args ...any) error { return fault.New(fault.NotFound, format, args...) }

// notFoundAs is for the few calls whose 404 has another error.type in Heat.
func notFoundAs(kind, format string, args ...any) error {
	return fault.New(fault.NotFound, format, args...).Named(kind)
}
