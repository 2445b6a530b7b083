package proxy

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"hearth/engine/resource/keeper"
)

// Linger is how long a retiring balancer keeps idle connections. Those in use are asked to close by
// a header, which no request can race; closing the rest any sooner might meet one on its way.
const Linger = 2 * time.Second

// balancer is the state of the hidden mode.
type balancer struct {
	folder      keeper.Folder
	build       string
	config      atomic.Pointer[Config]
	certificate atomic.Pointer[tls.Certificate]
	pool        pool
	loading     sync.Mutex

	listeners []net.Listener
	servers   []*http.Server
	retiring  atomic.Bool
	// work counts the accept loops and the connections, upgraded ones too.
	work sync.WaitGroup
}

// Build tells this executable from others. It is right only until the file is replaced, so ask early.
func Build() (path, build string, err error) {
	if path, err = os.Executable(); err != nil {
		return "", "", err
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", "", err
	}
	return path, fmt.Sprint(path, " ", info.Size(), " ", info.ModTime().UnixNano()), nil
}

// Main is the hidden mode. It serves on inherited listeners until it is stopped or replaced.
func Main(folder string) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, keeper.RetireSignal)
	// The live heap is tiny, so the collector would run every few hundred requests. These pages are never
	// touched: they put off each collection by 8 MB, and add nothing that grows with the connections.
	ballast := make([]byte, 8<<20)
	defer runtime.KeepAlive(ballast)

	b := &balancer{folder: keeper.Folder(folder), pool: pool{members: map[string]*member{}}}
	b.pool.epoch = time.Now().UnixNano()
	if err := b.load(); err != nil {
		return err
	}
	if err := b.listen(); err != nil {
		return err
	}
	if err := keeper.Ready(); err != nil {
		return err
	}
	b.finish(<-signals == keeper.RetireSignal)
	return nil
}

func (b *balancer) load() (err error) {
	_, b.build, _ = Build() // without it the next server takes over, which does no harm
	if err := b.loadConfig(); err != nil {
		return err
	}
	ids, err := b.folder.List(MembersFolder)
	for _, id := range ids {
		if err := b.loadMember(id); err != nil {
			slog.Warn("member left out", "id", id, "error", err) // cut short by a power failure; hearth writes it again
		}
	}
	if len(ids) > 0 {
		b.pool.emptied = time.Now() // after a reboot they are on their way
	}
	return err
}

func (b *balancer) listen() error {
	config := b.config.Load()
	for i := range 1 + len(config.Listeners) {
		file := os.NewFile(uintptr(3+i), "listener")
		listener, err := net.FileListener(file)
		if err != nil {
			return err
		}
		file.Close()
		b.listeners = append(b.listeners, listener)
	}
	b.serveHTTP(b.listeners[0], b.control(), false)
	for i, spec := range config.Listeners {
		if listener := b.listeners[1+i]; spec.TCP {
			b.work.Go(func() { b.serveTCP(listener, spec.MemberPort) })
		} else {
			b.serveHTTP(listener, &handler{&b.pool, spec.MemberPort, &b.retiring}, config.Certificate != "")
		}
	}
	return nil
}

func (b *balancer) serveHTTP(listener net.Listener, handler http.Handler, secure bool) {
	server := &http.Server{
		ReadHeaderTimeout: 30 * time.Second,
		IdleTimeout:       10 * time.Minute,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			b.work.Add(1)
			defer b.work.Done()
			handler.ServeHTTP(w, r)
		}),
	}
	b.servers = append(b.servers, server)
	b.work.Go(func() {
		if !secure {
			_ = server.Serve(listener)
			return
		}
		server.TLSConfig = &tls.Config{
			MinVersion:     tls.VersionTLS12,
			GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return b.certificate.Load(), nil },
		}
		_ = server.ServeTLS(listener, "", "")
	})
}

// finish stops accepting, and returns when every request has been answered.
// The keeper limits how long that takes when stopping. A replaced balancer may take its time.
func (b *balancer) finish(replaced bool) {
	b.retiring.Store(true)
	for _, listener := range b.listeners {
		listener.Close()
	}
	if replaced {
		time.Sleep(Linger)
	}
	var closing sync.WaitGroup
	for _, server := range b.servers {
		closing.Go(func() { _ = server.Shutdown(context.Background()) })
	}
	closing.Wait()
	b.work.Wait()
}
