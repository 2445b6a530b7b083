package hot

import (
	"fmt"
	"strings"
	"testing"
)

var documentCases = [][2]string{
	{`[yes, Off, y, tRUE, ~, "no", !!str 1, !!int "7", !!binary aGk=]`, `[true,false,"y","tRUE",null,"no","1",7,"hi"]`},
	{`[010, 08, 0o7, 0x_F, 0b11, 1_000, -1:30, 8080:80, 18446744073709551616]`, `[8,"08","0o7",15,3,1000,-90,"8080:80",18446744073709551616]`},
	{`[1., .5, -.5, 1e3, 1.0e+3, 1:30.5, 3.10, 1.2.3, 2015-04-30, -.inf]`, `[1.0,0.5,"-.5","1e3",1000.0,90.5,3.1,"1.2.3","2015-04-30",{"$float":"-inf"}]`},
	{`{1: a, true: b, ~: c, 2.0: d, off: e}`, `{"1":"b","null":"c","2.0":"d","false":"e"}`},
	{`[&a {x: 1, y: 1}, &b {y: 2}, {z: 0, x: 9, <<: [*b, *a]}, {"<<": *b}]`, `[{"x":1,"y":1},{"y":2},{"x":9,"y":2,"z":0},{"<<":{"y":2}}]`},
	{"\uFEFFa: |\r\n  one\r\n  two\r\n", `{"a":"one\ntwo\n"}`},
	{"\uFEFF{\t\"a\": [1e3, \"\\ud83d\\ude00\"]}", `{"a":[1000.0,"😀"]}`},
	{"a: 1\n---\nb: 2", `refused: f:2:1: a second YAML document`},
	{"a: [&x 1, &x 2]", `refused: f:1:11: the anchor &x is already set at line 1, column 5`},
	{"a: &x [*x]", `refused: f:1:8: the alias *x is inside`},
	{"é: !Ref b", `refused: f:1:4: the tag !Ref`},
	{"a: {[b]: c}", `refused: f:1:5: a key must be a scalar`},
	{"a: {<<: b}", `refused: merge key`},
	{"a: =", `refused: f:1:4: = has a meaning`},
	{"a:\n\tb: c", `refused: not tabs`},
	{"a: 1\nb: c\x01", `refused: f:2:5: not valid YAML`},
	{"a:\u00A0b\nc: d\n", `refused: f:1:3: not valid YAML: this is a no-break`},
	{"```yaml\na: b\n```\n", `refused: f:1:1: not valid YAML: this is a Markdown fence`},
}

func TestDocumentsAreReadAsHeatReadsThem(t *testing.T) {
	for _, c := range documentCases {
		v, problems := ParseYAML("f", c[0])
		got := string(MarshalValue(v))
		if err := problems.Err(); err != nil {
			got = "refused: " + err.Error()
		}
		expect(t, c[0], got, c[1])
	}
}

func TestDuplicateKeyWarnsWithBothPositions(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\nb: 2\na: 3":                         `f:3:1: warning: the key "a" is also at line 1, column 1; this later one wins`,
		"{\"a\": \"é\", \"b\": 2,\r\n  \"a\" : 3}": `f:2:3: warning: the key "a" is also at line 1, column 2; this later one wins`,
	} {
		v, problems := ParseYAML("f", text)
		if string(JSON(v)) != `{"a":3,"b":2}` || problems.Error() != want || problems.Err() != nil {
			t.Errorf("%q gave %v and %v", text, v, problems)
		}
	}
}

func TestLargeExportIsRead(t *testing.T) {
	v, problems := ParseYAML("export", `["`+strings.Repeat("a", MaxFileSize)+`"]`)
	if text := Text(Select(v, []any{int64(0)})); problems != nil || len(text) != MaxFileSize {
		t.Errorf("got %d bytes and %v", len(text), problems)
	}
}

