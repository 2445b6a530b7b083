// Package webtest starts a whole server inside a test, and calls its API.
//
// A test binary whose stacks start processes or balancers must call local.Main first thing in TestMain.
package webtest

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"sync"
	"testing"
	"time"

	"hearth/engine/access"
	"hearth/engine/resource/local"
	"hearth/web"
)

// Token is the admin token of every test server.
const Token = "the-admin-token-of-test-servers" //nolint:gosec // for tests on loopback

// Server is a server on a temporary folder and a free port, with a client that holds its admin token.
type Server struct {
	*web.Server
	*Client
	// Config is what Restart starts the server with.
	Config web.Config

	t    testing.TB
	stop func()
}

// Start starts a server, which stops with its members when the test ends.
func Start(t testing.TB, options ...func(*web.Config)) *Server {
	t.Helper()
	// Not t.TempDir: Unix sockets live in the folder, and their paths must be short.
	data, err := os.MkdirTemp("", "hearth")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{t: t, stop: func() {}, Config: web.Config{
		Listen: "127.0.0.1:0", Data: data, Token: Token,
		Logger: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})),
	}}
	for _, option := range options {
		option(&s.Config)
	}
	t.Cleanup(func() {
		s.Stop()
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		if _, err := local.Stop(ctx, s.Config.Data); err != nil {
			t.Error(err)
		}
		if err := os.RemoveAll(data); err != nil {
			t.Error(err)
		}
	})
	s.Restart()
	return s
}

// Stop stops the server, and leaves its members running.
func (s *Server) Stop() { s.stop() }

// Restart starts the server again on the same folder and port, stopping it first if need be.
func (s *Server) Restart() {
	s.t.Helper()
	s.Stop()
	server, err := web.New(s.Config)
	if err != nil {
		s.t.Fatal(err)
	}
	s.Server, s.Config.Listen = server, server.Address()
	s.Client = NewClient(s.t, server.URL+"/v1/"+access.DefaultProject, s.Config.Token)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- server.Serve(ctx) }()
	s.stop = sync.OnceFunc(func() {
		http.DefaultClient.CloseIdleConnections()
		cancel()
		if err := <-done; err != nil {
			s.t.Error(err)
		}
	})
}

// Link makes a sign-in link for a role in the default project.
func (s *Server) Link(role access.Role) string {
	s.t.Helper()
	link, err := s.SignInLink(s.t.Context(), access.Principal{Project: access.DefaultProject, Name: string(role), Role: role})
	if err != nil {
		s.t.Fatal(err)
	}
	return link
}

// As gives a client with a new token, which is named after its role.
func (s *Server) As(project string, role access.Role) *Client {
	s.t.Helper()
	token, err := s.Gate.CreateToken(s.t.Context(), access.Principal{Project: project, Name: string(role), Role: role})
	if err != nil {
		s.t.Fatal(err)
	}
	return NewClient(s.t, s.URL+"/v1/"+project, token)
}
