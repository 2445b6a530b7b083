package rollout

import (
	"errors"
	"fmt"
	"time"
	"uuid"

	"hearth/engine/hot"
	"hearth/engine/plan"
	"hearth/engine/tree"
)

// converge brings a stack's resources to what its template says, each after those that it requires.
// What is no longer wanted is left for sweep.
func (j job) converge(s *tree.Stack) error {
	scope, err := j.tree.Scope(s)
	if err != nil {
		return err
	}
	declared := scope.Resources()
	index := make(map[string]int, len(declared))
	for i, r := range declared {
		index[r.Name] = i
	}
	required := func(i int) (items []int) {
		for _, name := range scope.Requires(declared[i]) {
			items = append(items, index[name])
		}
		return items
	}
	return j.inOrder(len(declared), required, func(j job, i int) error {
		if err := j.proceed(); err != nil {
			return err
		}
		release, err := j.claim(s.ID, declared[i].Name)
		if err != nil {
			return err
		}
		defer release()
		want, err := plan.Declared(j.tree, s, scope, declared[i])
		err = j.step(s, want, err)
		if failure, named := errors.AsType[*plan.Failure](err); named && failure.At.Line == 0 {
			failure.At = declared[i].Position
		}
		return err
	})
}

// step brings one resource to what is wanted of it, or fails it with the error met in working that out.
// The caller has claimed it.
func (j job) step(s *tree.Stack, want plan.Want, err error) error {
	if err == nil {
		err = j.hookBefore(s, want)
	}
	var d plan.Decision
	if err == nil {
		d, err = j.decide(s, want)
	}
	if err != nil {
		return j.refuse(s, want, err)
	}
	switch {
	case d.Revive != nil:
		err = j.revive(want, d)
	case d.Action == plan.Create, d.Action == plan.Replace:
		err = j.create(s, want, d)
	case want.Nests():
		err = j.nest(d.Old, want, d.Action != plan.Keep)
	case d.Action == plan.Update:
		err = j.update(d.Old, want)
	case want.Restates(d.Old):
		err = j.restate(d.Old, want)
	}
	if err == nil {
		err = j.hookAfter(s, want, d.Action)
	}
	return j.blame(s.Child(want.Name), err)
}

func (j job) decide(s *tree.Stack, want plan.Want) (plan.Decision, error) {
	d, err := plan.Decide(j.tree, s, want)
	if err != nil || d.Action == plan.Keep {
		return d, err
	}
	kind := want.Kind
	if err := j.config.Admit(j.tree.Root().Root, kind); err != nil {
		return d, err
	}
	switch {
	case d.Action == plan.Create && d.Old == nil && j.tree.Len() >= 2*j.config.MaxResources: // replaced ones count until they go
		return d, plan.TooMany(j.config.MaxResources)
	case d.Action != plan.Create && j.op != nil && j.tree.EnvAt(s, want.Revision).Restricted(want.Name, string(d.Action)):
		return d, fmt.Errorf("it needs an %s, and the environment's restricted_actions forbid that", actionNoun[d.Action])
	case kind.Validate != nil && want.ExternalID == "":
		err = kind.Validate(want.Spec, j.tree.Current().Options.Timeout())
	}
	return d, err
}

var actionNoun = map[plan.Action]string{plan.Update: "update", plan.Replace: "update by replacement (replace)"}

// refuse fails a resource before anything was done to it. One that exists stays as it is:
// a fault in the template is no reason to replace it later.
func (j job) refuse(s *tree.Stack, want plan.Want, err error) error {
	if j.stopped() != nil {
		return j.stopped()
	}
	j.changing()
	r := j.tree.Resource(s.ID, want.Name)
	switch {
	case r == nil:
		r = j.newResource(s, want)
		r.Type, r.Requires = want.Type, want.Requires
		fallthrough
	case r.Action == tree.Init:
		j.transition(new(*r), tree.Create, tree.Failed, err.Error())
	default:
		j.tell(r, tree.Status{Action: tree.Update, State: tree.Failed, Reason: err.Error()}, "")
	}
	return j.blame(s.Child(want.Name), err)
}

// blame names the resource that an error came from, unless it has one or is the job's own end.
func (j job) blame(path string, err error) error {
	if _, named := errors.AsType[*plan.Failure](err); err == nil || named || j.cutShort() || errors.Is(err, errCancelled) {
		return err
	}
	return &plan.Failure{Path: path, Err: err}
}

