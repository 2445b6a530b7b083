package builtin

import (
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
)

// Value is OS::Heat::Value.
var Value = resource.Type{
	Name: "OS::Heat::Value",
	Doc:  "Computes a value once, so that other resources and outputs can read it.",
	Properties: schema.Properties{
		"value": {Kind: schema.Any, Required: true, Update: schema.InPlace, Doc: "The value to hold."},
		"type": {
			Kind: schema.String, Update: schema.InPlace, Doc: "A parameter type that the value must fit. The value is not converted.",
			Allowed: []any{"string", "number", "comma_delimited_list", "json", "boolean"},
		},
	},
	Attributes: schema.Attributes{"value": "The value."},
	Validate:   func(s resource.Spec, _ time.Duration) error { return checkValue(s.Properties) },
	Derive: func(properties *hot.Map) (*hot.Map, error) {
		return hot.NewMap("value", properties.Get("value")), checkValue(properties)
	},
}

func checkValue(properties *hot.Map) error {
	name, given := property[string](properties, "type")
	if !given {
		return nil
	}
	_, err := schema.Properties{"value": {Kind: resource.ParameterKind(name)}}.Resolve(properties.Without("type"))
	return err
}
