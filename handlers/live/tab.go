package live

import (
	"context"
	"time"

	"github.com/gorilla/websocket"
)

const (
	heartbeat = 15 * time.Second
	// patience is how long a tab may leave a write or a ping unanswered before it is dropped.
	patience = 3 * heartbeat
	// maxRequest bounds what a tab may send, in bytes.
	maxRequest = 16 << 10
)

// A request is a tab's message: from now on it shows the page at URL.
type request struct {
	URL    string `json:"url"`
	Number int    `json:"number"`
}

// A receipt answers a request, and is repeated as a heartbeat. All markup that follows is for that request.
type receipt struct {
	Number int `json:"number"`
	// Now is the server's clock in milliseconds, for countdowns.
	Now int64 `json:"now"`
}

// gone is closed, like the channel of an edition that has been superseded.
var gone = func() chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()

type tab struct {
	conn   *websocket.Conn
	number int
	topic  *topic
	shown  *edition
}

// Serve keeps one tab up to date until it goes or ctx ends, and closes conn. open gives the view at a URL.
func (h *Hub) Serve(ctx context.Context, conn *websocket.Conn, open func(url string) View) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.Close() }) // which also ends a stalled write

	t := &tab{conn: conn, shown: &edition{}}
	defer func() { h.leave(t.topic) }()
	requests := make(chan request)
	go func() {
		defer cancel()
		t.read(ctx, requests)
	}()
	beat := time.NewTicker(heartbeat)
	defer beat.Stop()

	for err := error(nil); err == nil; {
		select {
		case <-ctx.Done():
			return
		case r := <-requests:
			left := t.topic
			t.topic, t.number, t.shown = h.join(ctx, open(r.URL)), r.Number, &edition{superseded: gone}
			h.leave(left)
			err = t.acknowledge()
		case <-t.shown.superseded:
			err = t.catchUp()
		case <-beat.C:
			err = t.acknowledge()
		}
	}
}

func (t *tab) read(ctx context.Context, requests chan<- request) {
	extend := func(string) error { return t.conn.SetReadDeadline(time.Now().Add(patience)) }
	t.conn.SetReadLimit(maxRequest)
	t.conn.SetPongHandler(extend)
	for {
		var r request
		if extend("") != nil || t.conn.ReadJSON(&r) != nil {
			return
		}
		select {
		case requests <- r:
		case <-ctx.Done():
			return
		}
	}
}

func (t *tab) acknowledge() error {
	deadline := time.Now().Add(patience)
	if err := t.conn.WriteControl(websocket.PingMessage, nil, deadline); err != nil {
		return err
	}
	_ = t.conn.SetWriteDeadline(deadline) // it only notes the time
	return t.conn.WriteJSON(receipt{t.number, time.Now().UnixMilli()})
}

func (t *tab) catchUp() error {
	shown := t.shown
	if t.shown = t.topic.latest.Load(); t.shown.frame == nil {
		return nil
	}
	_ = t.conn.SetWriteDeadline(time.Now().Add(patience))
	return t.conn.WritePreparedMessage(t.shown.from(shown))
}
