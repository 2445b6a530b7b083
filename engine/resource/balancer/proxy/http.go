package proxy

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httputil"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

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
	if r.ContentLength != 0 {
		// Or else the server throws away what is left of the request's body as soon as the answer begins.
		_ = http.NewResponseController(w).EnableFullDuplex()
	}
	proxy := httputil.ReverseProxy{Rewrite: rewrite, Transport: x, BufferPool: &buffers, ErrorHandler: refuse}
	proxy.ServeHTTP(w, r)
}

func rewrite(r *httputil.ProxyRequest) {
	r.SetXForwarded()
	r.Out.URL.Scheme, r.Out.URL.Host = "http", "localhost" // the Host of a request that names none
	r.Out.URL.RawQuery = r.In.URL.RawQuery                 // the balancer never reads it, so it has no cause to tidy it
	delete(r.Out.Header, "Expect")                         // the server here answers it, when the body is first read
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
	if r.Context().Err() == nil && !errors.Is(err, errClient) {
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
	conn   *conn
}

// RoundTrip sends the request to one member only. It goes to that member again in one case: it is a
// read, and a kept connection closed without an answer, as it does when the member's idle time runs out.
func (x *exchange) RoundTrip(r *http.Request) (response *http.Response, err error) {
	reused := false
	x.member, err = x.pool.connect(r.Context(), func(m *member, timeout time.Duration) error {
		x.conn = m.idle.take(x.port)
		if reused = x.conn != nil; reused {
			return nil
		}
		return x.dial(r.Context(), m, timeout)
	})
	if err != nil {
		return nil, err
	}
	began := now()
	response, err = x.conn.roundTrip(r)
	if err != nil && reused && isRead(r) {
		if closed := x.conn; x.dial(r.Context(), x.member, patience) == nil {
			closed.done()
			response, err = x.conn.roundTrip(r)
		}
	}
	if errors.Is(err, errClient) {
		return nil, err
	} else if err != nil {
		x.member.rest()
	}
	x.pool.count(x.member, began, err != nil || response.StatusCode >= http.StatusInternalServerError)
	return response, err
}

func isRead(r *http.Request) bool {
	return r.Body == nil && (r.Method == http.MethodGet || r.Method == http.MethodHead || r.Method == http.MethodOptions)
}

func (x *exchange) dial(ctx context.Context, m *member, timeout time.Duration) error {
	tcp, err := dial(ctx, m.Address(x.port), timeout)
	if err == nil {
		x.conn = newConn(tcp, x.port)
	}
	return err
}

func (x *exchange) finish() {
	if x.member == nil {
		return
	}
	if x.conn.done() {
		x.member.idle.put(x.conn)
	}
	x.pool.release(x.member)
}