func (j job) newResource(s *tree.Stack, want plan.Want) *tree.Resource {
	return &tree.Resource{
		Key: j.tree.NextKey(), Stack: s.ID, Name: want.Name, Member: s.Group != nil, Revision: want.Revision,
		Token: uuid.New().String(), Created: time.Now(), Action: tree.Init, State: tree.Complete,
	}
}

// create makes a resource, or goes on making it. The one that it replaces keeps running until it is swept.
func (j job) create(s *tree.Stack, want plan.Want, d plan.Decision) (err error) {
	j.changing()
	r := d.Old
	if r == nil || d.Action == plan.Replace {
		r = j.newResource(s, want)
	}
	if d.Action == plan.Replace {
		r.Fed, r.Healing = d.Old.Fed, d.Old.Healing
		j.edit(d.Old, func(old *tree.Resource) { old.Retired = true })
	}
	r = want.Onto(r)
	action, step := tree.Create, want.Kind.Create
	switch {
	case j.adopt != nil:
		if action = tree.Adopt; !want.Nests() {
			step, err = j.takeOver(r, want.Kind)
		}
	case r.External:
		r.ID, step = want.ExternalID, want.Kind.Adopt
	}
	if want.Nests() && r.Nested == "" {
		j.putStack(plan.NewStack(j.tree, s, r, want, uuid.NewV7().String()))
	}
	r = j.transition(r, action, tree.InProgress, stateChanged)
	if want.Nests() {
		return j.nest(r, want, true)
	}
	if err == nil {
		err = j.release(d.Release)
	}
	if err == nil {
		err = j.make(r, want, step)
	}
	if err != nil && j.ctx.Err() == nil {
		err = errors.Join(err, j.reclaim(d.Release...))
	}
	return err
}

// revive takes a retired copy back in the place of the current one.
func (j job) revive(want plan.Want, d plan.Decision) error {
	j.changing()
	if err := j.release(d.Release); err != nil {
		return err
	}
	if err := j.reclaim(d.Revive); err != nil {
		return err
	}
	if d.Old != nil {
		j.edit(d.Old, func(old *tree.Resource) { old.Retired = true })
	}
	r := want.Onto(j.tree.Latest(d.Revive))
	r.Retired = false
	r = j.transition(r, tree.Update, tree.Complete, "the resource that was replaced is back in use")
	if want.Nests() {
		return j.nest(r, want, false)
	}
	return nil
}

// update changes a resource in place. It keeps its old properties on record until the change is made.
func (j job) update(old *tree.Resource, want plan.Want) error {
	j.changing()
	previous := unsettled(old, want.Properties)
	acts := !hot.Equal(previous, want.Properties)
	if acts {
		j.unwatch(old)
	}
	r := new(*j.tree.Latest(old))
	r.Properties, r.Toward = previous, want.Properties
	r = j.transition(r, tree.Update, tree.InProgress, stateChanged)
	in := j.instance(r)
	in.Properties, in.Metadata, in.Previous = want.Properties, want.Metadata, previous
	err := derive(in, want.Kind)
	if err == nil && acts {
		err = j.act(r, in, tree.Update, want.Kind.Update)
	}
	r = j.handled(r, in)
	if err == nil {
		r = want.Onto(r)
		r.Toward, r.Revision = nil, want.Revision
	} else {
		r.Attributes = old.Attributes
	}
	return j.settle(r, err)
}

// unsettled gives the properties that a resource may have now. After an update that was cut short
// that is either set, so where one of them differs from the next, that one counts.
func unsettled(r *tree.Resource, next *hot.Map) *hot.Map {
	previous := r.Properties
	if r.Toward != nil {
		for name := range r.Toward.Merge(next).All() {
			if value := r.Toward.Get(name); !hot.Equal(value, next.Get(name)) {
				previous = previous.With(name, value)
			}
		}
	}
	return previous
}

// restate records what is said about a resource that needs no change.
func (j job) restate(old *tree.Resource, want plan.Want) error {
	r := want.Onto(old)
	in := j.tree.Instance(r)
	if err := derive(in, want.Kind); err != nil {
		return err
	}
	r.Handle = in.Handle
	j.put(r)
	return nil
}
