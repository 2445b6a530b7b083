package hot

import "slices"

// Resolver answers get_resource and get_attr.
type Resolver interface {
	Reference(resource string) (any, error)
	// Attribute applies the path itself, since groups and nested templates give it their own meaning.
	Attribute(resource, name string, path []any) (any, error)
	// Attributes is get_attr with no attribute name.
	Attributes(resource string) (any, error)
}

// Unresolved is the Resolver of a stack in which nothing exists yet: all its answers are Unknown.
type Unresolved struct{}

// Reference gives Unknown.
func (Unresolved) Reference(string) (any, error) { return Unknown{}, nil }

// Attribute gives Unknown.
func (Unresolved) Attribute(string, string, []any) (any, error) { return Unknown{}, nil }

// Attributes gives Unknown.
func (Unresolved) Attributes(string) (any, error) { return Unknown{}, nil }

// Definition is a resource's declaration with its functions evaluated. It is stored as JSON.
type Definition struct {
	Name           string `json:"name,omitempty"`
	Type           string `json:"type"`
	File           string `json:"file,omitempty"` // of the template that declares it
	Properties     *Map   `json:"properties,omitempty"`
	Metadata       *Map   `json:"metadata,omitempty"`
	UpdatePolicy   *Map   `json:"update_policy,omitempty"`
	DeletionPolicy string `json:"deletion_policy,omitempty"` // "", "Delete", "Retain" or "Snapshot"
	ExternalID     string `json:"external_id,omitempty"`
	// Open is true when the properties as a whole are Unknown, so that not even their names are known.
	Open bool `json:"open,omitempty"`
}

// Define evaluates a resource's declaration. An error is Problems, with every fault; the definition
// then has Unknown in the place of each, so that the rest of it can still be checked.
func (s *Scope) Define(r *Resource, with Resolver) (Definition, error) {
	e := s.evaluator(with)
	s.resourceLoad.open(r.index, e)
	d := Definition{Name: r.Name, Type: r.Type, File: r.File}
	d.Properties, d.Open = e.mapPart(r, "properties", r.properties)
	d.Metadata, _ = e.mapPart(r, "metadata", r.metadata)
	d.UpdatePolicy, _ = e.mapPart(r, "update_policy", r.updatePolicy)
	var err error
	if d.DeletionPolicy, err = r.version.deletionPolicy(e.value(r.deletionPolicy)); err != nil {
		e.add(r.site("deletion_policy").problem("", err.Error()))
	}
	if id := Reveal(e.value(r.externalID)); !is[string](id) && id != nil {
		e.add(r.site("external_id").problem("", want("it", "a string", id).Error()))
	} else if id != nil {
		d.ExternalID, d.DeletionPolicy = Text(id), "Retain"
	}
	s.resourceLoad.close(r.index, e, d.Properties, d.Metadata)
	if s.verdict(r.gate) == undecided {
		// The resource may never exist, and then its faults are none.
		e.problems = slices.DeleteFunc(e.problems, func(p Problem) bool { return p.Kind != kindLimit && p.Missing == "" })
	}
	return d, e.problems.Err()
}

func (r *Resource) site(keyword string) site {
	return site{r.Locate(keyword), r.version.word("resources") + "." + r.Name + "." + r.version.word(keyword)}
}

func (e *evaluator) value(x expr) any {
	if x == nil {
		return nil
	}
	return present(x.eval(e))
}

// mapPart evaluates a part that is a map. If the map as a whole is secret, each of its values is.
func (e *evaluator) mapPart(r *Resource, keyword string, x expr) (m *Map, unknown bool) {
	v, secret := Unwrap(e.value(x))
	m, ok := v.(*Map)
	if !ok && truthy(v) && !isUnknown(v) {
		e.add(r.site(keyword).problem("", want("it", "a map", v).Error()))
		return nil, true
	}
	if secret && ok {
		m = m.mapValues(func(v any) any { return conceal(v, v != nil) })
	}
	return m, isUnknown(v)
}

// Output evaluates an output. It is nil when the output's condition is false.
// An error belongs to the output alone: Heat accepts a template whose outputs cannot be resolved.
func (s *Scope) Output(o *Output, with Resolver) (any, error) {
	switch s.verdict(o.gate) {
	case fails:
		return nil, nil
	case undecided:
		return Unknown{}, nil
	default:
		e := s.evaluator(with)
		s.outputLoad.open(o.index, e)
		v := e.value(o.value)
		s.outputLoad.close(o.index, e, v)
		if err := e.problems.Err(); err != nil {
			return nil, err
		}
		return v, nil
	}
}
