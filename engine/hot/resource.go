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
