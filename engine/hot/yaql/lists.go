package yaql

import (
	"errors"
	"slices"
)

func defineQueries() {
	define("list(args*)", func(c *call) any { return c.flatten([]any{}, c.rest(0), is[stream], 0) })
	define(".toList|memorize(list)", func(c *call) any { return c.list(0) })
	define(".flatten(list)", func(c *call) any { return stream(c.flatten(nil, c.list(0), isCollection, 0)) })
	define(".where|filter(list predicate:lambda)", func(c *call) any { return stream(c.keep(c.list(0), c.predicate(1))) })
	define(".select|map(list selector:lambda)", func(c *call) any { return stream(mapped(c.list(0), c.selector(1))) })
	define(".selectMany(list selector:lambda)", func(c *call) any {
		var all stream
		for _, v := range mapped(c.list(0), c.selector(1)) {
			items, ok := itemsOf(v)
			if !ok {
				items = []any{v}
			}
			c.reserve(len(items), stepCost)
			all = append(all, items...)
		}
		return all
	})
	define("&distinct(list keySelector:lambda?)", func(c *call) any { return stream(c.distinct(c.list(0), c.selector(1))) })
	define("&enumerate(list start:int?)", func(c *call) any {
		return stream(c.generate(len(c.list(0)), func(i int) any { return []any{int64(i + c.int(1, 0)), c.list(0)[i]} }))
	})
	define("range(stop:int)", func(c *call) any { return c.count(0, c.int(0, 0), 1) })
	define("range(start:int stop:int step:int?)", func(c *call) any { return c.count(c.int(0, 0), c.int(1, 0), c.int(2, 1)) })
	define(".repeat(value times:int)", func(c *call) any { return stream(c.generate(c.int(1, 0), func(int) any { return c.value(0) })) })
	define(".zip(list list*)", func(c *call) any { return c.zip(c.lists(0), slices.Min[[]int], nil) })
	define(".zipLongest(list pair*)", applyZipLongest)
	define(".groupBy(list keySelector:lambda valueSelector:lambda? aggregator:lambda?)", applyGroupBy)
	define(".join(list collection2:list predicate:lambda selector:lambda)", applyJoin)
	for suffix, sign := range map[string]int{"": 1, "Descending": -1} {
		define(".orderBy"+suffix+"(list selector:lambda)", func(c *call) any {
			return c.sort(ordered{c.list(0), []int{0, len(c.list(0))}}, sign)
		})
		define(".thenBy"+suffix+"(sorted selector:lambda)", func(c *call) any { return c.sort(c.value(0).(ordered), sign) })
	}
}

func (m *machine) generate(count int, item func(int) any) []any {
	m.reserve(count, stepCost)
	out := make([]any, max(0, count))
	for i := range out {
		out[i] = item(i)
	}
	return out
}

func (m *machine) count(start, stop, step int) stream {
	if step == 0 {
		fail("the step of a range is zero")
	}
	return m.generate((stop-start+step-max(-1, min(step, 1)))/step, func(i int) any { return int64(start + i*step) })
}

func (m *machine) flatten(out, items []any, unpacks func(any) bool, depth int) []any {
	for _, item := range items {
		m.descend(depth)
		if inner, _ := itemsOf(item); unpacks(item) {
			out = m.flatten(out, inner, unpacks, depth+1)
		} else {
			out = append(out, item)
		}
	}
	return out
}

func (m *machine) keep(items []any, wanted func(any) bool) []any {
	return slices.DeleteFunc(m.concat(items), func(item any) bool { return !wanted(item) })
}

func (m *machine) distinct(items []any, key func(any) any) []any {
	seen := &Dict{}
	return m.keep(items, func(item any) bool {
		if key != nil {
			item = key(item)
		}
		return m.put(seen, item, nil)
	})
}

func (m *machine) zip(lists [][]any, length func([]int) int, filler any) stream {
	lengths := make([]int, len(lists))
	for i, list := range lists {
		lengths[i] = len(list)
	}
	return m.generate(length(lengths), func(row int) any {
		return m.generate(len(lists), func(i int) any {
			if row >= lengths[i] {
				return filler
			}
			return lists[i][row]
		})
	})
}

func applyZipLongest(c *call) any {
	others, named := c.pairs(1)
	lists := [][]any{c.list(0)}
	for _, other := range others {
		items, ok := itemsOf(other)
		if lists = append(lists, items); !ok {
			fail("zipLongest takes lists, not %s", kindOf(other))
		}
	}
	filler, _ := c.lookup(named, "default")
	return c.zip(lists, slices.Max[[]int], filler)
}

func applyGroupBy(c *call) any {
	groups, key, value := &Dict{}, c.selector(1), c.selector(2)
	for _, item := range c.list(0) {
		k := key(item)
		group, _ := c.lookup(groups, k)
		members, _ := group.([]any)
		c.put(groups, k, append(members, value(item)))
	}
	return c.aggregateGroups(groups, c.selector(3))
}

