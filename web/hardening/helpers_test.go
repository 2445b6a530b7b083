package hardening

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"hearth/engine/access"
	"hearth/web"
	"hearth/web/webtest"
)

type body = webtest.Body

const head = "heat_template_version: 2021-04-16\n"

func start(t *testing.T, options ...func(*web.Config)) *webtest.Server {
	t.Helper()
	t.Parallel()
	return webtest.Start(t, options...)
}

// browser keeps cookies, and does not follow redirects.
type browser struct {
	*http.Client

	t      *testing.T
	server *webtest.Server
	cookie *http.Cookie
}

func newBrowser(t *testing.T, s *webtest.Server) *browser {
	t.Helper()
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &browser{t: t, server: s, Client: &http.Client{Jar: must(cookiejar.New(nil))(t), CheckRedirect: stay}}
}

func signedIn(t *testing.T, s *webtest.Server, role access.Role) *browser {
	t.Helper()
	b := newBrowser(t, s)
	equal(t, "sign-in", b.open(s.Link(role)).Status, http.StatusSeeOther)
	return b
}

// send takes headers as names and values in turn.
func (b *browser) send(method, address, content string, headers ...string) webtest.Reply {
	b.t.Helper()
	if strings.HasPrefix(address, "/") {
		address = b.server.URL + address
	}
	request := must(http.NewRequestWithContext(b.t.Context(), method, address, strings.NewReader(content)))(b.t)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	response, err := b.Do(request)
	if err != nil {
		b.t.Fatal(err)
	}
	defer response.Body.Close()
	if cookies := response.Cookies(); len(cookies) > 0 {
		b.cookie = cookies[0]
	}
	return webtest.Reply{Status: response.StatusCode, Header: response.Header, Text: string(must(io.ReadAll(response.Body))(b.t))}
}

func (b *browser) open(address string, headers ...string) webtest.Reply {
	b.t.Helper()
	return b.send(http.MethodGet, address, "", headers...)
}

func (b *browser) signIn(token, next string, headers ...string) webtest.Reply {
	b.t.Helper()
	return b.send(http.MethodPost, "/signin", url.Values{"token": {token}, "next": {next}}.Encode(), headers...)
}

func (b *browser) csrf() string {
	b.t.Helper()
	return must(b.server.Gate.CheckSession(b.t.Context(), b.cookie.Value))(b.t).CSRF
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}
