package ui

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"hearth/engine/hot"
)

// isCompactJSON is true of what a program wrote, and false of JSON that someone laid out.
func isCompactJSON(text string) bool {
	return strings.HasPrefix(text, "{") && !strings.Contains(strings.TrimSpace(text), "\n")
}

// readable gives a template or an environment that came as one line of JSON, as Heat's clients
// send them, in YAML. Anything else stays as it is, and so does what would not read back the same.
func readable(f file) string {
	if !isCompactJSON(f.Text) {
		return f.Text
	}
	value, err := hot.ParseJSON([]byte(f.Text))
	document, _ := value.(*hot.Map)
	isTemplate := slices.ContainsFunc(hot.Versions(), func(v hot.Version) bool { return document.Has(v.Key) })
	if err != nil || (f.Role == roleOther && !isTemplate) {
		return f.Text
	}
	text, err := yaml.Dump(yamlNode(document), yaml.WithIndent(2), yaml.WithLineWidth(-1), yaml.WithCompactSeqIndent(false))
	if again, _ := hot.ParseYAML("", string(text)); err != nil || !hot.Equal(again, value) {
		return f.Text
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
	}
	if inline && len(hot.JSON(value)) <= maxInline {
		node.Style = yaml.FlowStyle
	}
	return node
}