// aggregateGroups gives the aggregator each group's values. From the first group on which that fails,
// it follows yaql's older rule, which templates still use: from [key, values] to [key, result].
func (m *machine) aggregateGroups(groups *Dict, aggregate func(any) any) stream {
	var failed error
	return m.generate(len(groups.keys), func(i int) (group any) {
		if depth := m.depth; failed == nil {
			func() {
				defer catch(&failed)
				group = []any{groups.keys[i], aggregate(groups.values[i])}
			}()
			m.depth = depth
		}
		if failed != nil && !errors.Is(failed, ErrLimit) {
			group = aggregate([]any{groups.keys[i], groups.values[i]})
		}
		if entry, _ := group.([]any); len(entry) != 2 {
			panic(failure{failed})
		}
		return group
	})
}

func applyJoin(c *call) any {
	var out stream
	for _, a := range c.list(0) {
		for _, b := range c.list(1) {
			if truthy(c.lambda(2)(a, b)) {
				out = append(out, c.lambda(3)(a, b))
			}
		}
	}
	return out
}

// sort orders each run of items that are equal so far.
func (c *call) sort(in ordered, sign int) ordered {
	keys := mapped(in.items, c.selector(1))
	order := make([]int, len(keys))
	for i := range order {
		order[i] = i
	}
	compare := func(a, b int) int { return sign * c.compare(keys[a], keys[b]) }
	runs := []int{0}
	for i := 1; i < len(in.runs); i++ {
		from, to := in.runs[i-1], in.runs[i]
		slices.SortStableFunc(order[from:to], compare)
		for j := from + 1; j <= to; j++ {
			if j == to || compare(order[j-1], order[j]) != 0 {
				runs = append(runs, j)
			}
		}
	}
	return ordered{mapped(order, func(i int) any { return in.items[i] }), runs}
}

func defineAggregates() {
	define("&len(list)", func(c *call) any { return int64(len(c.list(0))) })
	define(".count(list)", func(c *call) any { return int64(len(c.list(0))) })
	define("&any(list predicate:lambda?)", func(c *call) any { return slices.ContainsFunc(c.list(0), c.predicate(1)) })
	define("&all(list predicate:lambda?)", func(c *call) any {
		test := c.selector(1)
		return !slices.ContainsFunc(c.list(0), func(item any) bool { return !truthy(test(item)) })
	})
	define(".contains(list value)", func(c *call) any { return c.indexOf(c.list(0), c.value(1)) >= 0 })
	define(".indexOf(list item)", func(c *call) any { return int64(c.indexOf(c.list(0), c.value(1))) })
	define(".indexWhere(list predicate:lambda)", func(c *call) any { return int64(slices.IndexFunc(c.list(0), c.predicate(1))) })
	define(".lastIndexWhere(list predicate:lambda)", func(c *call) any { return lastIndex(c.list(0), c.predicate(1)) })
	define(".lastIndexOf(list item)", func(c *call) any {
		return lastIndex(c.list(0), func(item any) bool { return c.identity(item) == c.identity(c.value(1)) })
	})
	define(".first(list default?)", func(c *call) any { return c.pick(0) })
	define(".last(list default?)", func(c *call) any { return c.pick(len(c.list(0)) - 1) })
	define(".single(list)", func(c *call) any {
		if len(c.list(0)) != 1 {
			fail("single needs one item, not %d", len(c.list(0)))
		}
		return c.list(0)[0]
	})
	last := func(steps []any) any { return steps[len(steps)-1] }
	define(".reduce|aggregate(list selector:lambda seed?)", func(c *call) any { return last(c.fold(c.lambda(1), 2)) })
	define(".accumulate(list selector:lambda seed?)", func(c *call) any { return stream(c.fold(c.lambda(1), 2)) })
	define(".max(list initial?)", func(c *call) any { return last(c.fold(c.extreme(1), 1)) })
	define(".min(list initial?)", func(c *call) any { return last(c.fold(c.extreme(-1), 1)) })
	define(".sum(list initial?)", func(c *call) any {
		return last(c.fold(func(v ...any) any { return c.operate("+", v[0], v[1]) }, 1))
	})
}

func lastIndex(items []any, test func(any) bool) int64 {
	for i, item := range slices.Backward(items) {
		if test(item) {
			return int64(i)
		}
	}
	return -1
}

func (c *call) pick(i int) any {
	if items := c.list(0); len(items) > 0 {
		return items[i]
	} else if !c.has(1) {
		fail("the list is empty, and no default is given")
	}
	return c.value(1)
}

// fold gives every step of combining the items, from the seed if that argument is given.
func (c *call) fold(combine lambda, seed int) []any {
	var steps []any
	if c.has(seed) {
		steps = append(steps, c.value(seed))
	}
	if steps = c.concat(steps, c.list(0)); len(steps) == 0 {
		fail("the list is empty, and no initial value is given")
	}
	for i := 1; i < len(steps); i++ {
		c.spend(stepCost)
		steps[i] = combine(steps[i-1], steps[i])
	}
	return steps
}
