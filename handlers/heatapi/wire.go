package heatapi

import (
	"bufio"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"iter"
	"net/http"
	"sync"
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

// stream is a JSON array whose items are made as they are written, so that a long one is never held whole.
type stream[T any] iter.Seq[T]

// MarshalJSONTo writes the array.
func (s stream[T]) MarshalJSONTo(enc *jsontext.Encoder) error {
	if err := enc.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	var item T
	for item = range s {
		if err := json.MarshalEncode(enc, &item); err != nil {
			return err
		}
	}
	return enc.WriteToken(jsontext.EndArray)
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

// writers make the chunks of a long answer large, which saves system calls at both ends.
var writers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 64<<10) }}

func send(c echo.Context, status int, body any) error {
	if m, ok := body.(*hot.Map); ok {
		return c.JSONBlob(status, hot.JSON(m))
	}
	c.Response().Header().Set(echo.HeaderContentType, echo.MIMEApplicationJSON)
	c.Response().WriteHeader(status)
	out := writers.Get().(*bufio.Writer)
	defer writers.Put(out)
	defer out.Reset(nil)
	out.Reset(c.Response())
	return cmp.Or(json.MarshalWrite(out, body, writeOptions), out.Flush())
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
