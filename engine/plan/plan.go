// Package plan works out how to get from what exists to what is wanted. It does no I/O and reads no clock.
// Preview and apply both call it, so they cannot disagree.
package plan

import "hearth/engine/tree"

// Action is what happens to one resource.
type Action string

// The actions.
const (
	Keep    Action = "keep"
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
)

// Plan is everything that applying a revision would do.
type Plan struct {
	ID     string  `json:"id"`
	Groups []Group `json:"groups"`
	// Changes holds the root stack's resources, unchanged ones too.
	Changes []Change `json:"-"`
}

// Group is the plan for one group.
type Group struct {
	Path string `json:"path"`
	// Certain is false when inputs are not known yet. The group is planned again once they are.
	Certain  bool         `json:"certain"`
	Batches  []tree.Batch `json:"batches"`
	Warnings []Warning    `json:"warnings,omitempty"`

	// State is the group as the plan leaves it: its Spec, Size and BatchSeconds.
	State *tree.Group `json:"-"`
	// Members holds every member that exists or will, with what happens to it and why.
	Members []Change `json:"-"`
	// Floor is the fewest members that the plan may leave in service.
	Floor int `json:"-"`
}

// Warning is something about a group's plan that an operator should know.
type Warning struct {
	// Kind is one of downtime, surge, all_at_once, members_kept and timeout.
	Kind    string `json:"kind"`
	Message string `json:"message"`
}

// Change is what happens to one resource, and why.
type Change struct {
	Name, Path, Type string
	Action           Action
	// Old is the resource as it is, or nil.
	Old *tree.Resource
	// Uncertain is true when an input is not known yet, so that the change may turn out smaller or not needed.
	Uncertain bool
	// Outage is true when the resource is out of service while it changes.
	Outage bool
	// Reason says in words what Differences does not, such as "it has failed".
	Reason      string
	Differences []Difference
	// Inside holds the resources of a nested template, or a group's members.
	Inside []Change
}

// Difference is one property that changes. Values keep their marks: mask them before showing them.
type Difference struct {
	Property string
	Old, New any
	Replaces bool
}
