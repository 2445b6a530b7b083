package hot

import (
	"errors"
	"strings"
	"testing"
)

const head = "heat_template_version: 2021-04-16\n"

// world is a Resolver in which every resource has the same attributes.
type world struct{ *Map }

func (w world) Reference(resource string) (any, error) { return "id-" + resource, nil }
func (w world) Attributes(string) (any, error)         { return w.Map, nil }

func (w world) Attribute(_, name string, path []any) (any, error) {
	if name == "broken" {
		return nil, errBroken
	}
	return Select(w.Get(name), path), nil
}

var (
	errBroken = errors.New("the attribute is broken")
	marked    = world{NewMap(
		"list", []any{"a", "b"}, "secret", Secret{"hunter2"}, "unknown", Unknown{}, "placeholder", Unknown{"r.ip"},
		"mixed", []any{"a", Secret{"hunter2"}, Unknown{}}, "vault", Secret{NewMap("k", "hunter2")},
	)}
)

// validate finds what a create would be refused for, as far as the language alone can tell.
func validate(source Source, partial bool) (*Scope, Problems) {
	b, problems := Load(source)
	if b == nil {
		return nil, problems
	}
	s, more := b.Root.Bind(Inputs{
		Parameters: b.Env.Parameters, Defaults: b.Env.ParameterDefaults,
		StackName: "shop", StackID: "1234", Project: "admin", Partial: partial,
	})
	problems = append(problems, more...)
	for _, r := range s.Resources() {
		_, err := s.Define(r, Unresolved{})
		more, _ := errors.AsType[Problems](err)
		problems = append(problems, more...)
	}
	return s, problems.Sorted()
}

func mustBind(t testing.TB, source Source) *Scope {
	t.Helper()
	s, problems := validate(source, false)
	if err := problems.Err(); err != nil {
		t.Fatal(err)
	}
	return s
}

func mustLoad(t testing.TB, source Source) *Bundle {
	t.Helper()
	b, problems := Load(source)
	if err := problems.Err(); err != nil {
		t.Fatal(err)
	}
	return b
}

// outcome evaluates the output "o": its stored form, or "refused: " or "error: " and the message.
func outcome(source Source) string {
	s, problems := validate(source, false)
	if err := problems.Err(); err != nil {
		return "refused: " + err.Error()
	}
	v, err := s.Output(s.Template.Output("o"), marked)
	if err != nil {
		return "error: " + err.Error()
	}
	return string(MarshalValue(v))
}

// expect compares an outcome. For a refusal or an error, want holds a part of the message.
func expect(t *testing.T, input, got, want string) {
	t.Helper()
	verb, part, _ := strings.Cut(want, ": ")
	if verb == "refused" || verb == "error" {
		if strings.HasPrefix(got, verb) && strings.Contains(got, part) && !strings.Contains(got, "hunter2") {
			return
		}
	}
	if got != want {
		t.Errorf("%.300s\n got %.600s\nwant %s", input, got, want)
	}
}

// expectValues evaluates each expression as an output of a template that starts with prelude.
func expectValues(t *testing.T, prelude string, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		source := Source{Template: prelude + "outputs:\n  o:\n    value: " + c[0] + "\n", Files: map[string]string{"note.txt": "hi"}}
		expect(t, c[0], outcome(source), c[1])
	}
}
