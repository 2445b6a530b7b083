package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"hearth/engine/fault"
	"hearth/engine/rollout"
	"hearth/engine/store"
	"hearth/engine/tree"
)

// deletedKept is how many deleted stacks are remembered, with their events.
const deletedKept = 100

type stackName struct{ project, name string }

// registry finds owners.
type registry struct {
	mu sync.RWMutex
	// byID has nested stacks too. byName has the root stacks that are not deleted, and those about to be created.
	byID       map[string]*rollout.Owner
	byName     map[stackName]*rollout.Owner
	byNumber   map[int64]*rollout.Owner
	deleted    []*tree.Tree
	lastNumber int64
	closed     bool
	changed    chan struct{}
	purging    sync.WaitGroup
	// rehearsals holds the settings of each rehearsal, by its id.
	rehearsals sync.Map
}

func (r *registry) init() {
	r.byID, r.byName, r.byNumber = map[string]*rollout.Owner{}, map[stackName]*rollout.Owner{}, map[int64]*rollout.Owner{}
	r.changed = make(chan struct{})
}

func nameOf(root *tree.Stack) stackName { return stackName{root.Root.Project, root.Name} }

// register adds a tree that was loaded.
func (r *registry) register(owner *rollout.Owner, t *tree.Tree) {
	root := t.Root()
	r.byNumber[t.Number], r.lastNumber = owner, max(r.lastNumber, t.Number)
	for s := range t.Stacks() {
		r.byID[s.ID] = owner
	}
	if root.Root.Deleted.IsZero() {
		r.byName[nameOf(root)] = owner
	} else {
		r.deleted = append(r.deleted, t)
	}
	if root.Root.Rehearsal != nil {
		r.rehearsals.Store(root.ID, root.Root.Rehearsal)
	}
}

// reserve makes the owner of a new stack, if its name is free.
func (r *registry) reserve(root *tree.Stack, own func(number int64) *rollout.Owner) (*rollout.Owner, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil, fault.New(fault.Unavailable, "hearth is stopping")
	}
	if r.byName[nameOf(root)] != nil {
		return nil, exists(root.Name)
	}
	r.lastNumber++
	owner := own(r.lastNumber)
	r.byName[nameOf(root)], r.byNumber[r.lastNumber] = owner, owner
	return owner, nil
}

func exists(name string) error {
	return fault.New(fault.Conflict, "a stack named %s already exists", name).Named("StackExists")
}

// unreserve gives back the name of a stack that was never stored.
func (r *registry) unreserve(root *tree.Stack, owner *rollout.Owner) {
	owner.Close()
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.byName, nameOf(root))
	delete(r.byNumber, owner.Snapshot().Tree.Number)
	r.rehearsals.Delete(root.ID)
}

func (r *registry) all() []*rollout.Owner {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.Collect(maps.Values(r.byNumber))
}

func (r *registry) shut() []*rollout.Owner {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	return r.all()
}

// committed keeps the registry up with a commit, and sends its webhooks. publish makes the snapshot visible.
func (e *Engine) committed(owner *rollout.Owner, t *tree.Tree, changes *store.Changes, publish func()) {
	before, root := owner.Snapshot().Tree, t.Root()
	e.mu.Lock()
	for _, s := range changes.Stacks {
		if s != nil {
			e.byID[s.ID] = owner
		}
	}
	for _, id := range changes.Dropped {
		delete(e.byID, id)
	}
	publish()
	if old := before.Root(); old == nil || old.Status != root.Status {
		close(e.changed)
		e.changed = make(chan struct{})
	}
	if !root.Root.Deleted.IsZero() && e.byName[nameOf(root)] == owner {
		delete(e.byName, nameOf(root))
		e.remember(t)
	}
	e.mu.Unlock()
	e.sendWebhooks(t, changes.Events)
}

// remember keeps a deleted stack, and purges the oldest to make room.
func (e *Engine) remember(t *tree.Tree) {
	for e.deleted = append(e.deleted, t); len(e.deleted) > deletedKept && !e.closed; e.deleted = e.deleted[1:] {
		oldest := e.deleted[0]
		owner := e.byNumber[oldest.Number]
		delete(e.byID, oldest.Root().ID)
		delete(e.byNumber, oldest.Number)
		e.rehearsals.Delete(oldest.Root().ID)
		e.deleted[0] = nil
		e.purging.Go(func() {
			owner.Close()
			if err := e.config.Store.Purge(oldest.Number); err != nil {
				e.config.Logger.Warn("cannot purge a deleted stack", "stack", oldest.Root().Name, "error", err)
			}
		})
	}
}

// Changed is closed when any root stack next comes, goes or changes status.
func (e *Engine) Changed() <-chan struct{} {
	e.mu.RLock()
	defer e.mu.RUnlock()
	return e.changed
}

// Stack is one stack, root or nested, in a snapshot of its tree. Commands take one, and act on the live stack.
type Stack struct {
	*tree.Stack

	Tree *tree.Tree
	// Version grows with each commit to the tree.
	Version uint64

	owner *rollout.Owner
}

// Nested gives another stack of the same snapshot by id.
func (s Stack) Nested(id string) (Stack, bool) {
	s.Stack = s.Tree.Stack(id)
	return s, s.Stack != nil
}

// rootOf gives an owner's root stack. That has no record until its first commit.
func rootOf(owner *rollout.Owner) Stack {
	snapshot := owner.Snapshot()
	return Stack{snapshot.Tree.Root(), snapshot.Tree, snapshot.Version, owner}
}

// Find finds a stack of a project by name or id. A deleted root stack is found by id only.
func (e *Engine) Find(project, nameOrID string) (Stack, error) {
	e.mu.RLock()
	byID, byName := e.byID[nameOrID], e.byName[stackName{project, nameOrID}]
	e.mu.RUnlock()
	if byID != nil {
		if s, found := rootOf(byID).Nested(nameOrID); found && s.Tree.Root().Root.Project == project {
			return s, nil
		}
	}
	if byName != nil {
		if s := rootOf(byName); s.Stack != nil {
			return s, nil
		}
	}
	if s, found := e.findNested(project, nameOrID); found {
		return s, nil
	}
	return Stack{}, fault.New(fault.NotFound, "there is no stack %q", nameOrID)
}

// findNested looks for a nested stack by name, which begins with its root's and a hyphen.
func (e *Engine) findNested(project, name string) (Stack, bool) {
	for end := strings.LastIndex(name, "-"); end > 0; end = strings.LastIndex(name[:end], "-") {
		e.mu.RLock()
		owner := e.byName[stackName{project, name[:end]}]
		e.mu.RUnlock()
		if owner == nil {
			continue
		}
		root := rootOf(owner)
		for s := range root.Tree.Stacks() {
			if s.Name == name {
				return root.Nested(s.ID)
			}
		}
	}
	return Stack{}, false
}

// List gives a project's root stacks, newest first. The project "" stands for all.
func (e *Engine) List(project string, deletedToo bool) []Stack {
	var stacks []Stack
	for _, owner := range e.all() {
		if s := rootOf(owner); s.Stack != nil && (project == "" || s.Root.Project == project) && (deletedToo || s.Root.Deleted.IsZero()) {
			stacks = append(stacks, s)
		}
	}
	slices.SortFunc(stacks, func(a, b Stack) int { return cmp.Compare(b.Tree.Number, a.Tree.Number) })
	return stacks
}
