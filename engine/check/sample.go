package check

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hearth/engine/hot"
	"hearth/engine/resource"
)

// sample is a checked resource.
type sample struct {
	name       string
	kind       *resource.Type // nil if the type is at fault
	properties *hot.Map
	nested     *stack // of a group, it holds the one member that was checked
	size       count  // itself and all that is below it
}

// noAttribute is a get_attr of a name that the resource lacks.
type noAttribute struct {
	message string
	weight  severity
}

func (n *noAttribute) Error() string { return n.message }

const referenceText = "<reference>"

// resolver answers every reference and attribute with Unknown, and checks the names of attributes.
type resolver struct {
	hot.Unresolved

	stack *stack
	// referred is true once a reference that is sure to be a string has been asked for.
	referred bool
	// asText answers such a reference with referenceText.
	asText bool
}

func (r *resolver) Reference(name string) (any, error) {
	// A provider template may give any value as its reference.
	if target := r.stack.resources[name]; target != nil && target.kind != nil && target.kind.Name != resource.ProviderName {
		if r.referred = true; r.asText {
			return referenceText, nil
		}
	}
	return hot.Unknown{}, nil
}

func (r *resolver) Attribute(name, attribute string, path []any) (any, error) {
	if r.stack.resources[name] == nil {
		return hot.Unknown{}, nil
	}
	return view{r.stack.resources[name], name}.Attribute(attribute, path)
}

// view shows a sample to its type's Attribute function, which alone knows what a group's or a chain's
// attributes ask of the members.
type view struct {
	*sample

	path string
}

func (v view) Attribute(name string, path []any) (any, error) {
	if v.kind == nil || name == "show" {
		return hot.Unknown{}, nil
	}
	switch _, declared := v.kind.Attributes[name]; {
	case v.kind.Name == resource.ProviderName:
		if !declared && !strings.HasPrefix(name, resource.ChildPrefix) {
			return nil, v.lacks("output", name, warning) // Heat finds out only when it is read
		}
	case !declared && !v.kind.AnyAttributes:
		return nil, v.lacks("attribute", name, refusal)
	case v.nested != nil && v.kind.Attribute != nil:
		// Any other error may come of there being only one member.
		_, err := v.kind.Attribute(v, name, path)
		if lacking, ok := errors.AsType[*noAttribute](err); ok {
			return nil, lacking
		}
	}
	return hot.Unknown{}, nil
}

func (v view) lacks(what, name string, weight severity) error {
	hint := hot.DidYouMean(name, slices.Sorted(maps.Keys(v.kind.Attributes)))
	return &noAttribute{fmt.Sprintf("%s has no %s %q%s", v.path, what, name, hint), weight}
}

func (v view) Child(name string) (resource.View, bool) {
	if v.nested == nil || v.nested.resources[name] == nil || v.nested.resources[name].kind == nil {
		return nil, false
	}
	return view{v.nested.resources[name], v.path + "/" + name}, true
}

func (v view) Members() []resource.View {
	if member, ok := v.Child("0"); ok {
		return []resource.View{member}
	}
	return nil
}

func (v view) Instance() *resource.Instance {
	return &resource.Instance{Name: v.name, Properties: v.properties}
}

func (v view) Name() string                     { return v.name }
func (v view) StackName() string                { return v.name }
func (v view) Kind() *resource.Type             { return v.kind }
func (v view) Failed() bool                     { return false }
func (v view) Removed() []string                { return nil }
func (v view) ID() any                          { return hot.Unknown{} }
func (v view) Reference() (any, error)          { return hot.Unknown{}, nil }
func (v view) Output(string) (any, bool, error) { return hot.Unknown{}, true, nil }
