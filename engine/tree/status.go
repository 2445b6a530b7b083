package tree

// Action is what is being done to a stack or a resource, in Heat's spelling.
type Action string

// The actions.
const (
	Init     Action = "INIT"
	Create   Action = "CREATE"
	Update   Action = "UPDATE"
	Delete   Action = "DELETE"
	Rollback Action = "ROLLBACK"
	Suspend  Action = "SUSPEND"
	Resume   Action = "RESUME"
	Check    Action = "CHECK"
	Adopt    Action = "ADOPT"
	Signal   Action = "SIGNAL" // of events only
)

// State is how far an action has come.
type State string

// The states.
const (
	InProgress State = "IN_PROGRESS"
	Complete   State = "COMPLETE"
	Failed     State = "FAILED"
)

// Status is an action, its state, and the reason for it.
type Status struct {
	Action Action `json:"action"`
	State  State  `json:"state"`
	Reason string `json:"reason,omitzero"`
}

// Label is Heat's name for the status, such as UPDATE_IN_PROGRESS.
func (s Status) Label() string { return string(s.Action) + "_" + string(s.State) }

// Is reports whether the status has the given action and state.
func (s Status) Is(action Action, state State) bool { return s.Action == action && s.State == state }

// Sound reports whether a resource with this status exists and is at rest, with nothing wrong.
func (s Status) Sound() bool { return s.State == Complete && s.Action != Init && s.Action != Delete }

// Running reports whether a resource with this status is sound and not suspended.
func (s Status) Running() bool { return s.Sound() && s.Action != Suspend }
