package heatapi

import (
	"cmp"
	"encoding/json/jsontext"
	"time"

	"hearth/engine"
	"hearth/engine/hot"
	"hearth/engine/scaling"
	"hearth/engine/tree"
)

// stackSummary is a stack in a list.
type stackSummary struct {
	ID          string    `json:"id"`
	Name        string    `json:"stack_name"`
	Links       []link    `json:"links"`
	Project     string    `json:"project,omitzero"`
	Description string    `json:"description"`
	Status      string    `json:"stack_status,omitzero"`
	Reason      *string   `json:"stack_status_reason,omitzero"`
	Created     stamp     `json:"creation_time"`
	Updated     stamp     `json:"updated_time"`
	Deleted     stamp     `json:"deletion_time"`
	Owner       string    `json:"stack_owner"`
	Parent      *string   `json:"parent"`
	UserProject *string   `json:"stack_user_project_id"`
	Tags        *[]string `json:"tags"`
	// Rehearsal is there for a rehearsal only.
	Rehearsal *tree.Rehearsal `json:"rehearsal,omitzero"`
}

// stackDetail is a stack by itself.
type stackDetail struct {
	stackSummary

	TemplateDescription string         `json:"template_description"`
	Parameters          jsontext.Value `json:"parameters"`
	DisableRollback     bool           `json:"disable_rollback"`
	TimeoutMinutes      *int           `json:"timeout_mins"`
	NotificationTopics  []string       `json:"notification_topics"`
	Capabilities        []string       `json:"capabilities"`
	Outputs             []output       `json:"outputs,omitzero"`
	// Group is there for a group's own stack.
	Group *GroupState `json:"group,omitzero"`
	// Resources is there in the preview of a create.
	Resources []any `json:"resources,omitzero"`
}

// GroupState is where a group stands.
type GroupState struct {
	Size      int  `json:"size"`
	Min       int  `json:"min_size"`
	Max       *int `json:"max_size"`
	Members   int  `json:"members"`
	InService int  `json:"in_service"`
	// Scaling counts the accepted scale requests that are not done yet.
	Scaling int `json:"scaling"`
}

type output struct {
	Key         string         `json:"output_key"`
	Description string         `json:"description"`
	Value       jsontext.Value `json:"output_value,omitzero"`
	Error       string         `json:"output_error,omitzero"`
}

// noDescription and noOutputDescription are Heat's words, which clients match.
const (
	noDescription       = "No description"
	noOutputDescription = "No description given"
)

func (c *call) summary(s engine.Stack) stackSummary {
	root := s.Tree.Root().Root
	summary := stackSummary{
		ID: s.ID, Name: s.Name, Links: []link{{c.stackURL(s.Name, s.ID), "self"}}, Status: s.Label(), Reason: &s.Reason,
		Created: stamp(s.Created), Updated: stamp(s.Updated), Deleted: stamp(deletionTime(s.Stack)),
		Owner: ownerOf(s), Parent: orNull(s.Parent), UserProject: &root.Project, Rehearsal: root.Rehearsal,
	}
	if tags := tagsOf(s); len(tags) > 0 {
		summary.Tags = &tags
	}
	if template := templateOf(s); template != nil {
		summary.Description = template.Description
	}
	return summary
}

func ownerOf(s engine.Stack) string { return s.Tree.Root().Root.Owner }

func deletionTime(s *tree.Stack) time.Time {
	if s.Root == nil {
		return time.Time{}
	}
	return s.Root.Deleted
}

func tagsOf(s engine.Stack) []string {
	if s.Root == nil {
		return nil
	}
	return s.Tree.Current().Options.Tags
}

// scopeOf gives nil for a group, which has no template.
func scopeOf(s engine.Stack) *hot.Scope {
	if s.Group != nil {
		return nil
	}
	scope, _ := s.Tree.Scope(s.Stack) // a stack whose parameters are refused says so in its status
	return scope
}

func templateOf(s engine.Stack) *hot.Template {
	if s.Root != nil {
		return s.Tree.Current().Bundle.Root
	}
	if scope := scopeOf(s); scope != nil {
		return scope.Template
	}
	return nil
}

func (c *call) detail(s engine.Stack) stackDetail {
	options := s.Tree.Current().Options
	d := stackDetail{
		stackSummary: c.summary(s), Parameters: plain(parametersOf(s)),
		DisableRollback: !options.Rollback, TimeoutMinutes: orNull(options.TimeoutMinutes),
	}
	if g := s.Group; g != nil {
		members, unsound := s.Tree.Count(s.ID)
		d.Group = &GroupState{Size: g.Size, Min: g.Spec.Min, Members: members, InService: members - unsound, Scaling: len(g.Scaling)}
		if g.Spec.Max != scaling.Unbounded {
			d.Group.Max = &g.Spec.Max
		}
	}
	d.Description = cmp.Or(d.Description, noDescription)
	d.TemplateDescription, d.Tags = d.Description, cmp.Or(d.Tags, &[]string{})
	return d
}

func parametersOf(s engine.Stack) *hot.Map {
	if scope := scopeOf(s); scope != nil {
		return scope.ShowParameters()
	}
	return hot.NewMap("OS::stack_id", s.ID, "OS::stack_name", s.Name, "OS::project_id", s.Tree.Root().Root.Project)
}

func showStack(c *call) error {
	resolve := c.query.flag("resolve_outputs", true)
	if c.query.err != nil {
		return c.query.err
	}
	d := c.detail(c.stack)
	// As in Heat, a stack that is on its way out has no outputs.
	if resolve && c.stack.Action != tree.Delete {
		d.Outputs = outputsOf(c.stack, c.forAdmin)
	}
	return c.ok(object{"stack": d})
}

func outputsOf(s engine.Stack, show func(any) any) []output {
	outputs := []output{}
	for _, declared := range s.Tree.Outputs(s.Stack) {
		found, _ := s.Tree.Output(s.Stack, declared.Name)
		outputs = append(outputs, outputFor(found, show))
	}
	return outputs
}

func outputFor(found tree.Output, show func(any) any) output {
	o := output{Key: found.Name, Description: cmp.Or(found.Description, noOutputDescription), Value: plain(show(found.Value))}
	if found.Err != nil {
		o.Value, o.Error = plain(nil), found.Err.Error()
	}
	return o
}

func listOutputs(c *call) error {
	var outputs []output
	for _, declared := range c.stack.Tree.Outputs(c.stack.Stack) {
		outputs = append(outputs, output{Key: declared.Name, Description: cmp.Or(declared.Description, noOutputDescription)})
	}
	return c.ok(object{"outputs": outputs})
}

func showOutput(c *call) error {
	found, declared := c.stack.Tree.Output(c.stack.Stack, c.param("key"))
	if !declared {
		return notFoundAs("NotFound", "the stack %s has no output %q", c.stack.Name, c.param("key"))
	}
	return c.ok(object{"output": outputFor(found, c.forAdmin)})
}
