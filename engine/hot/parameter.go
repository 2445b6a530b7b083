package hot

import (
	"errors"
	"slices"
	"strings"

	"hearth/engine/hot/internal/python"
)

// The types of parameters, in HOT's spelling.
const (
	TypeString  = "string"
	TypeNumber  = "number"
	TypeList    = "comma_delimited_list"
	TypeJSON    = "json"
	TypeBoolean = "boolean"
)

// ParameterTypes lists the types of parameters, in HOT's spelling.
var ParameterTypes = []string{TypeString, TypeNumber, TypeList, TypeJSON, TypeBoolean}

// cfnVersion spells keywords as CloudFormation and Heat's API do.
var cfnVersion = &version{key: awsKey}

// Parameter is a parameter's declaration.
type Parameter struct {
	Position
	Name, Type, Label, Description string // Type is HOT's spelling
	Default                        any    // as written; a Secret if the parameter is hidden; nil if there is none
	Hidden, Immutable              bool
	Constraints                    []Constraint
	Tags                           []string

	where  string
	broken bool // its declaration was refused
	ready  any  // the default, coerced, if it passes every check
}

func (v *version) parameterKeys() []string {
	if !v.isHOT() {
		return []string{
			"Type", "Default", "Description", "Label", "NoEcho", "AllowedValues", "AllowedPattern",
			"MinLength", "MaxLength", "MinValue", "MaxValue", "ConstraintDescription",
		}
	}
	keys := []string{"type", "default", "description", "label", "hidden", "immutable", "constraints", "schema"}
	if v.since("2018-03-02") {
		keys = append(keys, "tags")
	}
	return keys
}

func (c *compiler) readParameters(section *node) {
	c.t.parameters = map[string]*Parameter{}
	for f := range section.fields() {
		c.enter("parameters", f.name)
		before := c.errors
		p := c.parameter(f)
		if c.errors == before && p.Default != nil && !c.stalled {
			c.checkDefault(p, f.field(c.t.version.word("default")))
		}
		p.broken = c.errors > before
		c.t.Parameters, c.t.parameters[p.Name] = append(c.t.Parameters, p), p
	}
}

func (c *compiler) parameter(f field) *Parameter {
	v := c.t.version
	p := &Parameter{Position: c.position(f.key), Name: f.name, Type: TypeString, where: c.where}
	if _, ok := f.asMap(); !ok {
		c.refuse(kindSchema, f.key, "%s must be a map with a %s, not %s", c.where, v.word("type"), KindOf(f.value))
		return p
	}
	c.allowKeys(kindSchema, c.where, f.node, v.parameterKeys())
	p.Label, p.Description = f.text(v.word("label")), f.text(v.word("description"))
	p.Hidden = truthy(f.get("hidden")) || strings.EqualFold(f.text("NoEcho"), "true")
	p.Immutable = truthy(f.get("immutable"))
	if written := f.get(v.word("default")); written != nil {
		p.Default = conceal(written, p.Hidden)
	}
	if tags := f.field("tags"); tags.node != nil {
		list, ok := tags.value.([]any)
		if p.Tags = convert(list, Text); !ok {
			c.refuse(kindSchema, tags.key, "%s.tags must be a list, not %s", c.where, KindOf(tags.value))
		}
	}
	kind, types := f.field(v.word("type")), convert(ParameterTypes, v.word)
	switch i := slices.Index(types, Text(kind.plain())); {
	case kind.node == nil:
		c.refuse(kindSchema, f.key, "%s has no %s", c.where, kind.name)
	case i < 0:
		c.refuse(kindSchema, kind.at, "%s: the type %s is not one of %s%s", c.where, quote(kind.value), strings.Join(types, ", "), DidYouMean(Text(kind.value), types))
	default:
		p.Type = ParameterTypes[i]
		c.readConstraints(p, f.node)
	}
	return p
}

// checkDefault refuses a default that breaks a constraint, even if it is never used.
// One that is only of the wrong type is refused when it is used.
func (c *compiler) checkDefault(p *Parameter, f field) {
	v, err := Coerce(p.Type, p.Default)
	checked := p.Type == TypeList
	for _, constraint := range p.Constraints {
		if constraint.Kind == CustomConstraint {
			continue
		}
		if checked = true; err == nil {
			err = constraint.check(p.Type, p.Default, v, nil)
		}
	}
	if err != nil && checked {
		c.stalled = errors.Is(err, python.ErrSlowMatch)
		c.refuse(kindSchema, f.at, "%s: the default is not valid: %v", c.where, err)
	}
	if err == nil && !slices.ContainsFunc(p.Constraints, Constraint.checkedOnUse) {
		p.ready = v
	}
}

func (p *Parameter) problem(kind, message string) Problem {
	return site{p.Position, p.where}.problem(kind, message)
}

