package heatapi

import (
	"cmp"
	"slices"
	"time"

	"hearth/engine/plan"
	"hearth/engine/tree"
)

// Operation is one action on a stack, as the API gives it.
type Operation struct {
	Number   int       `json:"number"`
	Action   string    `json:"action"`
	Status   string    `json:"status"`
	Reason   string    `json:"status_reason"`
	Actor    string    `json:"actor"`
	Revision int       `json:"revision"`
	Started  time.Time `json:"started"`
	Ended    time.Time `json:"ended,omitzero"`
	Paused   bool      `json:"paused"`
	// Cause is the first failure.
	Cause *Cause `json:"cause,omitzero"`
	// Groups holds the batches that have been carried out.
	Groups []plan.Group `json:"groups"`
	// Rolls tells where each group stands while the operation runs.
	Rolls []Roll `json:"rolls,omitzero"`
}

// Cause is the root cause of a failure.
type Cause struct {
	Path    string `json:"path"`
	Message string `json:"message"`
	// At is the resource's place in a template, as file:line:column.
	At string `json:"at,omitzero"`
}

// Roll is where a running operation stands in one group.
type Roll struct {
	Path  string     `json:"path"`
	Phase tree.Phase `json:"phase"`
	// Finished and Remaining count batches.
	Finished  int       `json:"finished"`
	Remaining int       `json:"remaining"`
	Until     time.Time `json:"until,omitzero"`
	Size      int       `json:"size"`
}

func listOperations(c *call) error {
	const usual = 100
	limit, withBatches := c.query.count("limit", usual), c.query.flag("with_batches", true)
	if c.query.err != nil || limit == 0 {
		return cmp.Or(c.query.err, badRequest("limit must be at least 1"))
	}
	records, err := c.engine.Operations(c.Request().Context(), c.root(), limit, withBatches)
	if err != nil {
		return err
	}
	operations := make([]Operation, len(records))
	for i, r := range records {
		operations[i] = Operation{
			Number: r.Number, Action: string(r.Action), Status: r.Label(), Reason: r.Reason, Actor: r.Actor, Revision: r.Revision,
			Started: r.Started.UTC(), Ended: r.Ended.UTC(), Paused: r.Paused, Groups: r.Groups,
		}
		if r.Cause != nil {
			operations[i].Cause = &Cause{r.Cause.Path, r.Cause.Message, r.Cause.At.Where()}
		}
		if r.State == tree.InProgress {
			operations[i].Rolls = rollsOf(c.stack.Tree, &r.Operation)
		}
	}
	return c.ok(object{"operations": operations})
}

func rollsOf(t *tree.Tree, operation *tree.Operation) (rolls []Roll) {
	for s := range t.Stacks() {
		if s.Group == nil || s.Group.Roll == nil || s.Group.Roll.Operation != operation.Number {
			continue
		}
		roll := s.Group.Roll
		remaining := len(roll.Ahead)
		if roll.Current != nil {
			remaining++
		}
		phase := roll.Phase
		// A roll that has been told to go on may not have woken yet.
		if (phase == tree.Held && roll.Approved >= roll.Finished) || (phase == tree.Paused && !operation.Paused) {
			phase = tree.Working
		}
		rolls = append(rolls, Roll{s.Path, phase, roll.Finished, remaining, roll.Until.UTC(), s.Group.Size})
	}
	slices.SortFunc(rolls, func(a, b Roll) int { return cmp.Compare(a.Path, b.Path) })
	return rolls
}

func listRevisions(c *call) error {
	root := c.root()
	revisions, err := c.engine.Revisions(c.Request().Context(), root)
	if err != nil {
		return err
	}
	answers := make([]object, len(revisions))
	for i, r := range revisions {
		answers[i] = object{"number": r.Number, "actor": r.Actor, "created": r.Created.UTC(), "current": r.Number == root.Revision}
	}
	return c.ok(object{"revisions": answers})
}
