// Package heattypes holds the schemas of all of Heat's resource types, so that any template can be
// checked and rehearsed. The types cannot be created; a family that runs one registers its own after these.
package heattypes

import (
	_ "embed" // for the schemas
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"slices"
	"strings"
	"sync"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
)

//go:embed resource_types.json
var schemas []byte

var declarations = sync.OnceValue(func() (byName map[string]declaration) {
	if err := json.Unmarshal(schemas, &byName); err != nil {
		panic(err) // the file is part of the program
	}
	return byName
})

// Types gives every type by name, with its schema only and Unavailable set.
func Types() []*resource.Type {
	var types []*resource.Type
	for _, name := range slices.Sorted(maps.Keys(declarations())) {
		types = append(types, Type(name))
	}
	return types
}

// Type gives a new copy of one type, which the caller may change at any depth. It is nil if Heat has no such type.
func Type(name string) *resource.Type {
	d, ok := declarations()[name]
	if !ok {
		return nil
	}
	// Heat keeps the names of some withdrawn types, as synonyms of OS::Heat::None.
	withdrawn := d.Status == "hidden" && len(d.Properties) == 0
	t := &resource.Type{
		Name:          name,
		Properties:    properties(d.Properties),
		UpdatePolicy:  properties(d.UpdatePolicy),
		Attributes:    schema.Attributes{},
		AnyProperties: withdrawn,
		AnyAttributes: withdrawn || computesAttributes(name),
		Unavailable:   "hearth can check and rehearse it, but cannot create it",
	}
	if isDeployment(name) {
		t.Unavailable = "software deployments are not supported"
	}
	for _, attribute := range d.Attributes {
		t.Attributes[attribute] = ""
	}
	return t
}

func isDeployment(name string) bool {
	return strings.HasPrefix(name, "OS::Heat::SoftwareDeployment") || strings.HasPrefix(name, "OS::Heat::StructuredDeployment")
}

// computesAttributes reports whether a type has attributes that its schema does not list.
func computesAttributes(name string) bool {
	return isDeployment(name) || slices.Contains([]string{
		"AWS::CloudFormation::Stack", "OS::Heat::AutoScalingGroup", "OS::Heat::None",
		"OS::Heat::ResourceChain", "OS::Heat::ResourceGroup", "OS::Senlin::Cluster",
	}, name)
}

type declaration struct {
	Properties   map[string]property `json:"properties"`
	UpdatePolicy map[string]property `json:"update_policy"`
	Attributes   []string            `json:"attributes"`
	Status       string              `json:"status"`
}

type property struct {
	Type          schema.Kind         `json:"type"`
	Required      bool                `json:"required"`
	Default       jsontext.Value      `json:"default"`
	UpdateAllowed bool                `json:"update_allowed"`
	Immutable     bool                `json:"immutable"`
	Implemented   *bool               `json:"implemented"`
	Constraints   []constraint        `json:"constraints"`
	Schema        map[string]property `json:"schema"`
	Items         *property           `json:"items"`
}

type constraint struct {
	Range   *span[float64] `json:"range"`
	Length  *span[int]     `json:"length"`
	Allowed jsontext.Value `json:"allowed_values"`
	Pattern string         `json:"allowed_pattern"`
	Custom  string         `json:"custom_constraint"`
}

type span[N any] struct {
	Min *N `json:"min"`
	Max *N `json:"max"`
}

func properties(declared map[string]property) schema.Properties {
	if declared == nil {
		return nil
	}
	converted := make(schema.Properties, len(declared))
	for name, p := range declared {
		property := p.convert()
		// Where Heat has both network and network_id, say, it takes the second for the first.
		if _, renamed := declared[name+"_id"]; renamed && p.Required {
			property.OldName = name + "_id"
		}
		converted[name] = property
	}
	return converted
}

func (p property) convert() schema.Property {
	out := schema.Property{
		Kind:        p.Type,
		Required:    p.Required,
		Default:     value(p.Default),
		Fields:      properties(p.Schema),
		Unsupported: p.Implemented != nil && !*p.Implemented,
	}
	switch {
	case p.Immutable:
		out.Update = schema.Immutable
	case p.UpdateAllowed:
		out.Update = schema.InPlace
	}
	if _, isMap := out.Default.(*hot.Map); isMap && p.Type == schema.List {
		out.Default = []any{} // Heat takes any empty default for an empty list
	}
	if p.Items != nil {
		out.Items = new(p.Items.convert())
	}
	for _, c := range p.Constraints {
		switch {
		case c.Range != nil:
			out.Min, out.Max = c.Range.Min, c.Range.Max
		case c.Length != nil:
			out.MinLength, out.MaxLength = c.Length.Min, c.Length.Max
		case c.Allowed != nil:
			out.Allowed, _ = value(c.Allowed).([]any)
		case c.Pattern != "":
			out.Pattern = c.Pattern
		default:
			out.Custom = c.Custom
		}
	}
	return out
}

func value(text jsontext.Value) any {
	if text == nil {
		return nil
	}
	v, _ := hot.ParseJSON(text) // it was read as JSON already
	return v
}
