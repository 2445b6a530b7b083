// Package yamltext writes values as the YAML that a person would have typed.
package yamltext

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"hearth/engine/hot"
)

// Of writes a value that has no secret marks. Text that Heat would read as something else is quoted.
func Of(value any) string {
	text, err := yaml.Dump(yamlNode(value), yaml.WithIndent(2), yaml.WithLineWidth(-1), yaml.WithCompactSeqIndent(false))
	if err != nil {
		return string(hot.JSON(value)) // which is YAML too
	}
	return string(text)
}

// maxInline is the longest list or function call, as JSON, that is written on one line.
const maxInline = 60

func yamlNode(value any) *yaml.Node {
	node := &yaml.Node{}
	inline := false
	switch v := value.(type) {
	case *hot.Map:
		node.Kind = yaml.MappingNode
		for key, item := range v.All() {
			node.Content = append(node.Content, yamlNode(key), yamlNode(item))
			inline = v.Len() == 1 && (strings.HasPrefix(key, "get_") || key == "Ref" || key == "Fn::GetAtt")
		}
	case []any:
		node.Kind, inline = yaml.SequenceNode, true
		for _, item := range v {
			node.Content = append(node.Content, yamlNode(item))
		}
	case string:
		node.Kind, node.Value = yaml.ScalarNode, v
		if strings.Contains(v, "\n") {
			node.Style = yaml.LiteralStyle
		} else if !hot.PlainIsString(v) {
			node.Style = yaml.DoubleQuotedStyle
		}
	default:
		node.Kind, node.Value = yaml.ScalarNode, string(hot.JSON(v))
		if _, isFloat := v.(float64); isFloat && !strings.Contains(node.Value, ".") {
			node.Value = strings.Replace(node.Value, "e", ".0e", 1) // to YAML 1.1, 1e+21 is text
		}
	}
	if inline && len(hot.JSON(value)) <= maxInline {
		node.Style = yaml.FlowStyle
	}
	return node
}
