// Package roster tells a group's members by state and revision, a page at a time.
package roster

import "hearth/engine/tree"

// State is what a member or a resource is doing, in one word.
type State int

// The states, in the order in which filters list them.
const (
	Healthy State = iota
	Starting
	Replacing
	Changing
	Leaving
	Waiting
	Healing
	// Degraded is a group at rest that has a member down.
	Degraded
	Looping
	Failed
	Suspended
	Pending
	// States is how many there are.
	States
)

// Look is how a state is shown. The icon and the label say all that the tone's colour does.
type Look struct{ Key, Label, Tone, Icon string }

var looks = [States]Look{
	Healthy:   {"healthy", "Healthy", "ok", "check"},
	Starting:  {"starting", "Starting", "busy", "spin"},
	Replacing: {"replacing", "Replacing", "busy", "spin"},
	Changing:  {"changing", "Updating", "busy", "spin"},
	Leaving:   {"leaving", "Leaving", "idle", "minus"},
	Waiting:   {"waiting", "At a hook", "wait", "pause"},
	Healing:   {"healing", "Healing", "wait", "replace"},
	Degraded:  {"degraded", "Degraded", "wait", "alert"},
	Looping:   {"looping", "Crash loop", "bad", "alert"},
	Failed:    {"failed", "Failed", "bad", "cross"},
	Suspended: {"suspended", "Suspended", "idle", "pause"},
	Pending:   {"pending", "Not created", "idle", "dot"},
}

// Look gives the state's label, tone and icon.
func (s State) Look() Look { return looks[s] }

// StateOf tells the state of a resource. replaces is true while an older copy of it is still there.
func StateOf(r *tree.Resource, replaces bool) State {
	switch {
	case r.Hook != "":
		return Waiting
	case r.CrashLooping():
		return Looping
	case r.Healing != nil && r.Healing.Due && r.Action != tree.Delete:
		return Healing
	case r.State == tree.Failed:
		return Failed
	case r.Action == tree.Init:
		return Pending
	case r.Action == tree.Delete || r.Retired:
		return Leaving
	case r.Action == tree.Suspend:
		return Suspended
	case r.State == tree.Complete:
		return Healthy
	case r.Action != tree.Create:
		return Changing
	case replaces:
		return Replacing
	}
	return Starting
}

// StateIn is StateOf for one resource of a tree.
func StateIn(t *tree.Tree, r *tree.Resource) State {
	state := StateOf(r, len(t.Copies(r.Stack, r.Name)) > 1)
	if state == Healthy && r.Nested != "" && Ailing(t, r.Nested) {
		return Degraded
	}
	return state
}

// Ailing reports whether a group has a member that has failed or is being healed.
func Ailing(t *tree.Tree, group string) bool {
	for member := range t.Queue(group) { // which has those that are not sound first
		if member.Sound() {
			break
		}
		if member.State == tree.Failed || (member.Healing != nil && member.Healing.Due) {
			return true
		}
	}
	return false
}
