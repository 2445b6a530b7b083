package ui

import (
	"cmp"
	"slices"

	"hearth/engine/hot"
	"hearth/views"
	"hearth/views/diff"
)

// form lays the parameters out in their groups. Those in no group come last.
func form(bundle *hot.Bundle, stored hot.Source, problems hot.Problems) []views.Fieldset {
	// What applies to a blank field is what the environments give without the form's values.
	blank := bundle.Source
	blank.Parameters = nil
	unset, _ := hot.Load(blank)
	f := fields{env: cmp.Or(unset, bundle).Env, given: bundle.Source.Parameters, stored: stored.Parameters, hidden: hiddenIn(stored), problems: problems}

	var sets []views.Fieldset
	placed := map[string]bool{}
	add := func(set views.Fieldset, names []string) {
		for _, name := range names {
			if p := bundle.Root.Parameter(name); p != nil && !placed[name] {
				placed[name], set.Fields = true, append(set.Fields, f.field(p))
			}
		}
		if len(set.Fields) > 0 {
			sets = append(sets, set)
		}
	}
	for _, group := range bundle.Root.ParameterGroups {
		add(views.Fieldset{Label: group.Label, Description: group.Description}, group.Parameters)
	}
	var rest views.Fieldset
	if len(sets) > 0 {
		rest.Label = "Other"
	}
	var names []string
	for _, p := range bundle.Root.Parameters {
		names = append(names, p.Name)
	}
	add(rest, names)
	return sets
}

// fields is what a parameter's field depends on, beside its declaration.
type fields struct {
	env           *hot.Environment
	given, stored *hot.Map
	hidden        func(name string) bool
	problems      hot.Problems
}

func (f fields) field(p *hot.Parameter) views.Field {
	field := views.Field{Name: p.Name, Label: cmp.Or(p.Label, p.Name), Type: p.Type, Description: p.Description}
	field.Stored = f.stored.Has(p.Name) && f.hidden(p.Name)
	field.Hidden = p.Hidden || field.Stored
	preset := p.Default
	if preset != nil {
		field.Origin = "default"
	}
	for _, values := range []*hot.Map{f.env.ParameterDefaults, f.env.Parameters} {
		if value := values.Get(p.Name); value != nil {
			preset, field.Origin = value, "environment's value"
		}
	}
	switch {
	case field.Stored:
		field.Preset = "Stored. Leave blank to keep it."
	case preset == nil:
		field.Required = true
	case p.Hidden:
		field.Preset = "Hidden " + field.Origin
	default:
		field.Preset = diff.Shorten(parameterText(hot.Mask(preset)), 200)
	}
	if i := slices.IndexFunc(f.problems, func(problem hot.Problem) bool { return problem.Position == p.Position }); i >= 0 {
		field.Problem = f.problems[i].Message
	}
	f.addRules(&field, p)
	return field
}

func (f fields) addRules(field *views.Field, p *hot.Parameter) {
	if p.Type == hot.TypeList {
		field.Type = "list, with commas"
	}
	if p.Type == hot.TypeBoolean {
		field.Allowed = []string{"true", "false"}
	}
	if p.Immutable {
		field.Rules = append(field.Rules, "cannot change once created")
	}
	for _, c := range p.Constraints {
		switch {
		case c.Kind != hot.AllowedValues || p.Type == hot.TypeList:
			field.Rules = append(field.Rules, cmp.Or(c.Description, c.String()))
		default:
			field.Allowed = nil
			for _, value := range c.Values {
				field.Allowed = append(field.Allowed, parameterText(value))
			}
		}
	}
	// A value that is set in another spelling, such as True, must still be there to see.
	if value, set := f.given.Lookup(p.Name); field.Hidden {
		field.Allowed = nil
	} else if set && field.Allowed != nil && !slices.Contains(field.Allowed, parameterText(value)) {
		field.Allowed = append(field.Allowed, parameterText(value))
	}
}
