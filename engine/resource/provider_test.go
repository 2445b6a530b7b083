package resource

import (
	"runtime"
	"testing"
	"time"

	"hearth/engine/hot"
)

func providerBundle(t testing.TB) *hot.Bundle {
	t.Helper()
	const version = "heat_template_version: 2021-04-16\n"
	b, problems := hot.Load(hot.Source{Template: version, Files: map[string]string{"member.yaml": version + `parameters:
  items: {type: comma_delimited_list}
  password: {type: string, hidden: true, default: ""}`}})
	if problems != nil {
		t.Fatal(problems)
	}
	return b
}

func member(pairs ...any) hot.Definition {
	return hot.Definition{Name: "0", Type: "member.yaml", Properties: hot.NewMap(pairs...)}
}

func TestFlatteningKeepsMarks(t *testing.T) {
	b, catalog := providerBundle(t), NewCatalog()
	for want, items := range map[any][]any{
		"a,80,":                    {"a", int64(80), nil},
		".member.0.port=80":        {hot.NewMap("port", 80)},
		hot.Secret{Value: "a,key"}: {"a", hot.Secret{Value: "key"}},
		hot.Unknown{}:              {"a", hot.Unknown{}},
	} {
		s, err := catalog.Define(b, b.Env, member("items", items, "password", "p"))
		if err != nil || s.Parameters.Get("items") != want || !hot.HasSecret(s.Properties.Get("password")) {
			t.Errorf("%v gave %#v, %v; want %#v and a secret password", items, s.Parameters.Get("items"), err, want)
		}
	}
	if _, err := catalog.Define(b, b.Env, member("items", []any{"a", hot.NewMap()})); err == nil {
		t.Error("a mixed list passed")
	}
}

func TestAProvidersTypeLivesAsLongAsItsTemplate(t *testing.T) {
	b, catalog := providerBundle(t), NewCatalog()
	first, _ := catalog.Define(b, b.Env, member("items", "a"))
	if second, _ := catalog.Define(b, b.Env, member("items", "b")); first.Kind != second.Kind {
		t.Error("the type was made twice")
	}
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(time.Millisecond) {
		runtime.GC()
		held := 0
		for range catalog.providers.Range {
			held++
		}
		if held == 0 {
			return
		}
		if time.Now().After(deadline) {
			t.Fatal("the catalog still holds the type")
		}
	}
}

func BenchmarkDefineProvider(b *testing.B) {
	bundle, catalog, d := providerBundle(b), NewCatalog(), member("items", []any{"a", "b"})
	for b.Loop() {
		if _, err := catalog.Define(bundle, bundle.Env, d); err != nil {
			b.Fatal(err)
		}
	}
}
