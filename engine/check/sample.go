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
	size       int    // the resources below it
}

// resolver answers every reference and attribute with Unknown, and checks the names of attributes.
// Without a stack it checks nothing.
type resolver struct {
	stack    *stack
	wrong    error   // a name that Heat refuses
	doubtful []error // names that Heat accepts, and then fails on
}

func (r *resolver) Reference(string) (any, error)  { return hot.Unknown{}, nil }
func (r *resolver) Attributes(string) (any, error) { return hot.Unknown{}, nil }

func (r *resolver) Attribute(name, attribute string, path []any) (any, error) {
	if r.stack == nil || r.stack.resources[name] == nil {
		return hot.Unknown{}, nil
	}
	return view{r.stack.resources[name], r, name}.Attribute(attribute, path)
}

// severity is how much the failure of an evaluation weighs.
func (r *resolver) severity(otherwise severity) severity {
	if r.wrong != nil {
		return refusal
	}
	return otherwise
}

func (r *resolver) doubts() error { return errors.Join(r.doubtful...) }

// view shows a sample to its type's Attribute function, which alone knows what a group's or a chain's
// attributes ask of the members.
type view struct {
	*sample
	resolver *resolver
	path     string
}

func (v view) Attribute(name string, path []any) (any, error) {
	if v.kind == nil || name == "show" {
		return hot.Unknown{}, nil
	}
	_, declared := v.kind.Attributes[name]
	unknown := func(what string) error {
		return fmt.Errorf("%s has no %s %q%s", v.path, what, name, hot.DidYouMean(name, slices.Sorted(maps.Keys(v.kind.Attributes))))
	}
	switch {
	case v.kind.Name == resource.ProviderName:
		if !declared && !strings.HasPrefix(name, resource.ChildPrefix) {
			v.resolver.doubtful = append(v.resolver.doubtful, unknown("output"))
		}
	case !declared && !v.kind.AnyAttributes:
		v.resolver.wrong = unknown("attribute")
		return nil, v.resolver.wrong
	case v.nested != nil && v.kind.Attribute != nil:
		// Its other errors come of there being only one member.
		before := v.resolver.wrong
		if _, _ = v.kind.Attribute(v, name, path); v.resolver.wrong != before { //nolint:errorlint // asks whether it was set
			return nil, v.resolver.wrong
		}
	}
	return hot.Unknown{}, nil
}

func (v view) Child(name string) (resource.View, bool) {
	if v.nested == nil || v.nested.resources[name] == nil || v.nested.resources[name].kind == nil {
		return nil, false
	}
	return view{v.nested.resources[name], v.resolver, v.path + "/" + name}, true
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
