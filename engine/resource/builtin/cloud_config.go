package builtin

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
)

// CloudConfig is OS::Heat::CloudConfig.
var CloudConfig = resource.Type{
	Name: "OS::Heat::CloudConfig",
	Doc:  "Writes a map as a cloud-config document, for a server's user_data or a part of a MultipartMime.",
	Properties: schema.Properties{
		"cloud_config": {Kind: schema.Map, Doc: "The settings for cloud-init."},
	},
	Attributes: schema.Attributes{"config": "The document."},
	Derive:     cloudConfig,
}

func cloudConfig(properties *hot.Map) (*hot.Map, error) {
	settings := properties.Get("cloud_config")
	if hot.Pending(settings) {
		return hot.NewMap("config", hot.Unknown{}), nil
	}
	text, err := yaml.Dump(yamlNode(hot.Reveal(settings)),
		yaml.WithIndent(2), yaml.WithCompactSeqIndent(), yaml.WithLineWidth(80), yaml.WithUnicode(false))
	if err != nil {
		return nil, schema.Bad("cloud_config", "cannot be written as YAML: %v", err)
	}
	return hot.NewMap("config", secretIf("#cloud-config\n"+string(text), settings)), nil
}

// date matches the text that cloud-init's YAML reader takes for a date, unless it is quoted.
var date = regexp.MustCompile(`^\d{4}-\d\d?-\d\d?`)

// yamlNode lays a value out with its keys sorted, and text quoted only where it must be.
func yamlNode(v any) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode}
	switch v := v.(type) {
	case *hot.Map:
		node.Kind = yaml.MappingNode
		for _, key := range slices.Sorted(slices.Values(v.Keys())) {
			node.Content = append(node.Content, yamlNode(key), yamlNode(v.Get(key)))
		}
	case []any:
		node.Kind = yaml.SequenceNode
		for _, item := range v {
			node.Content = append(node.Content, yamlNode(item))
		}
	case hot.Unknown:
		return yamlNode(v.Label)
	case string:
		node.Value = v
		if strings.Contains(v, "\n") {
			node.Style = yaml.LiteralStyle
		} else if !hot.PlainIsString(v) || date.MatchString(v) {
			node.Style = yaml.SingleQuotedStyle
		}
	case float64:
		if node.Value = hot.Text(v); !strings.Contains(node.Value, ".") {
			node.Value = strings.Replace(node.Value, "e", ".0e", 1)
		}
	default:
		node.Value = string(hot.JSON(v))
	}
	return node
}
