package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/builtin"
	"hearth/engine/resource/group"
	"hearth/engine/resource/heattypes"
)

const version = "heat_template_version: 2021-04-16\n"

var catalog = resource.NewCatalog(heattypes.Types(), builtin.Types(), group.Types(), []*resource.Type{{Name: "Hearth::Thing", Limit: 100}})

// bundleOf makes a source from a root template's body, and pairs of a file's name and body.
func bundleOf(root string, files ...string) hot.Source {
	source := hot.Source{Name: "t.yaml", Template: version + root, Files: map[string]string{}}
	for pair := range slices.Chunk(files, 2) {
		source.Files[pair[0]] = version + pair[1]
	}
	return source
}

func inspect(t testing.TB, source hot.Source, o Options) Report {
	t.Helper()
	b, problems := hot.Load(source)
	if problems.Err() != nil {
		t.Fatal(problems)
	}
	o.Catalog = catalog
	return Bundle(b, o)
}

// expect wants one problem for each pattern, in order. In a pattern, "..." stands for any text.
func expect(t *testing.T, report Report, patterns ...string) {
	t.Helper()
	matches := func(problem hot.Problem, pattern string) bool {
		rest, found := "^"+problem.Error(), true
		for part := range strings.SplitSeq("^"+pattern, "...") {
			if _, rest, found = strings.Cut(rest, part); !found {
				break
			}
		}
		return found
	}
	if !slices.EqualFunc(report.Problems, patterns, matches) {
		t.Errorf("got:\n%v\nwant:\n%s", report.Problems, strings.Join(patterns, "\n"))
	}
}

func TestAllProblemsAreToldWithTheirPositions(t *testing.T) {
	expect(t, inspect(t, bundleOf(`resources:
  web:
    type: OS::Heat::AutoScalingGroup
    properties:
      min_size: 1
      max_size: 2
      cooldwon: 3
      resource:
        type: OS::Heat::TestResource
        properties: {valeu: x}
  typo: {type: OS::Heat::RandomStrign}
  reader:
    type: OS::Heat::RandomString
    deletion_policy: Snapshot
    properties: {length: 0, salt: {get_attr: [web, outputs_list, outptu]}}
`), Options{}),
		`t.yaml:8:7: web.properties.cooldwon: no such property; did you mean "cooldown"?`,
		`t.yaml:11:22: web/0.properties.valeu: no such property; did you mean "value"?`,
		`t.yaml:12:...typo.type: unknown resource type...did you mean "OS::Heat::RandomString"?`,
		`t.yaml:15:...reader.deletion_policy: `,
		`t.yaml:16:...reader.properties.length: must be from 1 to 512, not 0`,
		`t.yaml:16:...web/0 has no attribute "outptu"; did you mean "output"?`,
	)
}

func TestABadValueBelowTheRootIsLate(t *testing.T) {
	inner := "resources:\n  key: {type: OS::Heat::RandomString, properties: {length: 513}}"
	source := bundleOf("resources: {a: {type: inner.yaml}, b: {type: inner.yaml}}", "inner.yaml", inner)
	expect(t, inspect(t, source, Options{}), "inner.yaml:3:...warning: a/key.properties.length")
	expect(t, inspect(t, source, Options{Strict: true}), "inner.yaml:3:52: a/key.properties.length")
	source = bundleOf("resources: {a: {type: inner.yaml}, b: {type: Hearth::Thing}}", "inner.yaml", inner)
	expect(t, inspect(t, source, Options{}), "inner.yaml:3:52: a/key.properties.length")
}

func TestAConstraintIsToldAtTheProperty(t *testing.T) {
	expect(t, inspect(t, bundleOf("resources:\n  a: {type: inner.yaml, properties: {size: 4}}",
		"inner.yaml", "parameters: {size: {type: number, constraints: [{range: {max: 3}}]}}"), Options{}), "t.yaml:3:38: a: ...size")
}

func TestAMissingParameterDoesNotHideTheRest(t *testing.T) {
	source := bundleOf("parameters: {size: {type: number}}\nresources: {a: {type: OS::Heat::Delay, properties: {min_wait: {get_param: size}, x: 1}}}")
	expect(t, inspect(t, source, Options{}), "t.yaml:2:...size", "t.yaml:3:...properties.x")
	expect(t, inspect(t, source, Options{Partial: true}), "t.yaml:3:...properties.x")
}

func TestMissingFilesAreListed(t *testing.T) {
	const url = "https://templates.test/a.yaml"
	source := bundleOf("resources:\n  a: {type: '" + url + "'}\n  b: {type: AWS::CloudFormation::Stack, properties: {TemplateURL: b.json}}")
	report := inspect(t, source, Options{Partial: true})
	expect(t, report, "t.yaml:3:...warning: ...not fetched", "t.yaml:4:...b.json")
	if !slices.Equal(report.Missing, []string{"b.json", url}) {
		t.Errorf("missing: %v", report.Missing)
	}
}

func TestAdmitAndVisitRefuseAtTheResource(t *testing.T) {
	expect(t, inspect(t, bundleOf("resources:\n  a: {type: OS::Swift::Container}\n  b: {type: OS::Heat::Delay}"), Options{
		Admit: func(kind *resource.Type) error {
			if kind.Unavailable != "" {
				return errors.New("not here")
			}
			return nil
		},
		Visit: func(s resource.Spec) error {
			if s.Name == "b" {
				return errors.New("not now")
			}
			return nil
		},
	}), "t.yaml:3:...a.type: not here", "t.yaml:4:3: b: not now")
}

