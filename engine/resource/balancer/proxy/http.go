package proxy

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// dialer makes the connections to members. They are pooled here and not by an http.Transport, which would
// decide by itself what to send twice.
var dialer = &http.Transport{
	DisableCompression:    true,
	ExpectContinueTimeout: time.Second,
	DialContext:           (&net.Dialer{}).DialContext,
}

// handler passes one listener's requests to the members.
type handler struct {
	pool *pool
	port int // the listener's MemberPort
	// retiring asks clients to reconnect, which takes them to the balancer that has taken over.
	retiring *atomic.Bool
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x := &exchange{handler: h}
	defer x.finish()
	w.Header()["Content-Type"] = nil // no guessing where the member gave none
	if h.retiring.Load() && r.Header.Get("Upgrade") == "" {
		w.Header().Set("Connection", "close")
	}
	proxy := httputil.ReverseProxy{Rewrite: rewrite, Transport: x, BufferPool: &buffers, ErrorHandler: refuse}
	proxy.ServeHTTP(w, r)
}

func rewrite(r *httputil.ProxyRequest) {
	r.SetXForwarded()
	r.Out.URL.Scheme, r.Out.URL.Host = "http", "member"
	r.Out.URL.RawQuery = r.In.URL.RawQuery // the balancer never reads it, so it has no cause to tidy it
	if r.Out.Body != nil {
		r.Out.Body = &body{ReadCloser: r.Out.Body}
	}
	dropSession(r.Out.Header)
}

// sessionCookie begins the name of the dashboard's cookie.
const sessionCookie = "hearth_session_"

// dropSession keeps the dashboard's cookie from members. Browsers send it to every port of its host.
func dropSession(header http.Header) {
	if !slices.ContainsFunc(header["Cookie"], func(line string) bool { return strings.Contains(line, sessionCookie) }) {
		return
	}
	cookies := slices.DeleteFunc(strings.Split(strings.Join(header["Cookie"], "; "), ";"), func(cookie string) bool {
		return strings.HasPrefix(strings.TrimSpace(cookie), sessionCookie)
	})
	if header.Del("Cookie"); len(cookies) > 0 {
		header.Set("Cookie", strings.TrimSpace(strings.Join(cookies, ";")))
	}
}

func refuse(w http.ResponseWriter, r *http.Request, err error) {
	if r.Context().Err() == nil {
		slog.Warn("request failed", "method", r.Method, "error", err)
	}
	if errors.Is(err, errNoMember) {
		w.Header().Set("Retry-After", "1")
		http.Error(w, "No member is in service.", http.StatusServiceUnavailable)
		return
	}
	http.Error(w, "The member gave no answer.", http.StatusBadGateway)
}

// exchange is one request's use of a member, which lasts until the answer has been passed on in full.
type exchange struct {
	*handler
	member *member
	conn   *http.ClientConn
	reused bool
}

// RoundTrip sends the request to one member only. It goes to that member again in one case: it is a
// read, and a kept connection closed without an answer, as it does when the member's idle time runs out.
func (x *exchange) RoundTrip(r *http.Request) (response *http.Response, err error) {
	ctx := r.Context()
	x.member, err = x.pool.connect(ctx, func(m *member, timeout time.Duration) error {
		x.conn = m.idle.take(x.port)
		if x.reused = x.conn != nil; x.reused {
			return nil
		}
		return x.dial(ctx, m, timeout)
	})
	if err != nil {
		return nil, err
	}
	began := now()
	response, err = x.conn.RoundTrip(r)
	if err != nil && x.reused && isRead(r) {
		x.conn.Close()
		if x.dial(ctx, x.member, patience) == nil {
			response, err = x.conn.RoundTrip(r)
		}
	}
	if sent, ok := r.Body.(*body); err != nil && (ctx.Err() != nil || ok && sent.broken.Load()) {
		return nil, err // the client's doing
	}
	if err != nil {
		x.member.rest()
	}
	x.pool.count(x.member, began, err != nil || response.StatusCode >= 500)
	return response, err
}

func isRead(r *http.Request) bool {
	return r.Body == nil && (r.Method == http.MethodGet || r.Method == http.MethodHead || r.Method == http.MethodOptions)
}

func (x *exchange) dial(ctx context.Context, m *member, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	conn, err := dialer.NewClientConn(ctx, "http", m.Address(x.port))
	if err == nil {
		x.conn = conn
	}
	return err
}

func (x *exchange) finish() {
	if x.member != nil {
		x.member.idle.put(x.conn, x.port)
		x.pool.release(x.member)
	}
}

// body is a request's body that stays at its end. The server closes the original when the answer begins,
// and the transport's last read, to see that nothing follows, would take that for a failure and cut the answer.
type body struct {
	io.ReadCloser
	ended  bool
	broken atomic.Bool
}

func (b *body) Read(p []byte) (int, error) {
	if b.ended {
		return 0, io.EOF
	}
	n, err := b.ReadCloser.Read(p)
	if b.ended = err == io.EOF; err != nil && !b.ended {
		b.broken.Store(true)
	}
	return n, err
}

const bufferSize = 32 << 10

// bufferPool is an httputil.BufferPool.
type bufferPool struct{ sync.Pool }

var buffers = bufferPool{sync.Pool{New: func() any { return new([bufferSize]byte) }}}

func (p *bufferPool) Get() []byte  { return p.Pool.Get().(*[bufferSize]byte)[:] }
func (p *bufferPool) Put(b []byte) { p.Pool.Put((*[bufferSize]byte)(b)) }
