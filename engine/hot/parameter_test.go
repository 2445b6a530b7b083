package hot

import (
	"testing"
	"time"
)

func parameterSource(declaration string, given any) Source {
	return Source{Template: head + "parameters: {p: " + declaration + "}\noutputs: {o: {value: {get_param: p}}}", Parameters: NewMap("p", given)}
}

func TestParameters(t *testing.T) {
	for _, c := range []struct {
		declaration string
		given       any
		want        string
	}{
		{`{type: string}`, []any{"it's", 1.0, nil, NewMap("k", true)}, `"[\"it's\", 1.0, None, {'k': True}]"`},
		{`{type: string}`, nil, `refused: no default`},
		{`{type: string, default: 0644}`, nil, `"420"`},
		{`{type: number}`, " 1_000 ", `1000`},
		{`{type: number}`, "1e3", `1000.0`},
		{`{type: number}`, "123456789012345678901", `123456789012345678901`},
		{`{type: number}`, "0x10", `refused: "0x10" is not a number`},
		{`{type: number, default: many}`, 1, `1`},
		{`{type: boolean}`, " Y ", `true`},
		{`{type: boolean}`, 2, `refused: not a boolean`},
		{`{type: comma_delimited_list}`, "a, b,", `["a"," b",""]`},
		{`{type: comma_delimited_list}`, "", `[]`},
		{`{type: comma_delimited_list}`, []any{true, Secret{int64(1)}, Unknown{}}, `["True",{"$secret":"1"},{"$unknown":""}]`},
		{`{type: comma_delimited_list, default: 5}`, "a", `refused: the default is not valid`},
		{`{type: json}`, `{"$secret": 1}`, `{"$$secret":1}`},
		{`{type: json}`, "a: 1", `refused: not valid JSON`},
		{`{type: number, hidden: true}`, "5", `{"$secret":5}`},
		{`{type: number, hidden: true}`, "hunter2", `refused: "******" is not a number`},
		{`{type: string, hidden: true, default: hunter2, constraints: [{length: {max: 2}}]}`, "a", `refused: the default is not valid`},
		{`{type: number, constraints: [{range: {min: 1}}]}`, Secret{Unknown{}}, `{"$secret":{"$unknown":""}}`},
		{`{type: number, constraints: [{range: {min: 1, max: "3"}, description: Few.}]}`, 4, `refused: must be 1 to 3: Few.`},
		{`{type: number, constraints: [{modulo: {step: 2, offset: 1}}]}`, -3, `-3`},
		{`{type: number, constraints: [{modulo: {step: 2, offset: 2}}]}`, 2, `refused: nearer to zero`},
		{`{type: string, constraints: [{length: {max: 2}}]}`, "日本", `"日本"`},
		{`{type: string, constraints: [{length: {max: 2}}]}`, 5, `refused: put the value in quotes`},
		{`{type: string, constraints: [{allowed_values: [1, yes]}]}`, "True", `"True"`},
		{`{type: comma_delimited_list, constraints: [{allowed_values: [1]}]}`, "1", `refused: one of [1]`},
		{`{type: string, constraints: [{allowed_pattern: "a|ab"}]}`, "ab", `refused: must match`},
		{`{type: string, constraints: [{allowed_pattern: '(?=.*\d)(?P<c>.)(?P=c)[\_[]{,2}\d\Z'}]}`, "aa_[1", `"aa_[1"`},
		{`{type: string, constraints: [{allowed_pattern: "a$"}]}`, "a\n", `refused: must match`},
		{`{type: string, constraints: [{range: {min: 1}}]}`, "a", `refused: cannot have a range constraint`},
		{`{type: string, constraints: [{custom_constraint: nova.flavour}]}`, "a", `refused: did you mean "nova.flavor"?`},
		{`{type: strng}`, "a", `refused: did you mean "string"?`},
	} {
		expect(t, c.declaration, outcome(parameterSource(c.declaration, c.given)), c.want)
	}
}

