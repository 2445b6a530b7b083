package openstack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
)

// crash kills hearth at one request. The request is lost, has been acted on, or is acted on after the restart.
type crash struct {
	at    int
	fate  string
	fake  *fake
	count int
}

// run runs a step, and reports whether the crash cut it short. The resource is then as it was last committed.
func (c *crash) run(m *made, step resource.Step) (crashed bool) {
	ctx, kill := context.WithCancel(m.rig.Context())
	defer kill()
	var committed resource.Handle
	c.fake.set(func() {
		c.fake.meddle = func(r *http.Request) (*http.Response, error) {
			var now bool
			c.fake.set(func() { c.count++; now = c.count == c.at })
			if now {
				committed = m.host.saved
				c.befall(r)
				kill()
			}
			if ctx.Err() != nil {
				return nil, errors.New("killed")
			}
			return c.fake.RoundTrip(r)
		}
	})
	err := step(ctx, &m.in)
	c.fake.set(func() { c.fake.meddle = nil })
	if ctx.Err() != nil {
		m.in.Handle, m.host.saved = committed, committed
		return true
	}
	m.rig.must(err)
	m.host.saved = m.in.Handle
	return false
}

func (c *crash) befall(r *http.Request) {
	late := r.Clone(context.Background())
	if r.Body != nil {
		body, _ := io.ReadAll(r.Body)
		late.Body = io.NopCloser(strings.NewReader(string(body)))
	}
	switch c.fate {
	case "done":
		_, _ = c.fake.RoundTrip(late) //nolint:bodyclose // in memory
	case "late":
		time.AfterFunc(2*time.Second, func() { _, _ = c.fake.RoundTrip(late) }) //nolint:bodyclose // in memory
	}
}

// through repeats the step if it crashes, as a restart does.
func (c *crash) through(m *made, step resource.Step) {
	m.rig.Helper()
	if c.run(m, step) {
		m.do(step)
	}
}

// atEveryRequest runs a story once for each request in it and each fate.
func atEveryRequest(t *testing.T, story func(r rig, f *fake, c *crash)) {
	fates := []string{"late", "lost", "done"}
	if testing.Short() {
		fates = fates[:1]
	}
	for _, fate := range fates {
		for at, reached := 1, true; reached && !t.Failed(); at++ {
			onFake(t, func(r rig, f *fake) {
				defer func() {
					if r.Failed() {
						r.Logf("with request %d %s", at, fate)
					}
				}()
				c := &crash{at: at, fate: fate, fake: f}
				story(r, f, c)
				time.Sleep(time.Minute)
				reached = c.count >= at
				for _, many := range []string{"servers", "ports", "keypairs", "server_groups"} {
					if left := f.all(many); len(left) > 0 {
						r.Errorf("leaked %v", left)
					}
				}
			})
		}
	}
}

const portAndAddress = "networks: [{port: $1}, {network: private, fixed_ip: 10.0.9.9}]"

func TestCrashDuringAReplacementLeaksAndDuplicatesNothing(t *testing.T) {
	atEveryRequest(t, func(r rig, f *fake, c *crash) {
		p := r.declare("OS::Neutron::Port", "network: private")
		c.through(p, p.Create)
		old, next := r.declare("OS::Nova::Server", small+portAndAddress, p), r.declare("OS::Nova::Server", small+portAndAddress, p)
		c.through(old, old.Create)
		c.through(old, old.Release)
		c.through(old, old.Reclaim)
		r.equal(old.at("networks.private"), []any{p.at("fixed_ips.0.ip_address"), "10.0.9.9"})
		c.through(old, old.Release)
		c.through(next, next.Create)
		c.through(old, old.Delete)
		r.equal(idsOf(f.all("servers")), []any{next.in.ID})
		r.equal(each(f.all("ports"), func(p *hot.Map) any { return p.Get("device_id") }), []any{next.in.ID, next.in.ID})
		c.through(next, next.Delete)
		c.through(p, p.Delete)
	})
}

func TestDeleteAfterACrashFindsWhatCreateMade(t *testing.T) {
	for name, properties := range map[string]string{
		"OS::Nova::Server": small + "networks: [{network: private}]", "OS::Neutron::Port": "network: private",
		"OS::Nova::KeyPair": "name: mine", "OS::Nova::ServerGroup": "name: mine",
	} {
		t.Run(name, func(t *testing.T) {
			atEveryRequest(t, func(r rig, _ *fake, c *crash) {
				m := r.declare(name, properties)
				c.run(m, m.Create)
				m.do(m.Delete)
			})
		})
	}
}

func TestCrashDuringAnUpdateEndsOnTheNewDefinition(t *testing.T) {
	atEveryRequest(t, func(r rig, f *fake, c *crash) {
		s := r.declare("OS::Nova::Server", small+"networks: [{network: private}]")
		s.do(s.Create)
		s.in.Previous = s.in.Properties
		s.in.Properties = r.spec(s.Name, "image: debian, flavor: m1.small, metadata: {a: [1]}, networks: [{network: private, fixed_ip: 10.0.9.9}]").Properties
		c.through(s, s.Update)
		r.equal([]any{s.at("show.status"), s.at("show.flavor.original_name"), s.at("show.image.id"), s.at("show.metadata"), s.at("networks.private")},
			[]any{"ACTIVE", "m1.small", idOf(f.all("images")[1]), hot.NewMap("a", "[1]"), []any{"10.0.9.9"}})
		c.through(s, s.Suspend)
		r.equal(state(f.all("servers")[0]), "SUSPENDED")
		c.through(s, s.Resume)
		s.do(s.Check)
		s.do(s.Delete)
	})
}

func TestCrashNeverLeavesAKeyPairWithoutItsPrivateKey(t *testing.T) {
	atEveryRequest(t, func(r rig, f *fake, c *crash) {
		key := r.declare("OS::Nova::KeyPair", "name: mine, save_private_key: true")
		c.through(key, key.Create)
		c.through(key, key.Release)
		c.through(key, key.Reclaim)
		r.equal(strings.Replace(fmt.Sprint(hot.Reveal(key.at("private_key"))), "private", "public", 1), f.all("keypairs")[0].Get("public_key"))
		c.through(key, key.Delete)
	})
}
