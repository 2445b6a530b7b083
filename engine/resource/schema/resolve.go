package schema

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"hearth/engine/hot"
)

// Resolve checks values, coerces them as Heat does and fills in defaults. Marks are kept, and an Unknown passes.
// A property with no value and no default is left out, and a null stands for the default or else the kind's zero.
//
// The error is Faults. The map is of use even then: each bad or missing value is Unknown in it.
func (p Properties) Resolve(values *hot.Map) (*hot.Map, error) {
	resolved, faults := p.ResolveSection("properties", values)
	return resolved, faults.Err()
}

// ResolveSection is Resolve for any section of a declaration, such as "update_policy".
func (p Properties) ResolveSection(section string, values *hot.Map) (*hot.Map, Faults) {
	var r resolver
	resolved := r.fields(p, values, &place{name: section})
	slices.SortStableFunc(r.faults, func(a, b Fault) int { return slices.Compare(a.Path, b.Path) })
	return resolved, r.faults
}

// Unknowns gives every supported property an Unknown value.
func (p Properties) Unknowns() *hot.Map {
	values := hot.NewMap()
	for _, name := range p.Names() {
		if !p[name].Unsupported {
			values.Set(name, hot.Unknown{})
		}
	}
	return values
}

// Names lists the properties in order.
func (p Properties) Names() []string { return slices.Sorted(maps.Keys(p)) }

// place is where a value sits. It is only turned into a path for a fault.
type place struct {
	parent *place
	name   string
	// secret is true at and below a Secret, where neither values nor keys may be quoted.
	secret bool
}

func (p *place) path() []string {
	if p.parent == nil {
		return []string{p.name}
	}
	return append(p.parent.path(), p.name)
}

type resolver struct{ faults Faults }

// fail records a fault, and gives the value that stands in for the bad one.
func (r *resolver) fail(at *place, cause Cause, message string) any {
	r.faults = append(r.faults, Fault{at.path(), message, cause})
	return hot.Unknown{}
}

func (r *resolver) badName(in *place, name, message string) {
	r.faults = append(r.faults, Fault{append(in.path(), name), message, BadName})
}

func (r *resolver) fields(declared Properties, values *hot.Map, in *place) *hot.Map {
	resolved := hot.NewMap()
	for name, value := range values.All() {
		switch property, ok := declared[name]; {
		case !ok && in.secret:
			r.fail(in, BadValue, "holds a key that is not a property")
		case !ok:
			r.badName(in, name, "no such property"+hot.DidYouMean(name, declared.Names()))
		case property.Unsupported:
			r.badName(in, name, "this property is not supported")
		default:
			resolved.Set(name, r.value(&property, value, place{in, name, in.secret}))
		}
	}
	absent := make([]string, 0, 16)
	for name, property := range declared {
		if (property.Default != nil || property.Required) && !values.Has(name) && (property.OldName == "" || !values.Has(property.OldName)) {
			absent = append(absent, name)
		}
	}
	slices.Sort(absent)
	for _, name := range absent {
		at := place{in, name, in.secret}
		if property := declared[name]; property.Default != nil {
			resolved.Set(name, r.value(&property, nil, at))
		} else {
			resolved.Set(name, r.fail(&at, Absent, "this property is required"))
		}
	}
	return resolved
}

func (r *resolver) value(p *Property, value any, at place) any {
	value, secret := hot.Unwrap(value)
	secret = secret || p.Secret
	at.secret = at.secret || secret
	if _, unknown := value.(hot.Unknown); !unknown {
		value = r.known(p, value, &at)
	}
	if secret {
		return hot.Secret{Value: value}
	}
	return value
}

func (r *resolver) known(p *Property, given any, at *place) any {
	if given == nil {
		given = hot.ValueOf(p.Default)
	}
	value, ok := coerce(p, given)
	if !ok {
		return r.fail(at, BadKind, fmt.Sprintf("must be %s, not %s", p.Kind.phrase(), describe(given, at.secret)))
	}
	if broken := p.violation(value, at.secret); broken != "" {
		return r.fail(at, BadValue, broken)
	}
	switch value := value.(type) {
	case *hot.Map:
		if p.Fields != nil {
			return r.fields(p.Fields, value, at)
		}
	case []any:
		if p.Items != nil {
			items := make([]any, len(value))
			for i, item := range value {
				items[i] = r.value(p.Items, item, place{at, strconv.Itoa(i), at.secret})
			}
			return items
		}
	}
	return value
}
