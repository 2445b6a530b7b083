// Package resource defines what a resource type is: a schema and a few lifecycle functions.
// The families of types live in the packages below it.
package resource

import (
	"context"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource/schema"
)

// Step is a lifecycle function. It may be cut short through ctx or by a crash at any moment, and is then
// called again with the same Token, so it finds what it already made and carries on.
type Step func(ctx context.Context, in *Instance) error

// Type is a resource type. Every function is optional.
type Type struct {
	Name, Doc    string
	Properties   schema.Properties
	UpdatePolicy schema.Properties
	Attributes   schema.Attributes
	// AnyProperties and AnyAttributes turn the checks of names off.
	AnyProperties, AnyAttributes bool
	// Unavailable says why this server cannot run the type. It can still be checked and rehearsed.
	Unavailable string
	// Privileged types run programs or listen on this machine, and only allowed projects may use them.
	Privileged bool
	// Outside is true for a type with effects outside the store. Its intent is committed before each step,
	// and its steps may block. The steps of other types must return at once.
	Outside bool

	// Limit, if not 0, is the most resources of this type that the server runs. A stack that alone would pass it is refused.
	Limit int
	// NoID types have no physical id, as in Heat, and get_resource gives their name.
	NoID bool

	// Validate checks what the schema cannot. Values may be Unknown.
	Validate func(s Spec, timeout time.Duration) error
	// Prepare makes the look-ups that a plan needs, such as of an image's name, and refuses what does not
	// exist. Values may be Unknown. Calls for one plan share memo.
	Prepare func(ctx context.Context, s Spec, memo *Memo) error
	// Exists refuses a parameter's value that names nothing under a custom constraint, such as "nova.flavor".
	// It passes the constraints that it does not know. One type of a family is enough to have it.
	Exists func(ctx context.Context, constraint, value string, memo *Memo) error
	// Replaces asks for a replacement where the schema alone would change the resource in place.
	// It is asked only when the definitions differ.
	Replaces func(old *Instance, next Spec) bool
	// Mendable reports whether a resource whose Update failed is still whole, so that it is updated again and not replaced.
	Mendable func(in *Instance) bool
	// Derive gives the attributes that follow from the properties alone, so that plans know them.
	Derive func(properties *hot.Map) (*hot.Map, error)
	// Wait is how long an action, such as "CREATE", is to take before its step runs.
	Wait func(in *Instance, action string) time.Duration

	// Reserve claims what must be committed with the intent, such as a port, and must return at once.
	// At start-up it is called for every stored instance, before any step, to claim the same again.
	Reserve func(in *Instance) error
	// Create returns once the resource is healthy. An ID left empty is filled with the Token.
	Create Step
	// Update changes the resource in place, from in.Previous to in.Properties.
	Update Step
	// Delete also meets resources whose Create failed, was cut short or never began.
	Delete                 Step
	Suspend, Resume, Check Step
	// Adopt fills in the attributes of a resource that hearth did not make, from its ID. For one that Heat
	// gave up, Data starts as its resource_data, with its metadata under FromHeat. For an external_id it is empty.
	Adopt Step
	// Restore runs at start-up for each healthy resource, all at once, and starts it again if it is gone.
	Restore Step
	// Watch runs while the resource is healthy and at rest. It returns why it no longer is, or when ctx ends.
	Watch Step

	// Holds reports whether a replacement needs something that old holds. Then Release runs on old
	// before the replacement is created, and Reclaim gives it back if that fails or is rolled back.
	Holds            func(old *Instance, next Spec) bool
	Release, Reclaim Step

	// Signal takes a signal's body and gives the reason for its event. It must return at once.
	Signal func(in *Instance, body any) (string, error)
	// Vote returns the reason why the resource should not be scaled in now, or nil.
	Vote Step
	// Usage reads the resource's counters.
	Usage func(ctx context.Context, in *Instance) (Usage, error)
	// Log reads at most limit bytes from the end of the resource's log.
	Log func(in *Instance, limit int) (string, error)

	// Nested makes the resource a nested stack: it gives the template and its parameters.
	Nested func(b *hot.Bundle, s Spec) (*hot.Template, *hot.Map, error)
	// Group makes the resource a group.
	Group func(s Spec, find Finder) (Group, error)
	// Policy makes the resource a scaling policy.
	Policy func(properties *hot.Map) (Policy, error)

	// Reference is get_resource, where that is not the ID.
	Reference func(v View) (any, error)
	// Attribute is get_attr, where that is not a look-up in the stored attributes.
	Attribute func(v View, name string, path []any) (any, error)
}

// Spec is what a resource should be: its definition, with its type resolved and its properties checked.
type Spec struct {
	// Definition has its Properties and UpdatePolicy coerced, with their defaults.
	hot.Definition
	// Kind is the type after the registry. For a provider template it is made from the template.
	Kind *Type
	// Template and Parameters are set for a nested stack. A parameter's value may be Unknown.
	// Template is nil, with Open set, when which template it is is not known yet.
	Template   *hot.Template
	Parameters *hot.Map
}

// Usage holds one resource's counters. Requests, Errors, Latency and CPU only grow.
type Usage struct {
	Requests, Errors int64         // Errors are 5xx answers
	Latency          time.Duration // summed over Requests
	InFlight         int64
	CPU              time.Duration
	Memory           int64 // bytes
}

// Plus adds two sets of counters.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Requests + v.Requests, u.Errors + v.Errors, u.Latency + v.Latency, u.InFlight + v.InFlight, u.CPU + v.CPU, u.Memory + v.Memory}
}
