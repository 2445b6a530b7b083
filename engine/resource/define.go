package resource

import (
	"fmt"
	"path"

	"hearth/engine/hot"
	"hearth/engine/resource/schema"
)

// Define resolves a definition's type through the registry, checks and coerces its properties, and finds
// its nested template. It is called per member, so it is cheap. It does not call Validate.
//
// With an error that is schema.Faults, a Spec that has a Kind is still of use: its bad values are Unknown.
// Every property of an Open definition is Unknown too.
func (c *Catalog) Define(b *hot.Bundle, env *hot.Environment, d hot.Definition) (Spec, error) {
	s := Spec{Definition: d}
	var err error
	if s.Kind, s.Template, err = c.kindOf(b, env, d); err != nil {
		return s, err
	}
	faults := s.resolve()
	switch {
	case s.Template != nil:
		var more schema.Faults
		s.Parameters, more = providerParameters(s)
		faults = append(faults, more...)
	case s.Kind.Nested != nil:
		if s.Template, s.Parameters, err = s.Kind.Nested(b, s); err != nil && faults == nil {
			return s, err
		}
		s.Open = s.Open || s.Template == nil
	}
	return s, faults.Err()
}

// kindOf gives the type behind a definition and, if that is a provider, its template.
func (c *Catalog) kindOf(b *hot.Bundle, env *hot.Environment, d hot.Definition) (*Type, *hot.Template, error) {
	target, isFile, err := env.ResolveAmong(d.File, d.Name, d.Type, func(name string) bool { return c.types[name] != nil })
	if err != nil {
		return nil, nil, schema.Faults{{Path: []string{"type"}, Message: err.Error()}}
	}
	if isFile {
		template, err := b.Template(target)
		if err != nil {
			return nil, nil, err
		}
		return c.provider(template, env.ParameterDefaults), template, nil
	}
	if kind := c.types[target]; kind != nil {
		return kind, nil, nil
	}
	return nil, nil, schema.Faults{{Path: []string{"type"}, Message: c.unknownType(env, d.Type, target)}}
}

func (c *Catalog) unknownType(env *hot.Environment, written, target string) string {
	message := fmt.Sprintf("unknown resource type %q", target)
	if written != target {
		message += fmt.Sprintf(", to which the environment maps %q", written)
	}
	if extension := path.Ext(target); extension == ".yml" || extension == ".json" {
		return message + "; the name of a nested template must end in .yaml or .template"
	}
	return message + hot.DidYouMean(target, append(c.names(), env.MappedTypes()...))
}

// Inert reports whether the type takes any declaration and reads none of it, as OS::Heat::None does.
func (t *Type) Inert() bool { return t.AnyProperties && len(t.Properties) == 0 }

// resolve puts the checked properties and update policy in the place of the written ones.
func (s *Spec) resolve() schema.Faults {
	kind := s.Kind
	if kind.Inert() {
		s.Properties, s.UpdatePolicy, s.Open = nil, nil, false
		return nil
	}
	var faults, more schema.Faults
	switch {
	case s.Open:
		s.Properties = kind.Properties.Unknowns()
	case !kind.AnyProperties:
		s.Properties, faults = kind.Properties.ResolveSection("properties", s.Properties)
	}
	if s.ExternalID != "" {
		// A resource that already exists needs none of the properties that would make it.
		for _, fault := range faults {
			s.Properties = s.Properties.Without(fault.Path[1])
		}
		faults = nil
	}
	if s.UpdatePolicy.Len() > 0 || len(kind.UpdatePolicy) > 0 {
		s.UpdatePolicy, more = kind.UpdatePolicy.ResolveSection("update_policy", s.UpdatePolicy)
	}
	return append(faults, more...)
}
