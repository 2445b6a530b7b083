package web

import (
	"cmp"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/gorilla/websocket"
	"github.com/labstack/echo/v4"

	"hearth/engine"
	"hearth/engine/access"
	"hearth/engine/fault"
	"hearth/handlers"
	"hearth/handlers/heatapi"
)

// authenticate finds out who is asking. Every route needs someone, unless public says otherwise.
func (s *Server) authenticate(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		if reads(r) && c.Path() == "/" && strings.HasPrefix(r.Header.Get(echo.HeaderAccept), echo.MIMEApplicationJSON) {
			return heatapi.Versions(c, s.config.PublicURL)
		}
		if public(c.Path()) {
			return next(c)
		}
		p, err := s.identify(c)
		if err != nil {
			return err
		}
		c.SetRequest(r.WithContext(access.With(r.Context(), p)))
		if !reads(r) {
			if err := mayWrite(c, p); err != nil {
				return err
			}
		}
		return next(c)
	}
}

func public(route string) bool {
	return route == "/healthz" || route == "/signin" || strings.HasPrefix(route, "/static/") || strings.HasPrefix(route, engine.SignalPath)
}

// mayWrite holds for every request that is not a read, whatever its handler asks besides.
func mayWrite(c echo.Context, p access.Principal) error {
	if p.CSRF != "" {
		sent := c.Request().Header.Get(echo.HeaderXCSRFToken)
		if sent == "" {
			sent = c.Request().PostFormValue("csrf")
		}
		if subtle.ConstantTimeCompare([]byte(sent), []byte(p.CSRF)) != 1 {
			return fault.New(fault.Forbidden, "this page belongs to an earlier session; reload it")
		}
	}
	if c.Path() == "/signout" {
		return nil
	}
	return p.Require(access.Operator)
}

func (s *Server) identify(c echo.Context) (p access.Principal, err error) {
	r := c.Request()
	token := r.Header.Get("X-Auth-Token")
	if bearer, found := strings.CutPrefix(r.Header.Get(echo.HeaderAuthorization), "Bearer "); found && forMachines(r) {
		token = cmp.Or(token, bearer)
	}
	if token != "" {
		err = s.attempts.try(c, token, func() (err error) {
			p, err = s.Gate.CheckToken(r.Context(), token)
			return err
		})
		return p, err
	}
	if forMachines(r) {
		return p, fmt.Errorf("%w: send one in X-Auth-Token; `hearth token create` makes one", access.ErrUnknown)
	}
	cookie, err := r.Cookie(s.cookie(r, "").Name)
	if err != nil {
		return p, access.ErrUnknown
	}
	return s.Gate.CheckSession(r.Context(), cookie.Value)
}

// cookie has the port in its name, since browsers share cookies between the ports of one host.
func (s *Server) cookie(r *http.Request, session string) *http.Cookie {
	return &http.Cookie{ //nolint:gosec // it is Secure wherever the browser uses TLS
		Name: "hearth_session_" + s.URL[strings.LastIndex(s.URL, ":")+1:], Value: session, Path: "/",
		MaxAge: int(s.config.SessionLifetime.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: s.scheme(r) == "https" || (r.Header.Get(echo.HeaderXForwardedProto) == "https"),
	}
}

func (s *Server) signInByLink(c echo.Context) error {
	link := c.QueryParam("link")
	if link == "" {
		return signInPage(c, http.StatusOK, "", localPath(c.QueryParam("next")))
	}
	return s.signIn(c, link, "/", "That link has been used or has expired. Run `hearth login` for another.")
}

func (s *Server) signInByToken(c echo.Context) error {
	const maxForm = 1 << 20
	c.Request().Body = http.MaxBytesReader(c.Response().Writer, c.Request().Body, maxForm)
	secret := strings.TrimSpace(c.FormValue("token"))
	if _, link, pasted := strings.Cut(secret, access.LinkPath); pasted {
		secret = link
	}
	return s.signIn(c, secret, localPath(c.FormValue("next")), "That token is not valid.")
}

func (s *Server) signIn(c echo.Context, secret, next, refusal string) error {
	err := s.attempts.try(c, secret, func() error {
		session, err := s.Gate.SignIn(c.Request().Context(), secret, s.config.SessionLifetime)
		if err == nil {
			c.SetCookie(s.cookie(c.Request(), session))
		}
		return err
	})
	if err == nil {
		return c.Redirect(http.StatusSeeOther, next)
	}
	failure := handlers.Describe(err)
	if errors.Is(err, access.ErrUnknown) {
		// Someone who opens their link a second time is still signed in.
		if _, err := s.identify(c); err == nil && reads(c.Request()) {
			return c.Redirect(http.StatusSeeOther, next)
		}
		failure.Message = refusal
	}
	return signInPage(c, failure.Status, failure.Message, next)
}

func (s *Server) signOut(c echo.Context) error {
	if err := s.Gate.SignOut(c.Request().Context(), handlers.Principal(c)); err != nil {
		return err
	}
	gone := s.cookie(c.Request(), "")
	gone.MaxAge = -1
	c.SetCookie(gone)
	return c.Redirect(http.StatusSeeOther, "/signin")
}

// askToSignIn shows the sign-in page in the place of a whole page. A script's request gets the status alone.
func (s *Server) askToSignIn(c echo.Context, failure handlers.Failure) error {
	r := c.Request()
	if !reads(r) || r.Header.Get("HX-Request") != "" || websocket.IsWebSocketUpgrade(r) {
		return c.String(failure.Status, "You are signed out. Sign in again to go on.")
	}
	return signInPage(c, failure.Status, "", localPath(r.URL.RequestURI()))
}

// localPath keeps a redirect on this server.
func localPath(next string) string {
	if _, err := url.Parse(next); err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(next, `\`) {
		return "/"
	}
	return next
}
