package builtin

import (
	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
)

var (
	configGroup = schema.Property{Kind: schema.String, Default: "Heat::Ungrouped", Doc: "The tool that the config is meant for."}
	ioType      = schema.Property{
		Kind: schema.String, Default: "String", Allowed: []any{"String", "Number", "CommaDelimitedList", "Json", "Boolean"},
		Doc: "The type of its value.",
	}
)

// SoftwareConfig is OS::Heat::SoftwareConfig.
var SoftwareConfig = resource.Type{
	Name: "OS::Heat::SoftwareConfig",
	Doc: "Holds a script or another configuration text, for a server's user_data or a part of a MultipartMime. " +
		"Its other properties describe the text to software deployments, which hearth does not run.",
	Properties: schema.Properties{
		"config":  {Kind: schema.String, Doc: "The text."},
		"group":   configGroup,
		"options": {Kind: schema.Map, Doc: "Settings for that tool."},
		"inputs": {Kind: schema.List, Doc: "The values that the config takes.", Items: &schema.Property{Kind: schema.Map, Fields: schema.Properties{
			"name":              {Kind: schema.String, Required: true, Doc: "The input's name."},
			"description":       {Kind: schema.String, Doc: "What it is for."},
			"type":              ioType,
			"default":           {Kind: schema.Any, Doc: "Its value when none is given."},
			"replace_on_change": {Kind: schema.Boolean, Default: false, Doc: "Whether a new value replaces a deployment."},
		}}},
		"outputs": {Kind: schema.List, Doc: "The values that the config gives.", Items: &schema.Property{Kind: schema.Map, Fields: schema.Properties{
			"name":         {Kind: schema.String, Required: true, Doc: "The output's name."},
			"description":  {Kind: schema.String, Doc: "What it is for."},
			"type":         ioType,
			"error_output": {Kind: schema.Boolean, Default: false, Doc: "Whether a value in it means that a deployment failed."},
		}}},
	},
	Attributes: schema.Attributes{"config": "The text."},
	Derive: func(properties *hot.Map) (*hot.Map, error) {
		return hot.NewMap("config", properties.Get("config")), nil
	},
}

// ConfigText gives the text of the SoftwareConfig, CloudConfig or MultipartMime whose id is idOrText.
// Anything else is a text already, and is given back. The result may be a hot.Secret.
func ConfigText(find resource.Finder, idOrText string) (any, error) {
	const idLength = 36
	if len(idOrText) == idLength {
		if config, ok := find(idOrText); ok {
			if _, hasText := config.Kind().Attributes["config"]; hasText {
				return config.Attribute("config", nil)
			}
		}
	}
	return idOrText, nil
}