// nest wraps an expression in itself: each "%s" of the wrapper holds the level below.
func nest(wrapper, core string, levels int) string {
	for range levels {
		core = strings.ReplaceAll(wrapper, "%s", core)
	}
	return core
}

func explosions() map[string]string {
	laughs := "[&a0 [x, x, x, x, x, x, x, x]"
	for i := range 12 {
		laughs += fmt.Sprintf(", &a%d [%s]", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
	}
	ten, long := "[a, b, c, d, e, f, g, h, i, j]", strings.Repeat("a", 100)
	query := func(expression string) string { return "{yaql: {expression: " + string(JSON(expression)) + "}}" }
	return map[string]string{
		"size":           strings.Repeat("a", MaxFileSize),
		"items":          "[" + strings.Repeat("a,", maxSeparators) + "]",
		"aliases":        laughs + "]",
		"long aliases":   "[&a " + strings.Repeat("a", 1<<20) + strings.Repeat(", *a", 100) + "]",
		"depth":          nest("[%s]", "a", 5000),
		"replace":        nest("{str_replace: {template: "+long+", params: {a: %s}}}", "aa", 10),
		"join":           nest("{list_join: [%s, "+ten+"]}", "a", 20),
		"repeat":         "{repeat: {template: x, for_each: {A: &t " + ten + ", B: *t, C: *t, D: *t, E: *t, F: *t, G: *t, H: *t, I: *t}}}",
		"nested repeat":  nest("{repeat: {for_each: {K: "+ten+"}, template: %s}}", "x", 12),
		"split":          "{str_split: [a, " + nest("{str_replace: {template: "+long+", params: {a: %s}}}", "aaaaaaaaaa", 3) + "]}",
		"yaql range":     query("range(1000000000)"),
		"yaql doubling":  query("range(100).reduce($1 + $1, 'a')"),
		"yaql sharing":   query("range(100).reduce([$1, $1], 1)"),
		"yaql loops":     query("range(9999).select(range(9999).select(range(9999).len()).len())"),
		"yaql recursion": query("def(f, 1) -> range(9999).reduce([$1], 1) = 1"),
		"yaql pattern":   query("('a' * 50 + '!') =~ '^(\\\\w+\\\\s?)*(?<!a)$'"),
	}
}

func TestExplosionsMeetALimit(t *testing.T) {
	if testing.Short() {
		t.Skip("reaching each limit is slow under the race detector")
	}
	for name, value := range explosions() {
		t.Run(name, func(t *testing.T) {
			_, problems := validate(Source{Template: head + "resources: {r: {type: T, properties: {p: " + value + "}}}"}, false)
			if len(problems) != 1 || problems[0].Kind != kindLimit {
				t.Errorf("got %.500v", problems)
			}
		})
	}
}

func TestLargeResultsAreBoundedTogether(t *testing.T) {
	template := head + "resources:\n  first: &r {type: T, properties: {p: {get_file: large}}}\n"
	for i := range MaxStackSize>>20 + 10 {
		template += fmt.Sprintf("  r%d: *r\n", i)
	}
	s, problems := validate(Source{Template: template, Files: map[string]string{"large": strings.Repeat("a", 1<<20)}}, false)
	if len(problems) != 11 || problems[0].Kind != kindLimit {
		t.Errorf("got %.500v", problems)
	}
	if _, err := s.Define(s.Resource("first"), Unresolved{}); err != nil {
		t.Errorf("a resource counted twice: %v", err)
	}
}

func TestFaultsAreBounded(t *testing.T) {
	var template strings.Builder
	template.WriteString(head + "resources:\n")
	for i := range 5000 {
		fmt.Fprintf(&template, "  resource%d: {type: T, typo: 1, depends_on: resources%d}\n", i, i)
	}
	if _, problems := validate(Source{Template: template.String()}, false); len(problems) != 2*maxProblems {
		t.Errorf("got %d problems", len(problems))
	}
}
