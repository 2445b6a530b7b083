package tree

import (
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/scaling"
)

// Stack is the root stack, a nested template's stack or a group. Records are never changed once
// they are in a tree: a change is a copy. Their JSON is the stored format.
type Stack struct {
	Status

	Key  int64  `json:"-"`
	ID   string `json:"id"`
	Name string `json:"name"`
	// Parent is the id of the stack that holds the resource which this stack is nested in.
	Parent string `json:"parent,omitzero"`
	// Path leads from the root to that resource, as in "web/0". It is empty for the root.
	Path    string    `json:"path,omitzero"`
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated,omitzero"`
	// Revision holds the files that this stack reads.
	Revision int `json:"revision"`
	// Definition is that of the resource which this stack is nested in.
	Definition *hot.Definition `json:"definition,omitzero"`

	Root  *Root  `json:"root,omitzero"`
	Group *Group `json:"group,omitzero"`

	binding *binding
}

// Root is what only a root stack has.
type Root struct {
	Project string `json:"project"`
	// Owner is who created the stack.
	Owner string `json:"owner"`
	// Secret signs the stack's URLs and plans.
	Secret    []byte     `json:"secret"`
	Rehearsal *Rehearsal `json:"rehearsal,omitzero"`
	// Latest is the newest revision, and Settled the last that completed, or 0.
	Latest  int       `json:"latest"`
	Settled int       `json:"settled,omitzero"`
	Deleted time.Time `json:"deleted,omitzero"`
}

// Rehearsal says how a rehearsal simulates its outside resources.
type Rehearsal struct {
	// Seconds is how long a create or an update of one takes.
	Seconds float64 `json:"seconds,omitzero"`
	// Fail holds patterns (path.Match) of the resource paths whose create or update fails.
	Fail []string `json:"fail,omitzero"`
	// MaxPause, if set, shortens each pause to at most so many seconds.
	MaxPause *float64 `json:"max_pause,omitzero"`
	// Of is the id and name of the stack that this one is a copy of. Its templates go on seeing those.
	Of *Place `json:"of,omitzero"`
}

// Group is what only a group's stack has.
type Group struct {
	// Spec is what the template asks for, as of the stack's Revision.
	Spec resource.Group `json:"spec"`
	// Settled is the last definition that every member reached. It is nil until one has.
	Settled *Generation `json:"settled,omitzero"`
	// Size does not count Spares, the extra members that a roll holds.
	Size   int `json:"size"`
	Spares int `json:"spares,omitzero"`
	// Before is the size that the last new desired size took the place of. A rollback returns to it.
	Before int `json:"before,omitzero"`
	// Seed and Named, a count of the names given so far, decide the next random name.
	Seed  string `json:"seed,omitzero"`
	Named int    `json:"named,omitzero"`
	// Removed holds the names that are not used again: by the template's policies, and ByHand.
	Removed []string `json:"removed,omitzero"`
	ByHand  []string `json:"by_hand,omitzero"`
	// Aliases remembers which member each reference in the removal policies stood for.
	Aliases map[string]string `json:"aliases,omitzero"`
	// Leaving holds the members that an accepted scale is to delete.
	Leaving []string `json:"leaving,omitzero"`
	// Protected members are never chosen for scale-in.
	Protected []string         `json:"protected,omitzero"`
	Cooldown  scaling.Cooldown `json:"cooldown,omitzero"`
	// Scaling holds the accepted scale requests that are not done yet.
	Scaling []Scaling `json:"scaling,omitzero"`
	// Roll is where the running operation stands in this group.
	Roll *Roll `json:"roll,omitzero"`
	// BatchSeconds is how long this group's recent batches took, without their pauses.
	BatchSeconds float64 `json:"batch_seconds,omitzero"`
}

// Floor is the fewest members that a change may leave in service, given how many are serving when it starts.
func (g *Group) Floor(serving int) int {
	if g.Spec.Rolling == nil {
		return 0
	}
	return min(g.Spec.Rolling.MinInService, g.Size, serving)
}

// Generation is a definition of a group's members, and the revision whose files it reads.
type Generation struct {
	Revision int            `json:"revision"`
	Member   hot.Definition `json:"member"`
	IndexVar string         `json:"index_var,omitzero"`
}

