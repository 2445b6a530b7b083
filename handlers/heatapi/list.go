package heatapi

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"hearth/engine"
)

// stackFilters gives, for each filter, the texts that a stack matches.
var stackFilters = map[string]func(engine.Stack) []string{
	"id":       func(s engine.Stack) []string { return []string{s.ID} },
	"name":     func(s engine.Stack) []string { return []string{s.Name} },
	"action":   func(s engine.Stack) []string { return []string{string(s.Action)} },
	"status":   func(s engine.Stack) []string { return []string{string(s.State), s.Label()} },
	"owner_id": func(s engine.Stack) []string { return []string{s.Parent} },
	"username": func(s engine.Stack) []string { return []string{ownerOf(s)} },
	"tenant":   func(s engine.Stack) []string { return []string{s.Tree.Root().Root.Project} },

	"stack_status_reason": func(s engine.Stack) []string { return []string{s.Reason} },
	"timeout_mins":        func(s engine.Stack) []string { return []string{strconv.Itoa(s.Tree.Current().Options.TimeoutMinutes)} },
	"disable_rollback": func(s engine.Stack) []string {
		if s.Tree.Current().Options.Rollback {
			return []string{"false", "False"}
		}
		return []string{"true", "True"}
	},
}

// filterAliases are the fields' names in an answer, which Heat takes as filters too.
var filterAliases = map[string]string{
	"stack_name": "name", "stack_action": "action", "stack_status": "status", "parent": "owner_id", "stack_owner": "username",
	"stack_user_project_id": "tenant",
}

var stackOrders = map[string]func(a, b engine.Stack) int{
	"stack_name":    func(a, b engine.Stack) int { return strings.Compare(a.Name, b.Name) },
	"stack_status":  func(a, b engine.Stack) int { return cmp.Compare(a.State, b.State) },
	"creation_time": func(a, b engine.Stack) int { return a.Created.Compare(b.Created) },
	"updated_time":  func(a, b engine.Stack) int { return a.Updated.Compare(b.Updated) },
}

// orderAliases are the names that gophercloud documents for the sort keys.
var orderAliases = map[string]string{"name": "stack_name", "status": "stack_status", "created_at": "creation_time", "updated_at": "updated_time"}

func listStacks(c *call) error {
	q := &c.query
	limit, withCount, order := q.count("limit", math.MaxInt), q.flag("with_count", false), q.stackOrder()
	all := c.stacks(q.flag("show_deleted", false), q.flag("show_nested", false))
	if q.err != nil {
		return q.err
	}
	stacks := slices.DeleteFunc(all, q.stackRejecter())
	answer := object{}
	if withCount {
		answer["count"] = len(stacks)
	}
	// The marker need not be in the list any more: its place is found by the order.
	if marker, err := c.engine.Find(c.who.Project, q.Get("marker")); q.Get("marker") != "" && err == nil {
		stacks = slices.DeleteFunc(stacks, func(s engine.Stack) bool { return order(s, marker) <= 0 })
	}
	stacks = first(stacks, limit, order)
	page := make([]stackSummary, len(stacks))
	for i := range page {
		page[i] = c.summary(stacks[i])
		page[i].Project = c.who.Project
	}
	if limit > 0 && len(page) == limit {
		next := maps.Clone(q.Values)
		next.Set("marker", page[limit-1].ID)
		answer["links"] = []link{{c.base + "/stacks?" + next.Encode(), "next"}}
	}
	answer["stacks"] = page
	return c.ok(answer)
}

// first gives the first n stacks in an order. For a short page of many nested stacks, it sorts only that page.
func first(stacks []engine.Stack, n int, order func(a, b engine.Stack) int) []engine.Stack {
	const short = 200
	if n > short || n == 0 {
		slices.SortFunc(stacks, order)
		return stacks[:min(n, len(stacks))]
	}
	page := make([]engine.Stack, 0, n+1)
	for _, s := range stacks {
		if len(page) < n || order(s, page[n-1]) < 0 {
			at, _ := slices.BinarySearchFunc(page, s, order)
			page = slices.Insert(page, at, s)[:min(n, len(page)+1)]
		}
	}
	return page
}

func (c *call) stacks(deletedToo, nestedToo bool) []engine.Stack {
	var stacks []engine.Stack
	for _, root := range c.engine.List(c.who.Project, deletedToo) {
		if !nestedToo {
			stacks = append(stacks, root)
			continue
		}
		for s := range root.Tree.Stacks() {
			root.Stack = s
			stacks = append(stacks, root)
		}
	}
	return stacks
}

// stackRejecter gives a test for the stacks that the filters leave out.
func (q *query) stackRejecter() func(engine.Stack) bool {
	filters := slices.DeleteFunc(slices.Collect(maps.Keys(q.Values)), func(key string) bool { return stackFilter(key) == nil })
	all, some := splitTags(q.Get("tags")), splitTags(q.Get("tags_any"))
	notAll, none := splitTags(q.Get("not_tags")), splitTags(q.Get("not_tags_any"))
	return func(s engine.Stack) bool {
		has := func(tag string) bool { return slices.Contains(tagsOf(s), tag) }
		lacks := func(tag string) bool { return !has(tag) }
		return slices.ContainsFunc(filters, func(key string) bool { return !q.allows(key, stackFilter(key)(s)...) }) ||
			slices.ContainsFunc(all, lacks) || (len(some) > 0 && !slices.ContainsFunc(some, has)) ||
			slices.ContainsFunc(none, has) || (len(notAll) > 0 && !slices.ContainsFunc(notAll, lacks))
	}
}

func stackFilter(key string) func(engine.Stack) []string {
	return stackFilters[cmp.Or(filterAliases[key], key)]
}

// stackOrder is a total order, so that paging neither skips nor repeats.
func (q *query) stackOrder() func(a, b engine.Stack) int {
	var orders []func(a, b engine.Stack) int
	for _, key := range slices.Concat(q.Values["sort_keys"], []string{"creation_time"}) {
		if order := stackOrders[cmp.Or(orderAliases[key], key)]; order != nil {
			orders = append(orders, order)
		} else {
			q.fail("sort_keys: %q is not one of stack_name, stack_status, creation_time and updated_time", key)
		}
	}
	descending := q.descending()
	return func(a, b engine.Stack) int {
		if descending {
			a, b = b, a
		}
		for _, order := range orders {
			if sign := order(a, b); sign != 0 {
				return sign
			}
		}
		return strings.Compare(a.ID, b.ID)
	}
}
