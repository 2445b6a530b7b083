package web

import (
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/gorilla/websocket"
	"github.com/labstack/echo/v4"

	"hearth/engine/fault"
	"hearth/handlers"
)

// harden sets the protective headers, and refuses requests that another site could have caused.
func (s *Server) harden(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r, header := c.Request(), c.Response().Header()
		header.Set(echo.HeaderXContentTypeOptions, "nosniff")
		header.Set(echo.HeaderCacheControl, "no-store")
		if !forMachines(r) {
			header.Set(echo.HeaderReferrerPolicy, "same-origin")
			header.Set(echo.HeaderXFrameOptions, "DENY")
			header.Set("Cross-Origin-Opener-Policy", "same-origin")
			setContentPolicy(c)
		}
		if err := s.checkSite(r); err != nil {
			return err
		}
		if r.ContentLength > MaxBodyBytes {
			return &http.MaxBytesError{Limit: MaxBodyBytes}
		}
		c.Request().Body = http.MaxBytesReader(c.Response().Writer, r.Body, MaxBodyBytes)
		return next(c)
	}
}

func (s *Server) checkSite(r *http.Request) error {
	if !s.ownHost(r.Host) {
		return fault.New(fault.Forbidden, "this server does not answer to the name %q; if it should, start it with --public-url", r.Host)
	}
	if reads(r) && !websocket.IsWebSocketUpgrade(r) {
		return nil
	}
	// Ports count: a member's page on this same host is another site.
	origin := r.Header.Get(echo.HeaderOrigin)
	if origin == "" || strings.EqualFold(origin, s.PublicURL) || strings.EqualFold(origin, s.scheme(r)+"://"+r.Host) {
		return nil
	}
	return fault.New(fault.Forbidden, "requests from pages at %q are refused", origin)
}

func (s *Server) scheme(r *http.Request) string {
	if r.TLS != nil || (strings.HasPrefix(s.PublicURL, "https:") && strings.EqualFold(hostname(r.Host), urlHostname(s.PublicURL))) {
		return "https"
	}
	return "http"
}

// ownHost guards against DNS rebinding. That takes a name, so every bare address is let through.
func (s *Server) ownHost(host string) bool {
	name := hostname(host)
	if net.ParseIP(name) != nil || strings.EqualFold(name, "localhost") {
		return true
	}
	return strings.EqualFold(name, urlHostname(s.PublicURL)) || strings.EqualFold(name, urlHostname(s.URL))
}

func hostname(host string) string { return (&url.URL{Host: host}).Hostname() }

func urlHostname(address string) string {
	_, host, _ := strings.Cut(address, "://")
	return hostname(host)
}

func reads(r *http.Request) bool { return r.Method == http.MethodGet || r.Method == http.MethodHead }

// limitSockets counts websockets, and ends a socket's context when its token or session ends.
func (s *Server) limitSockets(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if !websocket.IsWebSocketUpgrade(c.Request()) {
			return next(c)
		}
		select {
		case s.sockets <- struct{}{}:
			defer func() { <-s.sockets }()
		default:
			return echo.NewHTTPError(http.StatusTooManyRequests, "the server has as many live pages open as --max-websockets allows")
		}
		ctx, cancel := s.Gate.WhileValid(c.Request().Context(), handlers.Principal(c))
		defer cancel()
		c.SetRequest(c.Request().WithContext(ctx))
		return next(c)
	}
}