// Scaling is an accepted scale request.
type Scaling struct {
	// Adjustment is the request in words.
	Adjustment string `json:"adjustment"`
	// Cooldown is the seconds of cooldown that start when it is done.
	Cooldown float64 `json:"cooldown,omitzero"`
}

// Phase is what a roll is doing.
type Phase string

// The phases of a roll.
const (
	Working  Phase = "working"  // on the Current batch
	Guarding Phase = "guarding" // watching the new members' error rate, until Until
	Pausing  Phase = "pausing"  // in the pause_time between two batches, until Until
	Held     Phase = "held"     // waiting for approval
	Paused   Phase = "paused"   // by the operator
)

// Roll is where an operation stands in one group.
type Roll struct {
	Operation int       `json:"operation"`
	Phase     Phase     `json:"phase"`
	Until     time.Time `json:"until,omitzero"`
	// Finished counts the batches carried out, and Approved how many were when the last approval came.
	Finished int    `json:"finished,omitzero"`
	Approved int    `json:"approved,omitzero"`
	Current  *Batch `json:"current,omitzero"`
	// Done holds the finished batches, and Ahead those still planned after Current.
	Done  []Batch `json:"-"`
	Ahead []Batch `json:"-"`
}

// Batch names the members that change together.
type Batch struct {
	Create  []string `json:"create"`
	Update  []string `json:"update"`
	Replace []string `json:"replace"`
	Delete  []string `json:"delete"`
	// InService is the fewest members serving at any moment of the batch, and Peak the most that exist.
	InService int     `json:"in_service"`
	Peak      int     `json:"peak"`
	Pause     float64 `json:"pause_seconds"`
}

// Resource is one physical resource. A name has several while one replaces another: all but one are Retired.
type Resource struct {
	Status
	resource.Handle

	// Key grows with each new resource, so it also tells their ages.
	Key   int64  `json:"-"`
	Stack string `json:"stack"`
	Name  string `json:"name"`
	// Type is as the template has it. Kind is the name of the type that it resolved to.
	Type     string    `json:"type"`
	Kind     string    `json:"kind"`
	Token    string    `json:"token"`
	Created  time.Time `json:"created"`
	Updated  time.Time `json:"updated,omitzero"`
	Revision int       `json:"revision"` // the one that last changed it

	Properties *hot.Map `json:"properties,omitzero"`
	Metadata   *hot.Map `json:"metadata,omitzero"`
	// Toward holds the properties that an update in place is going to.
	Toward   *hot.Map `json:"toward,omitzero"`
	Requires []string `json:"requires,omitzero"`
	// Retain and External resources are forgotten in place of being deleted.
	Retain   bool `json:"retain,omitzero"`
	External bool `json:"external,omitzero"`
	// Nested is the id of the stack nested in this resource.
	Nested string `json:"nested,omitzero"`
	Member bool   `json:"member,omitzero"`

	// Retired resources wait to be deleted, or taken back by a rollback.
	Retired bool `json:"retired,omitzero"`
	// Released ones have given up what their replacement needs.
	Released bool `json:"released,omitzero"`
	// Hook is the hook that the resource waits at, such as "pre-update".
	Hook string `json:"hook,omitzero"`
	// Fed is set on a load balancer that groups tell their members.
	Fed *Feed `json:"fed,omitzero"`
	// Healing is set on a member that died, and kept on its replacement.
	Healing *Healing `json:"healing,omitzero"`
}

// Feed is a property whose value comes from groups, and not from the template.
type Feed struct {
	Property string `json:"property"`
	// Members holds the members' references, by the id of their group.
	Members map[string][]string `json:"members"`
}

// Healing is the recent history of a member that had to be healed.
type Healing struct {
	// Attempts counts the deaths and failed starts in a row.
	Attempts int `json:"attempts"`
	// Next is when the next attempt starts, or the last one did.
	Next time.Time `json:"next"`
	// Due is true until an attempt succeeds.
	Due bool `json:"due,omitzero"`
}

