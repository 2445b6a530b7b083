// Package rehearsal simulates every resource type that has effects outside hearth, from its schema alone.
package rehearsal

import (
	"context"
	"fmt"
	"maps"
	"path"
	"strings"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
	"hearth/engine/scaling"
	"hearth/engine/tree"
)

// Types gives a stand-in for each type of the catalog that is Outside, Privileged or Unavailable.
// A stand-in shares its schema with the real type, so a call is cheap.
// settings is read at every step.
func Types(actual *resource.Catalog, settings func() tree.Rehearsal) []*resource.Type {
	s := simulator{settings}
	var standIns []*resource.Type
	for _, t := range actual.Types() {
		if t.Outside || t.Privileged || t.Unavailable != "" {
			standIns = append(standIns, s.standIn(t))
		}
	}
	return standIns
}

type simulator struct{ settings func() tree.Rehearsal }

// standIn copies, field by field, only what does no I/O, so that a function added to Type later is left out.
func (s simulator) standIn(t *resource.Type) *resource.Type {
	standIn := &resource.Type{
		Name: t.Name, Doc: t.Doc,
		Properties: permissive(t.Properties), UpdatePolicy: t.UpdatePolicy, Attributes: t.Attributes,
		AnyProperties: t.AnyProperties, AnyAttributes: t.AnyAttributes,
		Validate: t.Validate, Replaces: t.Replaces, Holds: t.Holds, Mendable: t.Mendable,
		Nested: t.Nested, Group: t.Group, Policy: t.Policy,
		Wait: s.wait, Create: s.change, Update: s.change,
		Release: nothing, Reclaim: nothing,
		Signal:    func(*resource.Instance, any) (string, error) { return "Signal received in a rehearsal", nil },
		Attribute: placeholder,
	}
	if t.Nested != nil || t.Group != nil {
		standIn.Reference, standIn.Attribute = t.Reference, t.Attribute
	}
	if t.Name == "AWS::EC2::EIP" { // its reference is an address, which an id would not pass for
		standIn.Reference = func(v resource.View) (any, error) { return placeholder(v, "address", nil) }
	}
	return standIn
}

// permissive admits the properties that Heat has and only a real run lacks.
func permissive(properties schema.Properties) schema.Properties {
	var copied schema.Properties
	for name, property := range properties {
		if property.Unsupported {
			if copied == nil {
				copied = maps.Clone(properties)
			}
			property.Unsupported = false
			copied[name] = property
		}
	}
	if copied == nil {
		return properties
	}
	return copied
}

func (s simulator) wait(_ *resource.Instance, action string) time.Duration {
	if action != "CREATE" && action != "UPDATE" {
		return 0
	}
	return scaling.Seconds(s.settings().Seconds)
}

// change fails a resource if a pattern matches its path, or that of a member or stack that it is nested in.
func (s simulator) change(_ context.Context, in *resource.Instance) error {
	for _, pattern := range s.settings().Fail {
		for place := in.Path; place != ""; place = parent(place) {
			if matches, _ := path.Match(pattern, place); matches {
				return fmt.Errorf("simulated failure: the rehearsal fails %q", pattern)
			}
		}
	}
	if !in.Attributes.Has("show") { // which the engine reads from the stored attributes only
		in.Attributes = in.Attributes.With("show", label(in.Name, in.Token, "show"))
	}
	return nil
}

func parent(place string) string { return place[:max(0, strings.LastIndex(place, "/"))] }

func nothing(context.Context, *resource.Instance) error { return nil }

// placeholder stands for an attribute. Its label holds the end of the resource's id, so that a replacement
// changes what depends on it, as it would for real. A copy of a live resource keeps the attributes it had.
func placeholder(v resource.View, name string, steps []any) (any, error) {
	id, exists := v.ID().(string)
	if !exists {
		return hot.Unknown{}, nil
	}
	if value, copied := v.Instance().Attributes.Lookup(name); copied {
		return hot.Select(value, steps), nil
	}
	return hot.Select(label(v.Name(), id, name), steps), nil
}

func label(resourceName, id, attribute string) hot.Unknown {
	return hot.Unknown{Label: resourceName + "-" + id[max(0, len(id)-8):] + "." + attribute}
}
