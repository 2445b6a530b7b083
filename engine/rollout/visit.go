package rollout

import (
	"errors"
	"slices"

	"hearth/engine/resource"
	"hearth/engine/tree"
)

// visit suspends, resumes or checks a stack's resources.
func (j job) visit(s *tree.Stack) error {
	if c := j.crews[s.ID]; c != nil {
		if err := j.until(c.idle); err != nil {
			return err
		}
	}
	resources := slices.Collect(j.tree.From(s.ID, ""))
	switch j.op.action {
	case tree.Suspend:
		return j.inReverse(resources, job.visitOne)
	case tree.Check:
		return j.each(len(resources), func(j job, i int) error { return j.visitOne(resources[i]) })
	default:
	}
	index := map[string][]int{}
	for i, r := range resources {
		index[r.Name] = append(index[r.Name], i)
	}
	required := func(i int) (items []int) {
		for _, name := range resources[i].Requires {
			items = append(items, index[name]...)
		}
		return items
	}
	return j.inOrder(len(resources), required, func(j job, i int) error { return j.visitOne(resources[i]) })
}

func (j job) visitOne(r *tree.Resource) error {
	if err := j.proceed(); err != nil {
		return err
	}
	release, err := j.claim(r.Stack, r.Name)
	if err != nil {
		return err
	}
	defer release()
	if r = j.tree.Latest(r); r == nil || r.Action == tree.Init || r.Released {
		return nil
	}
	action, path := j.op.action, j.tree.Path(r)
	if !due(r, action) {
		if action == tree.Check && !r.Retired {
			return j.blame(path, errors.New("it is "+r.Label()))
		}
		if s := j.tree.Stack(r.Nested); s != nil && action != tree.Check {
			return j.visit(s) // what has not failed inside it still runs
		}
		return nil
	}
	if s := j.tree.Stack(r.Nested); s != nil {
		j.setStatus(r, action, tree.InProgress, stateChanged)
		err = j.visit(j.setStackStatus(s.ID, action, tree.InProgress, ""))
		j.settleStack(s.ID, action, err)
		return j.blame(path, j.settle(new(*j.tree.Latest(r)), err))
	}
	return j.blame(path, j.visitLeaf(r))
}

// due reports whether an action applies to a resource in the state that it is in.
func due(r *tree.Resource, action tree.Action) bool {
	switch action {
	case tree.Suspend:
		return r.Running() || (r.Action == tree.Suspend && r.State != tree.Complete) || r.Action == tree.Resume
	case tree.Resume:
		return r.Action == tree.Suspend || (r.Action == tree.Resume && r.State != tree.Complete)
	default:
		return r.Running() || r.Action == tree.Check
	}
}

func (j job) visitLeaf(r *tree.Resource) error {
	action, kind := j.op.action, j.tree.Kind(r)
	step := map[tree.Action]resource.Step{tree.Suspend: kind.Suspend, tree.Resume: kind.Resume, tree.Check: kind.Check}[action]
	if r.External && action != tree.Check {
		step = nil
	}
	j.unwatch(r)
	if action == tree.Check {
		// It goes on serving, so its record does not say that it is in progress.
		j.tell(r, tree.Status{Action: action, State: tree.InProgress, Reason: stateChanged}, "")
	} else {
		j.setStatus(r, action, tree.InProgress, stateChanged)
	}
	err := j.call(r, action, step)
	if r = j.tree.Latest(r); action == tree.Check && err != nil {
		if j.ctx.Err() == nil && r.Running() {
			j.died(r, err)
		}
		j.watch(j.tree.Latest(r))
		return err
	}
	r = new(*r)
	r.Action = action
	return j.settle(r, err)
}
