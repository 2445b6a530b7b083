package proxy

import (
	"io"
	"sync"
	"sync/atomic"
)

// body wraps the body of a request or an answer, and notes how it ended.
//
// It stays at its end. A request's body is closed once it is answered, and the last read of
// Request.Write, to see that nothing follows, would take that for a failure.
type body struct {
	reader io.Reader
	ended  bool
	broken atomic.Bool
}

func (b *body) Read(p []byte) (int, error) {
	if b.ended {
		return 0, io.EOF
	}
	n, err := b.reader.Read(p)
	if b.ended = err == io.EOF; err != nil && !b.ended {
		b.broken.Store(true)
	}
	return n, err
}

// Close does nothing, since closing the original would read all the rest. Its connection is closed instead.
func (b *body) Close() error { return nil }

const bufferSize = 32 << 10

// bufferPool is an httputil.BufferPool.
type bufferPool struct{ sync.Pool }

var buffers = bufferPool{sync.Pool{New: func() any { return new([bufferSize]byte) }}}

func (p *bufferPool) Get() []byte  { return p.Pool.Get().(*[bufferSize]byte)[:] }
func (p *bufferPool) Put(b []byte) { p.Pool.Put((*[bufferSize]byte)(b)) }
