package check

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"hearth/engine/hot"
)

// role is what a document takes a file for.
type role int

const (
	plainFile role = iota
	nestedTemplate
	// possibleTemplate is a name in any other place, such as a parameter's default or a chain's list.
	// It counts only if it leads to a template.
	possibleTemplate
)

// reference is a file's name in a document.
type reference struct {
	name         string
	role         role
	line, column int
}

// respell puts another name in the reference's place in its document.
func (r reference) respell(text, name string) string {
	lines := strings.SplitAfterN(text, "\n", r.line)
	rest := []rune(lines[len(lines)-1])
	column := min(r.column-1, len(rest))
	lines[len(lines)-1] = string(rest[:column]) + strings.Replace(string(rest[column:]), r.name, name, 1)
	return strings.Join(lines, "")
}

// referencesIn lists the local files that a document names, in order. A document that is not YAML names none.
func referencesIn(text string) (found []reference) {
	var walk func(node *yaml.Node, key string, inRegistry bool)
	walk = func(node *yaml.Node, key string, inRegistry bool) {
		if node.Kind == yaml.AliasNode && node.Alias.Kind == yaml.ScalarNode {
			node = node.Alias
		}
		if as, ok := roleOf(node, key, inRegistry); ok {
			found = append(found, reference{node.Value, as, node.Line, node.Column})
		}
		for i, child := range node.Content {
			if node.Kind != yaml.MappingNode {
				walk(child, "", inRegistry)
			} else if i%2 == 1 {
				key := node.Content[i-1].Value
				walk(child, key, inRegistry || key == "resource_registry")
			}
		}
	}
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) == nil {
		walk(&document, "", false)
	}
	return found
}

func roleOf(node *yaml.Node, key string, inRegistry bool) (role, bool) {
	name := node.Value
	switch {
	case node.Kind != yaml.ScalarNode || name == "" || isRemote(name):
		return 0, false
	case key == "get_file":
		return plainFile, true
	case key == "TemplateURL":
		return nestedTemplate, true
	case !hot.IsTemplateName(name):
		return 0, false
	case key == "type" || key == "Type" || inRegistry:
		return nestedTemplate, true
	}
	return possibleTemplate, !path.IsAbs(name) && !strings.Contains(name, "://")
}

var versionKey = regexp.MustCompile(`(?m)(?:^|[{,]\s*|^\s*)["']?(?:heat_template_version|HeatTemplateFormatVersion|AWSTemplateFormatVersion)["']?\s*:`)

func isTemplate(text string) bool { return versionKey.MatchString(text) }

func hasSuffix(name string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}
