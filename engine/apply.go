package engine

import (
	"bufio"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"

	"hearth/engine/fault"
	"hearth/engine/hot"
	"hearth/engine/plan"
	"hearth/engine/rollout"
	"hearth/engine/tree"
)

// proposal is a request that has passed the checks which do not depend on the stack's state.
type proposal struct {
	Request

	of       target
	change   rollout.Change
	warnings hot.Problems
}

func (e *Engine) propose(ctx context.Context, r Request) (*proposal, error) {
	of, err := e.targetOf(r)
	switch {
	case err != nil:
		return nil, err
	case of.isNew && !validName.MatchString(r.Name):
		return nil, fault.New(fault.Invalid, "%.300q cannot be a stack's name: it must start with a letter, go on with letters, "+
			"digits, \"_\", \"-\" and \".\", and have at most 255 characters", r.Name).Named("StackValidationFailed")
	case r.Options.TimeoutMinutes < 0:
		return nil, fault.New(fault.Invalid, "the timeout must not be negative")
	}
	if _, err := e.Find(r.Project, r.Name); of.isNew && err == nil {
		return nil, exists(r.Name)
	}
	loaded, problems, err := e.examine(ctx, r, of, checking{fetch: true, admit: true, lookUp: true})
	if err = cmp.Or(err, problems.Err()); err != nil {
		return nil, err
	}
	for _, sink := range loaded.Bundle.Env.EventSinks {
		if err := e.outbound.Allowed(sink); err != nil {
			return nil, fault.New(fault.Invalid, "event_sinks: %v", err)
		}
	}
	p := &proposal{Request: r, of: of, warnings: problems}
	p.change = rollout.Change{Actor: r.Actor, Revision: loaded, Renew: r.Renew, Force: r.Force, Rehearsal: r.Rehearsal}
	if of.isNew {
		p.change.Root = of.Stack.Stack
	}
	return p, nil
}

// stage puts a proposal in a copy of its stack's tree, unless the stack as it is rules the proposal out.
func (e *Engine) stage(t *tree.Tree, p *proposal) (plan.Options, error) {
	options := plan.Options{MaxResources: e.config.MaxResources, MaxDepth: e.config.MaxDepth}
	root := t.Root()
	if root != nil && p.Base != 0 && p.Base != root.Revision {
		return options, fault.New(fault.Conflict, "the stack has changed: it is at revision %d, and this change started from %d",
			root.Revision, p.Base).Named(fault.StalePlan)
	}
	if err := checkRenew(t, p.Renew); err != nil {
		return options, err
	}
	op, err := rollout.Stage(t, p.change)
	if err != nil {
		return options, err
	}
	emptied := t.Emptied()
	t.Operation, options.Renew = &op, op.Renew
	scope, err := t.Scope(t.Root())
	if root != nil && !emptied && err == nil {
		if before, unbound := t.Scope(root); unbound == nil {
			err = scope.CheckImmutable(before.Parameters).Err()
		}
	}
	return options, err
}

func checkRenew(t *tree.Tree, renew *tree.Renew) error {
	if renew == nil {
		return nil
	}
	var group *tree.Resource
	if t.Root() != nil {
		group = t.At(renew.Group)
	}
	if group == nil || t.Kind(group).Group == nil {
		return fault.New(fault.NotFound, "the stack has no group %q", renew.Group)
	}
	for _, name := range renew.Members {
		if t.Resource(group.Nested, name) == nil {
			return fault.New(fault.Invalid, "group %s has no member %q", renew.Group, name)
		}
	}
	return nil
}

// Preview is a plan, and the stack as the plan would leave it (ids that do not exist yet are tree.Planned).
type Preview struct {
	*plan.Plan

	After    Stack
	Warnings hot.Problems
}

// Plan previews a create or an update. It changes nothing.
func (e *Engine) Plan(ctx context.Context, r Request) (*Preview, error) {
	p, err := e.propose(ctx, r)
	if err != nil {
		return nil, err
	}
	t := tree.New(0, p.of.catalog)
	if !p.of.isNew {
		t = rootOf(p.of.owner).Tree.Copy()
	}
	planned, err := e.preview(t, p)
	if err != nil {
		return nil, err
	}
	return &Preview{planned, Stack{Stack: t.Root(), Tree: t}, p.warnings}, nil
}

