package clients

import (
	"maps"
	"os"
	"strings"
	"testing"

	"hearth/engine/hot"
	"hearth/web/webtest"
)

type body = webtest.Body

func read(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// request is a create or an update of the stack in testdata, with more keys.
func request(t testing.TB, more body) body {
	t.Helper()
	r := body{"template": read(t, "stack.yaml"), "files": body{"member.yaml": read(t, "member.yaml")}}
	maps.Copy(r, more)
	return r
}

// column gives one field of each item of a list, joined by spaces.
func column(items []any, field string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = hot.Text(hot.Select(item, []any{field}))
	}
	return strings.Join(texts, " ")
}

// nested gives the path of the stack that is nested in a resource.
func nested(c *webtest.Client, resource string) string {
	href := c.Must("GET", resource, nil).String("resource", "links", 2, "href")
	return strings.TrimPrefix(href, c.Endpoint)
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func must[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}
