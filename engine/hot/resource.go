package hot

import (
	"slices"
	"strings"
)

// Resource is a resource's declaration.
type Resource struct {
	Position
	Name, Type, Description string

	index     int
	node      *node
	version   *version
	gate      *gate
	dependsOn []*node
	uses      []use
	// The parts of the declaration, each nil if it is not written.
	properties, metadata, updatePolicy, deletionPolicy, externalID expr
}

// Locate gives the position of a part of the declaration, such as ("properties", "count"), or of the nearest part above.
// The first step has HOT's spelling in every format.
func (r *Resource) Locate(path ...string) Position {
	if r.node == nil || len(path) == 0 || path[0] == "" {
		return r.Position
	}
	if r.node.field(path[0]).node == nil {
		path = slices.Concat([]string{r.version.word(path[0])}, path[1:])
	}
	at := r.node.locate(spot{int32(r.Line), int32(r.Column)}, path)
	return Position{r.File, int(at.line), int(at.column)}
}

// readResources reads the declarations. One with no type is left out.
func (c *compiler) readResources(section *node) {
	c.t.resources = map[string]*Resource{}
	for f := range section.fields() {
		c.enter("resources", f.name)
		if r := c.resource(f); r != nil {
			r.index, c.t.resources[r.Name] = len(c.t.Resources), r
			c.t.Resources = append(c.t.Resources, r)
		}
	}
}

func (c *compiler) resource(f field) *Resource {
	v := c.t.version
	if _, ok := f.asMap(); !ok {
		c.errorf(f.key, "%s must be a map with a %s, not %s", c.where, v.word("type"), KindOf(f.value))
		return nil
	}
	if v.isHOT() {
		c.allowKeys("", c.where, f.node, v.resourceKeys())
	} else {
		c.warnOfKeys(f.node, v.resourceKeys())
	}
	if strings.Contains(f.name, "/") {
		c.errorf(f.key, "%s: the name of a resource cannot hold a slash", c.where)
	}
	r := &Resource{Position: c.position(f.key), Name: f.name, node: f.node, version: v}
	r.Type, r.Description = c.writtenText(f, "type"), c.writtenText(f, "description")
	c.readParts(r)
	if r.Type == "" {
		if kind := f.field(v.word("type")); kind.node == nil || kind.value == "" {
			c.errorf(f.key, "%s has no %s", c.where, kind.name)
		}
		return nil
	}
	return r
}

// writtenText reads a part of a resource that no function may give.
func (c *compiler) writtenText(resource field, keyword string) string {
	f := resource.field(c.t.version.word(keyword))
	text, ok := f.plain().(string)
	if !ok && f.node != nil {
		c.errorf(f.key, "%s.%s must be a string, not %s", c.where, f.name, KindOf(f.value))
	}
	return text
}

func (c *compiler) readParts(r *Resource) {
	v := c.t.version
	if f := r.node.field(v.word("condition")); f.node != nil && v.hasConditions() {
		r.gate, c.conditional = c.gate(f.node), true
		if written := sketch(r.gate.condition, 1); !is[bool](written) && !is[string](written) {
			c.errorf(f.key, "%s.%s must be a boolean, the name of a condition or a function, not %s", c.where, f.name, KindOf(written))
			r.gate.condition = refused{}
		}
	}
	r.properties = c.part(r, "properties", "a map", is[*Map])
	r.metadata = c.part(r, "metadata", "a map", is[*Map])
	r.updatePolicy = c.part(r, "update_policy", "a map", is[*Map])
	r.deletionPolicy = c.part(r, "deletion_policy", "a string", is[string])
	if written, ok := r.deletionPolicy.(literal); ok {
		if _, err := v.deletionPolicy(written.value); err != nil {
			c.add(site{r.Locate("deletion_policy"), c.where}.problem("", err.Error()))
			r.deletionPolicy = nil
		}
	}
	if v.since("2016-10-14") {
		r.externalID = c.part(r, "external_id", "a string", is[string])
	}
	c.readDependsOn(r)
	r.uses = c.uses
}

// part compiles a part of a declaration that is of one kind, or a function.
func (c *compiler) part(r *Resource, keyword, kind string, fits func(any) bool) expr {
	f := r.node.field(c.t.version.word(keyword))
	if f.node == nil {
		return nil
	}
	where := c.where
	defer func() { c.where = where }()
	c.where += "." + f.name
	x := c.section(f.node)
	if !fits(sketch(x, 1)) {
		c.errorf(f.key, "%s must be %s, not %s", c.where, kind, KindOf(f.value))
		return refused{}
	}
	return x
}

func (c *compiler) readDependsOn(r *Resource) {
	f := r.node.field(c.t.version.word("depends_on"))
	if f.node == nil {
		return
	}
	names := []*node{f.node}
	if _, isList := f.value.([]any); isList {
		names = f.kids
	}
	for _, n := range names {
		if _, ok := n.value.(string); ok {
			r.dependsOn = append(r.dependsOn, n)
		} else {
			c.errorf(n.at, "%s.%s takes the names of resources, not %s", c.where, f.name, KindOf(n.value))
		}
	}
	if len(names) > 0 && r.externalID != nil && truthy(sketch(r.externalID, 0)) {
		c.refuse("InvalidExternalResourceDependency", f.key, "%s has an external_id, so it cannot have %s", c.where, f.name)
	}
}

// deletionPolicy reads a policy as written: Delete, Retain or Snapshot, and in later versions their lower-case forms.
func (v *version) deletionPolicy(written any) (string, error) {
	written, _ = Unwrap(written)
	if written == nil || isUnknown(written) {
		return "", nil
	}
	for _, policy := range []string{"Delete", "Retain", "Snapshot"} {
		if written == policy || written == strings.ToLower(policy) && v.since("2016-10-14") {
			return policy, nil
		}
	}
	return "", badArg("%s must be Delete, Retain or Snapshot", prose(v.word("deletion_policy")))
}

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
		v := e.value(o.value)
		if err := e.problems.Err(); err != nil {
			return nil, err
		}
		return v, nil
	}
}
