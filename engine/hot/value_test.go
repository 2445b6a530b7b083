package hot

import (
	"encoding/json/v2"
	"math"
	"reflect"
	"strconv"
	"testing"
)

func TestStoredFormIsLossless(t *testing.T) {
	m := NewMap("z", 1, "a", 1.0, "$secret", "forged", "$$", NewMap("$unknown", ""), "s", Secret{[]any{"x", nil}},
		"u", Unknown{}, "p", Unknown{"web.id"}, "inf", math.Inf(-1), "raw", "\xff", "big", 1e20)
	for i := range 2 * indexFrom {
		m.Set(strconv.Itoa(i), true)
	}
	text, err := json.Marshal(Definition{Properties: m})
	if err != nil {
		t.Fatal(err)
	}
	var back Definition
	if err := json.Unmarshal(text, &back); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(back.Properties, m) {
		t.Errorf("got %s from %s", MarshalValue(back.Properties), text)
	}
}

func TestClientsCannotForgeOrSeeMarks(t *testing.T) {
	v, err := ParseJSON([]byte(`{"$unknown":"","a":{"$secret":1}}`))
	if err != nil || marksOf(v) != 0 {
		t.Errorf("got %v, %v", v, err)
	}
	got := string(JSON([]any{Secret{"x"}, Unknown{}, Unknown{"id"}, 2.0}))
	if want := `["******",null,"id",2.0]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDecodeRevealsAndSkipsUnknowns(t *testing.T) {
	got := struct {
		Count int    `json:"count"`
		Name  string `json:"name"`
		Env   *Map   `json:"env"`
	}{Name: "kept"}
	if err := NewMap("count", Secret{3.0}, "name", Unknown{}, "env", NewMap("$A", 1)).Decode(&got); err != nil {
		t.Fatal(err)
	}
	if got.Count != 3 || got.Name != "kept" || got.Env.Get("$A") != int64(1) {
		t.Errorf("got %+v", got)
	}
}

func TestEqual(t *testing.T) {
	for _, c := range []struct {
		a, b any
		want bool
	}{
		{NewMap("a", 1, "b", 2), NewMap("b", Secret{2.0}, "a", 1), true},
		{(*Map)(nil), NewMap(), true},
		{Unknown{}, Unknown{}, false},
		{Unknown{"a"}, Unknown{"a"}, true},
		{true, int64(1), false},
		{"a", []any{"a"}, false},
		{NewMap("a", nil), NewMap("b", nil), false},
	} {
		if Equal(c.a, c.b) != c.want || Equal(c.b, c.a) != c.want {
			t.Errorf("Equal(%v, %v) is not %v", c.a, c.b, c.want)
		}
	}
}

func TestSelect(t *testing.T) {
	v := NewMap("l", []any{"ab", Secret{NewMap("k", 1)}}, "p", Unknown{"p"}, "u", Unknown{})
	for _, c := range []struct {
		path []any
		want any
	}{
		{[]any{"l", int64(0), int64(-1)}, "b"},
		{[]any{"l", int64(1), "k"}, Secret{int64(1)}},
		{[]any{"l", "0"}, nil},
		{[]any{"p", "a", int64(0)}, Unknown{"p.a.0"}},
		{[]any{"u", "a"}, Unknown{}},
		{[]any{"nope", "a"}, nil},
	} {
		if got := Select(v, c.path); got != c.want {
			t.Errorf("%v: got %#v, want %#v", c.path, got, c.want)
		}
	}
}

func TestSuggest(t *testing.T) {
	for name, want := range map[string]string{"max_sise": "max_size", "Count": "count", "cuont": "count", "flavor": "", "x": ""} {
		if got := Suggest(name, []string{"min_size", "max_size", "count", "y"}); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
