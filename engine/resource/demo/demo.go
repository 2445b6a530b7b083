// Package demo is the web server that the examples run, so that they need nothing installed.
// It is a hidden mode of the hearth binary. On purpose, it does not shut down gracefully.
package demo

import (
	"cmp"
	_ "embed"
	"flag"
	"fmt"
	"html/template"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"hearth/engine/resource/health"
)

// Mode is the argument that makes the hearth binary the demo server.
const Mode = "demo"

//go:embed page.html
var page string

type server struct {
	Version, Member, Port string

	errorRate       float64
	delay           time.Duration
	unhealthy, busy bool

	page     *template.Template
	started  time.Time
	requests atomic.Int64
}

// Main is the hidden mode. It reads PORT and VERSION from the environment, and its knobs from arguments.
func Main(arguments []string) error {
	s := &server{
		Version: cmp.Or(os.Getenv("VERSION"), "v1"), Member: os.Getenv("HEARTH_RESOURCE"), Port: cmp.Or(os.Getenv("PORT"), "0"),
		page: template.Must(template.New("page").Parse(page)), started: time.Now(),
	}
	flags := flag.NewFlagSet(Mode, flag.ExitOnError)
	flags.Float64Var(&s.errorRate, "error-rate", 0, "the share of requests to answer with 500, though /healthz passes")
	flags.DurationVar(&s.delay, "delay", 0, "how long each answer takes")
	flags.BoolVar(&s.unhealthy, "unhealthy", false, "fail /healthz")
	flags.BoolVar(&s.busy, "busy", false, "answer no at /vote")
	startup := flags.Duration("startup", 0, "how long to wait before listening")
	target := flags.String("visit", "", "be a client of this URL, and not a server")
	rate := flags.Float64("rate", 10, "requests a second, with --visit")
	if err := flags.Parse(arguments); err != nil {
		return err
	}
	if *target != "" {
		return visit(*target, *rate)
	}
	time.Sleep(*startup)
	listener, err := net.Listen("tcp", "127.0.0.1:"+s.Port)
	if err != nil {
		return err
	}
	slog.Info("serving", "version", s.Version, "url", "http://"+listener.Addr().String(), "healthy", !s.unhealthy)
	return (&http.Server{Handler: s, ReadHeaderTimeout: time.Minute}).Serve(listener)
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Version", s.Version)
	w.Header().Set("X-Member", s.Member)
	w.Header().Set("Cache-Control", "no-store")
	switch r.URL.Path {
	case "/healthz":
		answer(w, s.unhealthy, http.StatusServiceUnavailable, "started with --unhealthy")
	case "/vote":
		answer(w, s.busy, http.StatusConflict, "still has work in hand")
	default:
		s.serve(w, r)
	}
}

func answer(w http.ResponseWriter, refuse bool, status int, reason string) {
	if refuse {
		http.Error(w, reason, status)
		return
	}
	fmt.Fprintln(w, "ok")
}

// serve answers a browser with the page and others with a line. ?delay=200ms slows one answer, by at most a minute.
func (s *server) serve(w http.ResponseWriter, r *http.Request) {
	s.requests.Add(1)
	_, _ = io.Copy(io.Discard, r.Body)
	if asked, _ := time.ParseDuration(r.URL.Query().Get("delay")); s.delay+asked > 0 {
		health.Sleep(r.Context(), s.delay+min(asked, time.Minute))
	}
	switch {
	case rand.Float64() < s.errorRate:
		http.Error(w, "This version fails on purpose.", http.StatusInternalServerError)
	case strings.Contains(r.Header.Get("Accept"), "text/html"):
		slog.Info("page", "from", r.Header.Get("X-Forwarded-For"))
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = s.page.Execute(w, s)
	default:
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		fmt.Fprintln(w, s.Version, s.Member)
	}
}

// Hue gives each version a colour, a golden angle away from that of the version before it.
func (s *server) Hue() (degrees int) {
	for _, r := range s.Version {
		degrees = (degrees + 137*int(r)) % 360
	}
	return degrees
}

// Uptime is shown on the page.
func (s *server) Uptime() time.Duration { return time.Since(s.started).Round(time.Second) }

// Requests is shown on the page.
func (s *server) Requests() int64 { return s.requests.Load() }
