package resource

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"weak"

	"hearth/engine/hot"
	"hearth/engine/resource/schema"
)

// ProviderName is the one type behind every provider template: Kind.Name is ProviderName, whatever the file.
// Catalog.Type(ProviderName) gives a type whose Reference and Attribute work for any of them, through the View.
const ProviderName = "template"

// referenceOutput is the output with which a provider template chooses what get_resource gives.
const referenceOutput = "OS::stack_id"

var anyProvider = Type{
	Name:          ProviderName,
	AnyAttributes: true,
	Reference:     providerReference,
	Attribute:     providerAttribute,
}

// parameterKinds gives the kind of property that feeds each type of parameter.
var parameterKinds = map[string]schema.Kind{
	"string":               schema.String,
	"number":               schema.Number,
	"boolean":              schema.Boolean,
	"comma_delimited_list": schema.List,
	"json":                 schema.Map,
}

// ParameterKind is the kind of property that matches a type of parameter, in HOT's spelling.
func ParameterKind(parameterType string) schema.Kind { return parameterKinds[parameterType] }

// derived is a provider's type, with the parameter_defaults that decided which properties it requires.
type derived struct {
	kind     *Type
	defaults *hot.Map
}

func (c *Catalog) provider(t *hot.Template, defaults *hot.Map) *Type {
	key := weak.Make(t)
	if known, ok := c.providers.Load(key); ok && known.(derived).defaults == defaults {
		return known.(derived).kind
	}
	kind := providerType(t, defaults)
	if _, replaced := c.providers.Swap(key, derived{kind, defaults}); !replaced {
		runtime.AddCleanup(t, c.providers.Delete, any(key))
	}
	return kind
}

// providerType turns parameters into properties and outputs into attributes. Defaults and constraints
// stay with the parameters, and apply when the template is bound.
func providerType(t *hot.Template, defaults *hot.Map) *Type {
	kind := anyProvider
	kind.Doc = t.Description
	kind.Properties = make(schema.Properties, len(t.Parameters))
	for _, p := range t.Parameters {
		kind.Properties[p.Name] = schema.Property{
			Kind:     parameterKinds[p.Type],
			Doc:      p.Description,
			Required: p.Default == nil && defaults.Get(p.Name) == nil,
			Update:   schema.InPlace,
			Secret:   p.Hidden,
			Loose:    true,
		}
	}
	kind.Attributes = make(schema.Attributes, len(t.Outputs))
	for _, o := range t.Outputs {
		kind.Attributes[o.Name] = o.Description
	}
	return &kind
}

// providerParameters gives the properties as parameters: the same values, with lists flattened.
func providerParameters(s Spec) (*hot.Map, schema.Faults) {
	parameters := s.Properties
	var faults schema.Faults
	for name, value := range s.Properties.All() {
		inner, _ := hot.Unwrap(value)
		items, isList := inner.([]any)
		if !isList || s.Kind.Properties[name].Kind != schema.List {
			continue
		}
		flat, ok := flatten(hot.Reveal(items).([]any))
		if !ok {
			faults = append(faults, schema.Fault{
				Path:    []string{"properties", name},
				Message: "a comma_delimited_list takes plain values only, or maps only; use a json parameter for more",
			})
		}
		if hot.HasSecret(value) {
			flat = hot.Secret{Value: flat}
		}
		parameters = parameters.With(name, flat)
	}
	return parameters, faults
}

// flatten writes a list as the text of a comma_delimited_list. A list of maps becomes entries
// such as ".member.0.port=80".
func flatten(items []any) (flat any, ok bool) {
	if hot.Pending(items) {
		return hot.Unknown{}, true
	}
	if !hot.Known(items) {
		return items, true // placeholders have no text, and stay items
	}
	var parts []string
	ofMaps := false
	for i, item := range items {
		m, isMap := item.(*hot.Map)
		_, isList := item.([]any)
		if i == 0 {
			ofMaps = isMap
		}
		switch {
		case isList || isMap != ofMaps:
			return hot.Unknown{}, false
		case isMap:
			for key, value := range m.All() {
				parts = append(parts, fmt.Sprintf(".member.%d.%s=%s", i, key, hot.Text(value)))
			}
		case item == nil:
			parts = append(parts, "")
		default:
			parts = append(parts, hot.Text(item))
		}
	}
	return strings.Join(parts, ","), true
}

// CheckFacade checks a provider against the type that it stands in for: the one that the resource
// would have without the registry entry that chose the provider. The error is schema.Faults.
func (c *Catalog) CheckFacade(b *hot.Bundle, env *hot.Environment, s Spec) error {
	if s.Kind.Name != ProviderName {
		return nil
	}
	unnamed := s.Definition
	unnamed.Name = ""
	facade, template, _ := c.kindOf(b, env, unnamed)
	if facade == nil || template == s.Template {
		facade = c.types[s.Type]
	}
	if facade == nil || facade.Inert() {
		return nil
	}
	var faults schema.Faults
	for _, mismatch := range mismatches(s.Kind, facade) {
		faults = append(faults, schema.Fault{
			Path:    []string{"type"},
			Message: fmt.Sprintf("%s cannot stand in for %s: %s", s.Template.File, s.Type, mismatch),
		})
	}
	return faults.Err()
}

func mismatches(provider, facade *Type) (found []string) {
	for _, name := range facade.Properties.Names() {
		want := facade.Properties[name]
		if want.Kind == schema.Integer {
			want.Kind = schema.Number
		}
		switch got, declared := provider.Properties[name]; {
		case !declared && want.Required:
			found = append(found, fmt.Sprintf("it has no parameter for the required property %q", name))
		case declared && got.Kind != want.Kind && want.Kind != schema.Any:
			found = append(found, fmt.Sprintf("its parameter %q takes a %s, and the property is a %s", name, got.Kind, want.Kind))
		}
	}
	for _, name := range provider.Properties.Names() {
		if _, declared := facade.Properties[name]; !declared && provider.Properties[name].Required {
			found = append(found, fmt.Sprintf("its parameter %q has no default, and is not a property of that type", name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(facade.Attributes)) {
		if _, declared := provider.Attributes[name]; !declared && name != "show" {
			found = append(found, fmt.Sprintf("it has no output for the attribute %q", name))
		}
	}
	return found
}

func providerReference(v View) (any, error) {
	if id, declared, err := v.Output(referenceOutput); declared && err == nil {
		return id, nil
	}
	return StackReference(v)
}

func providerAttribute(v View, name string, path []any) (any, error) {
	if strings.HasPrefix(name, ChildPrefix) {
		return ChildAttribute(v, name, path)
	}
	return OutputAttribute(v, name, path)
}
