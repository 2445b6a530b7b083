package builtin

import "hearth/engine/resource"

// None is OS::Heat::None.
var None = resource.Type{
	Name: "OS::Heat::None",
	Doc: "Does nothing. It takes any properties, and each of its attributes is null. " +
		"Map a type to it in the environment to switch that type off.",
	AnyProperties: true,
	AnyAttributes: true,
	Attribute:     func(resource.View, string, []any) (any, error) { return nil, nil },
}
