package resource

import (
	"context"
	"sync"

	"hearth/engine/hot"
)

// Handle is what a type keeps about one resource. It is committed after every step, failed ones too.
type Handle struct {
	ID         string   `json:"id,omitempty"` // the physical id
	Attributes *hot.Map `json:"attributes,omitempty"`
	// Data is private to the type. It is shared with readers: give it a new map, never change the old one.
	Data *hot.Map `json:"data,omitempty"`
}

// FromHeat is the key of Data that marks a resource taken over from Heat, and holds the metadata that it had there.
const FromHeat = "from Heat"

// Instance is a step's working copy of one resource.
type Instance struct {
	Handle
	// Token is a UUID that names this resource, and no replacement of it, from before it exists.
	Token                    string
	Name, StackName, Project string
	// Path leads from the root stack to the resource, as in "web/0/server".
	Path       string
	Properties *hot.Map
	Metadata   *hot.Map
	Previous   *hot.Map // the properties before an Update
	Host       Host
}

// Host is what a step may ask of the engine. Only Find and SignedURL are for steps that must return at once.
type Host interface {
	// Save commits in.Handle now, in the middle of a step.
	Save(in *Instance) error
	// Find looks in this stack's tree, as it is now, for the resource with a given reference or physical id.
	Find(reference string) (View, bool)
	// SignedURL lets whoever has it signal this resource. It is a hot.Secret.
	SignedURL() any
	// Changed is closed at the tree's next commit.
	Changed() <-chan struct{}
	// Signal signals the resource with the given reference, such as a scaling policy.
	Signal(ctx context.Context, reference string, body any) error
	// Usage gives the counters of each healthy member of the group with the given reference, by physical id.
	Usage(ctx context.Context, group string) (map[string]Usage, error)
}

// Finder looks for a resource by its reference or physical id.
type Finder func(reference string) (View, bool)

// View reads a resource and what is nested in it.
type View interface {
	Name() string
	Kind() *Type
	// Instance is a copy of the stored resource, with no Host. In a plan, its ID may be empty.
	Instance() *Instance
	Failed() bool
	// ID is the physical id, which for a group or a nested stack is that stack's id. It may be Unknown.
	ID() any
	Reference() (any, error)
	Attribute(name string, path []any) (any, error)

	// StackName is the name of the nested stack.
	StackName() string
	// Output evaluates an output of the nested stack.
	Output(name string) (value any, declared bool, err error)
	// Child finds a resource of the nested stack, or a member.
	Child(name string) (View, bool)
	// Members lists a group's members, failed ones too: by index, or by age where names are random.
	Members() []View
	// Removed lists the names that a group will not use again.
	Removed() []string
}

// Memo keeps the answers to look-ups for the length of one plan.
type Memo struct{ answers sync.Map }

// Once calls look the first time that it is given key, and repeats the answer after that.
func (m *Memo) Once(key string, look func() (any, error)) (any, error) {
	answer, _ := m.answers.LoadOrStore(key, sync.OnceValues(look))
	return answer.(func() (any, error))()
}
