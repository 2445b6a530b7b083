package proxy

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"time"
)

// serveTCP passes connections on until the listener is closed. Each counts as one request.
func (b *balancer) serveTCP(listener net.Listener, port int) {
	for {
		client, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(50 * time.Millisecond) // out of descriptors, for now
			continue
		}
		b.work.Go(func() { b.relay(client, port) })
	}
}

func (b *balancer) relay(client net.Conn, port int) {
	defer client.Close()
	began := now()
	var server *net.TCPConn
	m, err := b.pool.connect(context.Background(), func(m *member, timeout time.Duration) (err error) {
		server, err = dial(context.Background(), m.Address(port), timeout)
		return err
	})
	if err != nil {
		slog.Warn("connection failed", "error", err)
		return
	}
	defer b.pool.release(m)
	defer server.Close()
	b.pool.count(m, began, false)
	sent := make(chan struct{})
	go func() {
		pour(server, client)
		close(sent)
	}()
	pour(client, server)
	<-sent
}

// pour copies one direction and passes its end on. The other direction may go on, unless this one broke.
func pour(to, from net.Conn) {
	if _, err := io.Copy(to, from); err != nil {
		to.Close()
		from.Close()
	} else if tcp, ok := to.(*net.TCPConn); ok {
		_ = tcp.CloseWrite()
	}
}
