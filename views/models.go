package views

import (
	"strconv"
	"time"

	"hearth/engine/hot"
	"hearth/engine/plan"
	"hearth/engine/resource"
	"hearth/engine/tree"
	"hearth/views/chart"
	"hearth/views/diff"
	"hearth/views/link"
	"hearth/views/picture"
	"hearth/views/roster"
)

// Stack is a root stack as each of its pages shows it.
type Stack struct {
	*tree.Stack
	Tree *tree.Tree
	// Held is true while a group waits for approval.
	Held bool
	// Degraded is true when the last operation completed, and a member has gone down since.
	Degraded bool
	// Cause is why the last operation failed or is a rollback, and Tried the revision whose files it lies in.
	Cause *tree.Cause
	Tried int
}

func (s Stack) page(name string, query ...string) string { return link.Stack(s.Name, name, query...) }

func (s Stack) command(name string, query ...string) string { return link.Stack(s.ID, name, query...) }

// line is the editor at a place in a revision's files.
func (s Stack) line(revision int, at hot.Position) string {
	from := choose(revision == s.Revision, "", strconv.Itoa(revision))
	return s.page("edit", "revision", from, "file", at.File, "line", strconv.Itoa(at.Line), "column", strconv.Itoa(at.Column))
}

func (s Stack) look() roster.Look {
	look := lookOf(s.Status)
	switch op := s.Tree.Operation; {
	case s.State == tree.Failed && op != nil && op.Cancel != nil && op.Cause == nil:
		look.Label, look.Tone, look.Icon = "Cancelled", "wait", "cross"
	case s.Degraded:
		look.Label, look.Tone, look.Icon = "Degraded", "wait", "alert"
	case s.State != tree.InProgress || op == nil:
	case op.Cancel != nil:
		look.Label = "Cancelling"
	case s.Held:
		look.Label, look.Tone, look.Icon = "Waiting for approval", "wait", "pause"
	case op.Paused:
		look.Label, look.Tone, look.Icon = "Paused", "wait", "pause"
	}
	return look
}

// Listed is a row of the stack list.
type Listed struct {
	Stack
	// Groups is how many groups the stack has. Members and Sound count their members.
	Groups, Members, Sound int
}

// List is a page of the stack list.
type List struct {
	Rows          []Listed
	Search, State string
	// Total counts all of the project's stacks, and Matching those that the search finds.
	Total, Matching, Page, Pages int
}

// Group is a group, with what its controls need.
type Group struct {
	*tree.Stack
	Roster *roster.Roster
	// Picture is set while the group rolls, and Left is then the seconds that the roll still needs.
	Picture *picture.Picture
	Left    float64
	// Next names the members that a scale-in by one would remove.
	Next     []string
	Policies []Policy
	// Cooling is when the group's cooldown ends. It is zero when there is none.
	Cooling time.Time
}

// Timed reports whether the group's card changes as time passes.
func (g Group) Timed() bool {
	return g.Picture != nil || !g.Cooling.IsZero()
}

// Policy is a scaling policy's button.
type Policy struct {
	Path, Adjustment string
}

// Value is an output, an attribute, a property or a parameter, with its secrets masked.
type Value struct {
	Name, Text, Note string
	Failed           bool
	// Whole is where an admin can read the value unmasked or unshortened. It is empty when Text is all there is.
	Whole string
}

// Resources is the start of a stack's list of resources.
type Resources struct {
	Of   *tree.Stack
	Rows []*tree.Resource
	// From is the index of the first row among the Total.
	From, Total int
}

// Overview is a stack's front page.
type Overview struct {
	Groups              []Group
	Outputs, Parameters []Value
	Resources           Resources
	OutOfDate           []diff.Step
	Events              []tree.Event
}

// Resource is the page of a resource: a plain one, a member, a nested template or a group.
type Resource struct {
	*tree.Resource
	Path string
	// Parent is the stack or the group that holds it.
	Parent                           *tree.Stack
	Properties, Attributes, Metadata []Value
	Usage                            *resource.Usage
	// Log is set for those who may read it, where there is one.
	Log       *string
	Group     *Group
	Charts    chart.Set
	Resources Resources
	Events    []tree.Event
}

// Events is a page of a stack's events.
type Events struct {
	Rows []tree.Event
	// Marker is the event that the page starts after, and Older the marker of the next page, if there is one.
	Search, State, Marker, Older string
}

// Comparison is the difference between two sets of files, parameters and settings.
type Comparison struct {
	Files    []diff.File
	Settings []diff.Property
	// Closed is true when the reader may see only which files differ.
	Closed bool
}

// Carried is a group's batches as an operation carried them out.
type Carried struct {
	Path    string
	Picture *picture.Picture
}

// History is a stack's operations and revisions, with a comparison of two revisions or one operation's batches.
type History struct {
	Operations []tree.Operation
	Revisions  []tree.Revision
	From, To   int
	Comparison *Comparison
	Operation  int
	Carried    []Carried
}

// Draft says which draft an editor or a plan page works on.
type Draft struct {
	// Source is where the draft starts from, and Edit and Plan are its two pages.
	Source, Edit, Plan string
	// Purpose says what the draft is for, when that is not a plain edit.
	Purpose string
	// At is where to put the cursor, if it has a line.
	At             hot.Position
	New, Rehearsal bool
}

// Field is a parameter's field in the form.
type Field struct {
	Name, Label, Type, Description string
	// Preset is the value that applies while the field is blank, and Origin says where that comes from.
	Preset, Origin string
	Rules          []string
	Allowed        []string
	// Stored is true for a hidden parameter whose value the server holds.
	Hidden, Stored, Required bool
	Problem                  string
}

// Fieldset is a group of parameters.
type Fieldset struct {
	Label, Description string
	Fields             []Field
}

// Plan is a preview.
type Plan struct {
	ID, Name string
	// New is true when the plan creates the stack, and Stale when an earlier plan was refused for this one.
	New, Rehearsal, Stale bool
	// Interrupts is true when an operation is running, which applying would take over from.
	Interrupts bool
	Warnings   hot.Problems
	Groups     []PlannedGroup
	Steps      []diff.Step
	// MoreGroups and MoreSteps count what the page leaves out.
	MoreGroups, MoreSteps int
	Comparison            Comparison
}

// PlannedGroup is one group's part of a plan.
type PlannedGroup struct {
	plan.Group
	Picture *picture.Picture
	Reasons []diff.Reason
	// Others counts the members that change for a reason that is not listed.
	Others  int
	Seconds float64
	Tuning  *Tuning
}

// Tuning is a group's batch policy, as fields beside its picture.
type Tuning struct {
	// Where is JSON that tells the browser how to write the policy into the template.
	Where        string
	Batch, Floor int
	Pause        float64
	// Floorless is true for a policy that has no minimum in service.
	Floorless bool
}

// Conflict is a draft beside the change that someone else made to the stack meanwhile.
type Conflict struct {
	Base         int
	Current      *tree.Revision
	Theirs, Mine Comparison
	Mergeable    bool
}
