package hot

import (
	"bytes"
	"strings"
	"testing"
)

// exercise runs everything on a source, and checks what must hold for any input.
func exercise(t *testing.T, source Source) {
	s, problems := validate(source, true)
	for _, p := range problems {
		if p.Line < 1 || p.Column < 1 || p.Message == "" || strings.Contains(p.Message, "%!") && !strings.Contains(source.Template+source.Environment, "%") {
			t.Errorf("a problem lacks a position or a message: %#v", p)
		}
	}
	if s == nil {
		return
	}
	s.Template.Files()
	s.AttributeUses()
	s.ShowParameters()
	for _, o := range s.Template.Outputs {
		v, err := s.Output(o, marked)
		stored := MarshalValue(v)
		if back, err := storedForm.parse(stored); err != nil || !bytes.Equal(MarshalValue(back), stored) {
			t.Errorf("%s does not read back: %v", stored, err)
		}
		shown := string(JSON(v))
		if err != nil {
			shown = err.Error()
		}
		if strings.Contains(shown, "hunter2") && !strings.Contains(source.Template, "hunter") {
			t.Errorf("a secret shows in %s", shown)
		}
	}
}

func FuzzLoad(f *testing.F) {
	for _, template := range []string{prelude, faulty, conditional, mergeable} {
		f.Add(template, registryText)
	}
	f.Add(head+`parameters: {p: {type: string, default: a, constraints: [{allowed_pattern: "a+"}, {length: {min: 1}}, {custom_constraint: cron_expression}]}}
parameter_groups: [{label: g, parameters: [p]}]`, "parameters: {p: '* * * * *'}\nevent_sinks: [{type: webhook, target: 'http://x'}]")
	f.Add(`{"AWSTemplateFormatVersion": "2010-09-09", "Parameters": {"P": {"Type": "Number", "MinValue": 1}}, "Conditions": {"C": {"Fn::Not": [true]}},
"Resources": {"R": {"Type": "T", "Condition": "C"}}, "Outputs": {"O": {"Value": {"Fn::Select": [0, {"Fn::Split": [",", {"Ref": "R"}]}]}}}}`, "")
	for _, c := range documentCases {
		f.Add(head+"description: "+c[0], c[0])
	}
	f.Fuzz(func(t *testing.T, template, environment string) {
		source := Source{Template: template, Environment: environment}
		exercise(t, source)
		if b, _ := Load(source); b != nil {
			b.Env.Child("web1", "My::Alias").Child("leaf", "Short::X").Value()
			if next, problems := b.Patch(Source{Environment: environment}, nil); problems.Err() == nil {
				mustLoad(t, next)
			}
		}
	})
}

func FuzzEvaluate(f *testing.F) {
	for _, c := range functionCases {
		f.Add(c[0])
		f.Add(strings.NewReplacer("[a, b]", "{get_attr: [r, mixed]}", " a", " {get_attr: [r, secret]}", "null", "{if: [no_, 1]}").Replace(c[0]))
	}
	f.Fuzz(func(t *testing.T, value string) {
		exercise(t, Source{Template: prelude + "outputs:\n  o:\n    value: " + value})
	})
}

func FuzzYaql(f *testing.F) {
	for _, c := range yaqlCases(f) {
		f.Add(Text(c.Get("expression")))
	}
	f.Fuzz(func(t *testing.T, expression string) { exercise(t, yaqlSource(expression)) })
}
