package roster

import (
	"iter"
	"slices"
	"strings"

	"hearth/engine/tree"
)

const (
	// PageSize is the most members on a page.
	PageSize = 120
	// maxSlices bounds the overview of a large group.
	maxSlices = 100
)

// Member is one tile.
type Member struct {
	Name      string
	State     State
	Revision  int
	Protected bool
}

// Filter chooses members. The zero value chooses the first page of all.
type Filter struct {
	// State is a Look's Key, and Search a part of a name.
	State, Search string
	Revision      int
	// Page counts from 0.
	Page int
}

func (f Filter) admits(m Member) bool {
	return (f.State == "" || f.State == looks[m.State].Key) && (f.Revision == 0 || f.Revision == m.Revision) &&
		strings.Contains(m.Name, f.Search)
}

// Slice sums up one or more whole pages of the unfiltered group.
type Slice struct {
	Page        int
	First, Last string
	// Newest counts the members at the group's newest revision, and Busy and Failed those that are not at rest.
	Size, Newest, Busy, Failed int
	Revision                   int
}

// Roster is a group's members in figures, and one page of them.
type Roster struct {
	Filter
	Total, Matching int
	States          [States]int
	Revisions       map[int]int
	Members         []Member
	// Slices is the overview of a group that has more than one page.
	Slices []Slice
}

// Pages is how many pages the filter has.
func (r *Roster) Pages() int { return (r.Matching + PageSize - 1) / PageSize }

// InService counts the members that are serving: a member that is being replaced does so until the new one is up.
func (r *Roster) InService() int { return r.States[Healthy] + r.States[Replacing] }

// Read goes through a group once. A page past the end gives the last one.
func Read(t *tree.Tree, group *tree.Stack, filter Filter) *Roster {
	r := &Roster{Filter: filter, Revisions: map[int]int{}}
	size, _ := t.Count(group.ID)
	span := PageSize * max(1, (size+PageSize*maxSlices-1)/(PageSize*maxSlices))
	for m := range members(t, group.ID) {
		if r.Total%span == 0 {
			r.Slices = append(r.Slices, Slice{Page: r.Total / PageSize, First: m.Name})
		}
		r.Slices[len(r.Slices)-1].add(m)
		r.Total++
		r.States[m.State]++
		r.Revisions[m.Revision]++
		if !filter.admits(m) {
			continue
		}
		if page := r.Matching / PageSize; page <= filter.Page {
			if r.Matching%PageSize == 0 {
				r.Members, r.Page = r.Members[:0], page
			}
			r.Members = append(r.Members, m)
		}
		r.Matching++
	}
	for i, m := range r.Members {
		r.Members[i].Protected = slices.Contains(group.Group.Protected, m.Name)
	}
	if len(r.Slices) == 1 {
		r.Slices = nil
	}
	return r
}

func (s *Slice) add(m Member) {
	s.Size++
	s.Last = m.Name
	if m.Revision > s.Revision {
		s.Revision, s.Newest = m.Revision, 0
	}
	if m.Revision == s.Revision {
		s.Newest++
	}
	switch looks[m.State].Tone {
	case "bad":
		s.Failed++
	case "busy", "wait":
		s.Busy++
	}
}

// members yields one Member for each name, be there one copy of it or several.
func members(t *tree.Tree, group string) iter.Seq[Member] {
	return func(yield func(Member) bool) {
		var shown *tree.Resource
		serving := false // whether another copy still does the member's work
		flush := func() bool {
			return shown == nil || yield(Member{Name: shown.Name, State: StateOf(shown, serving), Revision: shown.Revision})
		}
		for r := range t.From(group, "") {
			if shown == nil || r.Name != shown.Name {
				if !flush() {
					return
				}
				shown, serving = r, false
			} else if shown.Retired {
				shown = r
			}
			serving = serving || (r.Retired && r.Running() && !r.Released)
		}
		flush()
	}
}

// Names lists the names of a group's members.
func Names(t *tree.Tree, group string) []string {
	size, _ := t.Count(group)
	names := make([]string, 0, size)
	for r := range t.Resources(group) {
		names = append(names, r.Name)
	}
	return names
}
