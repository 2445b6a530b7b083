// Package live keeps open pages up to date over one websocket per tab.
//
// A view is rendered once, however many tabs show it. Each rendering is compared with the one before,
// and only the elements that differ are sent. A tab that falls behind skips to the newest rendering.
package live

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
)

const (
	// interval is the least time between two renderings of one view.
	interval = 150 * time.Millisecond
	// After each rendering the hub rests restFactor times as long as that took, up to maxRest.
	// So pages get a bounded share of one core, whatever is open, and the rest is the engine's.
	restFactor = 9
	maxRest    = 500 * time.Millisecond
)

// View is a page as one kind of user sees it.
type View struct {
	// Key is equal for views that render alike.
	Key string
	// Render gives the page's markup, which is one element with an id, and a function that
	// waits until the page may have changed. Ids must be unique, and usable in a CSS selector as they are.
	Render func(ctx context.Context) (markup string, wait func(context.Context))
}

// Hub renders the views that tabs are showing. The zero value is not ready: use NewHub.
type Hub struct {
	mu     sync.Mutex
	topics map[string]*topic
	// turn is held through each rendering but a view's first, and through the rest that follows it.
	turn chan struct{}
}

// NewHub makes a hub. It runs nothing while no tab is connected.
func NewHub() *Hub { return &Hub{topics: map[string]*topic{}, turn: make(chan struct{}, 1)} }

// A topic is a view that at least one tab is showing.
type topic struct {
	View
	tabs   int
	stop   context.CancelFunc
	latest atomic.Pointer[edition]
}

// An edition is one state of a topic. The first has no frame.
type edition struct {
	number int
	frame  *frame
	// patch leads here from the edition before.
	patch      *websocket.PreparedMessage
	superseded chan struct{}
}

func (h *Hub) join(ctx context.Context, view View) *topic {
	h.mu.Lock()
	defer h.mu.Unlock()
	t := h.topics[view.Key]
	if t == nil {
		ctx, stop := context.WithCancel(context.WithoutCancel(ctx)) // it outlives the tab that came first
		t = &topic{View: view, stop: stop}
		t.latest.Store(&edition{superseded: make(chan struct{})})
		h.topics[view.Key] = t
		go h.follow(ctx, t)
	}
	t.tabs++
	return t
}

func (h *Hub) leave(t *topic) {
	if t == nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if t.tabs--; t.tabs == 0 {
		t.stop()
		delete(h.topics, t.Key)
	}
}

// follow renders a topic again each time that it may have changed, until its last tab leaves.
func (h *Hub) follow(ctx context.Context, t *topic) {
	wait := t.publish(ctx)
	for {
		soonest := time.After(interval)
		wait(ctx)
		select {
		case <-soonest:
		case <-ctx.Done():
			return
		}
		select {
		case h.turn <- struct{}{}:
		case <-ctx.Done():
			return
		}
		began := time.Now()
		wait = t.publish(ctx)
		time.AfterFunc(min(restFactor*time.Since(began), maxRest), func() { <-h.turn })
	}
}

func (t *topic) publish(ctx context.Context) (wait func(context.Context)) {
	markup, wait := t.Render(ctx)
	last := t.latest.Load()
	if last.frame != nil && last.frame.html == markup {
		return wait
	}
	next := &edition{number: last.number + 1, frame: cut(markup), superseded: make(chan struct{})}
	next.patch = prepare(next.frame.since(last.frame))
	t.latest.Store(next)
	close(last.superseded)
	return wait
}

// from gives the message for a tab that shows an earlier edition.
func (e *edition) from(shown *edition) *websocket.PreparedMessage {
	if e.number == shown.number+1 {
		return e.patch
	}
	return prepare(e.frame.since(shown.frame))
}

func prepare(text []byte) *websocket.PreparedMessage {
	message, _ := websocket.NewPreparedMessage(websocket.TextMessage, text) // it frames into a buffer, which cannot fail
	return message
}
