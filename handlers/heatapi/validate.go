package heatapi

import (
	"cmp"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/tree"
)

func validate(c *call) error {
	nested := c.query.flag("show_nested", false)
	b, err := c.body()
	if err := cmp.Or(err, c.query.err); err != nil {
		return err
	}
	r, err := c.request(b, tree.Options{})
	if err := cmp.Or(err, needTemplate(r)); err != nil {
		return err
	}
	bundle, err := c.engine.Validate(c.Request().Context(), r)
	if err != nil {
		return err
	}
	const maxNested = 10_000
	v := &validation{bundle: bundle, catalog: c.engine.Catalog()}
	if nested {
		v.budget = maxNested
	}
	answer := v.describe(bundle.Root, bundle.Env, bundle.Env.Parameters, nil)
	return c.ok(answer.With("Environment", bundle.Env.Value().Without("encrypted_param_names")))
}

// validation describes a valid bundle's templates.
type validation struct {
	bundle  *hot.Bundle
	catalog *resource.Catalog
	// budget is how many more nested templates and groups are described.
	budget int
}

func (v *validation) describe(template *hot.Template, env *hot.Environment, given *hot.Map, facade *hot.Definition) *hot.Map {
	parameters := hot.NewMap()
	for _, p := range template.Parameters {
		parameters.Set(p.Name, p.Describe(given.Get(p.Name), env.ParameterDefaults.Get(p.Name)))
	}
	answer := hot.NewMap("Description", cmp.Or(template.Description, noDescription), "Parameters", parameters)
	if groups := template.Raw.Get("parameter_groups"); len(template.ParameterGroups) > 0 {
		answer.Set("ParameterGroups", groups)
	}
	if v.budget == 0 {
		return answer
	}
	scope, _ := template.Bind(hot.Inputs{Parameters: given, Defaults: env.ParameterDefaults, Facade: facade, Partial: true})
	if scope == nil {
		return answer
	}
	var definitions []hot.Definition
	for _, declared := range scope.Resources() {
		if d, err := scope.Define(declared, unknowns{}); err == nil {
			definitions = append(definitions, d)
		}
	}
	return v.withNested(answer, env, definitions...)
}

// withNested adds those of the definitions that are nested templates or groups. What cannot be resolved
// before the stack exists is left out.
func (v *validation) withNested(answer *hot.Map, env *hot.Environment, definitions ...hot.Definition) *hot.Map {
	nested := hot.NewMap()
	for _, d := range definitions {
		spec, err := v.catalog.Define(v.bundle, env, d)
		if err != nil || v.budget == 0 || (spec.Template == nil && spec.Kind.Group == nil) {
			continue
		}
		v.budget--
		inner, item := env.Child(d.Name, d.Type), hot.NewMap("Type", d.Type)
		if spec.Template != nil {
			nested.Set(d.Name, item.Merge(v.describe(spec.Template, inner, spec.Parameters, &d)))
			continue
		}
		item = item.Merge(hot.NewMap("Description", noDescription, "Parameters", hot.NewMap()))
		group, err := spec.Kind.Group(spec, func(string) (resource.View, bool) { return nil, false })
		if err == nil && !group.Uncertain && (!group.Indexed || group.Desired == nil || *group.Desired > 0) {
			item = v.withNested(item, inner, group.MemberNamed("0"))
		}
		nested.Set(d.Name, item)
	}
	if nested.Len() == 0 {
		return answer
	}
	return answer.With("NestedParameters", nested)
}

// unknowns answers for resources that do not exist.
type unknowns struct{}

func (unknowns) Reference(string) (any, error)                { return hot.Unknown{}, nil }
func (unknowns) Attribute(string, string, []any) (any, error) { return hot.Unknown{}, nil }
func (unknowns) Attributes(string) (any, error)               { return hot.Unknown{}, nil }
