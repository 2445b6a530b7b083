// Package engine is what handlers call. It checks and plans templates, and hands commands to each stack's owner.
//
// Errors are a *fault.Error, hot.Problems for a template that is refused, or else the server's own failure.
// Roles are for handlers to check. Values keep their hot.Secret marks: handlers mask or reveal them.
package engine

import (
	"context"
	"log/slog"

	"hearth/engine/hot"
	"hearth/engine/plan"
	"hearth/engine/resource"
	"hearth/engine/store"
	"hearth/engine/tree"
)

// Config is how a server's engine is set up.
type Config struct {
	Store *store.Store
	// Types holds the types beyond those that every engine has (Heat's schemas, the built-in ones and the groups).
	Types []*resource.Type
	// AllowProcess names the projects that may use privileged types.
	AllowProcess []string
	// AllowFetch holds the URL prefixes that templates may be fetched from and webhooks sent to.
	AllowFetch []string
	// Global is the operator's environments (its Global field) and the files that they name.
	Global hot.Source
	// PublicURL is the server's address as clients reach it, without a slash at the end.
	PublicURL string
	// Notify is a webhook for scaling notifications, or empty.
	Notify string
	// MaxDepth and MaxResources are 0 for the defaults.
	MaxDepth, MaxResources int
	Logger                 *slog.Logger
}

// Engine runs all stacks.
type Engine struct{}

// Open loads every stack, and resumes what was under way.
func Open(config Config) (*Engine, error) { panic("todo") }

// Close stops all work where it is, and leaves the members running. The next Open resumes it.
func (e *Engine) Close() { panic("todo") }

// Catalog holds every type that the engine knows. Those it cannot run have Unavailable set.
func (e *Engine) Catalog() *resource.Catalog { panic("todo") }

// Health is nil while the store can be written.
func (e *Engine) Health() error { panic("todo") }

// Stack is one stack, root or nested, in a snapshot of its tree. Commands take one, and act on the live stack.
type Stack struct {
	*tree.Stack
	Tree *tree.Tree
	// Version grows with each commit to the tree.
	Version uint64
}

// Nested gives another stack of the same snapshot by id.
func (s Stack) Nested(id string) (Stack, bool) { panic("todo") }

// Find finds a stack of a project by name or id. A deleted root stack is found by id only.
func (e *Engine) Find(project, nameOrID string) (Stack, error) { panic("todo") }

// List gives a project's root stacks, newest first. The project "" stands for all.
func (e *Engine) List(project string, deletedToo bool) []Stack { panic("todo") }

// Request is a wanted revision of a stack.
type Request struct {
	Project, Actor string
	// Stack is the id of the root stack to update. When it is empty, a stack called Name is created.
	Stack, Name string
	Source      hot.Source
	Options     tree.Options
	// Plan, if set, is the id of the plan that this request must still come to (else fault.StalePlan).
	Plan string
	// Base, if set, is the revision that the caller started from (else fault.StalePlan).
	Base int
	// Renew replaces a group's members, or some, with no change of definition. Leave its Before at 0.
	Renew *tree.Renew
	// Force overrides votes against a smaller size.
	Force bool
	// Rehearsal makes a new stack a rehearsal, or changes the settings of one.
	Rehearsal *tree.Rehearsal
	// Adopt is what Export gave, for a create that takes over those resources.
	Adopt *hot.Map
}

// Given is what a user gave for a revision, without the files that the server added: the start of a PATCH,
// of the editor's text, of a retry and of going back.
func Given(revision *tree.Revision) hot.Source { panic("todo") }

// Check validates a request's source, fetching nothing, with parameters that have no value taken as unknown.
// The bundle is nil when the template cannot be parsed.
func (e *Engine) Check(ctx context.Context, r Request) (*hot.Bundle, hot.Problems) { panic("todo") }

// Validate is Check for Heat's validate call: it fetches, and admits the types that this server cannot run.
func (e *Engine) Validate(ctx context.Context, r Request) (*hot.Bundle, error) { panic("todo") }

// Preview is a plan, and the stack as the plan would leave it (ids that do not exist yet are tree.Planned).
type Preview struct {
	*plan.Plan
	After    Stack
	Warnings hot.Problems
}

// Plan previews a create or an update. It changes nothing.
func (e *Engine) Plan(ctx context.Context, r Request) (*Preview, error) { panic("todo") }

// Apply starts a create or an update. It returns once the operation is stored as in progress.
func (e *Engine) Apply(ctx context.Context, r Request) (Stack, error) { panic("todo") }

// Rehearse copies a live stack as a rehearsal called r.Name, and applies r to the copy.
func (e *Engine) Rehearse(ctx context.Context, r Request) (Stack, error) { panic("todo") }

