package live

import "testing"

func TestAPatchHoldsOnlyWhatChanged(t *testing.T) {
	partial := func(id, markup string) string {
		return `<hx-partial hx-target="#` + id + `" hx-swap="outerMorph">` + markup + "</hx-partial>"
	}
	const before = `<main id="m"><input id="q"><ul id="u"><li id="a">A</li><li id="b"><b id="x">B</b></li></ul></main>`
	for name, c := range map[string]struct{ after, want string }{
		"nothing": {before, ""},
		"one leaf": {
			`<main id="m"><input id="q"><ul id="u"><li id="a">A</li><li id="b"><b id="x">C</b></li></ul></main>`,
			partial("x", `<b id="x">C</b>`),
		},
		"a new item, beside stand-ins for the others": {
			`<main id="m"><input id="q"><ul id="u"><li id="n">N</li><li id="a">A</li><li id="b">!<b id="x">B</b></li></ul></main>`,
			partial("u", `<ul id="u"><li id="n">N</li><li id="a" same></li><li id="b">!<b id="x" same></b></li></ul>`),
		},
		"an element that moved to another parent is sent whole": {
			`<main id="m"><input id="q"><ul id="u"><li id="a"><b id="x">B</b></li></ul></main>`,
			partial("u", `<ul id="u"><li id="a"><b id="x">B</b></li></ul>`),
		},
		"text that looks like an id, and bytes that are not UTF-8": {
			`<main id="m"><input id="q"><ul id="u"><li id="a"><i title=" id=&#34;b&#34;"> id="b"` + "\xff" + `</i></li><li id="b"><b id="x">B</b></li></ul></main>`,
			partial("a", `<li id="a"><i title=" id=&#34;b&#34;"> id="b"`+"\uFFFD"+`</i></li>`),
		},
	} {
		if got := string(cut(c.after).since(cut(before))); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
	if got := string(cut(before).since(nil)); got != partial("m", before) {
		t.Errorf("a new tab gets %s", got)
	}
}
