// Package handlers holds what all HTTP handlers share: who is asking, and what an error means in HTTP.
package handlers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"hearth/engine/access"
	"hearth/engine/fault"
	"hearth/engine/hot"
)

// Principal is who the request comes from.
func Principal(c echo.Context) access.Principal { return access.From(c.Request().Context()) }

// Need is middleware that refuses those who lack a role.
func Need(role access.Role) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if err := Principal(c).Require(role); err != nil {
				return err
			}
			return next(c)
		}
	}
}

// Failure is an error as a client is told it.
type Failure struct {
	Status int
	// Kind is Heat's error.type.
	Kind    string
	Message string
}

var faults = map[fault.Code]Failure{
	fault.Invalid:     {Status: http.StatusBadRequest, Kind: "StackValidationFailed"},
	fault.Forbidden:   {Status: http.StatusForbidden, Kind: "Forbidden"},
	fault.NotFound:    {Status: http.StatusNotFound, Kind: "EntityNotFound"},
	fault.Conflict:    {Status: http.StatusConflict, Kind: "ActionInProgress"},
	fault.Unavailable: {Status: http.StatusServiceUnavailable, Kind: "ServiceUnavailable"},
}

// Describe maps an error to a status and a message. The text of an unexpected error is left for the log.
func Describe(err error) Failure {
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		message := fmt.Sprintf("the request is larger than the limit of %d MiB", large.Limit>>20)
		return Failure{http.StatusRequestEntityTooLarge, "RequestLimitExceeded", message}
	}
	if f, ok := errors.AsType[*fault.Error](err); ok {
		return Failure{faults[f.Code].Status, cmp.Or(f.Kind, faults[f.Code].Kind), err.Error()}
	}
	if problem, ok := errors.AsType[hot.Problem](err); ok {
		return Failure{http.StatusBadRequest, cmp.Or(problem.Kind, faults[fault.Invalid].Kind), err.Error()}
	}
	if plain, ok := errors.AsType[*echo.HTTPError](err); ok {
		return Failure{plain.Code, "HTTP" + strings.ReplaceAll(http.StatusText(plain.Code), " ", ""), fmt.Sprint(plain.Message)}
	}
	switch {
	case errors.Is(err, access.ErrUnknown):
		return Failure{http.StatusUnauthorized, "NotAuthenticated", err.Error()}
	case errors.Is(err, context.Canceled):
		return Describe(fault.New(fault.Unavailable, "the request was cut short, or the server is stopping"))
	}
	return Failure{http.StatusInternalServerError, "InternalError", "the server failed; its log has the cause"}
}
