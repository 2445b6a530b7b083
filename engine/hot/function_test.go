package hot

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
)

const prelude = head + `parameters:
  doc: {type: json, default: {list: [x, yz], "0": zero}}
  name: {type: string, default: r}
conditions: {yes_: true, no_: {not: yes_}, loop: {not: loop}}
resources: {r: {type: T}, absent: {type: T, condition: no_}}
`

var functionCases = [][2]string{
	{`{get_param: [doc, list, "1", -1]}`, `"z"`},
	{`{get_param: [doc, 0]}`, `""`},
	{`{get_param: OS::stack_name}`, `"shop"`},
	{`{get_param: dok}`, `error: did you mean "doc"?`},
	{`{get_resource: r}`, `"id-r"`},
	{`{get_resource: ghost}`, `error: no resource "ghost"`},
	{`{get_attr: [{get_param: name}, list, 1]}`, `"b"`},
	{`{get_attr: [absent, list]}`, `refused: its condition is false`},
	{`{get_attr: [{get_resource: r}, list]}`, `refused: cannot come from another resource`},
	{`{get_attr: r}`, `refused: must have the form [resource, attribute`},
	{`{get_file: note.txt}`, `"hi"`},
	{`{get_file: ./note.txt}`, `error: not among the stack's files`},
	{`{resource_facade: metadata}`, `error: only in a nested template`},
	{`{str_replace: {template: a ab b, params: {a: b, ab: 1.0, b: true}}}`, `"b 1.0 True"`},
	{`{str_replace: {template: X, params: {X: {b: é, a: [null]}}}}`, `"{\"a\": [null], \"b\": \"\\u00e9\"}"`},
	{`{str_replace: {template: X}}`, `refused: {template: text`},
	{`{str_replace_strict: {template: ab, params: {ab: 1, a: 2}}}`, `error: "a" is not in the template`},
	{`{str_replace_vstrict: {template: a, params: {a: 0}}}`, `"0"`},
	{`{str_replace_vstrict: {template: a, params: {a: []}}}`, `error: is empty`},
	{`{list_join: ["-", [a, null], null, [[1]]]}`, `"a--[1]"`},
	{`{list_join: ["-", [1]]}`, `error: not a number`},
	{`{str_split: [",", "a,b", "-1"]}`, `"b"`},
	{`{str_split: [null, " a  b"]}`, `["a","b"]`},
	{`{str_split: [",", null]}`, `null`},
	{`{str_split: [",", a, 1]}`, `error: outside the text`},
	{`{repeat: {for_each: {A: [a, b], B: {x: 1, y: 2}}, template: AB}}`, `["ax","ay","bx","by"]`},
	{`{repeat: {for_each: {A: [a, b], B: [x, y]}, template: {A: [B, 1]}, permutations: false}}`, `[{"a":["x",1]},{"b":["y",1]}]`},
	{`{repeat: {for_each: {A: [a], B: [x, y]}, template: A, permutations: false}}`, `error: equally long`},
	{`{repeat: {for_each: {A: [B], B: [c]}, template: A}}`, `["c"]`},
	{`{repeat: {for_each: {A: null}, template: A}}`, `[]`},
	{`{repeat: {for_each: {A: [1]}, template: A}}`, `error: must be a string`},
	{`{map_merge: [{a: 1, b: 1}, null, {a: 2}]}`, `{"a":2,"b":1}`},
	{`{map_replace: [{a: x, b: [x]}, {keys: {a: c}, values: {x: 1}}]}`, `{"c":1,"b":["x"]}`},
	{`{map_replace: [{a: 1, b: 2}, {keys: {a: b}}]}`, `error: is taken`},
	{`{list_concat: [[1], null, [[2]]]}`, `[1,[2]]`},
	{`{list_concat_unique: [[1, {a: 1, b: 2}], [true, 1.0, {b: 2, a: 1}, "1"]]}`, `[1,{"a":1,"b":2},"1"]`},
	{`{filter: [[null, 0], [null, false, a]]}`, `["a"]`},
	{`[{contains: [b, abc]}, {contains: [[1], [[1]]]}, {contains: [1, ["1"]]}]`, `[true,true,false]`},
	{`{digest: [MD5, café]}`, `"961f50f6282239d09e48f812c1ca7276"`},
	{`{digest: [md5, 日本]}`, `error: Latin-1`},
	{`{make_url: {scheme: http, username: a@b, host: "::1", port: 80, path: a b, query: {q: x/ y}, fragment: f}}`, `"http://a%40b@[::1]:80/a%20b?q=x/+y#f"`},
	{`{make_url: {scheme: file, path: etc}}`, `"file:///etc"`},
	{`{make_url: {prot: 1}}`, `refused: did you mean "port"?`},
	{`{yaql: {expression: $.data.sum(), data: [1, 2]}}`, `3`},
	{`{yaql: {expression: "$.data.selct($)", data: []}}`, `error: did you mean "select"?`},
	{`{yaql: {expression: now()}}`, `refused: now is not supported`},
	{`{yaql: {expression: "1 +* 2"}}`, `refused: "*" at character 4`},
	{`[{if: [no_, 1]}, {a: {if: [no_, 1]}, b: {if: [{or: [no_, {equals: [1, 1.0]}]}, 2]}}]`, `[{"b":2}]`},
	{`{if: [yes_, 1, {list_join: wrong}]}`, `1`},
	{`{if: [no_, 1, {list_join: wrong}]}`, `refused: list_join`},
	{`{if: [{and: [false, ghost]}, 1, 2]}`, `2`},
	{`{if: [yes__, 1, 2]}`, `refused: did you mean "yes_"?`},
	{`{if: [loop, 1, 2]}`, `refused: defined by itself`},
	{`{if: [{get_attr: [r, list]}, 1, 2]}`, `refused: cannot be used in a condition`},
	{`{equals: [1, 1]}`, `{"equals":[1,1]}`},
	{`{Ref: r}`, `refused: not part of version 2021-04-16`},
}

