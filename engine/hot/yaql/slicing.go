package yaql

import "slices"

func defineSlicing() {
	define(".take|limit(list count:int)", func(c *call) any { return stream(c.list(0)[:c.bounded(1)]) })
	define(".skip(list count:int)", func(c *call) any { return stream(c.list(0)[c.bounded(1):]) })
	define(".takeWhile(list predicate:lambda)", func(c *call) any { return stream(c.list(0)[:c.leading()]) })
	define(".skipWhile(list predicate:lambda)", func(c *call) any { return stream(c.list(0)[c.leading():]) })
	define(".reverse(list)", func(c *call) any {
		items := c.concat(c.list(0))
		slices.Reverse(items)
		return stream(items)
	})
	define(".splitAt(list index:int)", func(c *call) any {
		i := clamp(c.int(1, 0), len(c.list(0)))
		return []any{c.list(0)[:i], c.list(0)[i:]}
	})
	define(".slice(list length:int)", func(c *call) any {
		items, size := c.list(0), c.bounded(1)
		if size == 0 {
			return stream{}
		}
		return stream(c.generate((len(items)+size-1)/size, func(i int) any { return items[i*size : min(len(items), (i+1)*size)] }))
	})
	define(".splitWhere(list predicate:lambda)", applySplitWhere)
	define(".sliceWhere(list predicate:lambda)", applySliceWhere)
	define(".defaultIfEmpty(list default:list)", func(c *call) any {
		if len(c.list(0)) == 0 {
			return c.value(1)
		}
		return c.value(0)
	})
}

// bounded gives an argument that counts items of the receiver.
func (c *call) bounded(i int) int {
	if c.int(i, 0) < 0 {
		fail("a count of items is negative")
	}
	return min(c.int(i, 0), len(c.list(0)))
}

// leading counts the first items for which the predicate holds.
func (c *call) leading() (n int) {
	for items, test := c.list(0), c.predicate(1); n < len(items) && test(items[n]); {
		n++
	}
	return n
}

func applySplitWhere(c *call) any {
	var parts stream
	items, from, test := c.list(0), 0, c.predicate(1)
	for i, item := range items {
		if test(item) {
			parts, from = append(parts, items[from:i]), i+1
		}
	}
	if from < len(items) {
		parts = append(parts, items[from:])
	}
	return parts
}

// applySliceWhere cuts a list wherever the predicate's value changes.
func applySliceWhere(c *call) any {
	var parts stream
	items, keys, from := c.list(0), mapped(c.list(0), c.selector(1)), 0
	for i := 1; i <= len(items); i++ {
		if i == len(items) || c.identity(keys[i]) != c.identity(keys[from]) {
			parts, from = append(parts, items[from:i]), i
		}
	}
	return parts
}

func defineEdits() {
	define("&append(list args*)", func(c *call) any { return stream(c.concat(c.list(0), c.rest(1))) })
	define("&concat(list list*)", func(c *call) any { return stream(c.concat(c.lists(0)...)) })
	define(".insert(list position:int value)", func(c *call) any {
		return c.splice(clamp(c.int(1, 0), len(c.list(0))), 0, c.rest(2))
	})
	define(".insertMany(list position:int values:list)", func(c *call) any { return stream(c.splice(c.int(1, 0), 0, c.list(2))) })
	define(".delete(list position:int count:int?)", func(c *call) any { return stream(c.splice(c.int(1, 0), c.int(2, 1), nil)) })
	define(".replace(list position:int value count:int?)", func(c *call) any { return c.overwrite([]any{c.value(2)}) })
	define(".replaceMany(list position:int values:list count:int?)", func(c *call) any { return c.overwrite(c.list(2)) })
}

// splice puts values in the place of count items of the receiver, or of all the rest if count is negative.
func (c *call) splice(position, count int, values []any) []any {
	items := c.list(0)
	from, to := max(0, min(position, len(items))), max(0, min(position+count, len(items)))
	if count < 0 {
		to = len(items)
	}
	return c.concat(items[:from], values, items[to:])
}

// overwrite is splice, but adds nothing where it takes nothing away.
func (c *call) overwrite(values []any) stream {
	if len(c.splice(c.int(1, 0), c.int(3, 1), nil)) == len(c.list(0)) {
		return c.list(0)
	}
	return c.splice(c.int(1, 0), c.int(3, 1), values)
}