func (e *Engine) preview(t *tree.Tree, p *proposal) (*plan.Plan, error) {
	// The id is keyed, since what it sums up has secrets. A stack that does not exist has no key yet.
	digest := hmac.New(sha256.New, nil)
	if root := t.Root(); root != nil {
		digest = hmac.New(sha256.New, root.Root.Secret)
		fmt.Fprintln(digest, root.Revision)
	}
	options, err := e.stage(t, p)
	if err != nil {
		return nil, err
	}
	planned, err := plan.Preview(t, options)
	if err != nil {
		return nil, asProblem(err)
	}
	revision := p.change.Revision
	err = json.MarshalWrite(digest, []any{revision.Source, revision.Options, p.Renew, planned.Groups},
		json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	buffered := bufio.NewWriter(digest)
	sumChanges(buffered, planned.Changes)
	err = cmp.Or(err, buffered.Flush())
	planned.ID = hex.EncodeToString(digest.Sum(nil)[:16])
	return planned, err
}

func sumChanges(digest *bufio.Writer, changes []plan.Change) {
	for _, c := range changes {
		if c.Action != plan.Keep {
			for _, part := range [...]string{c.Path, "\x00", string(c.Action), "\x00"} {
				_, _ = digest.WriteString(part) // Flush gives any error
			}
			sumChanges(digest, c.Inside)
		}
	}
}

// asProblem makes a planner's error one that points at the template.
func asProblem(err error) error {
	if failure, named := errors.AsType[*plan.Failure](err); named {
		return hot.Problems{{Position: failure.At, Message: failure.Error()}}
	}
	return err
}

// admitChange is the owner's last word on a proposal, given a copy of its tree in its own turn.
func (e *Engine) admitChange(t *tree.Tree, p *proposal) error {
	if p.Plan != "" {
		planned, err := e.preview(t, p)
		if err == nil && planned.ID != p.Plan {
			err = fault.New(fault.Conflict, "the stack has changed since the preview, and the plan with it; preview again").Named(fault.StalePlan)
		}
		return err
	}
	options, err := e.stage(t, p)
	if err == nil {
		_, err = plan.Outline(t, options)
	}
	return asProblem(err)
}

// Apply starts a create or an update. It returns once the operation is stored as in progress.
func (e *Engine) Apply(ctx context.Context, r Request) (Stack, error) {
	p, err := e.propose(ctx, r)
	if err != nil {
		return Stack{}, err
	}
	if !p.of.isNew {
		return e.apply(ctx, p.of.owner, p)
	}
	if r.Adopt != nil {
		e.adopting.Lock()
		defer e.adopting.Unlock()
		if err := e.checkUnowned(r); err != nil {
			return Stack{}, err
		}
	}
	return e.create(ctx, p, nil)
}

// create makes a new stack. With an original, it starts as a copy of that one.
func (e *Engine) create(ctx context.Context, p *proposal, original *tree.Tree) (Stack, error) {
	root := p.of.Stack.Stack
	owner, err := e.reserve(root, func(number int64) *rollout.Owner { return rollout.New(&e.owners, tree.New(number, p.of.catalog), 0) })
	if err != nil {
		return Stack{}, err
	}
	var s Stack
	if original != nil {
		p.change.From = tree.New(owner.Snapshot().Tree.Number, p.of.catalog)
		err = copyTree(p.change.From, original, root)
	}
	if err == nil {
		s, err = e.apply(ctx, owner, p)
	}
	if err != nil && s.Stack == nil {
		e.unreserve(root, owner)
	}
	return s, err
}

func (e *Engine) apply(ctx context.Context, owner *rollout.Owner, p *proposal) (Stack, error) {
	p.change.Admit = func(t *tree.Tree) error {
		err := e.admitChange(t, p)
		if err == nil && p.Rehearsal != nil {
			e.rehearsals.Store(p.of.ID, p.Rehearsal)
		}
		return err
	}
	err := owner.Apply(ctx, p.change)
	return rootOf(owner), err
}

// checkUnowned refuses to adopt resources that a stack still has, since either stack could then delete them.
func (e *Engine) checkUnowned(r Request) error {
	tokens, err := rollout.Tokens(r.Adopt)
	if err != nil {
		return fault.New(fault.Invalid, "adopt_stack_data: %v", err)
	}
	slices.Sort(tokens)
	for _, s := range e.List("", false) {
		var held []string
		if s.Is(tree.Adopt, tree.InProgress) {
			held, _ = rollout.Tokens(s.Tree.Current().Adopt) // these were read when that stack was accepted
		}
		for resource := range s.Tree.All() {
			if s.Tree.Kind(resource).Outside {
				held = append(held, resource.Token)
			}
		}
		for _, token := range held {
			if _, taken := slices.BinarySearch(tokens, token); taken {
				return fault.New(fault.Conflict, "the resources in adopt_stack_data still belong to a stack; abandon that one first")
			}
		}
	}
	return nil
}

// OutOfDate lists the resources outside groups' members whose properties would change at the next update.
func (e *Engine) OutOfDate(s Stack) []plan.Change {
	if s.Tree.Emptied() || s.Tree.Root().State == tree.InProgress {
		return nil
	}
	return plan.Stale(s.Tree, s.Tree.Root())
}
