package scaling

import (
	"cmp"
	"slices"
)

// Ladder is the roster of a group whose members are named by index.
// The surplus goes first, high names are updated before low ones, and spares come last.
type Ladder struct {
	names Indices
	count int
	clock int

	held     map[int]Member // by position
	failed   int
	setAside []string // failed and removed members, until the first batch
	outdated []int    // positions below count, ascending; some may since have been updated
	spares   []int    // positions from count on
	highest  int      // no position below count is held above this
	firstGap int      // none is free below this
	done     int
}

// NewLadder makes the roster of a group that is to end with count members.
func NewLadder(members []Member, names Indices, count int) *Ladder {
	l := &Ladder{names: names, count: count, clock: youngest(members), held: make(map[int]Member, len(members))}
	for _, m := range members {
		position, named := names.Position(m.Name)
		if m.Failed {
			l.failed++
		}
		if m.Failed || !named {
			l.setAside = append(l.setAside, m.Name)
			continue
		}
		l.hold(position, m)
	}
	slices.Sort(l.outdated)
	return l
}

func (l *Ladder) hold(position int, m Member) {
	l.held[position] = m
	switch {
	case position >= l.count:
		l.spares = append(l.spares, position)
		return
	case m.UpToDate:
		l.done++
	default:
		l.outdated = append(l.outdated, position)
	}
	l.highest = max(l.highest, position)
}

// Len implements Roster. As in Heat it counts failed members, and not healthy ones named for removal.
func (l *Ladder) Len() int { return len(l.held) + l.failed }

// Done implements Roster.
func (l *Ladder) Done() int { return l.done }

// Take implements Roster. A failed member whose name comes back is in both Remove and Add.
func (l *Ladder) Take(step Step) (c Choice) {
	l.clock++
	c.Remove, l.setAside, l.failed = l.setAside, nil, 0
	unwanted := l.between(step.Size, Unbounded)
	surplus := min(max(len(l.held)-step.Size, 0), len(unwanted))
	c.Remove = append(c.Remove, l.remove(unwanted[:surplus])...)
	c.Add = l.fill(step.Size)

	updates := step.Updates - len(c.Add)
	update := func(positions ...int) {
		for _, position := range positions {
			if m, held := l.held[position]; held && !m.UpToDate && len(c.Update) < updates {
				c.Update = append(c.Update, m.Name)
				m.UpToDate = true
				if l.held[position] = m; position < l.count {
					l.done++
				}
			}
		}
	}
	update(unwanted[surplus:]...)
	for last := len(l.outdated) - 1; last >= 0 && len(c.Update) < updates; last-- {
		update(l.outdated[last])
		l.outdated = l.outdated[:last]
	}
	update(l.between(l.count, step.Size)...)
	return c
}

// Straighten swaps the members that hold names past the group's end for the names that are missing below.
// Heat leaves them, and so can end a roll with the wrong names.
func (l *Ladder) Straighten() (c Choice) {
	size := len(l.held)
	c.Remove = l.remove(l.between(max(size, l.count), Unbounded))
	c.Add = l.fill(size)
	return c
}

// between lists the held positions in [from, to), oldest first.
func (l *Ladder) between(from, to int) []int {
	var positions []int
	for position := from; position <= l.highest && position < min(to, l.count); position++ {
		if _, held := l.held[position]; held {
			positions = append(positions, position)
		}
	}
	for _, position := range l.spares {
		if position >= from && position < to {
			positions = append(positions, position)
		}
	}
	slices.SortFunc(positions, func(a, b int) int { return cmp.Or(byAge(l.held[a], l.held[b]), a-b) })
	return positions
}

func (l *Ladder) remove(positions []int) (names []string) {
	for _, position := range positions {
		m := l.held[position]
		if position < l.count && m.UpToDate {
			l.done--
		}
		delete(l.held, position)
		l.firstGap, names = min(l.firstGap, position), append(names, m.Name)
	}
	l.spares = slices.DeleteFunc(l.spares, func(position int) bool {
		_, held := l.held[position]
		return !held
	})
	return names
}

func (l *Ladder) fill(size int) (names []string) {
	for ; len(l.held) < size; l.firstGap++ {
		if _, held := l.held[l.firstGap]; !held {
			names = append(names, l.names.Name(l.firstGap))
			l.hold(l.firstGap, Member{Name: names[len(names)-1], Age: l.clock, UpToDate: true})
		}
	}
	return names
}
