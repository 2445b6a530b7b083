// Command generate writes docs/resources.md from the schemas of the resource types that hearth can run.
package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"hearth/engine"
	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/group"
	"hearth/engine/resource/local"
	"hearth/engine/resource/openstack"
	"hearth/engine/resource/schema"
)

//go:generate go run .

const target = "../resources.md"

const introduction = `# Resource types

These are the types that hearth can create. ` + "`hearth check`" + ` and rehearsals also know the schemas of Heat's other types.
A type that is a ` + "`.yaml` or `.template`" + ` file is a nested template: see [templates](templates.md).

The column "a change" says what a new value does to the resource: it is applied in place, it replaces the resource, or
it is refused. The top-level property decides this for all that is inside it.

This page is written from the schemas by ` + "`go generate ./docs/generate`" + `.
`

func main() {
	text, err := page()
	if err == nil {
		err = os.WriteFile(target, []byte(text), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func page() (string, error) {
	members, err := local.Types(local.Config{})
	if err != nil {
		return "", err
	}
	types := slices.DeleteFunc(engine.NewCatalog(openstack.Schemas(), members).Types(), func(t *resource.Type) bool { return t.Unavailable != "" })
	var w writer
	w.line("%s", introduction)
	w.index(types)
	w.line("\n## Settings of every group")
	w.settings("metadata.hearth", group.Settings)
	for _, t := range types {
		w.resourceType(t)
	}
	return w.String(), nil
}

type writer struct{ strings.Builder }

func (w *writer) line(format string, args ...any) { fmt.Fprintf(&w.Builder, format+"\n", args...) }

func (w *writer) header(titles ...string) {
	w.line("")
	w.row(titles...)
	w.line("%s|", strings.Repeat("|---", len(titles)))
}

var cellText = strings.NewReplacer("|", `\|`, "\n", " ")

func (w *writer) row(cells ...string) {
	for _, cell := range cells {
		fmt.Fprintf(&w.Builder, "| %s ", cellText.Replace(cell))
	}
	w.line("|")
}

// index links to the types, one line for each namespace.
func (w *writer) index(types []*resource.Type) {
	links := map[string][]string{}
	for _, t := range types {
		namespace, name, _ := strings.CutLast(t.Name, "::")
		links[namespace] = append(links[namespace], fmt.Sprintf("[%s](#%s)", name, strings.ToLower(strings.ReplaceAll(t.Name, ":", ""))))
	}
	for _, namespace := range slices.Sorted(maps.Keys(links)) {
		w.line("- **%s**: %s", namespace, strings.Join(links[namespace], ", "))
	}
}

func (w *writer) resourceType(t *resource.Type) {
	w.line("\n## %s\n\n%s", t.Name, t.Doc)
	if t.Privileged {
		w.line("\nOnly the projects named by `serve --allow-process` may use it.")
	}
	if len(t.Properties) > 0 {
		w.header("property", "type", "default", "a change", "meaning")
		refused := visit("", t.Properties, func(path string, p schema.Property) {
			effect := ""
			if !strings.Contains(path, ".") {
				effect = effects[p.Update]
			}
			w.row("`"+path+"`", kindOf(p), defaultOf(p), effect, p.Doc)
		})
		if refused != nil {
			w.line("\nHeat has these properties too, and hearth refuses them by name: `%s`.", strings.Join(refused, "`, `"))
		}
	}
	if len(t.UpdatePolicy) > 0 {
		w.settings("update_policy", t.UpdatePolicy)
	}
	if len(t.Attributes) > 0 {
		w.header("attribute", "meaning")
		for _, name := range slices.Sorted(maps.Keys(t.Attributes)) {
			w.row("`"+name+"`", t.Attributes[name])
		}
	}
}

var effects = map[schema.Update]string{schema.Replace: "replaces", schema.InPlace: "in place", schema.Immutable: "refused"}

func (w *writer) settings(title string, settings schema.Properties) {
	w.header(title, "type", "default", "meaning")
	visit("", settings, func(path string, p schema.Property) { w.row("`"+path+"`", kindOf(p), defaultOf(p), p.Doc) })
}

// visit calls each for the supported properties at every depth, and gives the paths of the others.
func visit(prefix string, properties schema.Properties, each func(path string, p schema.Property)) (refused []string) {
	for _, name := range properties.Names() {
		p, path := properties[name], prefix+name
		if p.Unsupported {
			refused = append(refused, path)
			continue
		}
		each(path, p)
		if p.Items != nil {
			p, path = *p.Items, path+"[]"
		}
		refused = append(refused, visit(path+".", p.Fields, each)...)
	}
	return refused
}

func kindOf(p schema.Property) string {
	kind := string(p.Kind)
	if p.Items != nil {
		kind += " of " + kindOf(*p.Items)
	}
	if p.Secret {
		kind = "secret " + kind
	}
	return strings.Join(append([]string{kind}, p.Limits()...), ", ")
}

func defaultOf(p schema.Property) string {
	switch {
	case p.Default != nil:
		return "`" + string(hot.JSON(hot.ValueOf(p.Default))) + "`"
	case p.Required:
		return "required"
	}
	return ""
}
