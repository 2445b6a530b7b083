package hot

import (
	"fmt"
	"strings"
	"sync"
	"testing"
)

const faulty = head + `parameters:
  size: {type: number, deflaut: 1}
  name: {type: string, default: web}
resourses: {}
resources:
  a:
    type: T
    depends_on: [bee, gohst]
    properties:
      one: {get_param: namme}
      two: {list_join: x}
      three: {str_split: [",", a, 3]}
  bee: {type: T, metadata: {m: {get_resource: a}}, deletion_policy: Keep}
  ghost: {properties: {}}
outputs:
  o: {vaule: 1}
`

func TestAllFaultsOfAFileComeAtOnce(t *testing.T) {
	_, problems := validate(Source{Name: "t.yaml", Template: faulty, Parameters: NewMap("sise", 1)}, false)
	want := `t.yaml:2:1: a value is given for "sise", but the template has no such parameter; did you mean "size"?
t.yaml:3:24: parameters.size cannot have the key "deflaut"; did you mean "default"?
t.yaml:5:1: a template of version 2021-04-16 cannot have the key "resourses"; did you mean "resources"?
t.yaml:7:3: resources depend on each other in a circle: a -> bee -> a
t.yaml:9:23: resources.a.depends_on: there is no resource "gohst"; did you mean "ghost"?
t.yaml:11:13: resources.a.properties.one: get_param: there is no parameter "namme"; did you mean "name"?
t.yaml:12:13: resources.a.properties.two: list_join: its arguments must have the form [separator, list, ...]
t.yaml:13:15: resources.a.properties.three: str_split: the index 3 is outside the text, whose parts number 1
t.yaml:14:52: resources.bee: deletion_policy must be Delete, Retain or Snapshot
t.yaml:15:3: resources.ghost has no type
t.yaml:17:3: outputs.o must be a map with the key "value", perhaps in place of "vaule"`
	if got := problems.Error(); got != want {
		t.Errorf("got\n%s", got)
	}
}

const conditional = head + `parameters: {big: {type: boolean}, index: {type: number, default: 0}}
conditions: {big: {get_param: big}}
resources:
  app:
    type: T
    depends_on: cache
    properties:
      name: {str_replace: {template: app-N, params: {N: {get_param: index}}}}
      store: {if: [big, {get_attr: [db, list]}, none]}
      replicas: {if: [big, 3]}
  db: {type: T, properties: {p: {if: [big, 1, {get_resource: app}]}}}
  cache: {type: T, condition: big, external_id: x}
`

func describeOrder(s *Scope) string {
	return strings.Join(convert(s.Resources(), func(r *Resource) string { return fmt.Sprint(r.Name, s.Requires(r)) }), " ")
}

func TestConditionsDecideOrderAndProperties(t *testing.T) {
	template := mustLoad(t, Source{Template: conditional}).Root
	for _, c := range []struct {
		big               any
		order, properties string
	}{
		{true, "db[] cache[] app[db cache]", `{"name":"app-0","store":["a","b"],"replicas":3}`},
		{false, "app[] db[app]", `{"name":"app-0","store":"none"}`},
		{Unknown{}, "cache[] app[cache] db[]", `{"name":"app-0","store":null,"replicas":null}`},
		{Unknown{"placeholder"}, "app[] db[app]", `{"name":"app-0","store":"none"}`},
		{Secret{true}, "db[] cache[] app[db cache]", `{"name":"app-0","store":["a","b"],"replicas":3}`},
	} {
		s, problems := template.Bind(Inputs{Parameters: NewMap("big", c.big)})
		d, err := s.Define(s.Resource("app"), marked)
		if problems != nil || err != nil || describeOrder(s) != c.order || d.Properties.String() != c.properties {
			t.Errorf("%v: %s, %s, %v, %v", c.big, describeOrder(s), d.Properties, problems, err)
		}
	}
}

func TestMembersShareABundle(t *testing.T) {
	b := mustLoad(t, Source{Template: head, Environment: registryText, Files: map[string]string{"a.yaml": conditional}})
	var members sync.WaitGroup
	for i := range 16 {
		members.Go(func() {
			b.Env.Child(fmt.Sprint(i), "My::A")
			template, _ := b.Template("a.yaml")
			s, _ := template.Bind(Inputs{Parameters: NewMap("big", i%2 == 0, "index", i)})
			d, err := s.Define(s.Resource("app"), marked)
			if err != nil || d.Properties.Get("name") != fmt.Sprint("app-", i) || d.Properties.Has("replicas") != (i%2 == 0) {
				t.Errorf("member %d: %v, %v", i, d.Properties, err)
			}
		})
	}
	members.Wait()
}

