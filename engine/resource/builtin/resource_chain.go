package builtin

import (
	"fmt"
	"strconv"
	"strings"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
)

// ResourceChain is OS::Heat::ResourceChain.
var ResourceChain = resource.Type{
	Name: "OS::Heat::ResourceChain",
	Doc: "Creates one resource of each listed type, in order and all with the same properties. They are named 0, 1 and so on. " +
		"Any attribute of theirs gives a list, `resource.N` gives the reference of one, and `resource.N.ATTRIBUTE` its attribute.",
	Properties: schema.Properties{
		"resources":           {Kind: schema.List, Required: true, Update: schema.InPlace, Doc: "Type names or template files."},
		"concurrent":          {Kind: schema.Boolean, Default: false, Doc: "Creates them all at once, and not in order."},
		"resource_properties": {Kind: schema.Map, Doc: "The properties of each."},
	},
	Attributes: schema.Attributes{
		"refs":       "The list of their references.",
		"attributes": "With an attribute's name after it, a map from each one's name to that attribute.",
	},
	AnyAttributes: true,
	Nested:        chainTemplate,
	Attribute:     chainAttribute,
}

// chainTemplate passes the properties as a parameter, so that they stay data and keep their marks.
func chainTemplate(b *hot.Bundle, s resource.Spec) (*hot.Template, *hot.Map, error) {
	const shared = "resource_properties"
	types, known := property[[]any](s.Properties, "resources")
	if !known || !hot.Known(types) {
		return nil, nil, nil
	}
	concurrent, _ := property[bool](s.Properties, "concurrent")
	links := hot.NewMap()
	for i, item := range types {
		name, ok := hot.Reveal(item).(string)
		if !ok || name == "" {
			return nil, nil, schema.Bad(fmt.Sprintf("resources.%d", i), "must be the name of a type or of a template")
		}
		link := hot.NewMap("type", name, "properties", hot.NewMap("get_param", shared))
		if i > 0 && !concurrent {
			link.Set("depends_on", strconv.Itoa(i-1))
		}
		links.Set(strconv.Itoa(i), link)
	}
	template, err := b.Compose(s.File, hot.NewMap(
		"heat_template_version", "2021-04-16",
		"parameters", hot.NewMap(shared, hot.NewMap("type", "json")),
		"resources", links,
	))
	properties, given := s.Properties.Lookup(shared)
	if !given {
		properties = hot.NewMap()
	}
	return template, hot.NewMap(shared, properties), err
}

func chainAttribute(v resource.View, name string, path []any) (any, error) {
	switch {
	case strings.HasPrefix(name, resource.ChildPrefix):
		return resource.ChildAttribute(v, name, path)
	case name == "refs":
		references, err := eachLink(v, resource.View.Reference)
		return hot.Select(references, path), err
	case name != "attributes":
		return eachLink(v, func(link resource.View) (any, error) { return link.Attribute(name, path) })
	case len(path) == 0:
		return nil, fmt.Errorf(`the attribute "attributes" of %s needs the name of an attribute after it`, v.Name())
	}
	values, err := eachLink(v, func(link resource.View) (any, error) { return resource.AttributeAt(link, path) })
	byName := hot.NewMap()
	for i, value := range values {
		byName.Set(strconv.Itoa(i), value)
	}
	return byName, err
}

func eachLink(chain resource.View, read func(resource.View) (any, error)) ([]any, error) {
	values := []any{}
	for {
		link, ok := chain.Child(strconv.Itoa(len(values)))
		if !ok {
			return values, nil
		}
		value, err := read(link)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
}