// Ailing reports whether the member has died and is not healed yet.
func (r *Resource) Ailing() bool { return r.Healing != nil && r.Healing.Due }

// CrashLooping reports whether the member keeps dying and is now waiting to be healed again.
func (r *Resource) CrashLooping() bool {
	return r.Ailing() && r.Healing.Attempts >= 3
}

// Place names a resource by the id of its stack and its name there.
type Place struct {
	Stack string `json:"stack"`
	Name  string `json:"name"`
}

// Place is where the resource is.
func (r *Resource) Place() Place { return Place{r.Stack, r.Name} }

// Revision is one version of all that a user gave for a stack.
type Revision struct {
	Number  int        `json:"number"`
	Actor   string     `json:"actor"`
	Created time.Time  `json:"created"`
	Source  hot.Source `json:"source"`
	Options Options    `json:"options"`
	// Fetched names the files of Source that the server fetched or took from its own environment.
	Fetched []string `json:"fetched,omitzero"`
	// Adopt describes the resources that the stack takes over, in Heat's format.
	Adopt *hot.Map `json:"adopt,omitzero"`
}

// Options are a stack's settings outside its template.
type Options struct {
	// TimeoutMinutes is 0 for the default, an hour.
	TimeoutMinutes int      `json:"timeout_minutes,omitzero"`
	Rollback       bool     `json:"rollback,omitzero"`
	Tags           []string `json:"tags,omitzero"`
}

// Timeout is how long an operation may take.
func (o Options) Timeout() time.Duration {
	if o.TimeoutMinutes == 0 {
		return time.Hour
	}
	return scaling.Seconds(60 * float64(o.TimeoutMinutes))
}

// Operation is one action on a whole stack.
type Operation struct {
	Status

	Number int    `json:"number"`
	Actor  string `json:"actor"`
	// Revision is the one to reach, or 0 for no resources at all. Fallback is the one that a rollback would.
	Revision int       `json:"revision"`
	Fallback int       `json:"fallback,omitzero"`
	Started  time.Time `json:"started"`
	Ended    time.Time `json:"ended,omitzero"`
	// Paused is true from a pause to the next continue.
	Paused bool `json:"paused,omitzero"`
	// Cancel is set once the operation is to stop.
	Cancel *Cancel `json:"cancel,omitzero"`
	// Spent is the seconds used of the timeout, as of the last batch or hold.
	Spent float64 `json:"spent,omitzero"`
	Renew *Renew  `json:"renew,omitzero"`
	// Force overrides the members' votes against a smaller size.
	Force bool `json:"force,omitzero"`
	// Abandon makes a delete forget the resources and leave them running.
	Abandon bool `json:"abandon,omitzero"`
	// Cause is the first failure.
	Cause *Cause `json:"cause,omitzero"`
}

// Cancel is a request to stop an operation.
type Cancel struct {
	Actor    string `json:"actor"`
	Reason   string `json:"reason"`
	Rollback bool   `json:"rollback,omitzero"`
}

// Renew asks for members to be replaced although their definition is the same.
type Renew struct {
	// Group is the group's path.
	Group string `json:"group"`
	// Members is empty for all of them.
	Members []string `json:"members,omitzero"`
	// Before is the key below which a member still counts as old.
	Before int64 `json:"before"`
}

// Cause is the root cause of a failure.
type Cause struct {
	Path    string       `json:"path"`
	Message string       `json:"message"`
	At      hot.Position `json:"at,omitzero"`
}

// Carried is a batch as an operation carried it out.
type Carried struct {
	Operation int
	Path      string
	Batch     Batch
}

// Event is one change of a stack's or a resource's status, or a notice about one.
type Event struct {
	Status

	Key int64
	// ID is shaped like a UUID. It is set on events that are read back.
	ID   string
	Time time.Time
	// StackID, StackName and StackPath are of the stack that holds the resource, or that the event is about.
	StackID, StackName, StackPath string
	// For a stack's own event, Resource is its name, PhysicalID its id, and Type StackType.
	Resource, Type, PhysicalID string
	// Data is JSON: a signal's body, or the figures of a scaling notification.
	Data string
}

// StackType is the Type of a stack's own events.
const StackType = "OS::Heat::Stack"