func TestDefinition(t *testing.T) {
	for declaration, want := range map[string]string{
		`{type: T, external_id: x, deletion_policy: delete}`:                 `{} false Retain x`,
		`{type: T, deletion_policy: {if: [true, snapshot, Delete]}}`:         `{} false Snapshot `,
		`{type: T, properties: {get_attr: [r, vault]}}`:                      `{"k":"******"} false  `,
		`{type: T, properties: {map_merge: [{get_attr: [r, unknown]}, {}]}}`: `{} true  `,
	} {
		s := mustBind(t, Source{Template: head + "resources: {r: {type: T}, x: " + declaration + "}"})
		d, err := s.Define(s.Resource("x"), marked)
		if got := fmt.Sprintf("%s %v %s %s", d.Properties, d.Open, d.DeletionPolicy, d.ExternalID); err != nil || got != want {
			t.Errorf("%s: got %s, %v", declaration, got, err)
		}
	}
}

func TestAttributeUsesFollowTheArmTaken(t *testing.T) {
	s := mustBind(t, Source{Template: conditional + "outputs: {o: {value: {get_attr: [app, x, y]}}}", Parameters: NewMap("big", false)})
	uses := s.AttributeUses()
	if len(uses) != 1 || uses[0].Resource.Name != "app" || uses[0].Attribute != "x" || uses[0].Line != 14 {
		t.Errorf("got %+v", uses)
	}
	if got := s.Reads(s.Template.Output("o")); fmt.Sprint(got) != "[app]" {
		t.Errorf("the output reads %v", got)
	}
	if at := s.Resource("app").Locate("properties", "store", "nowhere"); at.Line != 10 || at.Column != 7 {
		t.Errorf("located at %v", at)
	}
}

func TestDigestFollowsMeaning(t *testing.T) {
	digest := func(body, script, other string) string {
		return mustLoad(t, Source{Template: head + body, Files: map[string]string{"s": script, "other": other}}).Root.Digest
	}
	const body = "outputs: {a: {value: {get_file: s}}, b: {value: 1}}"
	first := digest(body, "x", "")
	if digest("outputs: # same\n  b: {value: 0x1}\n  a: {value: {get_file: s}}", "x", "changed") != first {
		t.Error("order, a comment or an unused file changed the digest")
	}
	if digest(body, "y", "") == first || digest(strings.Replace(body, "1", "'1'", 1), "x", "") == first {
		t.Error("a script or a value did not change the digest")
	}
}

func TestComposedTemplateKeepsMarks(t *testing.T) {
	composed, err := mustLoad(t, Source{Template: head}).Compose("", NewMap(hotKey, "pike", "resources",
		NewMap("r", NewMap("type", "T", "properties", NewMap("s", Secret{"x"}, "j", NewMap("list_join", []any{"", Secret{[]any{"a"}}}))))))
	if err != nil {
		t.Fatal(err)
	}
	s, _ := composed.Bind(Inputs{})
	d, err := s.Define(s.Resource("r"), Unresolved{})
	expect(t, fmt.Sprint(err), string(MarshalValue(d.Properties)), `{"s":{"$secret":"x"},"j":{"$secret":"a"}}`)
}

func BenchmarkBindAndDefine(b *testing.B) {
	template := mustLoad(b, Source{Template: conditional}).Root
	in := Inputs{Parameters: NewMap("big", true, "index", "7")}
	b.ReportAllocs()
	for b.Loop() {
		s, _ := template.Bind(in)
		for _, r := range s.Resources() {
			if _, err := s.Define(r, marked); err != nil {
				b.Fatal(err)
			}
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	var template strings.Builder
	template.WriteString(head + "parameters: {name: {type: string}}\nresources:\n")
	for i := range 1000 {
		fmt.Fprintf(&template, "  r%d:\n    type: T\n    properties:\n      name: {list_join: ['-', [{get_param: name}, '%d']]}\n", i, i)
	}
	b.SetBytes(int64(template.Len()))
	for b.Loop() {
		mustLoad(b, Source{Template: template.String()})
	}
}

func BenchmarkStoredForm(b *testing.B) {
	m := NewMap("command", []string{"python3", "app.py"}, "env", NewMap("VERSION", "v1", "KEY", Secret{"x"}), "port", 8080)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := storedForm.parse(MarshalValue(m)); err != nil {
			b.Fatal(err)
		}
	}
}
