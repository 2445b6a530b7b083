package ui

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"hearth/engine/fault"
	"hearth/engine/hot"
)

// What a file is to its stack.
const (
	roleTemplate        = "template"
	roleEnvironment     = "environment" // the one that is given as text, with no file name
	roleEnvironmentFile = "environment_file"
	roleOther           = "file"
)

// A file is one tab of the editor.
type file struct {
	Name string `json:"name"`
	Role string `json:"role"`
	Text string `json:"text"`
}

type files []file

// filesOf lays a source out as tabs: the template, the environments in order, and the rest by name.
func filesOf(source hot.Source) files {
	all := files{{cmp.Or(source.Name, unusedName("template.yaml", source)), roleTemplate, source.Template}}
	if needsEnvironment(source) {
		all = append(all, file{unusedName("environment.yaml", source), roleEnvironment, source.Environment})
	}
	for _, name := range slices.Concat(source.EnvironmentFiles, slices.Sorted(maps.Keys(source.Files))) {
		role := roleOther
		if slices.Contains(source.EnvironmentFiles, name) {
			role = roleEnvironmentFile
		}
		if all.named(name) == nil {
			all = append(all, file{name, role, source.Files[name]})
		}
	}
	for i, f := range all {
		all[i].Text = readable(f, source)
	}
	return all
}

func unusedName(name string, source hot.Source) string {
	if _, used := source.Files[name]; used || name == source.Name {
		return unusedName("_"+name, source)
	}
	return name
}

// needsEnvironment is false for the environment text of the openstack command, which is empty or repeats its files.
func needsEnvironment(source hot.Source) bool {
	if !strings.HasPrefix(source.Environment, "{") {
		return source.Environment != ""
	}
	source.Parameters = nil
	with, _ := hot.Load(source)
	source.Environment = ""
	without, _ := hot.Load(source)
	return with == nil || !hot.Equal(with.Env.Value(), without.Env.Value())
}

func (all files) named(name string) *file {
	if i := slices.IndexFunc(all, func(f file) bool { return f.Name == name }); i >= 0 {
		return &all[i]
	}
	return nil
}

// source is the way back from filesOf. A file that the user has not touched keeps the very text
// that it has in stored, so that showing JSON as YAML changes no member that reads it with get_file.
func (all files) source(stored hot.Source) (hot.Source, error) {
	source := hot.Source{Files: map[string]string{}}
	keep := func(f file, was string) string {
		if f.Text == readable(file{Role: f.Role, Text: was}, stored) {
			return was
		}
		return f.Text
	}
	templates := 0
	for i, f := range all {
		if f.Name == "" || all[:i].named(f.Name) != nil {
			return source, fault.New(fault.Invalid, "each file needs a name of its own, and %q is not one", f.Name)
		}
		switch f.Role {
		case roleTemplate:
			templates++
			source.Template = keep(f, stored.Template)
			if stored.Name != "" || stored.Template == "" || f.Name != unusedName("template.yaml", stored) {
				source.Name = f.Name
			}
		case roleEnvironment:
			source.Environment = keep(f, stored.Environment)
		case roleEnvironmentFile:
			source.EnvironmentFiles = append(source.EnvironmentFiles, f.Name)
			fallthrough
		default:
			source.Files[f.Name] = keep(f, stored.Files[f.Name])
		}
	}
	if templates != 1 {
		return source, fault.New(fault.Invalid, "a stack needs one main template")
	}
	return source, nil
}

// tab gives the name of the tab that a position's file is.
func (all files) tab(name string) string {
	role := map[string]string{"": roleTemplate, "environment": roleEnvironment}[name]
	if i := slices.IndexFunc(all, func(f file) bool { return f.Role == role }); i >= 0 {
		return all[i].Name
	}
	return name
}

// label is a file's name without the folder that all the file:// names share.
func (all files) label(name string) string {
	const scheme = "file://"
	if !strings.HasPrefix(name, scheme) {
		return name
	}
	folder := name[:strings.LastIndex(name, "/")+1]
	for _, f := range all {
		for strings.HasPrefix(f.Name, scheme) && !strings.HasPrefix(f.Name, folder) {
			folder = folder[:strings.LastIndex(folder[:len(folder)-1], "/")+1]
		}
	}
	if short := name[len(folder):]; all.named(short) == nil {
		return short
	}
	return name
}
