package group

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
	"hearth/engine/scaling"
)

// AutoScalingGroup is OS::Heat::AutoScalingGroup.
var AutoScalingGroup = resource.Type{
	Name: "OS::Heat::AutoScalingGroup",
	Doc: "A group of like members with random names, which scaling policies resize. " +
		"resource.N and resource.N.ATTRIBUTE read the member at a position, oldest first.",
	Properties: schema.Properties{
		"resource": {Kind: schema.Map, Required: true, Update: schema.InPlace, Doc: "The members' definition: type, properties and metadata."},
		"min_size": {Kind: schema.Integer, Required: true, Min: new(0.0), Update: schema.InPlace, Doc: "The fewest members."},
		"max_size": {Kind: schema.Integer, Required: true, Min: new(0.0), Update: schema.InPlace, Doc: "The most members, not counting a roll's spares."},
		"desired_capacity": {
			Kind: schema.Integer, Update: schema.InPlace,
			Doc: "The size to start at, and to go to whenever this value changes. Without it the group starts at min_size.",
		},
		"cooldown": {Kind: schema.Integer, Update: schema.InPlace, Doc: "Seconds after a change of size in which signals are ignored."},
		"rolling_updates": {
			Kind: schema.Map, Fields: rollingFields, Update: schema.InPlace, Doc: "How members are changed, oldest first.",
			Default: hot.NewMap("min_in_service", int64(0), "max_batch_size", int64(1), "pause_time", int64(0)),
		},
	},
	Attributes: schema.Attributes{
		"current_size": "How many members the group has, not counting failed ones.",
		"outputs":      "One attribute of the members, named after it, by member name.",
		"outputs_list": "One attribute of the members, named after it, as a list from the oldest.",
		"refs":         "The members' references, as a list from the oldest.",
		"refs_map":     "The members' references, by name.",
	},
	AnyAttributes: true,
	Validate:      validateWith(autoScalingGroup),
	Group:         autoScalingGroup,
	Reference:     byName,
	Attribute:     autoScalingAttribute,
}

// memberKeys are the keys that a member's definition may have. The last two say nothing about a member.
var memberKeys = []string{"type", "properties", "metadata", "update_policy", "deletion_policy", "description", "depends_on"}

func autoScalingGroup(s resource.Spec, _ resource.Finder) (resource.Group, error) {
	r, err := read(s, false)
	if err != nil {
		return resource.Group{}, err
	}
	if r.Rolling = r.policy(s.Properties, "rolling_updates"); r.Rolling == nil {
		r.Rolling = &scaling.Policy{MaxBatchSize: 1}
	}
	for key := range r.section(s.Properties, "resource").All() {
		if !slices.Contains(memberKeys, key) {
			return r.Group, schema.Bad("resource."+key, "is not part of a member's definition%s", hot.DidYouMean(key, memberKeys))
		}
	}
	if err = r.bounds("min_size", "max_size", "desired_capacity", "cooldown"); err == nil {
		err = r.member("resource")
	}
	return r.Group, err
}

func working(v resource.View) []resource.View {
	return slices.DeleteFunc(v.Members(), resource.View.Failed)
}

func autoScalingAttribute(v resource.View, name string, path []any) (any, error) {
	switch name {
	case "current_size":
		return int64(len(working(v))), nil
	case "refs", "refs_map":
		return references(working(v), name, path)
	case "outputs", "outputs_list":
		if len(path) == 0 {
			return nil, needsName(v, name)
		}
		if name == "outputs" {
			return mapOf(working(v), attributeAt(path))
		}
		return listOf(working(v), attributeAt(path))
	}
	rest, reaches := strings.CutPrefix(name, resource.ChildPrefix)
	if !reaches {
		return nil, fmt.Errorf("%s has no attribute %q; outputs_list reads an attribute of its members", v.Name(), name)
	}
	index, attribute, hasAttribute := strings.Cut(rest, ".")
	members := working(v)
	position, err := strconv.Atoi(index)
	if position < 0 {
		position += len(members)
	}
	switch {
	case err != nil || position < 0 || position >= len(members):
		return nil, fmt.Errorf("%s has no member at position %q", v.Name(), index)
	case hasAttribute:
		return members[position].Attribute(attribute, path)
	case len(path) > 0:
		return resource.AttributeAt(members[position], path)
	}
	return members[position].Reference()
}
