package hot

import (
	"fmt"
	"strings"
	"testing"
)

const registryText = `resource_registry:
  My::A: a.yaml
  My::Alias: My::A
  Short::*: OS::Heat::*
  Stub::*: OS::Heat::None
  Stub::Exact: b.yaml
  Maybe::*: Nowhere::*
  Maybe::B: b.yaml
  Loop::A: Loop::B
  Loop::B: Loop::A
  AWS::EC2::Instance: wrapper.yaml
  resources:
    special: {My::A: b.yaml, restricted_actions: replace}
    "web[!x]*": {hooks: [pre-create], "*": {hooks: pre-update}, leaf: {My::A: c.yaml}}
`

func TestRegistry(t *testing.T) {
	env := mustLoad(t, Source{Template: head, Environment: registryText, Global: []string{"resource_registry: {My::A: g.yaml, My::G: g.yaml}"}}).Env
	exists := func(name string) bool { return strings.HasPrefix(name, "AWS::") || name == "OS::Heat::None" }
	for _, c := range []struct {
		env                  *Environment
		resource, kind, want string
	}{
		{env, "r", "My::Alias", "a.yaml"},
		{env, "r", "My::G", "g.yaml"},
		{env, "special", "My::Alias", "b.yaml"},
		{env, "r", "Short::None", "OS::Heat::None"},
		{env, "r", "Short::Nope", "OS::Heat::Nope"},
		{env, "r", "Stub::Exact", "OS::Heat::None"},
		{env, "r", "Maybe::B", "b.yaml"},
		{env, "r", "Loop::A", `resource_registry maps "Loop::A" in a circle`},
		{env, "r", "sub/x.yaml", "dir/sub/x.yaml"},
		{env, "r", scaledResource, "wrapper.yaml"},
		{env.Child("r", scaledResource), "r", "AWS::EC2::Instance", "AWS::EC2::Instance"},
		{env.Child("r", "My::Alias"), "r", "My::A", "g.yaml"},
		{env.Child("web1", "x.yaml"), "leaf", "My::A", "c.yaml"},
		{env.Child("webx", "x.yaml"), "leaf", "My::A", "a.yaml"},
		{env.Child("r", "x.yaml"), "special", "My::A", "a.yaml"},
	} {
		got, isFile, err := c.env.ResolveAmong("dir/top.yaml", c.resource, c.kind, exists)
		if err != nil {
			got = err.Error()
		}
		if got != c.want || isFile != IsTemplateName(c.want) {
			t.Errorf("%s of %s: got %s, want %s", c.kind, c.resource, got, c.want)
		}
	}
	got := fmt.Sprint(env.Hooked("web1", "pre-create"), env.Hooked("web1", "pre-update"), env.Child("web1", "G").Hooked("0", "pre-update"),
		env.Restricted("special", "replace"), env.Restricted("special", "update"))
	expect(t, "hooks and restrictions", got, "true false true true false")
}

func TestNamesOfFiles(t *testing.T) {
	files := map[string]string{"b.yaml": "", "dir/b.yaml": "", "only.yaml": ""}
	for _, c := range [][4]string{
		{"", "dir/a.yaml", "b.yaml", "b.yaml"},
		{"top.yaml", "dir/a.yaml", "b.yaml", "dir/b.yaml"},
		{"top.yaml", "dir/a.yaml", "only.yaml", "only.yaml"},
		{"top.yaml", "dir/a.yaml", "../new.yaml", "new.yaml"},
		{"", "https://example.test/t/a.yaml", "../c.yaml", "https://example.test/c.yaml"},
	} {
		expect(t, fmt.Sprint(c), (&Source{Name: c[0], Files: files}).Locate(c[1], c[2]), c[3])
	}
	b := mustLoad(t, Source{
		Name:        "dir/top.yaml",
		Template:    head + "resources: {g: {type: G, properties: {resource: {type: m.yaml, properties: {s: {get_file: ../s.sh}}}}}}",
		Environment: "resource_registry: {base_url: 'https://example.test/lib', A: a.yaml}",
	})
	keys := convert(append(b.Root.Files(), b.Env.Files()...), func(use FileUse) string { return use.Key })
	expect(t, "files", fmt.Sprint(keys), "[dir/m.yaml s.sh https://example.test/lib/a.yaml]")
}

const mergeable = head + `parameters:
  s: {type: string, default: t}
  l: {type: comma_delimited_list, default: t}
  j: {type: json, default: {}}
outputs: {o: {value: [{get_param: s}, {get_param: l}, {get_param: j}]}}`

