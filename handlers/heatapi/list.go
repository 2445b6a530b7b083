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
	stacks := slices.DeleteFunc(all, func(s engine.Stack) bool { return !q.matches(s) })
	slices.SortFunc(stacks, order)
	answer := object{}
	if withCount {
		answer["count"] = len(stacks)
	}
	// The marker need not be in the list any more: its place is found by the order.
	if marker, err := c.engine.Find(c.who.Project, q.Get("marker")); q.Get("marker") != "" && err == nil {
		stacks = slices.DeleteFunc(stacks, func(s engine.Stack) bool { return order(s, marker) <= 0 })
	}
	page := make([]stackSummary, min(limit, len(stacks)))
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

func (q *query) matches(s engine.Stack) bool {
	for key := range q.Values {
		if texts := stackFilters[cmp.Or(filterAliases[key], key)]; texts != nil && !q.allows(key, texts(s)...) {
			return false
		}
	}
	tags := tagsOf(s)
	has := func(tag string) bool { return slices.Contains(tags, tag) }
	all := func(key string) bool {
		return !slices.ContainsFunc(splitTags(q.Get(key)), func(tag string) bool { return !has(tag) })
	}
	some := func(key string) bool { return slices.ContainsFunc(splitTags(q.Get(key)), has) }
	return all("tags") && (q.Get("tags_any") == "" || some("tags_any")) && (q.Get("not_tags") == "" || !all("not_tags")) && !some("not_tags_any")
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
