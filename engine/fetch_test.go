package engine

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"hearth/engine/hot"
)

// site serves one member template under /allowed/, and takes webhooks there.
type site struct {
	*httptest.Server

	version atomic.Value
	posts   chan string
	strayed atomic.Bool
}

func rigWithSite(t *testing.T) (*rig, *site) {
	t.Helper()
	s := &site{posts: make(chan string, 1000)}
	s.version.Store("v1")
	s.Server = httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(s.Close)
	r := newRig(t)
	t.Cleanup(r.end)
	r.adjust = func(c *Config) { c.AllowFetch, c.Notify = []string{s.URL + "/allowed"}, s.URL+"/allowed/notify" }
	r.restart()
	return r, s
}

func (s *site) serve(w http.ResponseWriter, r *http.Request) {
	switch body, _ := io.ReadAll(r.Body); {
	case !strings.HasPrefix(r.URL.Path, "/allowed/"):
		s.strayed.Store(true)
	case r.Method == http.MethodPost:
		s.posts <- r.URL.Path + " " + string(body)
	case r.URL.Path == "/allowed/away.yaml":
		http.Redirect(w, r, "/elsewhere/member.yaml", http.StatusFound)
	case r.URL.Path == "/allowed/huge.yaml":
		_, _ = w.Write(make([]byte, 9<<20))
	case s.version.Load() == "":
		http.NotFound(w, r)
	default:
		_, _ = fmt.Fprintf(w, "{heat_template_version: 2021-04-16, outputs: {version: {value: %s}}}", s.version.Load())
	}
}

func (s *site) await(t *testing.T, words ...string) {
	t.Helper()
	for {
		select {
		case post := <-s.posts:
			missing := false
			for _, word := range words {
				missing = missing || !strings.Contains(post, word)
			}
			if !missing {
				return
			}
		case <-time.After(time.Minute):
			t.Fatalf("no webhook with %q", words)
		}
	}
}

func groupOf(memberType string) hot.Source {
	return template(fmt.Sprintf("group: {type: OS::Heat::ResourceGroup, properties: {resource_def: {type: %q}}}", memberType))
}

func TestFetchedTemplateIsStoredWithItsRevision(t *testing.T) {
	r, site := rigWithSite(t)
	source := groupOf(site.URL + "/allowed/member.yaml")
	versions := func() string {
		s := r.stack()
		value, err := s.Tree.View(s.Tree.At("group")).Attribute("version", nil)
		r.must(err)
		return string(hot.JSON(value))
	}
	r.apply(source)
	site.version.Store("")
	_, err := r.Apply(r.ctx, r.request(Given(r.stack().Tree.Current().Revision)))
	r.refused(err, "answered 404")
	r.restart()
	r.must(r.scale(ScaleRequest{Size: new(2)}))
	r.await()
	r.equal("the members' versions", versions(), `["v1","v1"]`)
	site.version.Store("v2")
	r.apply(source)
	r.equal("the members' versions", versions(), `["v2","v2"]`)
}

func TestOnlyAllowedURLsAreCalled(t *testing.T) {
	r, site := rigWithSite(t)
	for path, words := range map[string]string{
		"/elsewhere/member.yaml": "--allow-fetch", "/allowed-not/member.yaml": "--allow-fetch", "/allowed/away.yaml": "--allow-fetch",
		"/allowed/../elsewhere/member.yaml": "--allow-fetch", "/allowed/%2e%2e/member.yaml": "--allow-fetch", "/allowed/huge.yaml": "limit",
	} {
		_, err := r.Apply(r.ctx, r.request(groupOf(site.URL+path)))
		r.refused(err, words)
	}
	source := groupOf("OS::Heat::None")
	source.Environment = fmt.Sprintf("event_sinks: [{type: webhook, target: '%s/elsewhere'}]", site.URL)
	_, err := r.Apply(r.ctx, r.request(source))
	r.refused(err, "event_sinks")
	r.equal("a call outside the prefix", site.strayed.Load(), false)
}

func TestEventsAndScalesReachTheirWebhooks(t *testing.T) {
	r, site := rigWithSite(t)
	source := groupOf("OS::Heat::None")
	source.Environment = fmt.Sprintf("event_sinks: [{type: webhook, target: '%s/allowed/sink'}]", site.URL)
	r.apply(source)
	site.await(t, "/allowed/sink", "Stack CREATE completed successfully", `"resource_name":"s"`)
	r.must(r.scale(ScaleRequest{Size: new(3)}))
	site.await(t, "/allowed/notify", "autoscaling.start", `"capacity":1`)
	site.await(t, "/allowed/notify", "autoscaling.end", `"capacity":3`, `"group":"group"`, "size 3 by tester")
}