func TestParametersAreLookedUpAndMayExpire(t *testing.T) {
	expect(t, inspect(t, bundleOf(`parameters:
  flavor: {type: string, default: huge, constraints: [{custom_constraint: nova.flavor}]}
  until: {type: string, default: "2020-01-01T00:00:00Z", constraints: [{custom_constraint: expiration}]}`), Options{
		Now:    time.Date(2021, 1, 1, 0, 0, 0, 0, time.UTC),
		Lookup: func(l hot.Lookup) error { return fmt.Errorf("no %s %s", l.Constraint, l.Value) },
	}), "t.yaml:3:3: parameters.flavor: no nova.flavor huge", "t.yaml:4:3: parameters.until: ")
}

func groupOf(count int, member string) string {
	return fmt.Sprintf("resources:\n  g: {type: OS::Heat::ResourceGroup, properties: {count: %d, resource_def: {type: %s}}}", count, member)
}

func TestResourcesAreCountedByMultiplication(t *testing.T) {
	report := inspect(t, bundleOf(groupOf(100, "inner.yaml"), "inner.yaml", groupOf(1000, "OS::Heat::None")), Options{})
	if expect(t, report); report.Resources != 1+100*(2+1000) {
		t.Errorf("counted %d", report.Resources)
	}
	for _, counts := range [][2]int{{1e9, 1}, {1000, 1000}, {1 << 62, 4}} {
		source := bundleOf(groupOf(counts[0], "inner.yaml"), "inner.yaml", groupOf(counts[1], "OS::Heat::None"))
		expect(t, inspect(t, source, Options{}), "t.yaml:3:3: g: ...limit of 500000 resources")
	}
}

func TestATypesOwnLimitIsCountedThroughGroups(t *testing.T) {
	expect(t, inspect(t, bundleOf(groupOf(10, "inner.yaml"), "inner.yaml", groupOf(10, "Hearth::Thing")), Options{}))
	expect(t, inspect(t, bundleOf(groupOf(11, "inner.yaml"), "inner.yaml", groupOf(10, "Hearth::Thing")), Options{}),
		"t.yaml:3:3: g: takes the stack to 110 resources of type Hearth::Thing, and this server's limit is 100")
}

func TestAReferenceIsNoList(t *testing.T) {
	expect(t, inspect(t, bundleOf(`resources:
  group: {type: OS::Neutron::SecurityGroup}
  several: {type: inner.yaml}
  wrong: {type: OS::Neutron::Port, properties: {network: n1, security_groups: {get_resource: group}}}
  right: {type: OS::Neutron::Port, properties: {network: n1, security_groups: [{get_resource: group}], tags: {get_resource: several}}}
`, "inner.yaml", ""), Options{}), "t.yaml:5:62: wrong.properties.security_groups: must be a list, and get_resource gives a string")
}

func TestATemplateThatIncludesItselfIsRefused(t *testing.T) {
	loop := "resources: {a: {type: loop.yaml}, b: {type: loop.yaml}}"
	expect(t, inspect(t, bundleOf(loop, "loop.yaml", loop), Options{}), "loop.yaml:2:...a/a/a/a/a/a: nests deeper than the limit of 5")
}

// wideTree has width to the power of five leaves. With distinct set, no two of them get the same parameters.
func wideTree(width int, distinct bool) hot.Source {
	level := func(child int) string {
		text := "parameters: {p: {type: string, default: ''}}\nresources:\n"
		for i := range width {
			text += fmt.Sprintf("  r%d: {type: %d.yaml", i, child)
			if distinct {
				text += fmt.Sprintf(", properties: {p: {list_join: [/, [{get_param: p}, r%d]]}}", i)
			}
			text += "}\n"
		}
		return text
	}
	return bundleOf(level(1), "1.yaml", level(2), "2.yaml", level(3), "3.yaml", level(4), "4.yaml", level(5),
		"5.yaml", "parameters: {p: {type: string, default: ''}}")
}

func TestAWideTreeIsCheckedOncePerTemplate(t *testing.T) {
	visits := 0
	report := inspect(t, wideTree(30, false), Options{MaxResources: 1e9, Visit: func(resource.Spec) error { visits++; return nil }})
	if expect(t, report); visits != 5*30 || report.Resources != 25_137_930 {
		t.Errorf("%d visits counted %d resources", visits, report.Resources)
	}
}

func TestAWideTreeOfDistinctStacksIsRefusedEarly(t *testing.T) {
	visits := 0
	report := inspect(t, wideTree(30, true), Options{Visit: func(resource.Spec) error { visits++; return nil }})
	if expect(t, report, "...limit of 500000 resources"); visits > surveyAt {
		t.Errorf("it took %d visits", visits)
	}
}

func TestRecursionMayEndOnAnUnknownCondition(t *testing.T) {
	loop := `parameters: {more: {type: boolean}}
resources: {a: {type: loop.yaml, condition: {get_param: more}, properties: {more: {get_param: more}}}}`
	expect(t, inspect(t, bundleOf(loop, "loop.yaml", loop), Options{Partial: true}))
}

func BenchmarkRefuseWideTree(b *testing.B) {
	source := wideTree(100, true)
	for b.Loop() {
		if inspect(b, source, Options{}).Problems.Err() == nil {
			b.Fatal("it passed")
		}
	}
}
