package scaling

import (
	"cmp"
	"slices"
)

// Member is what member choice knows of a member.
type Member struct {
	Name string
	// Age is lower for older members.
	Age              int
	UpToDate, Failed bool
}

// Choice names the members that one batch touches.
type Choice struct {
	Add, Update, Remove []string
	// Remake holds the failed members that stay and got none of the batch's updates.
	Remake []string
}

// Roster follows a group through its batches. A batch costs what it touches.
type Roster interface {
	// Len is how many members count towards the next batch's size.
	Len() int
	// Done is how many are up to date and will stay.
	Done() int
	// Take chooses the members of a batch, and moves on to the group as that batch leaves it.
	Take(step Step) Choice
}

func byAge(a, b Member) int { return cmp.Or(cmp.Compare(a.Age, b.Age), cmp.Compare(a.Name, b.Name)) }

func youngest(members []Member) (age int) {
	for _, m := range members {
		age = max(age, m.Age)
	}
	return age
}

// Queue is the roster of a group whose members have random names.
//
// It removes the failed first, then the out-of-date, then the rest. Heat goes by age alone,
// and so can remove a member that it has just updated and keep one that it has not.
type Queue struct {
	failed, outdated, rest []Member
	clock                  int
	newName                func() string
	replaced               func(name string) bool
}

// NewQueue makes a roster. A member that is replaced, and not changed in place, becomes the youngest.
func NewQueue(members []Member, newName func() string, replaced func(name string) bool) *Queue {
	q := &Queue{clock: youngest(members), newName: newName, replaced: replaced}
	for _, m := range slices.SortedFunc(slices.Values(members), byAge) {
		q.file(m)
	}
	return q
}

func (q *Queue) file(m Member) {
	switch {
	case m.Failed:
		q.failed = append(q.failed, m)
	case m.UpToDate:
		q.rest = append(q.rest, m)
	default:
		q.outdated = append(q.outdated, m)
	}
}

// Len implements Roster.
func (q *Queue) Len() int { return len(q.failed) + len(q.outdated) + len(q.rest) }

// Done implements Roster.
func (q *Queue) Done() int { return len(q.rest) }

// Take implements Roster.
func (q *Queue) Take(step Step) (c Choice) {
	q.clock++
	c.Remove = q.shrink(step.Size)
	for q.Len() < step.Size {
		c.Add = append(c.Add, q.newName())
		q.file(Member{Name: c.Add[len(c.Add)-1], Age: q.clock, UpToDate: true})
	}
	updates := step.Updates - len(c.Add)
	var remade []Member
	for _, m := range q.failed {
		if !m.UpToDate && len(c.Update) < updates {
			c.Update, m.UpToDate = append(c.Update, m.Name), true
		} else {
			c.Remake = append(c.Remake, m.Name)
		}
		remade = append(remade, Member{Name: m.Name, Age: q.clock, UpToDate: m.UpToDate})
	}
	for ; len(c.Update) < updates && len(q.outdated) > 0; q.outdated = q.outdated[1:] {
		m := q.outdated[0]
		if q.replaced(m.Name) {
			m.Age = q.clock
		}
		c.Update, q.rest = append(c.Update, m.Name), append(q.rest, m)
	}
	q.failed = nil
	for _, m := range slices.SortedFunc(slices.Values(remade), byAge) {
		q.file(m)
	}
	return c
}

func (q *Queue) shrink(size int) (removed []string) {
	if len(q.rest) > size {
		slices.SortFunc(q.rest, byAge)
	}
	for _, queue := range []*[]Member{&q.failed, &q.outdated, &q.rest} {
		for ; q.Len() > size && len(*queue) > 0; *queue = (*queue)[1:] {
			removed = append(removed, (*queue)[0].Name)
		}
	}
	return removed
}
