package check

import (
	"path"
	"regexp"
	"slices"
	"strings"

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
	name string
	key  string // that it is the value of; empty for an item of a list
	role role
}

// respell puts another name in the reference's place in its document.
func (r reference) respell(text, name string) string {
	before := `[\[,-]`
	if r.key != "" {
		before = regexp.QuoteMeta(r.key) + `["']?\s*:`
	}
	written := regexp.MustCompile(`(` + before + `\s*["']?)` + regexp.QuoteMeta(r.name) + `(["'\s,\]}]|$)`)
	return written.ReplaceAllString(text, "${1}"+strings.ReplaceAll(name, "$", "$$")+"${2}")
}

// referencesIn lists the local files that a document names. One that cannot be parsed names none.
func referencesIn(text string) (found []reference) {
	var walk func(value any, key string, inRegistry bool)
	walk = func(value any, key string, inRegistry bool) {
		switch value := value.(type) {
		case string:
			if as, ok := roleOf(value, key, inRegistry); ok {
				found = append(found, reference{value, key, as})
			}
		case []any:
			for _, item := range value {
				walk(item, "", inRegistry)
			}
		case *hot.Map:
			for key, item := range value.All() {
				walk(item, key, inRegistry || key == "resource_registry")
			}
		}
	}
	document, _ := hot.ParseYAML("", text) // the check tells its problems
	walk(document, "", false)
	return found
}

func roleOf(name, key string, inRegistry bool) (role, bool) {
	switch {
	case name == "" || isRemote(name):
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
