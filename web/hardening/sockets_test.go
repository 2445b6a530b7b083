package hardening

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"hearth/engine/access"
	"hearth/engine/store"
	"hearth/web"
	"hearth/web/webtest"
)

func (b *browser) dial(origin string) (*websocket.Conn, int) {
	b.t.Helper()
	dialer := websocket.Dialer{Jar: b.Jar}
	socket, response, err := dialer.DialContext(b.t.Context(), strings.Replace(b.server.URL, "http", "ws", 1)+"/live", http.Header{"Origin": {origin}})
	if response == nil {
		b.t.Fatal(err)
	}
	defer response.Body.Close()
	if socket != nil {
		b.t.Cleanup(func() { _ = socket.Close() })
	}
	return socket, response.StatusCode
}

func (b *browser) socket() *websocket.Conn {
	b.t.Helper()
	socket, status := b.dial(b.server.URL)
	if socket == nil {
		b.t.Fatalf("the websocket was refused with %d", status)
	}
	return socket
}

func awaitClose(t *testing.T, socket *websocket.Conn) {
	t.Helper()
	must(0, socket.SetReadDeadline(time.Now().Add(30*time.Second)))(t)
	for {
		if _, _, err := socket.ReadMessage(); err != nil {
			equal(t, "the socket stayed open", os.IsTimeout(err), false)
			return
		}
	}
}

func TestRevokingATokenElsewhereEndsItsSessionsAndSockets(t *testing.T) {
	s := start(t)
	client, b := s.As("admin", access.Operator), newBrowser(t, s)
	b.signIn(client.Token, "/")
	socket := b.socket()
	client.Must("GET", "/stacks", nil)

	beside := must(store.Open(s.Config.Data))(t)
	defer beside.Close()
	must(0, access.New(beside, "").Revoke(t.Context(), "admin", "operator"))(t)
	awaitClose(t, socket)
	equal(t, "the session", b.open("/").Status, http.StatusUnauthorized)
	s.Until("the token to be refused", func() bool { return client.Call("GET", "/stacks", nil).Status == http.StatusUnauthorized })
}

func TestASessionExpiresWithItsSocket(t *testing.T) {
	s := start(t, func(c *web.Config) { c.SessionLifetime = 3 * time.Second })
	b := signedIn(t, s, access.Admin)
	awaitClose(t, b.socket())
	equal(t, "a copy of its cookie", newBrowser(t, s).open("/", "Cookie", b.cookie.Name+"="+b.cookie.Value).Status, http.StatusUnauthorized)
}

func TestSocketsAreCountedAndComeFromOurPagesOnly(t *testing.T) {
	s := start(t, func(c *web.Config) { c.MaxSockets = 2 })
	b := newBrowser(t, s)
	status := func(origin string) int {
		_, status := b.dial(origin)
		return status
	}
	equal(t, "signed out", status(s.URL), http.StatusUnauthorized)
	b.signIn(webtest.Token, "/")
	equal(t, "from a member's page", status("http://127.0.0.1:1"), http.StatusForbidden)
	first, second := b.socket(), b.socket()
	equal(t, "a third", status(s.URL), http.StatusTooManyRequests)
	must(0, first.Close())(t)
	s.Until("room for another", func() bool { return status(s.URL) == http.StatusSwitchingProtocols })
	s.Stop()
	awaitClose(t, second)
}
