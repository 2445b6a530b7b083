package ui

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"hearth/engine"
	"hearth/engine/access"
	"hearth/engine/fault"
	"hearth/engine/hot"
	"hearth/engine/tree"
	"hearth/handlers"
	"hearth/views"
	"hearth/views/diff"
	"hearth/views/link"
)

// maxValues bounds each list of values on a page.
const maxValues = 200

// valuesOf lists properties, metadata or parameters. Their secrets are shown to nobody.
func valuesOf(m *hot.Map) []views.Value {
	var list []views.Value
	for name, value := range m.All() {
		if len(list) < maxValues {
			list = append(list, views.Value{Name: name, Text: diff.Show(value)})
		}
	}
	return list
}

// expandable is an output or an attribute, which can be fetched whole, and by an admin unmasked.
func expandable(v stackVisit, name string, value any, query ...string) views.Value {
	shown := views.Value{Name: name, Text: diff.Show(value)}
	if strings.HasSuffix(shown.Text, "…") || (v.who.Can(access.Admin) && hot.HasSecret(value)) {
		shown.Whole = link.Stack(v.root.ID, "value", query...)
	}
	return shown
}

func outputs(v stackVisit, s *tree.Stack) []views.Value {
	var list []views.Value
	all := v.root.Tree.Outputs(s)
	for _, declared := range all[:min(len(all), maxValues)] {
		output, _ := v.root.Tree.Output(s, declared.Name)
		shown := expandable(v, output.Name, output.Value, "output", output.Name)
		switch {
		case s.Action == tree.Create && s.State == tree.InProgress && (output.Err != nil || output.Value == nil):
			shown.Text = "not known yet"
		case output.Err != nil:
			shown.Text, shown.Failed = output.Err.Error(), true
		}
		shown.Note = output.Description
		list = append(list, shown)
	}
	return list
}

// attributes lists those that have a value without a path after them.
func attributes(v stackVisit, r *tree.Resource) []views.Value {
	var list []views.Value
	t := v.root.Tree
	for _, name := range t.AttributeNames(r) {
		if value, err := t.View(r).Attribute(name, nil); err == nil && value != nil && len(list) < maxValues {
			list = append(list, expandable(v, name, value, "path", t.Path(r), "attribute", name))
		}
	}
	return list
}

func wholeValue(c echo.Context, root engine.Stack) error {
	name := cmp.Or(c.QueryParam("output"), c.QueryParam("attribute"))
	value, err := readValue(root, c.QueryParam("path"), name)
	if err != nil {
		return err
	}
	if handlers.Principal(c).Can(access.Admin) {
		value = hot.Reveal(value)
	}
	return Render(c, http.StatusOK, views.Whole(name, diff.Whole(value)))
}

// readValue reads an attribute of the resource at a path, or with no path an output.
func readValue(root engine.Stack, path, name string) (value any, err error) {
	if path == "" {
		output, declared := root.Tree.Output(root.Stack, name)
		if !declared {
			return nil, fault.New(fault.NotFound, "%s has no output %q", root.Name, name)
		}
		value, err = output.Value, output.Err
	} else {
		r, _, missing := locate(root, path)
		if missing != nil {
			return nil, missing
		}
		value, err = root.Tree.View(r).Attribute(name, nil)
	}
	if err != nil {
		return nil, fault.New(fault.Invalid, "%v", err)
	}
	return value, nil
}
