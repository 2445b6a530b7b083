package rollout

import (
	"context"
	"time"

	"hearth/engine/store"
	"hearth/engine/tree"
)

const (
	// rowsPerCommit is how many rows may gather before tasks wait for the writer to take them.
	rowsPerCommit = 4000
	// A tree keeps at least eventsKept events, and eventsPerResource for each of its resources.
	eventsKept, eventsPerResource = 5000, 10
	// historyKept is how many operations and revisions a tree keeps.
	historyKept = 100
)

// journal gathers what tasks change until it is committed.
type journal struct {
	pending *store.Changes
	places  []tree.Place
	// next is the commit that the pending changes will be part of, and last the one before it.
	next, last *commit
	writing    bool
	expiredAt  int64
}

type commit struct {
	taken, done chan struct{}
	err         error
}

func (j *journal) open(number int64) {
	j.pending, j.places = store.NewChanges(number), nil
	j.last, j.next = j.next, &commit{taken: make(chan struct{}), done: make(chan struct{})}
}

// changes gives the pending changes, and sees that they will be written.
func (l *life) changes() *store.Changes {
	if !l.writing && l.alive.Err() == nil {
		l.writing = true
		l.tasks.Go(l.write)
	}
	return l.pending
}

// write commits until nothing is pending. It gets the lock only while every task waits,
// so each commit holds a tree that the tasks can resume from.
func (l *life) write() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.pending.Len() > 0 && l.alive.Err() == nil {
		l.expireEvents()
		changes, places, snapshot, c := l.pending, l.places, l.tree.Copy(), l.next
		l.open(l.tree.Number)
		close(c.taken)
		l.mu.Unlock()
		if c.err = l.config.Commit(changes); c.err == nil {
			l.config.Committed(l.Owner, snapshot, changes, func() { l.feed.publish(snapshot, places) })
		}
		l.mu.Lock()
		if c.err != nil {
			l.fail(c.err)
		} else {
			l.failures = 0
		}
		close(c.done)
	}
	l.writing = false
}

func (l *life) expireEvents() {
	if kept := int64(eventsKept + eventsPerResource*l.tree.Len()); l.lastEvent-l.expiredAt > eventsKept/5 {
		l.pending.Expired.Events, l.expiredAt = l.lastEvent-kept, l.lastEvent
	}
}

// commit waits until all changes so far are durable. It does not heed the job's context:
// the caller must know whether they are.
func (j job) commit() error {
	c := j.last
	if j.pending.Len() > 0 {
		c = j.next
	}
	if c == nil {
		return nil
	}
	stored := false
	j.wait(func() {
		select {
		case <-c.taken:
		case <-j.alive.Done():
		}
	})
	select {
	case <-c.taken:
		j.wait(func() { <-c.done })
		stored = c.err == nil
	default:
	}
	if !stored {
		return context.Cause(j.alive)
	}
	return nil
}

// breathe lets the writer take a full transaction. Other tasks and commands get their turn with it.
func (j job) breathe() {
	if j.pending.Len() >= rowsPerCommit {
		taken := j.next.taken
		j.mu.Unlock()
		select {
		case <-taken:
		case <-j.alive.Done():
		}
		j.mu.Lock()
	}
}

func (l *life) put(r *tree.Resource) *tree.Resource {
	l.tree.Put(r)
	l.changes().Resources[r.Key] = r
	l.touched(r)
	return r
}

func (l *life) drop(r *tree.Resource) {
	l.tree.Drop(r)
	l.changes().Resources[r.Key] = nil
	l.touched(r)
}

func (l *life) touched(r *tree.Resource) {
	if n := len(l.places); n == 0 || l.places[n-1] != r.Place() {
		l.places = append(l.places, r.Place())
	}
}

// edit changes the present record of a resource, which must still exist.
func (l *life) edit(r *tree.Resource, change func(r *tree.Resource)) *tree.Resource {
	next := *l.tree.Latest(r)
	change(&next)
	return l.put(&next)
}

