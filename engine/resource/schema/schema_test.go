package schema

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"hearth/engine/hot"
)

func parse(t testing.TB, text string) *hot.Map {
	t.Helper()
	v, err := hot.ParseJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v.(*hot.Map)
}

func TestCoercions(t *testing.T) {
	const refused = ""
	for _, c := range []struct {
		kind        Kind
		given, want string
	}{
		{String, `12`, `"12"`}, {String, `true`, `"True"`}, {String, `null`, `""`}, {String, `1.5`, refused}, {String, `[]`, refused},
		{Integer, `" 7 "`, `7`}, {Integer, `2.9`, `2`}, {Integer, `"2.9"`, refused}, {Integer, `1e300`, refused}, {Integer, `null`, `0`},
		{Number, `"2.5"`, `2.5`}, {Number, `"3"`, `3`}, {Number, `"soon"`, refused}, {Number, `"nan"`, refused},
		{Boolean, `"TRUE"`, `true`}, {Boolean, `"False"`, `false`}, {Boolean, `"yes"`, refused}, {Boolean, `0`, refused},
		{List, `null`, `[]`}, {List, `"a,b"`, refused}, {List, `{}`, refused},
		{Map, `null`, `{}`}, {Map, `[]`, refused}, {Any, `null`, `null`},
	} {
		got, err := Properties{"p": {Kind: c.kind}}.Resolve(parse(t, `{"p":`+c.given+`}`))
		if value := string(hot.JSON(got.Get("p"))); (err != nil) != (c.want == refused) || err == nil && value != c.want {
			t.Errorf("%s as %s = %s, %v; want %q", c.given, c.kind, value, err, c.want)
		}
	}
}

var server = Properties{
	"name":     {Kind: String, Required: true, Pattern: `[a-zé]+`, MaxLength: new(3), Update: InPlace},
	"max_size": {Kind: Integer, Default: 1, Min: new(1.0), Max: new(9.0)},
	"mode":     {Kind: String, Allowed: []any{"append", "update"}, Update: Immutable},
	"key":      {Kind: String, Secret: true, MinLength: new(9)},
	"kernel":   {Kind: String, Unsupported: true},
	"ports": {Kind: List, Items: &Property{Kind: Map, Fields: Properties{
		"number": {Kind: Integer, Required: true, Allowed: []any{80, "443"}},
		"open":   {Kind: Boolean, Default: true},
	}}},
}

func TestDefaultsReachEveryDepth(t *testing.T) {
	got, err := server.Resolve(parse(t, `{"name": "été", "max_size": null, "ports": [{"number": "443"}]}`))
	if want := `{"name":"été","max_size":1,"ports":[{"number":443,"open":true}]}`; err != nil || got.String() != want {
		t.Errorf("got %v, %v; want %s", got, err, want)
	}
}

func TestAllFaultsAreToldAtOnce(t *testing.T) {
	got, err := server.Resolve(parse(t, `{"max_sise": 2, "max_size": 10, "mode": "apend", "kernel": "k", "ports": [{"number": 80}, {"number": 22}]}`))
	want := `properties.kernel: this property is not supported
properties.max_sise: no such property; did you mean "max_size"?
properties.max_size: must be from 1 to 9, not 10
properties.mode: must be one of append, update, not "apend"; did you mean "append"?
properties.name: this property is required
properties.ports.1.number: must be one of 80, 443, not 22`
	if _, ok := errors.AsType[Faults](err); !ok || err.Error() != want {
		t.Errorf("got:\n%v\nwant:\n%s", err, want)
	}
	if got.Get("max_size") != (hot.Unknown{}) || got.Get("name") != (hot.Unknown{}) {
		t.Errorf("bad values should be unknown: %#v", got)
	}
}

func TestPatternMustMatchTheWholeValue(t *testing.T) {
	for _, name := range []string{"a1", "1a", "a\n", "abcd"} {
		if _, err := server.Resolve(hot.NewMap("name", name)); err == nil {
			t.Errorf("%q passed", name)
		}
	}
}

func TestMarksAreKept(t *testing.T) {
	got, err := server.Resolve(hot.NewMap("name", hot.Unknown{Label: "x"}, "max_size", hot.Secret{Value: "3"}, "key", "long enough",
		"ports", []any{hot.Unknown{}}))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]any{"name": hot.Unknown{Label: "x"}, "max_size": hot.Secret{Value: int64(3)}, "key": hot.Secret{Value: "long enough"}} {
		if got.Get(name) != want {
			t.Errorf("%s = %#v, want %#v", name, got.Get(name), want)
		}
	}
}

func TestFaultsNeverQuoteASecret(t *testing.T) {
	secret := hot.Secret{Value: "hunter2"}
	_, err := server.Resolve(hot.NewMap("name", secret, "max_size", secret, "mode", secret, "key", "hunter2",
		"ports", hot.Secret{Value: []any{hot.NewMap("number", "hunter2", "hunter2", 1), "hunter2"}}))
	if faults, _ := errors.AsType[Faults](err); len(faults) != 7 || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestChanges(t *testing.T) {
	old := hot.NewMap("name", "a", "max_size", 1, "mode", "append", "ports", nil, "gone", 1, "key", hot.Secret{Value: "k"})
	next := hot.NewMap("key", "k", "name", hot.Unknown{}, "max_size", 2, "kernel", nil)
	want := []Change{{"name", InPlace}, {"max_size", Replace}, {"mode", Immutable}, {"gone", Replace}}
	if got := server.Changes(old, next); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func BenchmarkResolve(b *testing.B) {
	values := parse(b, `{"name": "web", "mode": "append", "ports": [{"number": 80}]}`)
	for b.Loop() {
		if _, err := server.Resolve(values); err != nil {
			b.Fatal(err)
		}
	}
}
