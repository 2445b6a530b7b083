package ui

import (
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"hearth/engine"
	"hearth/engine/tree"
	"hearth/views"
)

const stacksPerPage = 50

// An entry is what the list's search needs of a stack.
type entry struct {
	id    string
	state tree.State
	// words holds the name and the tags, in lower case.
	words string
}

// An index lists each project's stacks, newest first, so that a page costs what it shows. It holds until stale is closed.
type index struct {
	projects map[string][]entry
	stale    <-chan struct{}
}

func (u *UI) entries(project string) []entry {
	if known := u.index.Load(); known != nil {
		select {
		case <-known.stale:
		default:
			return known.projects[project]
		}
	}
	fresh := &index{projects: map[string][]entry{}, stale: u.engine.Changed()}
	for _, s := range u.engine.List("", false) {
		words := strings.ToLower(s.Name + "\n" + strings.Join(s.Tree.Current().Options.Tags, "\n"))
		fresh.projects[s.Root.Project] = append(fresh.projects[s.Root.Project], entry{s.ID, s.State, words})
	}
	u.index.Store(fresh)
	return fresh.projects[project]
}

func (u *UI) list(_ context.Context, v visit) (page, error) {
	all := u.entries(v.who.Project)
	list := views.List{Search: v.Get("q"), State: v.Get("state"), Total: len(all)}
	if search := strings.ToLower(strings.TrimSpace(list.Search)); search != "" || list.State != "" {
		all = slices.DeleteFunc(slices.Clone(all), func(e entry) bool {
			return (list.State != "" && list.State != string(e.state)) || !strings.Contains(e.words, search)
		})
	}
	list.Matching, list.Pages = len(all), (len(all)+stacksPerPage-1)/stacksPerPage
	list.Page = max(0, min(v.pageNumber(), list.Pages-1))
	for _, e := range all[list.Page*stacksPerPage : min(len(all), (list.Page+1)*stacksPerPage)] {
		if s, err := u.find(v.who.Project, e.id); err == nil {
			list.Rows = append(list.Rows, listed(s))
		}
	}
	// A scale or a heal changes a row's figures and no stack's status.
	return page{title: "Stacks", body: views.StackList(list, u.gallery()), every: 2 * time.Second}, nil
}

func listed(s engine.Stack) views.Listed {
	row := views.Listed{Stack: stackView(s)}
	for group := range groups(s.Tree, s.ID) {
		members, unsound := s.Tree.Count(group.ID)
		row.Groups, row.Members, row.Sound = row.Groups+1, row.Members+members, row.Sound+members-unsound
	}
	return row
}

func (u *UI) examples(context.Context, visit) (page, error) {
	return page{title: "New stack", body: views.Gallery(u.gallery())}, nil
}

// declared yields the resources of a stack and of its nested templates, but no group's members.
func declared(t *tree.Tree, stack string) iter.Seq[*tree.Resource] {
	return func(yield func(*tree.Resource) bool) {
		for r := range t.Resources(stack) {
			if !yield(r) {
				return
			}
			if nested := t.Stack(r.Nested); nested != nil && nested.Group == nil {
				for inner := range declared(t, nested.ID) {
					if !yield(inner) {
						return
					}
				}
			}
		}
	}
}

// groups yields the groups among declared.
func groups(t *tree.Tree, stack string) iter.Seq[*tree.Stack] {
	return func(yield func(*tree.Stack) bool) {
		for r := range declared(t, stack) {
			if nested := t.Stack(r.Nested); nested != nil && nested.Group != nil && !yield(nested) {
				return
			}
		}
	}
}
