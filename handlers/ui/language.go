package ui

import (
	"fmt"
	"slices"
	"strings"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/group"
	"hearth/engine/resource/schema"
)

// language is what the editor's completion and hover help draw on. static/src/editor/shapes.ts has the same shapes.
type language struct {
	Types     map[string]typeHelp `json:"types"`
	Functions map[string]shape    `json:"functions"`
	Versions  map[string][]string `json:"versions"`
}

type typeHelp struct {
	Doc          string            `json:"doc"`
	Properties   map[string]shape  `json:"properties,omitempty"`
	UpdatePolicy map[string]shape  `json:"update_policy,omitempty"`
	Metadata     map[string]shape  `json:"metadata,omitempty"`
	Attributes   schema.Attributes `json:"attributes,omitempty"`
}

type shape struct {
	Doc      string           `json:"doc,omitempty"`
	Facts    string           `json:"facts,omitempty"`
	Required bool             `json:"required,omitempty"`
	Allowed  []string         `json:"allowed,omitempty"`
	Fields   map[string]shape `json:"fields,omitempty"`
	Items    *shape           `json:"items,omitempty"`
}

func describe(catalog *resource.Catalog) language {
	l := language{Types: map[string]typeHelp{}, Functions: map[string]shape{}, Versions: map[string][]string{}}
	for _, t := range catalog.Types() {
		help := typeHelp{Doc: t.Doc, Properties: shapes(t.Properties), UpdatePolicy: shapes(t.UpdatePolicy), Attributes: t.Attributes}
		for name, s := range help.Properties {
			s.Facts += ", " + effects[t.Properties[name].Update]
			help.Properties[name] = s
		}
		if t.Unavailable != "" {
			help.Doc = strings.TrimSpace(t.Doc + " Here it can only be rehearsed: " + t.Unavailable + ".")
		}
		if t.Group != nil {
			help.Metadata = map[string]shape{"hearth": {Doc: "hearth's own settings for the group.", Fields: shapes(group.Settings)}}
		}
		l.Types[t.Name] = help
	}
	for _, v := range hot.Versions() {
		var names []string
		for _, f := range slices.Concat(v.Functions, v.ConditionFunctions) {
			l.Functions[f.Name], names = shape{Doc: f.Doc, Facts: f.Usage}, append(names, f.Name)
		}
		for _, name := range append([]string{v.Date}, v.Aliases...) {
			l.Versions[name] = names
		}
	}
	return l
}

func shapes(properties schema.Properties) map[string]shape {
	all := map[string]shape{}
	for name, p := range properties {
		if !p.Unsupported {
			all[name] = shapeOf(p)
		}
	}
	return all
}

var effects = map[schema.Update]string{schema.Replace: "a change replaces the resource", schema.InPlace: "changes in place", schema.Immutable: "cannot change"}

func shapeOf(p schema.Property) shape {
	s := shape{Doc: p.Doc, Required: p.Required, Fields: shapes(p.Fields)}
	facts := []string{string(p.Kind)}
	if p.Default != nil {
		facts = append(facts, "default "+string(hot.JSON(hot.ValueOf(p.Default))))
	}
	if p.Min != nil {
		facts = append(facts, fmt.Sprint("at least ", *p.Min))
	}
	if p.Max != nil {
		facts = append(facts, fmt.Sprint("at most ", *p.Max))
	}
	for _, value := range p.Allowed {
		s.Allowed = append(s.Allowed, parameterText(hot.ValueOf(value)))
	}
	if p.Kind == schema.Boolean {
		s.Allowed = []string{"true", "false"}
	}
	if p.Items != nil {
		s.Items = new(shapeOf(*p.Items))
	}
	s.Facts = strings.Join(facts, ", ")
	return s
}
