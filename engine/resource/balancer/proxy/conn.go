package proxy

import (
	"bufio"
	"context"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"syscall"
	"time"
)

// headerLimit bounds the bytes of an answer's header, with those of any 1xx answers before it.
const headerLimit = 1 << 20

// errClient marks a failure that is no fault of the member.
var errClient = errors.New("the client broke off its request")

// conn is an HTTP/1.1 connection to a member, used by one request at a time and on that request's goroutine.
// An http.Transport would decide by itself what to send twice, and hand each request across three goroutines.
type conn struct {
	*net.TCPConn
	limited io.LimitedReader
	reader  *bufio.Reader
	writer  *bufio.Writer
	port    int   // the listener's MemberPort
	idled   int64 // when it was last put back

	// These are of the request in hand. sent gives the outcome of writing one that has a body.
	sent      chan error
	unwatch   func() bool
	answer    body
	keepAlive bool
}

func dial(ctx context.Context, address string, timeout time.Duration) (*net.TCPConn, error) {
	tcp, err := (&net.Dialer{Timeout: timeout}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return tcp.(*net.TCPConn), nil
}

func newConn(tcp *net.TCPConn, port int) *conn {
	c := &conn{TCPConn: tcp, port: port, writer: bufio.NewWriter(tcp), limited: io.LimitedReader{R: tcp}}
	c.reader = bufio.NewReader(&c.limited)
	return c
}

// quiet reports whether the member has neither closed an idle connection nor sent anything on it.
func (c *conn) quiet() (quiet bool) {
	raw, err := c.SyscallConn()
	return err == nil && c.reader.Buffered() == 0 && raw.Control(func(fd uintptr) {
		var one [1]byte
		_, err := syscall.Read(int(fd), one[:])
		quiet = errors.Is(err, syscall.EAGAIN)
	}) == nil && quiet
}

// roundTrip sends a request and reads its answer's header. Whatever comes of it, done must follow.
func (c *conn) roundTrip(r *http.Request) (*http.Response, error) {
	c.sent, c.keepAlive = nil, false
	c.unwatch = context.AfterFunc(r.Context(), func() { c.Close() })
	var upload *body
	if r.Body == nil {
		if err := c.write(r); err != nil {
			return nil, err
		}
	} else {
		upload = c.writeAside(r)
	}
	response, err := c.read(r)
	switch {
	case err != nil && (r.Context().Err() != nil || upload != nil && upload.broken.Load()):
		return nil, errClient
	case err != nil:
		return nil, err
	case response.StatusCode == http.StatusSwitchingProtocols:
		response.Body = tunnel{c.reader, c.TCPConn}
	default:
		c.answer, c.keepAlive = body{reader: response.Body}, !response.Close
		response.Body = &c.answer
	}
	return response, nil
}

func (c *conn) write(r *http.Request) error {
	if err := r.Write(c.writer); err != nil {
		return err
	}
	return c.writer.Flush()
}

// writeAside sends a request with a body on another goroutine, since a member may answer before it has read it all.
func (c *conn) writeAside(r *http.Request) *body {
	upload, sent := &body{reader: r.Body}, make(chan error, 1)
	out := *r
	out.Body, c.sent = upload, sent
	go func() {
		err := c.write(&out)
		if upload.broken.Load() {
			c.Close() // the member would wait for the rest
		}
		sent <- err
	}()
	return upload
}

// read passes 1xx answers on, such as early hints, and gives the final one.
func (c *conn) read(r *http.Request) (*http.Response, error) {
	c.limited.N = headerLimit
	for {
		response, err := http.ReadResponse(c.reader, r)
		switch {
		case err != nil:
			return nil, err
		case response.StatusCode < http.StatusContinue:
			return nil, errors.New("the member's answer has no valid status")
		case response.StatusCode >= http.StatusOK, response.StatusCode == http.StatusSwitchingProtocols:
			c.limited.N = math.MaxInt64
			return response, nil
		case response.StatusCode != http.StatusContinue:
			_ = httptrace.ContextClientTrace(r.Context()).Got1xxResponse(response.StatusCode, textproto.MIMEHeader(response.Header))
		}
	}
}

// done ends a request, and reports whether the connection is fit for another. If not, it is closed.
func (c *conn) done() bool {
	fit := c.unwatch() && c.keepAlive && c.answer.ended
	if fit && c.sent != nil {
		select {
		case err := <-c.sent:
			fit = err == nil
		case <-time.After(50 * time.Millisecond): // the member answered without reading it all
			fit = false
		}
	}
	if !fit {
		c.Close()
	}
	return fit
}

// tunnel is the body of an answer that switches protocols.
type tunnel struct {
	io.Reader
	halfCloser
}

type halfCloser interface {
	io.WriteCloser
	CloseWrite() error
}
