package diff

import (
	"slices"
	"testing"

	"hearth/engine/hot"
	"hearth/engine/plan"
)

func TestValuesAreComparedDownToTheirEntriesWithSecretsMasked(t *testing.T) {
	secret := func(v any) hot.Secret { return hot.Secret{Value: v} }
	before := hot.NewMap("same", "x", "gone", int64(1), "newly", "public", "list", []any{secret("a")}, "whole", secret(hot.NewMap("k", "a")))
	after := hot.NewMap("same", "x", "newly", secret("public!"), "list", []any{secret("b")}, "whole", secret(hot.NewMap("k", "b")),
		"added", hot.NewMap("empty", "", "id", hot.Unknown{}))
	want := []Property{
		{Path: "env.newly", Old: "******", New: "******"},
		{Path: "env.list", Old: `["******"]`, New: `["******"]`},
		{Path: "env.whole", Old: "******", New: "******"},
		{Path: "env.added.empty", New: `""`},
		{Path: "env.added.id", New: "(known once applied)"},
		{Path: "env.gone", Old: "1"},
	}
	if got := Values("env", before, after); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestLinesAreNumberedOnTheirOwnSide(t *testing.T) {
	got := Text("a\nb\nc\nd\ne\nf\ng\nh\ni\nj\nk\n", "new\na\nb\nc\nd\ne\nf\ng\nh\ni\nj\nK\n").Lines
	if len(got) != 10 || got[0] != (Line{"add", 1, "new"}) || got[4].Kind != "gap" || got[8] != (Line{"cut", 11, "k"}) || got[9] != (Line{"add", 12, "K"}) {
		t.Errorf("got %+v", got)
	}
}

func TestMergeTakesBothChangesOrNeither(t *testing.T) {
	if got, ok := Merge("a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n"); !ok || got != "A\nb\nC\n" {
		t.Errorf("got %q, %v", got, ok)
	}
	if got, ok := Merge("a\nb\n", "mine\nb\n", "theirs\nb\n"); ok {
		t.Errorf("two changes to one line gave %q", got)
	}
}

func TestMembersThatChangeAlikeShareAReason(t *testing.T) {
	member := func(name, version string) plan.Change {
		return plan.Change{Name: name, Action: plan.Update, Inside: []plan.Change{
			{Name: "disk", Action: plan.Keep},
			{Name: "server", Action: plan.Replace, Differences: []plan.Difference{{Property: "image", Old: "v1", New: version}}},
		}}
	}
	reasons, _ := Reasons([]plan.Change{member("0", "v2"), {Name: "1", Action: plan.Keep}, member("2", "v2"), member("3", "v3")}, func(string) bool { return false })
	if len(reasons) != 2 || !slices.Equal(reasons[0].Names, []string{"0", "2"}) || len(reasons[0].Steps) != 2 || reasons[0].Steps[1].Path != "server" {
		t.Errorf("got %+v", reasons)
	}
}