func TestFunctions(t *testing.T) { expectValues(t, prelude, functionCases) }

func TestMarksGoNoFurtherThanTheyMust(t *testing.T) {
	var cases [][2]string
	expand := strings.NewReplacer(
		"SECRET", "{get_attr: [r, secret]}", "UNKNOWN", "{get_attr: [r, unknown]}", "MIXED", "{get_attr: [r, mixed]}",
		"VAULT", "{get_attr: [r, vault]}", "PLACEHOLDER", "{get_attr: [r, placeholder]}", "?", `{"$unknown":""}`,
	)
	for _, c := range [][2]string{
		{`{list_join: ["-", [a, SECRET]]}`, `{"$secret":"a-hunter2"}`},
		{`{list_join: ["-", [a, UNKNOWN]]}`, `?`},
		{`{list_join: [UNKNOWN, UNKNOWN]}`, `?`},
		{`{list_join: ["-", [1, UNKNOWN]]}`, `error: not a number`},
		{`{list_join: ["-", MIXED]}`, `{"$secret":?}`},
		{`{str_replace_strict: {template: UNKNOWN, params: {a: b}}}`, `?`},
		{`{str_replace_strict: {template: a, params: {b: UNKNOWN}}}`, `error: not in the template`},
		{`{list_concat: [MIXED, [b]]}`, `["a",{"$secret":"hunter2"},?,"b"]`},
		{`{list_concat: [UNKNOWN, [b]]}`, `?`},
		{`{map_merge: [{a: UNKNOWN}, {b: SECRET}]}`, `{"a":?,"b":{"$secret":"hunter2"}}`},
		{`{map_merge: [{a: 1}, VAULT]}`, `{"$secret":{"a":1,"k":"hunter2"}}`},
		{`{map_replace: [{a: UNKNOWN, b: SECRET}, {values: {hunter2: x}}]}`, `{"a":?,"b":{"$secret":"x"}}`},
		{`{repeat: {for_each: {N: MIXED}, template: [N!, k]}}`, `[["a!","k"],[{"$secret":"hunter2!"},"k"],[?,"k"]]`},
		{`{repeat: {for_each: {N: MIXED}, template: {N: 1}}}`, `[{"a":1},{"$secret":{"hunter2":1}},?]`},
		{`{filter: [[a], [a, UNKNOWN]]}`, `?`},
		{`{get_param: [doc, SECRET]}`, `{"$secret":""}`},
		{`{yaql: {expression: $.data.k.len(), data: VAULT}}`, `{"$secret":7}`},
		{`{yaql: {expression: int($.data), data: SECRET}}`, `error: not shown`},
		{`{str_split: [",", a, SECRET]}`, `error: "******" is not a whole number`},
		{`{get_file: SECRET}`, `error: not shown`},
		{`{get_param: SECRET}`, `error: no parameter "******"`},
		{`{str_split: [".", PLACEHOLDER, 0]}`, `{"$unknown":"str_split([\".\",\"r.ip\",0])"}`},
		{`{list_join: ["", [PLACEHOLDER, UNKNOWN]]}`, `?`},
	} {
		cases = append(cases, [2]string{expand.Replace(c[0]), expand.Replace(c[1])})
	}
	expectValues(t, prelude, cases)
}