// bind gives the parameter's value, or Unknown if it has none that is valid.
func (p *Parameter) bind(in *Inputs, r *report) any {
	given := in.Parameters.Get(p.Name)
	if given == nil {
		given = in.Defaults.Get(p.Name)
	}
	if inner, _ := Unwrap(given); inner == nil {
		if given = p.Default; p.ready != nil {
			return p.ready
		}
	}
	if given == nil && !in.Partial && !p.broken {
		r.add(p.problem(kindMissing, "it has no default, and no value is given"))
	}
	if given == nil || p.broken || r.stalled {
		return conceal(Unknown{}, p.Hidden)
	}
	v, err := p.accept(given, in)
	if err != nil {
		r.stalled = errors.Is(err, python.ErrSlowMatch)
		r.add(p.problem("", err.Error()))
		return conceal(Unknown{}, p.Hidden)
	}
	return v
}

// Check coerces a value to the parameter's type and holds it to the constraints. The error quotes no hidden value.
func (p *Parameter) Check(given any) (any, error) { return p.accept(given, nil) }

func (p *Parameter) accept(given any, in *Inputs) (any, error) {
	v, err := Coerce(p.Type, conceal(given, p.Hidden))
	for i := 0; err == nil && i < len(p.Constraints); i++ {
		err = p.Constraints[i].check(p.Type, given, v, in)
	}
	return v, err
}

// Coerce converts a value to a type of parameter, as Heat does. Marks are passed on.
func Coerce(parameterType string, given any) (any, error) {
	var met marks
	reads := surface
	if parameterType == TypeString {
		reads = everything
	}
	v := reads(given, &met)
	if isUnknown(v) {
		return given, nil
	} else if met&markUnknown != 0 {
		return derive(parameterType, given), nil
	}
	coerced, expected := coerce(parameterType, v)
	if expected != "" {
		return nil, badArg("%s is not %s", given, expected)
	}
	return conceal(coerced, met&markSecret != 0), nil
}

// coerce gives the value in the type, or else says what was expected.
func coerce(parameterType string, v any) (coerced any, expected prose) {
	text, isText := v.(string)
	switch parameterType {
	case TypeNumber:
		if _, ok := asFloat(v); ok {
			return v, ""
		}
		if n, ok := ParseNumber(text); ok {
			return n, ""
		}
		return nil, "a number"
	case TypeBoolean:
		if b, ok := ParseBool(Text(v)); ok {
			return b, ""
		}
		return nil, "a boolean, such as true or false"
	case TypeList:
		return coerceList(v)
	case TypeJSON:
		if text == "" {
			return v, ""
		}
		if parsed, err := ParseJSON([]byte(text)); err == nil {
			return parsed, ""
		}
		return nil, "valid JSON"
	}
	if isText {
		return v, ""
	}
	return Text(v), ""
}

func coerceList(v any) (coerced any, expected prose) {
	if list, ok := v.([]any); ok {
		return convert(list, func(item any) any {
			text, _ := Coerce(TypeString, item) // any value can be a string
			return text
		}), ""
	}
	if v == "" {
		return []any{}, ""
	}
	if list, err := split(",", v); err == nil {
		return list, ""
	}
	return nil, "a list, or a text with commas between its items"
}

// Show writes a value of Scope.Parameters as Heat shows it in a stack's parameters. A secret is masked.
func (p *Parameter) Show(v any) string {
	list, isList := v.([]any)
	switch {
	case p.Hidden || HasSecret(v):
		return Masked
	case p.Type == TypeList && isList:
		return strings.Join(convert(list, Text), ",")
	case p.Type == TypeJSON:
		return Dumps(v)
	}
	return Text(v)
}

// ShowParameters gives a stack's parameters as Heat's API shows them: as text, with the pseudo parameters.
func (s *Scope) ShowParameters() *Map {
	shown := s.PseudoParameters().mapValues(func(v any) any { return Text(v) })
	for _, p := range s.Template.Parameters {
		shown.Set(p.Name, p.Show(s.Parameters.Get(p.Name)))
	}
	return shown
}

// Describe gives the parameter's entry in the answer of Heat's validate call. given and fallback are
// its value and its entry of parameter_defaults, or nil. The values of a hidden parameter are Secrets.
func (p *Parameter) Describe(given, fallback any) *Map {
	label := p.Label
	if label == "" {
		label = p.Name
	}
	m := NewMap("Type", cfnVersion.word(p.Type), "Description", p.Description, "NoEcho", Dumps(p.Hidden), "Label", label)
	if fallback == nil {
		fallback = p.Default
	}
	if fallback != nil {
		m.Set("Default", conceal(fallback, p.Hidden))
	}
	if truthy(Reveal(given)) {
		m.Set("Value", conceal(given, p.Hidden))
	}
	if len(p.Tags) > 0 {
		m.Set("Tags", p.Tags)
	}
	var descriptions []string
	for _, c := range p.Constraints {
		c.describe(m)
		if c.Description != "" {
			descriptions = append(descriptions, c.Description)
		}
	}
	if descriptions != nil {
		m.Set("ConstraintDescription", strings.Join(descriptions, " "))
	}
	return m
}