func (l *life) putStack(s *tree.Stack) *tree.Stack {
	l.tree.PutStack(s)
	l.changes().Stacks[s.Key] = s
	return s
}

func (l *life) editStack(id string, change func(s *tree.Stack)) *tree.Stack {
	next := *l.tree.Stack(id)
	change(&next)
	return l.putStack(&next)
}

func (l *life) editGroup(id string, change func(g *tree.Group)) *tree.Stack {
	return l.editStack(id, func(s *tree.Stack) {
		s.Group = new(*s.Group)
		change(s.Group)
	})
}

func (l *life) editRoot(change func(r *tree.Root)) {
	l.editStack(l.tree.Root().ID, func(s *tree.Stack) {
		s.Root = new(*s.Root)
		change(s.Root)
	})
}

func (l *life) putOperation(op *tree.Operation) {
	l.tree.Operation = op
	l.changes().Operations[op.Number] = op
}

func (l *life) editOperation(change func(op *tree.Operation)) {
	next := *l.tree.Operation
	change(&next)
	l.putOperation(&next)
}

func (l *life) record(s *tree.Stack, e tree.Event) {
	l.lastEvent++
	e.Key, e.Time, e.StackID, e.StackName, e.StackPath = l.lastEvent, time.Now(), s.ID, s.Name, s.Path
	changes := l.changes()
	changes.Events = append(changes.Events, e)
}

// tell records an event about a resource.
func (l *life) tell(r *tree.Resource, status tree.Status, data string) {
	id := r.ID
	if nested := r.Nested; id == "" && nested != "" && status.Is(tree.Create, tree.InProgress) {
		id = l.tree.Stack(nested).Name // as in Heat; clients label the events of nested stacks by it
	}
	l.record(l.tree.Stack(r.Stack), tree.Event{Status: status, Resource: r.Name, Type: r.Type, PhysicalID: id, Data: data})
}

// notice records an event that leaves the resource's status as it is.
func (l *life) notice(r *tree.Resource, reason, data string) {
	l.tell(r, tree.Status{Action: r.Action, State: r.State, Reason: reason}, data)
}

// stateChanged is Heat's reason for an ordinary change of a resource's status.
const stateChanged = "state changed"

// transition gives a record, which the caller owns, a new status, and stores it with its event.
func (l *life) transition(r *tree.Resource, action tree.Action, state tree.State, reason string) *tree.Resource {
	if again := r.Is(action, state) && state == tree.InProgress; !again {
		if r.Status = (tree.Status{Action: action, State: state, Reason: reason}); action != tree.Create && action != tree.Adopt {
			r.Updated = time.Now()
		}
		l.tell(r, r.Status, "")
	}
	return l.put(r)
}

// setStatus is transition for the present record of a resource.
func (l *life) setStatus(r *tree.Resource, action tree.Action, state tree.State, reason string) *tree.Resource {
	return l.transition(new(*l.tree.Latest(r)), action, state, reason)
}

// setStackStatus gives a stack a new status. Without a reason it has Heat's, which clients match.
func (l *life) setStackStatus(id string, action tree.Action, state tree.State, reason string) *tree.Stack {
	if reason == "" {
		if reason = "Stack " + string(action) + " started"; state == tree.Complete {
			reason = "Stack " + string(action) + " completed successfully"
		}
	}
	s := l.editStack(id, func(s *tree.Stack) {
		if s.Status = (tree.Status{Action: action, State: state, Reason: reason}); action != tree.Create && action != tree.Adopt {
			s.Updated = time.Now()
		}
	})
	l.tellStack(s, s.Status)
	return s
}

func (l *life) tellStack(s *tree.Stack, status tree.Status) {
	l.record(s, tree.Event{Status: status, Resource: s.Name, Type: tree.StackType, PhysicalID: s.ID})
}
