package scaling

import "iter"

// Policy says how a group changes its members.
type Policy struct {
	MaxBatchSize int     `json:"max_batch_size"`
	MinInService int     `json:"min_in_service"`
	Pause        float64 `json:"pause_time"` // seconds
}

// Step is one batch in numbers: the group's size afterwards, and how many members may get the new definition.
type Step struct{ Size, Updates int }

// Next is the batch for a group of current members, of which done count as up to date.
// With 4 members, a batch of 2 and a minimum of 3 the group swells to 5, so that 3 are left alone.
func (p Policy) Next(target, current, done int) Step {
	updates := min(p.MaxBatchSize, max(target-done, 0))
	serving := min(p.MinInService, target, current)
	return Step{updates + max(min(current, target-updates), serving), updates}
}

// Steps is Heat's sequence of batches, from done members on; Heat starts at 0. An indexed group does not count
// its spares as done, because their names are the ones that go. Other groups do: their spares stay and older members go.
func (p Policy) Steps(target, current, done int, indexed bool) iter.Seq[Step] {
	return func(yield func(Step) bool) {
		for current != target || done < target {
			step := p.Next(target, current, done)
			if !yield(step) {
				return
			}
			done += step.Updates
			if indexed {
				done -= max(step.Size-max(current, target), 0)
			}
			current = step.Size
		}
	}
}
