package builtin

import (
	"fmt"
	"strings"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
)

// CloudFormationStack is AWS::CloudFormation::Stack.
var CloudFormationStack = resource.Type{
	Name: "AWS::CloudFormation::Stack",
	Doc:  "Creates a nested stack from a template that is named by a property. Its outputs are the attributes `Outputs.NAME`.",
	Properties: schema.Properties{
		"TemplateURL": {
			Kind: schema.String, Required: true, Update: schema.InPlace,
			Doc: "The name of one of the stack's files, or a URL that the server is allowed to fetch.",
		},
		"Parameters":       {Kind: schema.Map, Update: schema.InPlace, Doc: "The values of the template's parameters."},
		"TimeoutInMinutes": {Kind: schema.Integer, Update: schema.InPlace, Doc: "How long a create or an update of the nested stack may take."},
	},
	AnyAttributes: true,
	Nested:        namedTemplate,
	Reference:     resource.StackReference,
	Attribute: func(v resource.View, name string, path []any) (any, error) {
		output, ok := strings.CutPrefix(name, "Outputs.")
		if !ok {
			return nil, fmt.Errorf("%s has no attribute %q; its outputs are named as in %q", v.Name(), name, "Outputs."+name)
		}
		return resource.OutputAttribute(v, output, path)
	},
}

func namedTemplate(b *hot.Bundle, s resource.Spec) (*hot.Template, *hot.Map, error) {
	name, known := property[string](s.Properties, "TemplateURL")
	if !known {
		return nil, nil, nil
	}
	template, err := b.Template(b.Source.Locate(s.File, name))
	if err != nil {
		return nil, nil, err
	}
	given, secret := hot.Unwrap(s.Properties.Get("Parameters"))
	parameters := hot.NewMap()
	switch given := given.(type) {
	case hot.Unknown:
		for _, p := range template.Parameters {
			parameters.Set(p.Name, given)
		}
	case *hot.Map:
		for name, value := range given.All() {
			if secret {
				value = hot.Secret{Value: value}
			}
			parameters.Set(name, value)
		}
	}
	return template, parameters, nil
}
