package openstack

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"uuid"

	"go.yaml.in/yaml/v4"

	"hearth/engine/hot"
	"hearth/engine/resource"
)

// rig runs steps as the engine does, on a fake cloud or a real one.
type rig struct {
	*testing.T
	cloud *cloud
	types *resource.Catalog
}

func newRig(t *testing.T, a account, transport http.RoundTripper) rig {
	c := newCloud(a, transport)
	return rig{t, c, resource.NewCatalog(declare(c))}
}

// made is one resource.
type made struct {
	*resource.Type
	rig  rig
	in   resource.Instance
	host host
}

// host keeps what a crash would leave.
type host struct {
	resource.Host
	saved resource.Handle
	// own is the id of a resource of the same stack.
	own string
}

func (h *host) Save(in *resource.Instance) error {
	h.saved = in.Handle
	return nil
}

func (h *host) Find(id string) (resource.View, bool) { return nil, id == h.own }

// spec reads properties from YAML, in which $1, $2 and so on stand for the ids of other resources.
func (r rig) spec(typeName, properties string, others ...*made) resource.Spec {
	r.Helper()
	for i, other := range others {
		properties = strings.ReplaceAll(properties, "$"+string(rune('1'+i)), other.in.ID)
	}
	var plain map[string]any
	r.must(yaml.Unmarshal([]byte("{"+properties+"}"), &plain))
	kind := r.types.Type(typeName)
	values, err := kind.Properties.Resolve(asMap(hot.ValueOf(plain)))
	r.must(err)
	return resource.Spec{Kind: kind, Properties: values}
}

func (r rig) declare(typeName, properties string, others ...*made) *made {
	r.Helper()
	s := r.spec(typeName, properties, others...)
	m := &made{Type: s.Kind, rig: r}
	m.in = resource.Instance{Token: uuid.New().String(), Name: "thing", StackName: "test", Properties: s.Properties, Host: &m.host}
	return m
}

// create makes a resource, which is deleted when the test ends.
func (r rig) create(typeName, properties string, others ...*made) *made {
	r.Helper()
	m := r.declare(typeName, properties, others...)
	r.Cleanup(func() {
		if err := m.Delete(context.Background(), &m.in); err != nil {
			r.Errorf("deleting the %s: %v", typeName, err)
		}
	})
	r.must(m.Prepare(r.Context(), resource.Spec{Properties: m.in.Properties}, new(resource.Memo)))
	m.do(m.Create)
	return m
}

func (m *made) try(step resource.Step) error { return step(m.rig.Context(), &m.in) }

func (m *made) do(step resource.Step) {
	m.rig.Helper()
	if err := m.try(step); err != nil {
		m.rig.Fatalf("%s: %v", m.Name, err)
	}
	m.host.saved = m.in.Handle
}

func (m *made) change(properties string, others ...*made) error {
	m.rig.Helper()
	m.in.Previous, m.in.Properties = m.in.Properties, m.rig.spec(m.Name, properties, others...).Properties
	return m.try(m.Update)
}

func (m *made) update(properties string, others ...*made) {
	m.rig.Helper()
	m.rig.must(m.change(properties, others...))
}

// at follows a dotted path into the attributes.
func (m *made) at(path string) any { return at(m.in.Attributes, path) }

func at(v any, path string) any {
	for step := range strings.SplitSeq(path, ".") {
		var key any = step
		if len(step) == 1 {
			key = int64(step[0] - '0')
		}
		v = hot.Select(v, []any{key})
	}
	return v
}

func (r rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r rig) equal(got, want any) {
	r.Helper()
	if !hot.Equal(hot.ValueOf(got), hot.ValueOf(want)) {
		r.Errorf("got %s, want %s", hot.JSON(hot.ValueOf(got)), hot.JSON(hot.ValueOf(want)))
	}
}

func (r rig) fails(err error, words string) {
	r.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		r.Errorf("got %v, want an error with %q", err, words)
	}
}

func (r rig) list(k collection, filter ...string) []*hot.Map {
	r.Helper()
	found, err := r.cloud.list(context.Background(), k, filter...)
	r.must(err)
	return found
}

func (r rig) get(k collection, id string) *hot.Map {
	r.Helper()
	found, err := r.cloud.get(context.Background(), k, id)
	r.must(err)
	return found
}

// endsAsItBegan checks, after the test's other clean-ups, that the cloud's lists are as long as they are now.
func (r rig) endsAsItBegan(collections ...collection) {
	for _, k := range collections {
		before := len(r.list(k))
		r.Cleanup(func() {
			if after := r.list(k); len(after) != before {
				r.Errorf("%d %s at the start, and at the end %v", before, k.many, after)
			}
		})
	}
}

const small = "image: cirros, flavor: m1.tiny, "

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func reply(status int, body string, header ...string) *http.Response {
	response := &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}
	if len(header) == 2 {
		response.Header.Set(header[0], header[1])
	}
	return response
}

// unreliable answers 429 to one request in twenty, and loses the first reply to each distinct write.
func unreliable(next http.RoundTripper) http.RoundTripper {
	var mu sync.Mutex
	var count int
	seen := map[string]bool{}
	return roundTripper(func(r *http.Request) (*http.Response, error) {
		key := r.Method + r.URL.Path
		if r.Body != nil {
			body, _ := io.ReadAll(r.Body)
			key, r.Body = key+string(body), io.NopCloser(strings.NewReader(string(body)))
		}
		mu.Lock()
		count++
		limited := count%20 == 0
		lose := !limited && r.Method != http.MethodGet && !seen[key]
		seen[key] = seen[key] || lose
		mu.Unlock()
		if limited {
			return reply(http.StatusTooManyRequests, "", "Retry-After", "1"), nil
		}
		response, err := next.RoundTrip(r)
		if err == nil && lose && response.StatusCode < 300 {
			return nil, errors.Join(errors.New("the reply was lost"), response.Body.Close())
		}
		return response, err
	})
}
