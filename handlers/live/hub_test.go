package live

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

// counter is a view that counts its renderings, and changes when it is told to.
type counter struct {
	renderings atomic.Int64
	change     chan struct{}
	padding    int
	hub        *Hub
	url        string
}

func serveCounter(t *testing.T, padding int) *counter {
	c := &counter{change: make(chan struct{}), padding: padding, hub: NewHub()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if conn, err := new(websocket.Upgrader).Upgrade(w, r, nil); err == nil {
			c.hub.Serve(t.Context(), conn, func(url string) View { return View{Key: url, Render: c.render} })
		}
	}))
	t.Cleanup(server.Close)
	c.url = "ws" + strings.TrimPrefix(server.URL, "http")
	return c
}

func (c *counter) render(context.Context) (string, func(context.Context)) {
	n := c.renderings.Add(1)
	return fmt.Sprintf(`<main id="m"><h1>fixed</h1><p id="n">edition %d.%s</p></main>`, n, strings.Repeat(" ", c.padding)), func(ctx context.Context) {
		select {
		case <-c.change:
		case <-ctx.Done():
		}
	}
}

func (c *counter) open(t *testing.T) *websocket.Conn {
	t.Helper()
	conn, response, err := websocket.DefaultDialer.Dial(c.url, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = conn.Close(), response.Body.Close() })
	if err := conn.WriteJSON(request{URL: "/", Number: 1}); err != nil {
		t.Fatal(err)
	}
	return conn
}

// await reads up to the message that holds an edition, and tells how many messages of markup that took.
func await(t *testing.T, conn *websocket.Conn, edition int) (last string, messages int) {
	t.Helper()
	_ = conn.SetReadDeadline(time.Now().Add(time.Minute))
	for !strings.Contains(last, fmt.Sprintf("edition %d.", edition)) {
		_, text, err := conn.ReadMessage()
		if err != nil {
			t.Fatal(err)
		}
		if last = string(text); !strings.HasPrefix(last, "{") {
			messages++
		}
	}
	return last, messages
}

func TestTabsShareOneRenderingWhichEndsWithTheLastOfThem(t *testing.T) {
	c := serveCounter(t, 0)
	tabs := []*websocket.Conn{c.open(t), c.open(t), c.open(t)}
	for _, tab := range tabs {
		if snapshot, _ := await(t, tab, 1); !strings.Contains(snapshot, "fixed") {
			t.Errorf("the first message is not the whole page: %s", snapshot)
		}
	}
	c.change <- struct{}{}
	for _, tab := range tabs {
		if patch, _ := await(t, tab, 2); strings.Contains(patch, "fixed") {
			t.Errorf("the second message repeats what did not change: %s", patch)
		}
		_ = tab.Close()
	}
	for deadline, open := time.Now().Add(time.Minute), 1; open > 0; time.Sleep(time.Millisecond) {
		c.hub.mu.Lock()
		open = len(c.hub.topics)
		c.hub.mu.Unlock()
		if time.Now().After(deadline) {
			t.Fatal("the view is still followed, with no tab")
		}
	}
	if n := c.renderings.Load(); n != 2 {
		t.Errorf("three tabs and one change took %d renderings", n)
	}
}

func TestAStalledTabHoldsNobodyUpAndSkipsToTheNewest(t *testing.T) {
	const editions = 8
	c := serveCounter(t, 4<<20) // a few of these fill a socket's buffers
	stalled, lively := c.open(t), c.open(t)
	for n := 1; n < editions; n++ {
		await(t, lively, n)
		c.change <- struct{}{}
	}
	await(t, lively, editions)
	if _, messages := await(t, stalled, editions); messages == editions {
		t.Errorf("the stalled tab was sent all %d editions", messages)
	}
}
