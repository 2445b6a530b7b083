package heatapi

import (
	"cmp"
	"encoding/json/jsontext"
	"iter"
	"net/url"

	"hearth/engine"
	"hearth/engine/hot"
	"hearth/engine/plan"
	"hearth/engine/tree"
)

// previewed is a resource in a preview. Its secrets are masked for everyone.
type previewed struct {
	resourceCommon

	Action        tree.Action    `json:"resource_action"`
	Identity      identity       `json:"resource_identity"`
	StackIdentity identity       `json:"stack_identity"`
	NestedStack   *identity      `json:"nested_stack_id,omitzero"`
	StackName     string         `json:"stack_name"`
	Metadata      jsontext.Value `json:"metadata"`
	Properties    jsontext.Value `json:"properties,omitzero"`
}

type identity struct {
	Tenant    string `json:"tenant"`
	StackName string `json:"stack_name"`
	StackID   string `json:"stack_id"`
	Path      string `json:"path"`
}

// previewer describes the resources of the trees before and after a plan.
type previewer struct {
	*call

	// last is the listing of the stack at hand, since an update's changes come stack by stack.
	last *listing
}

func (p *previewer) listingOf(t *tree.Tree, r *tree.Resource) *listing {
	if s := t.Stack(r.Stack); p.last == nil || p.last.Stack != s || p.last.tree != t {
		p.last = p.listing(t, s)
	}
	return p.last
}

func (p *previewer) describe(l *listing, r *tree.Resource) previewed {
	t, s := l.tree, l.Stack
	if r.ID == tree.Planned || r.ID == tree.Opaque {
		planned := *r
		planned.Status = tree.Status{Action: tree.Init, State: tree.Complete}
		r = &planned
	}
	answer := previewed{
		resourceCommon: l.common(r), Action: r.Action, StackName: s.Name, Metadata: plain(r.Metadata),
		Identity: identity{p.who.Project, s.Name, s.ID, "/resources/" + url.PathEscape(r.Name)}, StackIdentity: identity{p.who.Project, s.Name, s.ID, ""},
	}
	answer.Status, answer.Description, answer.Attributes = string(r.State), new(""), plain(attributesOf(t, r, nil))
	if r.Action == tree.Init {
		answer.Created, answer.Updated = stamp{}, stamp{}
	} else if nested := t.Stack(r.Nested); nested != nil {
		answer.NestedStack = &identity{p.who.Project, nested.Name, nested.ID, ""}
	}
	return answer
}

// answer adds hearth's own parts to Heat's.
func (p *previewer) answer(preview *engine.Preview, key string, heats any) error {
	answer := object{key: heats, "plan": preview.Plan}
	if len(preview.Warnings) > 0 {
		warnings := make([]string, len(preview.Warnings))
		for i, warning := range preview.Warnings {
			warnings[i] = warning.Error()
		}
		answer["warnings"] = warnings
	}
	return p.ok(answer)
}

func previewCreate(c *call) error {
	r, err := c.createRequest()
	if err != nil {
		return err
	}
	preview, err := c.engine.Plan(c.Request().Context(), r)
	if err != nil {
		return err
	}
	p, after := &previewer{call: c}, preview.After
	stack := c.detail(after)
	stack.Status, stack.Reason, stack.UserProject = "", nil, nil
	stack.Outputs, stack.Resources = outputsOf(after, hot.Mask), p.nest(after.Tree, after.Stack)
	return p.answer(preview, "stack", stack)
}

// nest lists a stack's resources as Heat's preview does, with a list in the place of each nested stack.
func (p *previewer) nest(t *tree.Tree, s *tree.Stack) []any {
	l, items := p.listing(t, s), []any{}
	for _, r := range t.Listing(s) {
		if nested := t.Stack(r.Nested); nested != nil {
			items = append(items, p.nest(t, nested))
			continue
		}
		item, properties := p.describe(l, r), hot.NewMap()
		for _, name := range t.Kind(r).Properties.Names() {
			properties.Set(name, nil)
		}
		item.Properties = plain(properties.Merge(r.Properties))
		items = append(items, item)
	}
	return items
}

var changeLists = map[plan.Action]string{
	plan.Keep: "unchanged", plan.Create: "added", plan.Update: "updated", plan.Replace: "replaced", plan.Delete: "deleted",
}

func previewUpdate(c *call) error {
	nested := c.query.flag("show_nested", false)
	b, err := c.body()
	if err := cmp.Or(err, c.query.err); err != nil {
		return err
	}
	r, err := c.updateRequest(b)
	if err != nil {
		return err
	}
	preview, err := c.engine.Plan(c.Request().Context(), r)
	if err != nil {
		return err
	}
	p, lists := &previewer{call: c}, map[string]stream[previewed]{}
	for action, name := range changeLists {
		lists[name] = func(yield func(previewed) bool) {
			for change := range flatten(preview.Changes, nested) {
				if change.Action != action {
					continue
				}
				if t, r := p.subject(change, preview.After.Tree); r != nil && !yield(p.describe(p.listingOf(t, r), r)) {
					return
				}
			}
		}
	}
	return p.answer(preview, "resource_changes", lists)
}

// flatten yields a stack's changes and then, with nested, those inside each.
func flatten(changes []plan.Change, nested bool) iter.Seq[*plan.Change] {
	return func(yield func(*plan.Change) bool) {
		var visit func(changes []plan.Change) bool
		visit = func(changes []plan.Change) bool {
			for i := range changes {
				if !yield(&changes[i]) {
					return false
				}
			}
			for i := 0; nested && i < len(changes); i++ {
				if !visit(changes[i].Inside) {
					return false
				}
			}
			return true
		}
		visit(changes)
	}
}

// subject gives the resource that a change is about: as it is or, if it is new, as it will be.
func (p *previewer) subject(change *plan.Change, after *tree.Tree) (*tree.Tree, *tree.Resource) {
	if change.Old != nil && p.stack.Tree.Stack(change.Old.Stack) != nil {
		return p.stack.Tree, change.Old
	}
	return after, after.At(change.Path)
}
