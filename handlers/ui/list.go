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

func (u *UI) list(_ context.Context, v visit) (page, error) {
	all := u.engine.List(v.who.Project, false)
	list := views.List{Search: v.Get("q"), State: v.Get("state"), Total: len(all)}
	if list.Search != "" || list.State != "" {
		all = slices.DeleteFunc(slices.Clone(all), func(s engine.Stack) bool { return !matches(s, list.Search, list.State) })
	}
	list.Matching, list.Pages = len(all), (len(all)+stacksPerPage-1)/stacksPerPage
	list.Page = max(0, min(v.pageNumber(), list.Pages-1))
	for _, s := range all[list.Page*stacksPerPage : min(len(all), (list.Page+1)*stacksPerPage)] {
		row := views.Listed{Stack: stackView(s)}
		for group := range groups(s.Tree, s.ID) {
			members, unsound := s.Tree.Count(group.ID)
			row.Groups, row.Members, row.Sound = row.Groups+1, row.Members+members, row.Sound+members-unsound
		}
		list.Rows = append(list.Rows, row)
	}
	// A scale or a heal changes a row's figures and no stack's status.
	return page{title: "Stacks", body: views.StackList(list, u.gallery()), every: 2 * time.Second}, nil
}

func matches(s engine.Stack, search, state string) bool {
	has := func(text string) bool {
		return strings.Contains(strings.ToLower(text), strings.ToLower(strings.TrimSpace(search)))
	}
	return (state == "" || state == string(s.State)) && (has(s.Name) || slices.ContainsFunc(s.Tree.Current().Options.Tags, has))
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
