package group

import (
	"strings"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
)

// ResourceGroup is OS::Heat::ResourceGroup.
var ResourceGroup = resource.Type{
	Name: "OS::Heat::ResourceGroup",
	Doc: "A number of like members, named 0, 1, 2 and so on. Any attribute of the members is one of the group, as a list; " +
		"resource.N and resource.N.ATTRIBUTE read one member.",
	Properties: schema.Properties{
		"count":     {Kind: schema.Integer, Default: 1, Min: new(0.0), Update: schema.InPlace, Doc: "How many members to have. With 0 the member is not validated."},
		"index_var": {Kind: schema.String, Default: "%index%", MinLength: new(3), Doc: "The text that stands for a member's name in its properties."},
		"resource_def": {Kind: schema.Map, Required: true, Update: schema.InPlace, Doc: "The members' definition.", Fields: schema.Properties{
			"type":       {Kind: schema.String, Required: true, Doc: "The members' type."},
			"properties": {Kind: schema.Map, Doc: "The members' properties. A null one is left out."},
			"metadata":   {Kind: schema.Map, Doc: "The members' metadata."},
		}},
		"removal_policies": {
			Kind: schema.List, Default: []any{}, Update: schema.InPlace, Doc: "Members to remove. Their names are not used again.",
			Items: &schema.Property{Kind: schema.Map, Fields: schema.Properties{
				"resource_list": {Kind: schema.List, Default: []any{}, Doc: "Names or references of members."},
			}},
		},
		"removal_policies_mode": {
			Kind: schema.String, Default: "append", Allowed: []any{"append", "update"}, Update: schema.InPlace,
			Doc: "With append, removed names add up. With update, a name that is no longer listed is free again.",
		},
	},
	UpdatePolicy: schema.Properties{
		"rolling_update": {Kind: schema.Map, Fields: rollingFields, Doc: "Changes members in batches, highest names first."},
		"batch_create": {
			Kind: schema.Map, Doc: "Creates the group's first members in batches.",
			Fields: schema.Properties{"max_batch_size": batchSize, "pause_time": pauseTime},
		},
	},
	Attributes: schema.Attributes{
		"refs":              "The members' references, as a list.",
		"refs_map":          "The members' references, by name.",
		"attributes":        "One attribute of the members, named after it, by member name.",
		"removed_rsrc_list": "The names that are not used again.",
	},
	AnyAttributes: true,
	Validate:      validateWith(indexedGroup),
	Group:         indexedGroup,
	Attribute:     indexedAttribute,
}

func indexedGroup(s resource.Spec, _ resource.Finder) (resource.Group, error) {
	r, err := read(s, true)
	if err != nil {
		return resource.Group{}, err
	}
	r.Desired = r.count(s.Properties, "count")
	r.IndexVar, _ = r.value(s.Properties, "index_var").(string)
	r.Rolling, r.Creating = r.policy(s.UpdatePolicy, "rolling_update"), r.policy(s.UpdatePolicy, "batch_create")
	r.ForgetRemoved = r.value(s.Properties, "removal_policies_mode") == "update"
	for _, policy := range r.list(s.Properties, "removal_policies") {
		entry := r.section(hot.NewMap("entry", policy), "entry")
		r.Remove = append(r.Remove, r.texts(r.list(entry, "resource_list"))...)
	}
	err = r.member("resource_def")
	for name, value := range r.Member.Properties.All() {
		if inner, _ := hot.Unwrap(value); inner == nil {
			r.Member.Properties = r.Member.Properties.Without(name)
		}
	}
	return r.Group, err
}

func indexedAttribute(v resource.View, name string, path []any) (any, error) {
	switch name {
	case "removed_rsrc_list":
		removed := []any{}
		for _, name := range v.Removed() {
			removed = append(removed, name)
		}
		return hot.Select(removed, path), nil
	case "refs", "refs_map":
		return references(v.Members(), name, path)
	case "attributes":
		if len(path) == 0 {
			return nil, needsName(v, name)
		}
		return mapOf(v.Members(), attributeAt(path))
	}
	if strings.HasPrefix(name, resource.ChildPrefix) {
		return resource.ChildAttribute(v, name, path)
	}
	return listOf(v.Members(), func(member resource.View) (any, error) { return member.Attribute(name, path) })
}
