package plan

import (
	"slices"

	"hearth/engine/scaling"
	"hearth/engine/tree"
)

// batcher turns a group's sequence of steps into named batches. It follows the members through them,
// so that a batch which would change nothing is left out, and none goes below the floor.
type batcher struct {
	group   *tree.Group
	policy  scaling.Policy
	names   scaling.Indices
	members map[string]*slot
	named   int // random names given
	serving int
	// overdue holds the members that are to go as soon as the floor allows.
	overdue []string
	batches []tree.Batch
}

// slot is one member, as the batches so far leave it.
type slot struct {
	*Change

	sound, upToDate bool
}

// Batches orders the changes to a group's members, which are given oldest first.
// A roll that is under way goes on from the members that it has done.
func Batches(g *tree.Group, members []Change) []tree.Batch {
	b := &batcher{group: g, named: g.Named, names: scaling.NewIndices(g.Gone()), members: make(map[string]*slot, len(members))}
	roster, outdated := b.enroll(members)
	underWay := g.Roll != nil && g.Roll.Finished > 0
	switch spec := g.Spec; {
	case spec.Creating != nil && g.Settled == nil && !outdated:
		b.policy = *spec.Creating
		b.roll(roster, g.Size, roster.Done())
	case spec.Rolling != nil && (outdated || underWay):
		b.policy = *spec.Rolling
		target, done := g.Size, 0
		if !spec.Indexed {
			target = min(target, roster.Len()-g.Spares) // growth follows the roll
		}
		if underWay {
			done = roster.Done()
		}
		b.roll(roster, max(target, 0), done)
	}
	if last := len(b.batches) - 1; last >= 0 {
		b.batches[last].Pause = 0
	}
	b.policy.Pause = 0
	b.take(roster, scaling.Step{Size: g.Size, Updates: scaling.Unbounded})
	return b.batches
}

// enroll makes the roster, and reports whether a member in service is out of date.
func (b *batcher) enroll(changes []Change) (roster scaling.Roster, outdated bool) {
	spec := b.group.Spec
	members, slots := make([]scaling.Member, len(changes)), make([]slot, len(changes))
	protected := set(b.group.Protected)
	for i := range changes {
		c := &changes[i]
		slots[i] = slot{Change: c, sound: c.Old.Sound(), upToDate: c.Action == Keep}
		b.members[c.Name] = &slots[i]
		members[i] = scaling.Member{Name: c.Name, Age: i, UpToDate: slots[i].upToDate, Failed: !slots[i].sound}
		if spec.Settings.ScaleIn == "newest" && !spec.Indexed {
			members[i].Age = len(changes) - 1 - i
		}
		if protected[c.Name] {
			members[i].Age += len(changes)
		}
		if slots[i].sound {
			b.serving++
			outdated = outdated || !slots[i].upToDate
		}
	}
	if spec.Indexed {
		return scaling.NewLadder(members, b.names, b.group.Size), outdated
	}
	newName := func() string {
		b.named++
		return scaling.RandomName(b.group.Seed, b.named)
	}
	return scaling.NewQueue(members, newName, func(name string) bool { return b.members[name].Action == Replace }), outdated
}

func set(names []string) map[string]bool {
	s := make(map[string]bool, len(names))
	for _, name := range names {
		s[name] = true
	}
	return s
}

// roll follows Heat's sequence. Where that would end with members left behind, it goes on until none are,
// and once none are, it goes straight to the last batch.
func (b *batcher) roll(roster scaling.Roster, target, done int) {
	for roster.Len() != target || roster.Done() < target {
		if roster.Done() >= target {
			done = target
		}
		for step := range b.policy.Steps(target, roster.Len(), done, b.group.Spec.Indexed) {
			if step.Updates == 0 && roster.Done() < target {
				break // the spares are still needed
			}
			if b.take(roster, step); roster.Done() >= target {
				break
			}
		}
		done = roster.Done()
	}
}

func (b *batcher) take(roster scaling.Roster, step scaling.Step) {
	c := roster.Take(step)
	if ladder, indexed := roster.(*scaling.Ladder); indexed {
		more := ladder.Straighten()
		c.Add, c.Remove = append(c.Add, more.Add...), append(c.Remove, more.Remove...)
	}
	batch := NewBatch()
	batch.Pause, batch.Peak = b.policy.Pause, len(b.members)
	atStart, outage := b.serving, 0
	for _, name := range slices.Concat(c.Add, c.Update, c.Remake) {
		outage += b.bringUp(&batch, name)
	}
	floor := min(b.policy.MinInService, b.group.Size, atStart)
	batch.InService = min(atStart, b.serving-outage)
	b.remove(&batch, c, floor)
	batch.InService = min(batch.InService, b.serving)
	if !Empty(batch) {
		b.batches = append(b.batches, batch)
	}
}

// bringUp gives a member the wanted definition, and says whether that takes one out of service.
// A failed member always gets it: remaking one from the definition that failed helps no one.
func (b *batcher) bringUp(batch *tree.Batch, name string) (outage int) {
	m := b.members[name]
	switch {
	case m == nil:
		m = &slot{Change: &Change{}}
		b.members[name], batch.Create = m, append(batch.Create, name)
		batch.Peak++
	case m.sound && (m.upToDate || b.spare(name)):
		return 0
	case m.Action == Create:
		batch.Create = append(batch.Create, name)
	case m.Action == Replace:
		if batch.Replace = append(batch.Replace, name); !m.Outage {
			batch.Peak++
		}
	default:
		batch.Update = append(batch.Update, name)
	}
	if !m.sound {
		b.serving++
	} else if m.Outage {
		outage = 1
	}
	m.sound, m.upToDate = true, true
	return outage
}

// spare reports whether a member has a name that the group will not keep, so that updating it would be a waste.
func (b *batcher) spare(name string) bool {
	position, named := b.names.Position(name)
	return b.group.Spec.Indexed && (!named || position >= b.group.Size)
}

func (b *batcher) remove(batch *tree.Batch, c scaling.Choice, floor int) {
	back := set(c.Add)
	leaving := slices.DeleteFunc(slices.Concat(b.overdue, c.Remove), func(name string) bool { return back[name] })
	b.overdue = nil
	for _, name := range leaving {
		if b.members[name].sound {
			if b.serving <= floor {
				b.overdue = append(b.overdue, name)
				continue
			}
			b.serving--
		}
		delete(b.members, name)
		batch.Delete = append(batch.Delete, name)
	}
}

// NewBatch makes a batch whose lists are empty, and not null in JSON.
func NewBatch() tree.Batch {
	return tree.Batch{Create: []string{}, Update: []string{}, Replace: []string{}, Delete: []string{}}
}

// Empty reports whether a batch changes nothing.
func Empty(b tree.Batch) bool { return len(b.Create)+len(b.Update)+len(b.Replace)+len(b.Delete) == 0 }

// Pauses adds up the seconds between batches.
func Pauses(batches []tree.Batch) (seconds float64) {
	for _, batch := range batches {
		seconds += batch.Pause
	}
	return seconds
}
