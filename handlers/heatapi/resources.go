package heatapi

import (
	"cmp"
	"encoding/json/jsontext"
	"iter"
	"math"
	"net/url"
	"slices"
	"strings"

	"hearth/engine/hot"
	"hearth/engine/tree"
)

// resourceCommon is what a resource has in every answer.
type resourceCommon struct {
	Name        string         `json:"resource_name"`
	PhysicalID  string         `json:"physical_resource_id"`
	Type        string         `json:"resource_type"`
	Status      string         `json:"resource_status"`
	Reason      string         `json:"resource_status_reason"`
	Created     stamp          `json:"creation_time"`
	Updated     stamp          `json:"updated_time"`
	RequiredBy  []string       `json:"required_by"`
	Parent      string         `json:"parent_resource,omitzero"`
	Description *string        `json:"description,omitzero"`
	Attributes  jsontext.Value `json:"attributes,omitzero"`
}

type resourceAnswer struct {
	resourceCommon

	LogicalID string `json:"logical_resource_id"`
	Links     []link `json:"links"`
	// Protected is there for a member that is protected from scale-in.
	Protected bool `json:"protected,omitzero"`
}

// listing is a stack, with what all of its resources' answers share.
type listing struct {
	*tree.Stack

	tree       *tree.Tree
	url        string
	requiredBy map[string][]string
}

func (c *call) listing(t *tree.Tree, s *tree.Stack) *listing {
	l := &listing{Stack: s, tree: t, url: c.stackURL(s.Name, s.ID)}
	if s.Group == nil {
		l.requiredBy = map[string][]string{}
		for _, r := range t.Listing(s) {
			for _, name := range r.Requires {
				l.requiredBy[name] = append(l.requiredBy[name], r.Name)
			}
		}
	}
	return l
}

func (l *listing) common(r *tree.Resource) resourceCommon {
	common := resourceCommon{
		Name: r.Name, PhysicalID: physicalID(r), Type: r.Type, Status: r.Label(), Reason: r.Reason,
		Created: stamp(r.Created), Updated: stamp(cmp.Or(r.Updated, r.Created)), RequiredBy: l.requiredBy[r.Name],
	}
	if l.Definition != nil {
		common.Parent = l.Definition.Name
	}
	return common
}

func physicalID(r *tree.Resource) string {
	if r.ID == tree.Planned || r.ID == tree.Opaque {
		return ""
	}
	return r.ID
}

func (c *call) resource(l *listing, r *tree.Resource) resourceAnswer {
	answer := resourceAnswer{
		resourceCommon: l.common(r), LogicalID: r.Name, Protected: l.Group != nil && slices.Contains(l.Group.Protected, r.Name),
		Links: []link{{l.url + "/resources/" + url.PathEscape(r.Name), "self"}, {l.url, "stack"}},
	}
	if nested := l.tree.Stack(r.Nested); nested != nil {
		answer.Links = append(answer.Links, link{c.stackURL(nested.Name, nested.ID), "nested"})
	}
	return answer
}

// perMember names the attributes of a group that grow with it. As in Heat, they are null unless asked for.
var perMember = []string{"refs", "refs_map", "outputs", "outputs_list", "attributes"}

func attributesOf(t *tree.Tree, r *tree.Resource, asked []string) *hot.Map {
	values, isGroup := hot.NewMap(), t.Kind(r).Group != nil
	for _, name := range slices.Concat(t.AttributeNames(r), asked) {
		var value any
		if r.Action != tree.Init && (!isGroup || !slices.Contains(perMember, name) || slices.Contains(asked, name)) {
			value, _ = t.View(r).Attribute(name, nil) // as in Heat, one that cannot be read is null
		}
		values.Set(name, value)
	}
	return values
}

func (c *call) addDetail(answer *resourceAnswer, r *tree.Resource, asked []string) {
	answer.Description, answer.Attributes = new(""), plain(c.forAdmin(attributesOf(c.stack.Tree, r, asked)))
}

var resourceQueryKeys = strings.Fields("type status name action id physical_resource_id nested_depth with_detail limit marker")

