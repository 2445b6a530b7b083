package ui

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"hearth/engine/hot"
	"hearth/views/yamltext"
)

// readable gives in YAML the templates and environments that a Heat client has turned into JSON: those of a
// source with no file name, and any that are on one line. The rest stay, as does what would not read back the same.
func readable(f file, of hot.Source) string {
	if !strings.HasPrefix(f.Text, "{") || (of.Name != "" && strings.Contains(strings.TrimSpace(f.Text), "\n")) {
		return f.Text
	}
	value, err := hot.ParseJSON([]byte(f.Text))
	document, _ := value.(*hot.Map)
	isTemplate := slices.ContainsFunc(hot.Versions(), func(v hot.Version) bool { return document.Has(v.Key) })
	if err != nil || (f.Role == roleOther && !isTemplate) {
		return f.Text
	}
	text := yamltext.Of(document)
	if again, _ := hot.ParseYAML("", text); !hot.Equal(again, value) {
		return f.Text
	}
	return text
}

// places moves positions in a source to the same places in its tabs, whose text readable may have rewritten.
type places struct {
	source hot.Source
	tabs   files
	// starts holds, for each rewritten file, where its values start in the source and in the tab, in the same order.
	starts map[string][2][]hot.Position
}

func placesOf(source hot.Source, tabs files) places {
	return places{source, tabs, map[string][2][]hot.Position{}}
}

func (p places) find(at hot.Position) hot.Position {
	tab := p.tabs.named(p.tabs.tab(at.File))
	if tab == nil {
		return at
	}
	at.File = tab.Name
	given := cmp.Or(map[string]string{roleTemplate: p.source.Template, roleEnvironment: p.source.Environment}[tab.Role], p.source.Files[tab.Name])
	if given == tab.Text || at.Line == 0 {
		return at
	}
	starts, known := p.starts[tab.Name]
	if !known {
		starts = [2][]hot.Position{valueStarts(tab.Name, given), valueStarts(tab.Name, tab.Text)}
		p.starts[tab.Name] = starts
	}
	i, _ := slices.BinarySearchFunc(starts[0], at, func(a, b hot.Position) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	if i < len(starts[1]) {
		return starts[1][i]
	}
	return at
}

func valueStarts(name, text string) (starts []hot.Position) {
	var visit func(node *yaml.Node)
	visit = func(node *yaml.Node) {
		for _, child := range node.Content {
			starts = append(starts, hot.Position{File: name, Line: child.Line, Column: child.Column})
			visit(child)
		}
	}
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) == nil {
		visit(&document)
	}
	return starts
}
