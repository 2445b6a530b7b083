package builtin

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/heattypes"
	"hearth/engine/resource/schema"
)

// host is as much of an engine as these types ask for.
type host struct {
	resource.Host
	mu        sync.Mutex
	resources map[string]stored
	changed   chan struct{}
}

func newHost() *host { return &host{resources: map[string]stored{}, changed: make(chan struct{})} }

func (h *host) SignedURL() any { return hot.Secret{Value: "http://hearth.test/signal?a=1&b=2"} }

func (h *host) Find(reference string) (resource.View, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	found, ok := h.resources[reference]
	return found, ok
}

func (h *host) Changed() <-chan struct{} {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.changed
}

func (h *host) commit(reference string, kind *resource.Type, in resource.Instance) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.resources[reference] = stored{kind: kind, in: &in}
	close(h.changed)
	h.changed = make(chan struct{})
}

type stored struct {
	resource.View
	kind *resource.Type
	in   *resource.Instance
}

func (s stored) Name() string                 { return s.in.Name }
func (s stored) Kind() *resource.Type         { return s.kind }
func (s stored) Instance() *resource.Instance { return s.in }
func (s stored) Attribute(name string, _ []any) (any, error) {
	return s.in.Attributes.Get(name), nil
}

func instance(t *testing.T, h resource.Host, kind *resource.Type, pairs ...any) *resource.Instance {
	t.Helper()
	properties, err := kind.Properties.Resolve(hot.NewMap(pairs...))
	if err != nil {
		t.Fatal(err)
	}
	return &resource.Instance{Name: "it", Token: "token", Properties: properties, Host: h}
}

func TestSchemasAgreeWithHeat(t *testing.T) {
	for _, ours := range Types() {
		theirs := heattypes.Type(ours.Name)
		compareSchemas(t, ours.Name, ours.Properties, theirs.Properties)
		if got, want := slices.Sorted(maps.Keys(ours.Attributes)), slices.Sorted(maps.Keys(theirs.Attributes)); !slices.Equal(got, want) {
			t.Errorf("%s has the attributes %v, want %v", ours.Name, got, want)
		}
	}
}

func compareSchemas(t *testing.T, where string, ours, theirs schema.Properties) {
	if !slices.Equal(ours.Names(), theirs.Names()) {
		t.Errorf("%s has the properties %v, want %v", where, ours.Names(), theirs.Names())
	}
	for name, got := range ours {
		want := theirs[name]
		compareSchemas(t, where+"."+name, got.Fields, want.Fields)
		if got.Items != nil && want.Items != nil {
			compareSchemas(t, where+"."+name, schema.Properties{"*": *got.Items}, schema.Properties{"*": *want.Items})
			got.Items = want.Items
		}
		if hot.Equal(got.Default, want.Default) {
			got.Default = want.Default
		}
		if got.Doc, got.Fields = "", want.Fields; !reflect.DeepEqual(got, want) {
			t.Errorf("%s.%s is\n%+v, want\n%+v", where, name, got, want)
		}
	}
}

func TestRandomStringFollowsItsRecipe(t *testing.T) {
	class := func(name string, least int) any { return hot.NewMap("class", name, "min", least) }
	for pattern, properties := range map[string][]any{
		`^[a-zA-Z0-9]{32}$`: {},
		`^[0-7]{200}$`:      {"length", 200, "sequence", "octdigits"},
		`^[0-9A-F]{200}$`:   {"length", 200, "character_classes", []any{class("hexdigits", 1)}},
		`^(é\d|\dé)$`:       {"length", 2, "character_classes", []any{class("digits", 1)}, "character_sequences", []any{hot.NewMap("sequence", "é")}},
	} {
		in := instance(t, nil, &RandomString, properties...)
		if err := RandomString.Create(t.Context(), in); err != nil {
			t.Fatal(err)
		}
		if value, secret := hot.Unwrap(in.Attributes.Get("value")); !secret || !regexp.MustCompile(pattern).MatchString(value.(string)) {
			t.Errorf("got %q (secret: %v), want a secret that matches %s", value, secret, pattern)
		}
	}
}

func TestRandomStringNeedsCharacters(t *testing.T) {
	for _, properties := range [][]any{{"character_classes", []any{}}, {"character_sequences", []any{hot.NewMap("sequence", "")}}} {
		if err := RandomString.Create(t.Context(), instance(t, nil, &RandomString, properties...)); err == nil {
			t.Errorf("%v passed", properties)
		}
	}
}

func TestTestResourceWaits(t *testing.T) {
	in := instance(t, nil, &TestResource, "wait_secs", 2, "action_wait_secs", hot.NewMap("delete", -1), "attr_wait_secs", 0.5)
	in.Previous = in.Properties
	for action, want := range map[string]time.Duration{"CREATE": 2500 * time.Millisecond, "UPDATE": 500 * time.Millisecond, "DELETE": forever, "SUSPEND": 0} {
		if got := TestResource.Wait(in, action); got != want {
			t.Errorf("%s waits %v, want %v", action, got, want)
		}
	}
}

func TestDelayStaysWithinItsJitter(t *testing.T) {
	in := instance(t, nil, &Delay, "min_wait", 10, "max_jitter", 2, "jitter_multiplier", 3)
	for range 100 {
		if got := Delay.Wait(in, "CREATE"); got < 10*time.Second || got > 16*time.Second {
			t.Fatalf("waits %v", got)
		}
	}
	spec := resource.Spec{Properties: in.Properties}
	if Delay.Wait(in, "DELETE") != 0 || Delay.Validate(spec, 16*time.Second) != nil || Delay.Validate(spec, 15*time.Second) == nil {
		t.Error("a delete should not wait, and the longest wait should be 16 seconds")
	}
}