func listResources(c *call) error {
	q := &c.query
	for key := range q.Values {
		if !slices.Contains(resourceQueryKeys, key) {
			q.fail("unknown filter %q%s", key, hot.DidYouMean(key, resourceQueryKeys))
		}
	}
	depth, detail, limit := q.count("nested_depth", 0), q.flag("with_detail", false), q.count("limit", math.MaxInt)
	if q.Has("marker") && depth > 0 {
		q.fail("marker pages through one stack or group, and cannot go with nested_depth")
	}
	if q.err != nil {
		return q.err
	}
	return c.ok(object{"resources": stream[resourceAnswer](func(yield func(resourceAnswer) bool) {
		for l, r := range c.walk(depth) {
			if limit == 0 {
				return
			}
			if !q.matchesResource(r) {
				continue
			}
			answer := c.resource(l, r)
			if detail {
				c.addDetail(&answer, r, nil)
			}
			if limit--; !yield(answer) {
				return
			}
		}
	})})
}

func (q *query) matchesResource(r *tree.Resource) bool {
	types := q.Values["type"]
	return q.allows("name", r.Name) && q.allows("action", string(r.Action)) && q.allows("physical_resource_id", r.ID) &&
		q.allows("id", r.Token) && (!q.Has("status") || q.allows("status", string(r.State), r.Label())) &&
		(len(types) == 0 || slices.ContainsFunc(types, func(part string) bool { return strings.Contains(r.Type, part) }))
}

// walk yields the resources of the path's stack, and then those of each stack nested in it, down to a depth.
func (c *call) walk(depth int) iter.Seq2[*listing, *tree.Resource] {
	return func(yield func(*listing, *tree.Resource) bool) {
		var visit func(s *tree.Stack, depth int) bool
		visit = func(s *tree.Stack, depth int) bool {
			l, nested := c.listing(c.stack.Tree, s), []*tree.Stack(nil)
			for r := range c.candidates(s, depth) {
				if !yield(l, r) {
					return false
				}
				if child := l.tree.Stack(r.Nested); child != nil && depth > 0 {
					nested = append(nested, child)
				}
			}
			return !slices.ContainsFunc(nested, func(child *tree.Stack) bool { return !visit(child, depth-1) })
		}
		visit(c.stack.Stack, depth)
	}
}

// candidates yields a stack's resources after the marker. A group's come by name, straight from the tree,
// so that a page or a named member costs the same in a group of any size.
func (c *call) candidates(s *tree.Stack, depth int) iter.Seq[*tree.Resource] {
	t, marker, names := c.stack.Tree, c.query.Get("marker"), c.query.Values["name"]
	if s.Group == nil {
		all := t.Listing(s)
		return slices.Values(all[slices.IndexFunc(all, func(r *tree.Resource) bool { return r.Name == marker })+1:])
	}
	from := t.From(s.ID, marker)
	if len(names) == 1 && depth == 0 && marker == "" {
		from = slices.Values(t.Copies(s.ID, names[0]))
	}
	return func(yield func(*tree.Resource) bool) {
		for r := range from {
			if !r.Retired && r.Name != marker && !yield(r) {
				return
			}
		}
	}
}

// find gives the resource that the path names, which need not have been created yet.
func (c *call) find() (*tree.Resource, error) {
	name := c.param("resource")
	if r := c.stack.Tree.Resource(c.stack.ID, name); r != nil {
		return r, nil
	}
	if c.stack.Group == nil {
		for _, r := range c.stack.Tree.Listing(c.stack.Stack) {
			if r.Name == name {
				return r, nil
			}
		}
	}
	return nil, notFoundAs("ResourceNotFound", "the stack %s has no resource %q", c.stack.Name, name)
}

func showResource(c *call) error {
	r, err := c.find()
	if err != nil {
		return err
	}
	answer := c.resource(c.listing(c.stack.Tree, c.stack.Stack), r)
	c.addDetail(&answer, r, c.query.Values["with_attr"])
	return c.ok(object{"resource": answer})
}

func showMetadata(c *call) error {
	r, err := c.find()
	if err != nil {
		return err
	}
	return c.ok(hot.NewMap("metadata", c.stack.Tree.Metadata(r)))
}

func showLog(c *call) error {
	const usual, most = 64 << 10, 1 << 20
	r, err := c.find()
	limit := min(c.query.count("limit", usual), most)
	if err := cmp.Or(err, c.query.err); err != nil {
		return err
	}
	log, err := c.engine.Log(c.stack, r, limit)
	if err != nil {
		return err
	}
	return c.ok(object{"log": log})
}
