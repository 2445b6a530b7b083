package yaql

func defineDicts() {
	define("dict(items:list)", func(c *call) any {
		out := &Dict{}
		for _, item := range c.list(0) {
			entry, _ := itemsOf(item)
			if len(entry) < 2 {
				fail("dict needs a key and a value in each item")
			}
			c.put(out, entry[0], entry[1])
		}
		return out
	})
	define("dict(pair*)", func(c *call) any { return c.entries(0) })
	define(".toDict(list keySelector:lambda valueSelector:lambda?)", func(c *call) any {
		out, key, value := &Dict{}, c.selector(1), c.selector(2)
		for _, item := range c.list(0) {
			c.put(out, key(item), value(item))
		}
		return out
	})
	define("&len(dict)", func(c *call) any { return int64(len(c.dict(0).keys)) })
	define(".get(dict key default?)", func(c *call) any { return c.index(c.dict(0), []any{c.value(1), c.value(2)}) })
	define(".keys(dict)", func(c *call) any { return set(c.dict(0).keys) })
	define(".values(dict)", func(c *call) any { return view(c.dict(0).values) })
	define(".items(dict)", func(c *call) any {
		d := c.dict(0)
		return set(c.generate(len(d.keys), func(i int) any { return []any{d.keys[i], d.values[i]} }))
	})
	define(".containsKey(dict key)", func(c *call) any { return c.find(c.dict(0), c.value(1)) >= 0 })
	define(".containsValue(dict value)", func(c *call) any { return c.indexOf(c.dict(0).values, c.value(1)) >= 0 })
	define(".set(dict _key _value)", func(c *call) any {
		return c.union(c.dict(0), &Dict{keys: []any{c.value(1)}, values: []any{c.value(2)}})
	})
	define(".set(dict _replacements:dict)", func(c *call) any { return c.union(c.dict(0), c.dict(1)) })
	define(".set(dict pair*)", func(c *call) any { return c.union(c.dict(0), c.entries(1)) })
	define(".delete(dict keys*)", func(c *call) any { return c.without(c.dict(0), c.rest(1)) })
	define(".deleteAll(dict keys:list)", func(c *call) any { return c.without(c.dict(0), c.list(1)) })
	define(".mergeWith(dict another:dict listMerger:lambda? itemMerger:lambda? maxLevels:int?)", func(c *call) any {
		return c.merge(c.dict(0), c.dict(1), 1)
	})
}

// entries reads arguments that are all of the form key => value.
func (c *call) entries(from int) *Dict {
	plain, keyed := c.pairs(from)
	if len(plain) > 0 {
		fail("the entries of a map have the form key => value")
	}
	return keyed
}

func (m *machine) without(d *Dict, keys []any) *Dict {
	out := &Dict{}
	for _, key := range m.sift(d.keys, keys, false) {
		v, _ := m.lookup(d, key)
		m.put(out, key, v)
	}
	return out
}

// merge is mergeWith: maps are merged deeply, lists are joined without repeats, and otherwise the second value wins.
func (c *call) merge(a, b *Dict, level int) *Dict {
	c.descend(level)
	out := c.union(a)
	for key, next := range b.All() {
		old, shared := c.lookup(a, key)
		deep := level != c.int(4, 0) && (is[*Dict](next) || is[[]any](next))
		switch {
		case !shared:
		case deep && is[*Dict](old) && is[*Dict](next):
			next = c.merge(old.(*Dict), next.(*Dict), level+1)
		case deep && (!is[[]any](old) || !is[[]any](next)):
			fail("%s cannot be merged with %s", kindOf(old), kindOf(next))
		case deep && c.has(2):
			next = c.lambda(2)(old, next)
		case deep:
			next = c.distinct(c.concat(old.([]any), next.([]any)), nil)
		case c.has(3):
			next = c.lambda(3)(old, next)
		}
		c.put(out, key, next)
	}
	return out
}

func defineSets() {
	define("set(args*)", func(c *call) any { return set(c.distinct(c.flatten(nil, c.rest(0), is[stream], 0), nil)) })
	define(".toSet(list)", func(c *call) any { return set(c.distinct(c.list(0), nil)) })
	define(".add(set values*)", func(c *call) any { return c.combine("+", c.value(0), set(c.rest(1))) })
	define(".remove(set values*)", func(c *call) any { return c.sift(c.list(0), c.rest(1), false) })
	define(".union(set right:set)", func(c *call) any { return c.combine("+", c.value(0), c.value(1)) })
	define(".intersect(set right:set)", func(c *call) any { return c.sift(c.list(0), c.list(1), true) })
	define(".difference(set right:set)", func(c *call) any { return c.sift(c.list(0), c.list(1), false) })
	define(".symmetricDifference(set right:set)", func(c *call) any {
		return set(c.concat(c.sift(c.list(0), c.list(1), false), c.sift(c.list(1), c.list(0), false)))
	})
}

// sift keeps the items that are among the others, or those that are not.
func (m *machine) sift(items, others []any, among bool) set {
	known := &Dict{}
	for _, other := range others {
		m.put(known, other, nil)
	}
	return m.keep(items, func(item any) bool { return m.find(known, item) >= 0 == among })
}

// includes is <, <=, > and >= on sets.
func (m *machine) includes(operator string, small, large set) bool {
	if operator[0] == '>' {
		small, large = large, small
	}
	return len(m.sift(small, large, false)) == 0 && (len(operator) == 2 || len(small) < len(large))
}
