package heatapi

import (
	"slices"

	"hearth/engine/hot"
)

func listVersions(c *call) error {
	var answers []object
	for _, v := range hot.Versions() {
		aliases := make([]string, len(v.Aliases))
		for i, alias := range v.Aliases {
			aliases[i] = v.Key + "." + alias
		}
		answers = append(answers, object{"version": v.Key + "." + v.Date, "type": v.Type, "aliases": aliases})
	}
	return c.ok(object{"template_versions": answers})
}

func listFunctions(c *call) error {
	v, known := hot.FindVersion(c.param("version"))
	if !known {
		return notFoundAs("NotFound", "there is no template version %q", c.param("version"))
	}
	functions := v.Functions
	if c.query.flag("with_condition_func", false) {
		functions = slices.Concat(functions, v.ConditionFunctions)
	}
	if c.query.err != nil {
		return c.query.err
	}
	var answers []object
	for i, f := range functions {
		if !slices.ContainsFunc(functions[:i], func(earlier hot.Function) bool { return earlier.Name == f.Name }) {
			answers = append(answers, object{"functions": f.Name, "description": f.Doc})
		}
	}
	return c.ok(object{"template_functions": answers})
}
