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

// notText matches the plain scalars that a YAML 1.1 reader, such as cloud-init's, takes for something other than text.
var notText = regexp.MustCompile(`^(?:|~|=|<<|null|Null|NULL|yes|Yes|YES|no|No|NO|true|True|TRUE|false|False|FALSE|on|On|ON|off|Off|OFF` +
	`|[-+]?(?:0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(?::[0-5]?\d)*)` +
	`|[-+]?\d[\d_]*(?::[0-5]?\d)*\.[\d_]*(?:[eE][-+]\d+)?|\.\d[\d_]*(?:[eE][-+]\d+)?|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)` +
	`|\d{4}-\d\d-\d\d|\d{4}-\d\d?-\d\d?[Tt \t]+\d\d?:\d\d:\d\d.*)$`)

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
		} else if notText.MatchString(v) {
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
