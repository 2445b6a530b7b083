package engine

import (
	"context"
	"fmt"
	"strings"

	"hearth/engine/fault"
	"hearth/engine/plan"
	"hearth/engine/resource"
	"hearth/engine/rollout"
	"hearth/engine/store"
	"hearth/engine/tree"
)

// Events pages through a stack's events.
func (e *Engine) Events(ctx context.Context, s Stack, q store.EventQuery) ([]tree.Event, error) {
	return e.config.Store.Events(ctx, s.Tree, s.Stack, q)
}

// Record is an operation with the batches that it has carried out.
type Record struct {
	tree.Operation

	Groups []plan.Group // Path, Certain and Batches only
}

// Operations lists a root stack's newest operations; withBatches fills in their Groups.
func (e *Engine) Operations(ctx context.Context, s Stack, limit int, withBatches bool) ([]Record, error) {
	operations, err := e.config.Store.Operations(ctx, s.Tree.Number, limit)
	records := make([]Record, len(operations))
	for i := 0; i < len(operations) && err == nil; i++ {
		if records[i] = (Record{operations[i], []plan.Group{}}); withBatches {
			var carried []tree.Carried
			carried, err = e.config.Store.Carried(ctx, s.Tree.Number, operations[i].Number)
			records[i].Groups = byGroup(carried)
		}
	}
	return records, err
}

func byGroup(carried []tree.Carried) []plan.Group {
	groups, index := []plan.Group{}, map[string]int{}
	for _, c := range carried {
		i, seen := index[c.Path]
		if !seen {
			i, groups = len(groups), append(groups, plan.Group{Path: c.Path, Certain: true})
			index[c.Path] = i
		}
		groups[i].Batches = append(groups[i].Batches, c.Batch)
	}
	return groups
}

// Revisions lists a root stack's revisions, newest first, without their sources.
func (e *Engine) Revisions(ctx context.Context, s Stack) ([]tree.Revision, error) {
	return e.config.Store.Revisions(ctx, s.Tree.Number)
}

// Revision reads one revision.
func (e *Engine) Revision(ctx context.Context, s Stack, number int) (*tree.Revision, error) {
	revision, err := e.config.Store.Revision(ctx, s.Tree.Number, number)
	if revision == nil && err == nil {
		err = fault.New(fault.NotFound, "stack %s has no revision %d", s.Name, number)
	}
	return revision, err
}

// Update is a newer snapshot and what changed on the way to it.
type Update struct {
	// Stack is the root. Once it is deleted, Root.Deleted is set.
	Stack

	// Changed holds the places of the resources that changed, came or went; a place may repeat.
	Changed []tree.Place
	// Everything is true when the watcher is too far behind to be told what changed.
	Everything bool
}

// Watch waits until s's tree is past s.Version. A watcher costs the engine nothing, however slow it is.
func (e *Engine) Watch(ctx context.Context, s Stack) (Update, error) {
	newest, places, known, err := s.owner.Watch(ctx, s.Version)
	return Update{Stack{newest.Tree.Root(), newest.Tree, newest.Version, s.owner}, places, !known}, err
}

// Usage sums the counters of a resource and all that is nested in it. ok is false when none has any.
func (e *Engine) Usage(ctx context.Context, s Stack, r *tree.Resource) (usage resource.Usage, ok bool) {
	return rollout.Usage(ctx, s.Tree, r)
}

// Log gives at most limit bytes from the end of the log of each process in a resource. It is for admins.
func (e *Engine) Log(s Stack, r *tree.Resource, limit int) (string, error) {
	var logs []string
	for part := range s.Tree.Within(r) {
		read := s.Tree.Kind(part).Log
		if read == nil {
			continue
		}
		log, err := read(s.Tree.Instance(part), limit)
		if err != nil {
			return "", err
		}
		if part != r {
			log = fmt.Sprintf("==> %s <==\n%s", s.Tree.Path(part), log)
		}
		logs = append(logs, log)
	}
	return strings.Join(logs, "\n"), nil
}
