package hardening

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hearth/engine/access"
	"hearth/web"
	"hearth/web/webtest"
)

func TestALinkSignsInOnce(t *testing.T) {
	s := start(t)
	link, first, second := s.Link(access.Admin), newBrowser(t, s), newBrowser(t, s)
	equal(t, "before", first.open("/").Status, http.StatusUnauthorized)
	equal(t, "as a token", webtest.NewClient(t, s.Endpoint, link[strings.Index(link, "=")+1:]).Call("GET", "/stacks", nil).Status, http.StatusUnauthorized)
	equal(t, "the link", first.open(link).Header.Get("Location"), "/")
	equal(t, "HttpOnly", first.cookie.HttpOnly, true)
	equal(t, "SameSite", first.cookie.SameSite, http.SameSiteLaxMode)
	equal(t, "again, in the same browser", first.open(link).Status, http.StatusSeeOther)
	equal(t, "again, in another", second.open(link).Status, http.StatusUnauthorized)
	equal(t, "the API takes no cookie", first.open("/v1/admin/stacks").Status, http.StatusUnauthorized)
	s.Restart()
	equal(t, "after a restart", first.open("/").Status, http.StatusOK)
}

func TestSignInLeadsOnlyToThisServer(t *testing.T) {
	b := newBrowser(t, start(t))
	for next, want := range map[string]string{"/new?a=b": "/new?a=b", "//other.invalid": "/", `/\other.invalid`: "/", "/\t/other.invalid": "/", "https://other.invalid": "/"} {
		equal(t, next, b.signIn(webtest.Token, next).Header.Get("Location"), want)
	}
}

func TestSignOutEndsTheSessionAndNeedsItsOwnPage(t *testing.T) {
	s := start(t)
	b, other := signedIn(t, s, access.Viewer), signedIn(t, s, access.Viewer)
	kept, form := b.cookie.Name+"="+b.cookie.Value, "csrf="+b.csrf()
	equal(t, "no CSRF token", b.send("POST", "/signout", "").Status, http.StatusForbidden)
	equal(t, "another session's", b.send("POST", "/signout", "csrf="+other.csrf()).Status, http.StatusForbidden)
	for _, origin := range []string{"http://127.0.0.1:1", "http://other.invalid", "null"} {
		equal(t, origin, b.send("POST", "/signout", form, "Origin", origin).Status, http.StatusForbidden)
		equal(t, origin, newBrowser(t, s).signIn(webtest.Token, "/", "Origin", origin).Status, http.StatusForbidden)
	}
	equal(t, "sign-out", b.send("POST", "/signout", form, "Origin", s.URL).Status, http.StatusSeeOther)
	equal(t, "a copy of its cookie", newBrowser(t, s).open("/", "Cookie", kept).Status, http.StatusUnauthorized)
	equal(t, "the other session", other.open("/").Status, http.StatusOK)
}

func TestOnlyTheServersOwnNamesAreAnswered(t *testing.T) {
	const public = "https://hearth.invalid"
	s := start(t, func(c *web.Config) { c.PublicURL = public + "/" })
	b := newBrowser(t, s)
	for host, want := range map[string]int{"localhost:1": 200, "[::1]:8004": 200, "HEARTH.invalid": 200, "other.invalid": 403, "localhost.other.invalid": 403} {
		equal(t, host, b.open("/healthz", "Host", host).Status, want)
	}
	discovery := b.open("/", "Accept", "application/json")
	equal(t, "discovery", fmt.Sprint(discovery.Status, " ", discovery.String("versions", 0, "links", 0, "href")), "300 "+public+"/v1/")
	equal(t, "links", strings.HasPrefix(s.Link(access.Admin), public+"/signin"), true)
	equal(t, "through a proxy", b.signIn(webtest.Token, "/", "Host", "hearth.invalid", "Origin", public).Status, http.StatusSeeOther)
	equal(t, "its cookie is secure", b.cookie.Secure, true)
}

func TestTLSServesWithSecureCookies(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // for its certificate, which is for 127.0.0.1
	lender.Close()
	pair, file := lender.TLS.Certificates[0], filepath.Join(t.TempDir(), "pair.pem")
	must(0, os.WriteFile(file, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))(t)})...), 0o600))(t)
	s := start(t, func(c *web.Config) { c.TLSCert, c.TLSKey = file, file })
	b := newBrowser(t, s)
	b.Transport = lender.Client().Transport
	equal(t, "sign-in", b.open(s.Link(access.Admin)).Status, http.StatusSeeOther)
	equal(t, "Secure", b.cookie.Secure, true)
	equal(t, "a page", b.open("/").Status, http.StatusOK)
	equal(t, "plain HTTP", b.open("http://"+s.Address()+"/healthz").Status, http.StatusBadRequest)
	old := &tls.Dialer{Config: &tls.Config{MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS11, InsecureSkipVerify: true}} //nolint:gosec // it must be refused
	_, err := old.DialContext(t.Context(), "tcp", s.Address())
	equal(t, "TLS 1.1 is refused", err != nil, true)
}

func TestWrongTokensAreLimited(t *testing.T) {
	s := start(t, func(c *web.Config) { c.Token = "short" })
	b, named := newBrowser(t, s), s.As("admin", access.Viewer)
	for i := range web.MaxAttempts {
		equal(t, "a guess", b.signIn(fmt.Sprint("guess", i), "/", "X-Forwarded-For", fmt.Sprint("192.0.2.", i)).Status, http.StatusUnauthorized)
	}
	equal(t, "one more", b.signIn("guess", "/").Status, http.StatusTooManyRequests)
	equal(t, "a long one", b.signIn(strings.Repeat("guess", 9), "/").Status, http.StatusTooManyRequests)
	equal(t, "a right guess, through the API", s.Call("GET", "/stacks", nil).Status, http.StatusTooManyRequests)
	equal(t, "a token that cannot be guessed", named.Call("GET", "/stacks", nil).Status, http.StatusOK)
}

func TestSlowAndLargeHeadersAreCutOff(t *testing.T) {
	t.Parallel()
	equal(t, "large", newBrowser(t, webtest.Start(t)).open("/healthz", "X-Filler", strings.Repeat("x", 100<<10)).Status, http.StatusRequestHeaderFieldsTooLarge)
	s := webtest.Start(t, func(c *web.Config) { c.HeaderTimeout = 50 * time.Millisecond })
	connection := must(new(net.Dialer).DialContext(t.Context(), "tcp", s.Address()))(t)
	defer connection.Close()
	must(io.WriteString(connection, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n"))(t)
	must(0, connection.SetReadDeadline(time.Now().Add(30*time.Second)))(t)
	_, err := io.ReadAll(connection)
	equal(t, "the server hung up first", os.IsTimeout(err), false)
}

func TestPagesForbidOtherSources(t *testing.T) {
	s := start(t)
	for _, b := range []*browser{newBrowser(t, s), signedIn(t, s, access.Viewer)} {
		policy := b.open("/").Header.Get("Content-Security-Policy")
		if !strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe-") {
			t.Errorf("the policy is not strict: %s", policy)
		}
	}
}
