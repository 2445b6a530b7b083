// Package examples is the gallery: a folder for each example, built into the binary.
package examples

import (
	"cmp"
	"embed"
	"io/fs"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"hearth/engine/hot"
)

//go:embed */*
var folders embed.FS

// leading lists the examples that a newcomer should see first. The rest follow by name.
var leading = []string{"web-tier", "autoscaling", "canary"}

// Example is one folder: template.yaml, perhaps environment.yaml, and the files that they name.
type Example struct {
	// Name is the folder's. Title is the first line of the template's description, and Summary is the rest.
	Name, Title, Summary string
	Source               hot.Source
}

// All lists the examples in the gallery's order.
func All() []Example {
	var all []Example
	for _, folder := range must(folders.ReadDir(".")) {
		all = append(all, read(folder.Name()))
	}
	slices.SortStableFunc(all, func(a, b Example) int { return cmp.Compare(rank(a), rank(b)) })
	return all
}

func rank(e Example) int {
	if i := slices.Index(leading, e.Name); i >= 0 {
		return i
	}
	return len(leading)
}

func read(name string) Example {
	source := hot.Source{Name: "template.yaml", Files: map[string]string{}}
	for _, file := range must(fs.Glob(folders, name+"/*")) {
		text := string(must(folders.ReadFile(file)))
		switch base := path.Base(file); base {
		case source.Name:
			source.Template = text
		case "environment.yaml":
			source.Environment = text
		default:
			source.Files[base] = text
		}
	}
	var head struct{ Description string }
	if err := yaml.Unmarshal([]byte(source.Template), &head); err != nil {
		panic(err)
	}
	title, summary, _ := strings.Cut(head.Description, "\n")
	return Example{name, title, strings.Join(strings.Fields(summary), " "), source}
}

// must is for reads of the embedded files, which cannot fail once this package's tests pass.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