func TestMergeStrategies(t *testing.T) {
	for _, c := range [][3]string{
		{"{}", "{}", `["b",["b"],{"m":{"y":2},"l":[2]}]`},
		{"{default: merge}", "{}", `["ab",["a","b"],{"k":1,"m":{"y":2},"l":[2]}]`},
		{"{j: deep_merge}", "{j: deep_merge}", `["b",["b"],{"k":1,"m":{"x":1,"y":2},"l":[1,2]}]`},
		{"{}", "{s: merge}", `refused: 2:1:14: the merge strategy of "s" is merge here, but overwrite`},
	} {
		source := Source{Template: mergeable, EnvironmentFiles: []string{"1", "2"}, Environment: "ignored: true", Files: map[string]string{
			"1": "parameters: {s: a, l: a, j: {k: 1, m: {x: 1}, l: [1]}}\nparameter_merge_strategies: " + c[0],
			"2": "parameters: {s: b, l: [b], j: {m: {y: 2}, l: [2]}}\nparameter_merge_strategies: " + c[1],
		}}
		expect(t, c[0]+c[1], outcome(source), c[2])
	}
}

func TestLaterFileReplacesEntriesForResources(t *testing.T) {
	b, problems := Load(Source{Template: head, EnvironmentFiles: []string{"1", "2"}, Files: map[string]string{
		"1": "resource_registry: {A: X, B: X, resources: {r: {A: Y}}}",
		"2": "resource_registry: {A: null, B: Z, resources: {s: {A: Y}}}",
	}})
	expect(t, "", Dumps(b.Env.Value().Get("resource_registry")), `{"A": "X", "B": "Z", "resources": {"s": {"A": "Y"}}}`)
	if len(problems) != 2 || problems.Err() != nil {
		t.Errorf("want two warnings, got %v", problems)
	}
}

func TestEnvironments(t *testing.T) {
	for environment, want := range map[string]string{
		"parameters: {s: e, l: e}\nparameter_defaults: {l: d, j: [d], stranger: 1}": `["given",["e"],["d"]]`,
		"# nothing\n":           `["given",["t"],["global"]]`,
		"parameter_default: {}": `refused: environment:1:1: an environment cannot have the key "parameter_default"; did you mean`,
		"parameters:":           `refused: must be a map, not null`,
		"resource_registry: {resources: {r: {hooks: pre-creat}}}": `refused: did you mean "pre-create"?`,
		"event_sinks: [{type: zaqar-queue, target: q}]":           `refused: "zaqar-queue" is not supported`,
	} {
		source := Source{Template: mergeable, Environment: environment, Parameters: NewMap("s", "given"), Global: []string{"parameter_defaults: {j: [global]}"}}
		expect(t, environment, outcome(source), want)
	}
}

func TestEnvironmentHidesWhatAnyTemplateHides(t *testing.T) {
	b := mustLoad(t, Source{
		Template:    head + "parameters: {a: {type: string, hidden: true}, b: {type: string}}",
		Files:       map[string]string{"n.yaml": head + "parameters: {c: {type: string, hidden: true}}"},
		Environment: "parameters: {a: x, b: x}\nparameter_defaults: {c: x}\nevent_sinks: [{type: webhook, target: 'http://example.test'}]",
	})
	expect(t, "", b.Env.Value().Without("event_sinks").String(),
		`{"parameters":{"a":"******","b":"x"},"parameter_defaults":{"c":"******"},"resource_registry":{"resources":{}},"encrypted_param_names":[]}`)
	expect(t, "", fmt.Sprint(b.Env.EventSinks), "[http://example.test]")
}

func TestPatchKeepsWhatItDoesNotMention(t *testing.T) {
	old := mustLoad(t, Source{Template: mergeable, EnvironmentFiles: []string{"env/e"}, Files: map[string]string{
		"env/e": "parameters: {s: old, l: old, j: [1.0e+20]}\nresource_registry: {A: a.yaml, B: b.yaml}",
	}})
	next, problems := old.Patch(Source{Parameters: NewMap("s", "new"), Environment: "resource_registry: {B: null}"}, []string{"l"})
	expect(t, problems.Error(), outcome(next), `["new",["t"],[1e+20]]`)
	expect(t, "registry", Dumps(mustLoad(t, next).Env.Value().Get("resource_registry")), `{"A": "env/a.yaml", "resources": {}}`)

	next, _ = old.Patch(Source{Template: head + "outputs: {o: {value: 1}}"}, nil)
	expect(t, "parameters that are gone", outcome(next), "1")
	next, _ = old.Patch(Source{Parameters: NewMap("ss", "new")}, nil)
	expect(t, "a misspelt parameter", outcome(next), `refused: did you mean "s"?`)
}