// OutOfDate lists the resources outside groups' members whose properties would change at the next update.
func (e *Engine) OutOfDate(s Stack) []plan.Change { panic("todo") }

// Command is an order to a root stack.
type Command string

// The commands.
const (
	Delete   Command = "delete"
	Abandon  Command = "abandon" // call Export first
	Suspend  Command = "suspend"
	Resume   Command = "resume"
	Check    Command = "check"
	Pause    Command = "pause"
	Continue Command = "continue" // approves a held batch too
	Cancel   Command = "cancel_without_rollback"
	RollBack Command = "cancel_update" // of a running update, or of one that failed
	Retry    Command = "retry"         // of the failed operation
)

// Do gives a command, and returns once it is stored.
func (e *Engine) Do(ctx context.Context, s Stack, actor string, command Command) error { panic("todo") }

// Export gives the stack in Heat's format for export, abandon and adopt.
func (e *Engine) Export(s Stack) *hot.Map { panic("todo") }

// ScaleRequest has one of Size, Change and Remove.
type ScaleRequest struct {
	Size   *int     `json:"size"`
	Change *int     `json:"change"`
	Remove []string `json:"remove"`
	Force  bool     `json:"force"`
}

// Scaled is what a scale request comes to.
type Scaled struct {
	Size   int      `json:"size"`
	Delete []string `json:"delete"`
}

// Scale resizes the group that is resource name of s. It returns once the new size is stored.
// A member's no is fault.Vetoed.
func (e *Engine) Scale(ctx context.Context, s Stack, name, actor string, r ScaleRequest) (Scaled, error) {
	panic("todo")
}

// PlanScale tells what Scale would do, without asking for votes. It costs what the scale touches.
func (e *Engine) PlanScale(s Stack, name string, r ScaleRequest) (Scaled, error) { panic("todo") }

// Protect keeps a member of the group s from scale-in, or stops doing so.
func (e *Engine) Protect(ctx context.Context, s Stack, member, actor string, protected bool) error {
	panic("todo")
}

// Signal signals a resource; a body of {"unset_hook": NAME} clears a hook. A policy's signal that is ignored,
// as in a cooldown, is no error: the outcome says so, as its event does.
func (e *Engine) Signal(ctx context.Context, s Stack, name, actor string, body any) (outcome string, err error) {
	panic("todo")
}

// SignalPath is where signed URLs lead: SignalPath + key, which takes POST and PUT.
const SignalPath = "/v1/signal/"

// SignalSigned is Signal through a signed URL's key.
func (e *Engine) SignalSigned(ctx context.Context, key string, body any) (outcome string, err error) {
	panic("todo")
}

// Mark marks a resource unhealthy, or takes the mark away.
func (e *Engine) Mark(ctx context.Context, s Stack, name string, unhealthy bool, reason string) error {
	panic("todo")
}

// Events pages through a stack's events.
func (e *Engine) Events(ctx context.Context, s Stack, q store.EventQuery) ([]tree.Event, error) {
	panic("todo")
}

// Record is an operation with the batches that it has carried out.
type Record struct {
	tree.Operation
	Groups []plan.Group // Path, Certain and Batches only
}

// Operations lists a root stack's newest operations; withBatches fills in their Groups.
func (e *Engine) Operations(ctx context.Context, s Stack, limit int, withBatches bool) ([]Record, error) {
	panic("todo")
}

// Revisions lists a root stack's revisions, newest first, without their sources.
func (e *Engine) Revisions(ctx context.Context, s Stack) ([]tree.Revision, error) { panic("todo") }

// Revision reads one revision.
func (e *Engine) Revision(ctx context.Context, s Stack, number int) (*tree.Revision, error) {
	panic("todo")
}

// Update is a newer snapshot and what changed on the way to it.
type Update struct {
	// Stack is the root. Once it is deleted, Root.Deleted is set.
	Stack
	// Changed holds the places of the resources that changed, came or went; a place may repeat.
	Changed []tree.Place
	// Everything is true when the watcher is too far behind to be told what changed.
	Everything bool
}

// Watch waits until s's tree is past s.Version. A watcher costs the engine nothing, however slow it is.
func (e *Engine) Watch(ctx context.Context, s Stack) (Update, error) { panic("todo") }

// Changed is closed when any root stack next comes, goes or changes status.
func (e *Engine) Changed() <-chan struct{} { panic("todo") }

// Usage sums the counters of a resource and all that is nested in it. ok is false when none has any.
func (e *Engine) Usage(ctx context.Context, s Stack, r *tree.Resource) (usage resource.Usage, ok bool) {
	panic("todo")
}

// Log gives at most limit bytes from the end of the log of each process in a resource. It is for admins.
func (e *Engine) Log(s Stack, r *tree.Resource, limit int) (string, error) { panic("todo") }
