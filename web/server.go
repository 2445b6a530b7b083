// Package web is the server: it opens the data folder, starts the engine, and serves the API and the dashboard.
package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"hearth/engine"
	"hearth/engine/access"
	"hearth/engine/metrics"
	"hearth/engine/store"
)

// Server is a running hearth.
type Server struct {
	// URL is the address that the server listens on, and PublicURL the one that clients are given.
	URL, PublicURL string
	Engine         *engine.Engine
	Gate           *access.Gate
	Metrics        *metrics.Sampler

	config   Config
	log      *slog.Logger
	store    *store.Store
	listener net.Listener
	tls      *tls.Config
	echo     *echo.Echo
	attempts attempts
	sockets  chan struct{} // holds one item for each open websocket
}

// New takes the data folder and the address, and resumes the stacks. Serve or Close must follow.
func New(config Config) (*Server, error) {
	config = config.withDefaults()
	s := &Server{config: config, log: config.Logger, sockets: make(chan struct{}, config.MaxSockets)}
	if err := s.open(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.Gate = access.New(s.store, config.Token)
	s.Metrics = metrics.New(s.Engine)
	s.echo = s.routes()
	return s, nil
}

func (s *Server) open() (err error) {
	if err := s.config.validate(); err != nil {
		return err
	}
	if s.tls, err = s.config.tlsConfig(); err != nil {
		return err
	}
	if s.store, err = store.Serve(s.config.Data); err != nil {
		return err
	}
	if s.listener, err = new(net.ListenConfig).Listen(context.Background(), "tcp", s.config.Listen); err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	bound := s.listener.Addr().(*net.TCPAddr)
	s.URL = s.config.url(bound)
	s.PublicURL = cmp.Or(s.config.PublicURL, s.URL)
	if !bound.IP.IsLoopback() && s.tls == nil {
		s.log.Warn("tokens and secrets cross the network in the clear; use --tls-cert, or a proxy on this machine", "listen", s.config.Listen)
	}
	setup, err := s.config.engineConfig()
	if err != nil {
		return err
	}
	setup.Store, setup.PublicURL = s.store, s.PublicURL
	s.Engine, err = engine.Open(setup)
	return err
}

// Address is the host and port that the server listens on.
func (s *Server) Address() string {
	_, address, _ := strings.Cut(s.URL, "://")
	return address
}

// Routes lists every route that the server has.
func (s *Server) Routes() []*echo.Route { return s.echo.Routes() }

// SignInLink makes a single-use link that signs in as p.
func (s *Server) SignInLink(ctx context.Context, p access.Principal) (string, error) {
	secret, err := s.Gate.CreateLink(ctx, p)
	return s.PublicURL + access.LinkPath + secret, err
}

// Serve answers requests until ctx ends, and then closes everything. Members keep running.
func (s *Server) Serve(ctx context.Context) error {
	// Requests get a moment to finish before their contexts end.
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	server := &http.Server{
		Handler: s.echo, TLSConfig: s.tls, BaseContext: func(net.Listener) context.Context { return running },
		ReadHeaderTimeout: s.config.HeaderTimeout, ReadTimeout: bodyTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes,
		ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelDebug),
	}
	var work sync.WaitGroup
	work.Go(func() { s.Metrics.Run(running, s.config.SampleInterval) })
	failed := make(chan error, 1)
	work.Go(func() { failed <- s.accept(server) })

	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(running, time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		err = errors.Join(err, server.Close())
	}
	stop()
	work.Wait()
	s.listener = nil
	return errors.Join(err, s.Close())
}

func (s *Server) accept(server *http.Server) error {
	if s.tls != nil {
		return server.ServeTLS(s.listener, "", "")
	}
	return server.Serve(s.listener)
}

// ServeHTTP answers one request, for callers that do without Serve.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.echo.ServeHTTP(w, r) }

// Close closes a server whose Serve was never called.
func (s *Server) Close() (err error) {
	if s.listener != nil {
		err = s.listener.Close()
	}
	if s.Engine != nil {
		s.Engine.Close()
	}
	if s.store != nil {
		err = errors.Join(err, s.store.Close())
	}
	return err
}
