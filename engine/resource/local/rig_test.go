package local_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/keeper"
	"hearth/engine/resource/local"
	"hearth/engine/resource/local/localtest"
)

func TestMain(m *testing.M) {
	local.Main()
	os.Exit(m.Run())
}

// rig plays the engine's part for the types of one data folder.
type rig struct {
	*testing.T
	resource.Host
	config local.Config
	types  map[string]*resource.Type
	items  sync.Map
}

// newRig uses a data folder whose path is too long for a Unix socket.
func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{T: t, config: local.Config{Data: filepath.Join(t.TempDir(), strings.Repeat("long", 25))}}
	r.restart()
	t.Cleanup(func() {
		if _, err := local.Stop(context.Background(), r.config.Data); err != nil {
			t.Error(err)
		}
		folders, _ := keeper.Root(filepath.Join(r.config.Data, "local")).Folders()
		for _, folder := range folders { // the detector's reports from other processes end up here
			if log, _ := folder.Log(1 << 20); strings.Contains(log, "DATA RACE") {
				t.Error(log)
			}
		}
		localtest.Eventually(t, func() error { return localtest.Want("keepers left", len(localtest.Keepers(t, r.config.Data)), 0) })
	})
	return r
}

// restart forgets all that is in memory, as a new server would.
func (r *rig) restart() {
	types, err := local.Types(r.config)
	r.must(err)
	r.types = map[string]*resource.Type{}
	for _, t := range types {
		r.types[t.Name] = t
	}
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) refused(err error, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			r.Fatalf("got %v, want an error with %q", err, part)
		}
	}
}

func (r *rig) Save(*resource.Instance) error { return nil }
func (r *rig) Changed() <-chan struct{}      { return nil }

func (r *rig) Find(reference string) (resource.View, bool) {
	found, ok := r.items.Load(reference)
	it, _ := found.(*item)
	return view{item: it}, ok
}

type view struct {
	resource.View
	item *item
}

func (v view) ID() any                      { return v.item.ID }
func (v view) Instance() *resource.Instance { return v.item.Instance }
func (v view) Attribute(name string, _ []any) (any, error) {
	return v.item.Attributes.Get(name), nil
}

// item is one resource.
type item struct {
	*resource.Instance
	rig  *rig
	name string
}

type props = map[string]any

func (r *rig) check(typeName string, properties props) (*hot.Map, error) {
	kind := r.types[typeName]
	resolved, err := kind.Properties.Resolve(hot.ValueOf(properties).(*hot.Map))
	if err == nil && kind.Validate != nil {
		err = kind.Validate(resource.Spec{Properties: resolved}, 0)
	}
	return resolved, err
}

func (r *rig) define(typeName string, properties props) *item {
	r.Helper()
	resolved, err := r.check(typeName, properties)
	r.must(err)
	token := strings.ToLower(rand.Text())
	it := &item{&resource.Instance{Token: token, Path: token, Properties: resolved, Host: r}, r, typeName}
	r.items.Store(token, it)
	return it
}

func (r *rig) create(typeName string, properties props) *item {
	r.Helper()
	it := r.define(typeName, properties)
	r.must(it.create())
	return it
}

func (r *rig) balancer() *item { return r.create("Hearth::LoadBalancer", props{}) }

func demo(lb *item, arguments ...any) props {
	p := props{"command": append([]any{"${HEARTH}", "demo"}, arguments...), "health_check": props{"path": "/healthz"}}
	if lb != nil {
		p["load_balancer"] = lb.ID
	}
	return p
}

func (r *rig) demo(lb *item, arguments ...any) *item {
	r.Helper()
	return r.create("Hearth::Process", demo(lb, arguments...))
}

func shell(script string) props { return props{"command": []any{"sh", "-c", script}} }

func (it *item) kind() *resource.Type { return it.rig.types[it.name] }

func (it *item) create() error {
	if reserve := it.kind().Reserve; reserve != nil {
		if err := reserve(it.Instance); err != nil {
			return err
		}
	}
	err := it.kind().Create(it.rig.Context(), it.Instance)
	it.ID = it.Token
	return err
}

func (it *item) do(step resource.Step) {
	it.rig.Helper()
	it.rig.must(step(it.rig.Context(), it.Instance))
}

func (it *item) delete() { it.do(it.kind().Delete) }

func (it *item) update(properties props) {
	it.rig.Helper()
	resolved, err := it.rig.check(it.name, properties)
	it.rig.must(err)
	it.Previous, it.Properties = it.Properties, resolved
	it.do(it.kind().Update)
}

// watch runs Watch until it returns or the test ends.
func (it *item) watch() <-chan error {
	reason := make(chan error, 1)
	var done sync.WaitGroup
	done.Go(func() { reason <- it.kind().Watch(it.rig.Context(), it.Instance) })
	it.rig.Cleanup(done.Wait)
	return reason
}

func (it *item) url() string { return it.Attributes.Get("url").(string) }
func (it *item) folder() keeper.Folder {
	return keeper.Root(filepath.Join(it.rig.config.Data, "local")).Of(it.Instance)
}

// pid is of the program that runs now, or 0.
func (it *item) pid() int {
	status, _ := it.folder().Status(it.rig.Context())
	return status.PID
}

func (it *item) keeper() int { return localtest.Keepers(it.rig, it.rig.config.Data)[it.Token][0] }

func (r *rig) kill(pid int) {
	r.Helper()
	if pid <= 0 {
		r.Fatal("no process to kill")
	}
	r.must(syscall.Kill(pid, syscall.SIGKILL))
}

func (it *item) usage() resource.Usage {
	usage, err := it.kind().Usage(it.rig.Context(), it.Instance)
	it.rig.must(err)
	return usage
}

func (it *item) log() string {
	log, err := it.kind().Log(it.Instance, 8<<20)
	it.rig.must(err)
	return log
}

func (r *rig) members(lb *item) int {
	members, err := lb.kind().Attribute(view{item: lb}, "members", nil)
	r.must(err)
	return len(members.([]any))
}

// fetch gives an answer as "200 body", or else the error.
func fetch(method, url, body string) string {
	request, _ := http.NewRequestWithContext(context.Background(), method, url, strings.NewReader(body))
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: time.Minute}).Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(response.StatusCode, " ", strings.TrimSpace(string(text)))
}

func get(url string) string { return fetch(http.MethodGet, url, "") }

func (r *rig) equal(what string, got, want any) {
	r.Helper()
	r.must(localtest.Want(what, got, want))
}

func (r *rig) eventually(what string, holds func() bool) {
	r.Helper()
	localtest.Eventually(r, func() error { return localtest.Want(what, holds(), true) })
}

func (r *rig) listen(address string) (net.Listener, int) {
	listener, err := (&net.ListenConfig{}).Listen(r.Context(), "tcp", address)
	r.must(err)
	r.Cleanup(func() { listener.Close() })
	return listener, listener.Addr().(*net.TCPAddr).Port
}

// freePort comes from below the ephemeral range, where no other test's connection can take it.
func (r *rig) freePort() int {
	it := r.define("Hearth::LoadBalancer", props{})
	r.must(it.create())
	it.delete()
	return int(it.Data.Get("port").(int64))
}
