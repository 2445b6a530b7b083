package rollout

import (
	"fmt"
	"maps"
	"time"

	"hearth/engine/resource"
	"hearth/engine/tree"
)

const (
	guardInterval = 250 * time.Millisecond
	// tellingErrors is how many errors are enough to judge by before the watch is over.
	tellingErrors = 10
)

// guard watches the members of the last batch, if the roll is at that point, and has the operation
// rolled back when too many of their answers are errors.
func (r *roll) guard() error {
	g := r.state()
	if g.Roll.Phase != tree.Guarding || len(g.Roll.Done) == 0 {
		return nil
	}
	batch, limit := g.Roll.Done[len(g.Roll.Done)-1], g.Spec.Settings.Guard.MaxErrorRate
	// The whole watch starts over after a restart: what happened in between was not seen.
	end := time.Now().Add(r.shortened(g.Spec.Settings.Guard.Watch))
	r.editRoll(r.id, func(progress *tree.Roll) { progress.Until = end })
	between := r.job
	between.inMember = false
	// Members changed in place have counters from before. New ones are judged from their first answer.
	first := r.counters(batch.Update)
	seen := map[string]resource.Usage{}
	for over := false; !over; {
		if err := between.doze(time.After(min(guardInterval, time.Until(end)))); err != nil {
			return err
		}
		over = !time.Now().Before(end)
		// one that dies keeps its errors
		maps.Copy(seen, r.counters(broughtUp(batch)))
		var requests, failed int64
		for id, usage := range seen {
			requests, failed = requests+usage.Requests-first[id].Requests, failed+usage.Errors-first[id].Errors
		}
		if float64(failed) > limit*float64(requests) && (over || failed >= tellingErrors) {
			reason := fmt.Sprintf("Rolled back by the guard of %s: %d of its new members' %d answers were errors (%.1f%%; the limit is %g%%)",
				r.stack().Path, failed, requests, 100*float64(failed)/float64(requests), 100*limit)
			r.notice(r.tree.Holder(r.stack()), reason, "")
			if r.stopped() == nil {
				r.cancel(tree.Cancel{Actor: "guard", Reason: reason, Rollback: true})
			}
			return between.stopped()
		}
	}
	r.editRoll(r.id, func(progress *tree.Roll) {
		progress.Phase, progress.Until = tree.Pausing, time.Now().Add(r.shortened(batch.Pause))
	})
	return nil
}

// counters reads the counters of everything in the named members, by token.
func (r *roll) counters(names []string) map[string]resource.Usage {
	t, counters := r.tree.Copy(), map[string]resource.Usage{}
	r.wait(func() {
		for _, name := range names {
			member := t.Resource(r.id, name)
			if member == nil {
				continue
			}
			for part := range t.Within(member) {
				if part.Nested != "" {
					continue
				}
				if usage, counted := Usage(r.ctx, t, part); counted {
					counters[part.Token] = usage
				}
			}
		}
	})
	return counters
}
