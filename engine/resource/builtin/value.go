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
			Kind: schema.String, Update: schema.InPlace, Doc: "A parameter type that the value is checked against and converted to.",
			Allowed: []any{"string", "number", "comma_delimited_list", "json", "boolean"},
		},
	},
	Attributes: schema.Attributes{"value": "The value."},
	Validate: func(s resource.Spec, _ time.Duration) error {
		_, err := typedValue(s.Properties)
		return err
	},
	Derive: typedValue,
}

func typedValue(properties *hot.Map) (*hot.Map, error) {
	if !properties.Has("type") {
		return properties, nil
	}
	name, known := property[string](properties, "type")
	if !known {
		return hot.NewMap("value", properties.Get("type")), nil
	}
	return schema.Properties{"value": {Kind: resource.ParameterKind(name)}}.Resolve(properties.Without("type"))
}
