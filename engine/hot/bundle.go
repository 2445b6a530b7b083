package hot

import (
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
)

// Source is everything a user gives for one revision of a stack. It is stored as JSON.
type Source struct {
	// Name is the template's file name, for positions and relative names. It is empty for a request
	// of a Heat client, which has turned every name into a key of Files.
	Name     string            `json:"name,omitempty"`
	Template string            `json:"template"`
	Files    map[string]string `json:"files,omitempty"`
	// Global holds the texts of the operator's environments, which apply before all others.
	Global           []string `json:"global,omitempty"`
	Environment      string   `json:"environment,omitempty"`       // YAML or JSON text
	EnvironmentFiles []string `json:"environment_files,omitempty"` // keys of Files, in order
	Parameters       *Map     `json:"parameters,omitempty"`
}

// Locate gives the key of Files that a name means in the file from, whether or not that key is there.
// A name may be a key as it stands, or relative to from. If both exist, the key wins in a request
// of a Heat client, and the relative name wins when the source has a Name, and so came from a folder.
func (s *Source) Locate(from, name string) string {
	_, exact := s.Files[name]
	if exact && s.Name == "" {
		return name
	}
	near := Relative(from, name)
	if _, ok := s.Files[near]; exact && !ok {
		return name
	}
	return near
}

// Relative reads a name against the file that holds it, which may be a URL:
// "b.yaml" in "dir/a.yaml" is "dir/b.yaml". With no such file, the name stays as it is.
func Relative(from, name string) string {
	if from == "" || strings.Contains(name, "://") {
		return name
	}
	if strings.Contains(from, "://") {
		if base, err := url.Parse(from); err == nil {
			if joined, err := base.Parse(name); err == nil {
				return joined.String()
			}
		}
		return name
	}
	if path.IsAbs(name) {
		return name
	}
	return path.Join(path.Dir(from), name)
}

// IsTemplateName reports whether a type is the name of a template.
func IsTemplateName(name string) bool {
	return strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".template")
}

// MissingFile says that the bundle lacks a file. The caller may fetch it and load again.
type MissingFile struct{ Name string }

func (m *MissingFile) Error() string {
	return fmt.Sprintf("the file %s is not among the stack's files", quote(m.Name))
}

// Bundle is a parsed Source. It is safe for concurrent use.
type Bundle struct {
	Source Source
	Root   *Template
	Env    *Environment

	templates sync.Map // of func() (*Template, Problems), by key
}

// Load parses the root template and merges the environments and parameters. The bundle is nil only
// if the template cannot be read at all; else it is usable, for finding more faults, even with problems.
func Load(source Source) (*Bundle, Problems) {
	b := &Bundle{Source: source}
	var problems, more Problems
	b.Root, problems = b.parse(source.Name, source.Template)
	b.Env, more = b.loadEnvironment()
	problems = slices.Concat(problems, more.Sorted())
	if b.Root == nil {
		return nil, problems
	}
	return b, problems
}

func (b *Bundle) parse(file, text string) (*Template, Problems) {
	c := compiler{file: file}
	if t := c.template(c.parse(text), &b.Source, file); t != nil {
		return t, t.Problems
	}
	return nil, c.problems
}

// Template parses a file of the bundle, once. A file that is absent gives a *MissingFile. A file
// with faults gives Problems, and the template too if it could be read.
func (b *Bundle) Template(file string) (*Template, error) {
	once, ok := b.templates.Load(file)
	if !ok {
		text, ok := b.Source.Files[file]
		if !ok && file == b.Source.Name && file != "" {
			return b.Root, b.Root.Problems.Err()
		} else if !ok {
			return nil, &MissingFile{file}
		}
		once, _ = b.templates.LoadOrStore(file, sync.OnceValues(func() (*Template, Problems) { return b.parse(file, text) }))
	}
	t, problems := once.(func() (*Template, Problems))()
	return t, problems.Err()
}

// Compose makes a template from a value, for types that generate their nested template.
// name stands for the file: relative names in the template are read against it.
func (b *Bundle) Compose(name string, template *Map) (*Template, error) {
	c := compiler{file: name}
	if err := new(meter).measure(template, 0); err != nil {
		c.refuse(kindLimit, spot{}, "%v", err)
		return nil, c.problems
	}
	t := c.template(nodeOf(template), &b.Source, name)
	if t == nil {
		return nil, c.problems
	}
	return t, t.Problems.Err()
}

// declarations finds the parameters of a name in every template of the bundle, the root's last.
func (b *Bundle) declarations() map[string][]*Parameter {
	var templates []*Template
	for _, file := range slices.Sorted(maps.Keys(b.Source.Files)) {
		if text := b.Source.Files[file]; strings.Contains(text, hotKey) || strings.Contains(text, "TemplateFormatVersion") {
			t, _ := b.Template(file) // its faults count only if a resource uses it
			templates = append(templates, t)
		}
	}
	found := map[string][]*Parameter{}
	for _, t := range append(templates, b.Root) {
		if t != nil {
			for _, p := range t.Parameters {
				found[p.Name] = append(found[p.Name], p)
			}
		}
	}
	return found
}

// Patch gives the source for an update that keeps whatever it does not mention, as Heat's PATCH does.
// The template, if change has one, replaces the old; files, parameters, defaults and mappings are
// laid over the old ones. Old values of the parameters named in cleared, and of those that the
// template no longer has, are dropped.
func (b *Bundle) Patch(change Source, cleared []string) (Source, Problems) {
	next := change
	next.Global, next.Files = nil, map[string]string{}
	maps.Copy(next.Files, b.Source.Files)
	maps.Copy(next.Files, change.Files)
	if change.Template == "" || change.Name == "" {
		next.Name = b.Source.Name
	}
	if change.Template == "" {
		next.Template = b.Source.Template
	}
	patch, problems := Load(next)
	if problems.Err() != nil {
		return Source{}, problems
	}
	kept := &Map{}
	for name, v := range b.Env.Parameters.All() {
		if patch.Root.parameters[name] != nil && !slices.Contains(cleared, name) {
			kept.Set(name, v)
		}
	}
	next.Parameters, _ = Reveal(kept.Merge(patch.Env.Parameters)).(*Map)
	next.Environment, next.EnvironmentFiles = b.Env.user.overlay(patch.Env.user).text(), nil
	if next.Global = change.Global; next.Global == nil {
		next.Global = b.Source.Global
	}
	return next, problems
}
