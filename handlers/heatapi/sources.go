package heatapi

import (
	"hearth/engine"
	"hearth/engine/access"
	"hearth/engine/hot"
	"hearth/engine/tree"
)

// showTemplate gives an admin the template as it is, so that it can be applied again.
// Others do not see the defaults of hidden parameters.
func showTemplate(c *call) error {
	if c.stack.Group != nil {
		return c.ok(membersTemplate(c.stack))
	}
	template := templateOf(c.stack)
	if template == nil {
		return notFound("the template of %s cannot be read: %s", c.stack.Name, c.stack.Reason)
	}
	if c.who.Can(access.Admin) {
		return c.ok(template.Raw)
	}
	return c.ok(withoutHiddenDefaults(template))
}

func withoutHiddenDefaults(template *hot.Template) *hot.Map {
	section, keys := "parameters", []string{"default", "constraints"}
	if !template.Raw.Has("heat_template_version") {
		section, keys = "Parameters", []string{"Default", "AllowedValues"}
	}
	declarations, _ := template.Raw.Get(section).(*hot.Map)
	if declarations == nil {
		return template.Raw
	}
	masked := hot.NewMap()
	for _, parameter := range template.Parameters {
		if declaration, _ := declarations.Get(parameter.Name).(*hot.Map); parameter.Hidden {
			masked.Set(parameter.Name, maskKeys(declaration, keys))
		}
	}
	return template.Raw.With(section, declarations.Merge(masked))
}

func maskKeys(m *hot.Map, keys []string) *hot.Map {
	masked := hot.NewMap()
	for _, key := range keys {
		if m.Has(key) {
			masked.Set(key, hot.Masked)
		}
	}
	return m.Merge(masked)
}

// membersTemplate shows a group as Heat stores one: a template with a resource for each member.
func membersTemplate(s engine.Stack) *hot.Map {
	members := hot.NewMap()
	for _, member := range s.Tree.Members(s.Stack) {
		definition := hot.NewMap("type", member.Type, "properties", writtenProperties(s.Tree, member))
		if member.Metadata.Len() > 0 {
			definition.Set("metadata", member.Metadata)
		}
		members.Set(member.Name, definition)
	}
	return hot.NewMap("heat_template_version", "2015-04-30", "resources", members)
}

// writtenProperties leaves out the defaults that were filled in.
func writtenProperties(t *tree.Tree, r *tree.Resource) *hot.Map {
	var given *hot.Map
	if group := t.Stack(r.Stack).Group; group != nil {
		given = group.Spec.Member.Properties
	} else if scope, declaration := t.Declaration(r); declaration != nil {
		d, _ := scope.Define(declaration, unknowns{}) // only the names matter
		given = d.Properties
	}
	written, declared := hot.NewMap(), t.Kind(r).Properties
	for name, value := range r.Properties.All() {
		if given.Has(name) || !hot.Equal(value, hot.ValueOf(declared[name].Default)) {
			written.Set(name, value)
		}
	}
	return written
}

func showEnvironment(c *call) error {
	s := c.stack
	environment := s.Tree.Env(s.Stack).Value()
	if scope := scopeOf(s); scope != nil && s.Root == nil {
		environment = environment.With("parameters", scope.Parameters)
	}
	if sinks, _ := environment.Get("event_sinks").([]any); len(sinks) > 0 && !c.who.Can(access.Admin) {
		environment = environment.With("event_sinks", []any{hot.Masked}) // a webhook's address is often its password
	}
	return c.ok(environment)
}

// showFiles leaves out the files of the operator's own environment, which belong to no project.
func showFiles(c *call) error {
	return c.ok(engine.Given(c.stack.Tree.Revision(c.stack.Revision).Revision).Files)
}