func TestCustomConstraints(t *testing.T) {
	for name, c := range map[string]struct{ good, bad []string }{
		"ip_addr":         {[]string{"192.0.2.1", "::"}, []string{"01.2.3.4", "1.2.3", ""}},
		"net_cidr":        {[]string{"192.0.2.1/24"}, []string{"192.0.2.0", "10/8"}},
		"mac_addr":        {[]string{"FA-16-3E-00-00-01", "fa16.3e00.0001"}, []string{"fa:16:3e:00"}},
		"dns_name":        {[]string{"a-b.test.", "a.1"}, []string{"A.b", "a.1.", "a..b", "a_b"}},
		"iso_8601":        {[]string{"2030", "20300102T0304", "2030-01-02 03:04:05.5+01:00"}, []string{"2030-02-30", "203001", "soon"}},
		"cron_expression": {[]string{"*/5 1-3 L * mon", "@daily", "* * * * * 30"}, []string{"60 * * * *", "* * * *"}},
		"timezone":        {[]string{"Europe/Oslo", "utc"}, []string{"Local", "Mars/Base"}},
	} {
		for want, texts := range map[bool][]string{true: c.good, false: c.bad} {
			for _, text := range texts {
				if valid, _ := CheckCustom(name, text); valid != want {
					t.Errorf("%s: %q is valid: %v", name, text, valid)
				}
			}
		}
	}
}

func TestConstraintsThatNeedTheOutside(t *testing.T) {
	s := mustBind(t, parameterSource(`{type: comma_delimited_list, constraints: [{custom_constraint: nova.flavor}]}`, "s,m"))
	if got := s.Lookups(); len(got) != 2 || got[1].Constraint != "nova.flavor" || got[1].Value != "m" {
		t.Errorf("got %+v", got)
	}
	s = mustBind(t, parameterSource(`{type: string, default: "2030-01-01", constraints: [{custom_constraint: expiration}]}`, nil))
	if _, problems := s.Template.Bind(Inputs{Now: time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC)}); problems.Err() == nil {
		t.Error("a time that has passed was accepted")
	}
}

func TestImmutableComparesCoercedValues(t *testing.T) {
	const declaration = `{type: number, immutable: true}`
	old := mustBind(t, parameterSource(declaration, 3)).Parameters
	if problems := mustBind(t, parameterSource(declaration, "3")).CheckImmutable(old); problems != nil {
		t.Error(problems)
	}
	if problems := mustBind(t, parameterSource(declaration, 4)).CheckImmutable(old); len(problems) != 1 || problems[0].Kind != kindImmutable {
		t.Errorf("got %v", problems)
	}
}

func TestParametersAsTheAPIShowsThem(t *testing.T) {
	s := mustBind(t, Source{Template: head + `parameters:
  l: {type: comma_delimited_list, default: [a, 1], tags: [t], constraints: [{length: {min: 1}, description: Some.}]}
  j: {type: json, default: {b: 1, a: true}}
  b: {type: boolean, default: yes}
  h: {type: string, default: hunter2, hidden: true}`})
	for got, want := range map[*Map]string{
		s.ShowParameters(): `{"OS::stack_id":"1234","OS::stack_name":"shop","OS::project_id":"admin",` +
			`"l":"a,1","j":"{\"b\": 1, \"a\": true}","b":"True","h":"******"}`,
		s.Template.Parameter("l").Describe("x", nil): `{"Type":"CommaDelimitedList","Description":"","NoEcho":"false","Label":"l",` +
			`"Default":["a",1],"Value":"x","Tags":["t"],"MinLength":1,"ConstraintDescription":"Some."}`,
		s.Template.Parameter("h").Describe(nil, nil): `{"Type":"String","Description":"","NoEcho":"true","Label":"h","Default":"******"}`,
	} {
		expect(t, "", got.String(), want)
	}
}