func TestEachVersionHasItsOwnFunctions(t *testing.T) {
	for _, c := range [][3]string{
		{"2013-05-23", `{"Fn::Join": ["-", [a, b]]}`, `"a-b"`},
		{"2014-10-16", `{"Fn::Join": ["-", [a, b]]}`, `refused: Fn::Join`},
		{"2015-04-30", `{"Fn::Select": [1, [a, b]]}`, `"b"`},
		{"2015-04-30", `{str_replace: {template: a, params: {a: [1]}}}`, `error: in this version`},
		{"2015-04-30", `{list_join: ["", [a], [b]]}`, `refused: list_join`},
		{"2015-10-15", `{map_merge: [{a: 1}]}`, `{"map_merge":[{"a":1}]}`},
		{"2016-04-08", `{repeat: {for_each: {A: {k: v}}, template: A}}`, `error: must be a list`},
		{"newton", `{repeat: {for_each: {A: {k: v}}, template: A}}`, `["k"]`},
		{"ocata", `{if: [{contains: [a, [a]]}, 1, 2]}`, `refused: not a map`},
		{"pike", `{if: [{contains: [a, [a]]}, 1, 2]}`, `1`},
		{"rocky", `{if: [true, 1]}`, `refused: if`},
		{"wallaby", `{if: [true, 1]}`, `1`},
		{"2020-01-01", `1`, `refused: not one of 2013-05-23`},
	} {
		expectValues(t, "heat_template_version: "+c[0]+"\n", [][2]string{{c[1], c[2]}})
	}
	if v, ok := FindVersion("heat_template_version.pike"); !ok || v.Date != "2017-09-01" || len(v.Functions) != 21 || len(v.ConditionFunctions) != 7 {
		t.Errorf("pike is %+v", v)
	}
}

func TestCloudFormation(t *testing.T) {
	const template = `AWSTemplateFormatVersion: 2010-09-09
Parameters: {Size: {Type: Number, Default: "2", MinValue: "1"}, Key: {Type: String, Default: k, NoEcho: "TRUE"}}
Mappings: {M: {a: {b: [1]}}}
Conditions: {Two: {"Fn::Equals": [{Ref: Size}, 2]}}
Resources: {R: {Type: T, Condition: Two}}
Outputs: {o: {Value: %s}}`
	for _, c := range [][2]string{
		{`[{Ref: R}, {Ref: Size}, {Ref: Key}]`, `["id-R",2,{"$secret":"k"}]`},
		{`{Ref: "AWS::StackId"}`, `"arn:openstack:heat::admin:stacks/shop/1234"`},
		{`{Ref: "AWS::NoValue"}`, `error: AWS::NoValue`},
		{`{"Fn::GetAtt": [R, list]}`, `["a","b"]`},
		{`{"Fn::FindInMap": [M, a, b]}`, `[1]`},
		{`{"Fn::FindInMap": [M, x, b]}`, `error: "x" is not there`},
		{`{"Fn::If": [{"Fn::Not": [Two]}, 1, 2]}`, `2`},
		{`[{"Fn::Select": [k, '{"k": 1}']}, {"Fn::Select": [5, [a]]}, {"Fn::Select": ["0", {"Fn::GetAtt": [R, mixed]}]}]`, `[1,"","a"]`},
		{`{"Fn::Base64": {"Fn::Replace": [{a: 1}, ab]}}`, `"1b"`},
		{`{"Fn::Split": [",", "a,"]}`, `["a",""]`},
		{`{"Fn::GetAZs": ""}`, `["nova"]`},
		{`{"Fn::MemberListToMap": [K, V, [.member.1.K=b, .member.1.V=2, .member.0.K=a, .member.0.V==]]}`, `{"a":"=","b":"2"}`},
		{`{get_param: Size}`, `{"get_param":"Size"}`},
	} {
		expect(t, c[0], outcome(Source{Template: fmt.Sprintf(template, c[0])}), c[1])
	}
}

const yaqlData = `{l: [3, 1, 2], d: {a: 1, b: 2}, s: " hello big  world ",
  m: [{name: a, z: 2, tags: [x, y]}, {name: b, z: 1, tags: [y]}, {name: c, z: 2, tags: []}]}`

func yaqlSource(expression string) Source {
	return Source{Template: head + "outputs: {o: {value: {yaql: {expression: " + string(JSON(expression)) + ", data: " + yaqlData + "}}}}"}
}

// yaqlCases are model-written expressions, each with the answer of the yaql library that Heat uses.
func yaqlCases(t testing.TB) (cases []*Map) {
	text, err := os.ReadFile("testdata/yaql.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		v, err := ParseJSON([]byte(line))
		if err != nil {
			t.Fatal(err)
		}
		cases = append(cases, v.(*Map))
	}
	return cases
}

func TestYaqlAnswersAsItsLibraryDoes(t *testing.T) {
	for _, c := range yaqlCases(t) {
		expression := Text(c.Get("expression"))
		got := outcome(yaqlSource(expression))
		if !c.Has("fails") {
			expect(t, expression, got, string(MarshalValue(c.Get("want"))))
		} else if !strings.Contains(got, ": yaql: ") {
			t.Errorf("%s gave %s, and should fail", expression, got)
		}
	}
}

func TestErrorsKeepTheirCause(t *testing.T) {
	s := mustBind(t, Source{Name: "dir/top.yaml", Template: prelude + "outputs: {o: {value: [{get_attr: [r, broken]}, {get_file: boot.sh}]}}"})
	_, err := s.Output(s.Template.Output("o"), marked)
	missing, _ := errors.AsType[*MissingFile](err)
	if !errors.Is(err, errBroken) || missing == nil || missing.Name != "dir/boot.sh" {
		t.Errorf("got %v", err)
	}
}
