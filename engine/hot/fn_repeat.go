package hot

import "strings"

// The three meanings that repeat has had.
var (
	repeatLists  = repeater{}.function()
	repeatMaps   = repeater{maps: true}.function()
	repeatPaired = repeater{maps: true, pairs: true}.function()
)

type repeater struct {
	maps  bool // a map stands for the list of its keys
	pairs bool // permutations may be false
}

func (r repeater) function() *function {
	return &function{
		name: "repeat", usage: "{for_each: {placeholder: list, ...}, template: value}",
		doc: "Makes a list of copies of a template, one for each combination of the lists' items.",
		shape: func(args any) error {
			m, _ := args.(*Map)
			v, given := m.Lookup("permutations")
			if _, ok := v.(bool); r.pairs && given && !ok {
				return want("permutations", "true or false", v)
			}
			return mapWith("for_each", "template")(args)
		},
		check: func(args any) error {
			if m, _ := args.(*Map); !is[*Map](m.Get("for_each")) {
				return want("for_each", "a map", m.Get("for_each"))
			}
			return nil
		},
		fixed: true,
		reads: func(args any, met *marks) any {
			m, _ := args.(*Map)
			return m.With("for_each", parts(surface)(m.Get("for_each"), met))
		},
		apply: r.apply,
	}
}

func (r repeater) apply(_ *evaluator, v any) (any, error) {
	args, _ := v.(*Map)
	loops, _ := args.Get("for_each").(*Map)
	if loops.Len() == 0 {
		return nil, badArg("for_each must be a map with at least one list")
	}
	paired := r.pairs && args.Get("permutations") == false
	lists, rounds, err := r.lists(loops, paired)
	if err != nil {
		return nil, err
	}
	c := copier{keys: loops.Keys(), values: make([]any, len(lists))}
	copies := make([]any, rounds)
	for round := range copies {
		for i, rest := len(lists)-1, round; i >= 0; i-- {
			c.values[i] = lists[i][rest%len(lists[i])]
			if !paired {
				rest /= len(lists[i])
			}
		}
		c.scanned += len(lists) * valueWeight
		if copies[round] = c.copy(args.Get("template")); c.err != nil {
			return nil, c.err
		}
	}
	return copies, nil
}

// lists reads for_each, and counts the copies to make.
func (r repeater) lists(loops *Map, paired bool) (lists [][]any, rounds int, err error) {
	const most = MaxValueSize / valueWeight
	rounds, length := 1, -1
	for _, v := range loops.All() {
		list, ok := v.([]any)
		if m, isMap := v.(*Map); isMap && r.maps && !paired {
			list, ok = convert(m.Keys(), func(key string) any { return key }), true
		}
		switch {
		case !ok && v != nil:
			return nil, 0, want("each value of for_each", "a list", v)
		case paired && ok && length >= 0 && length != len(list):
			return nil, 0, badArg("without permutations, the lists must be equally long")
		case ok:
			length = len(list)
		}
		lists, rounds = append(lists, list), min(rounds*len(list), most+1)
	}
	if paired && rounds > 0 {
		rounds = length
	}
	if rounds > most {
		return nil, 0, errTooLarge
	}
	return lists, rounds, nil
}

// copier makes one copy of a template. A mark on an item goes to just the strings that hold its placeholder.
type copier struct {
	keys    []string
	values  []any
	size    meter
	scanned int
	err     error
}

func (c *copier) copy(v any) any {
	if c.err == nil {
		c.err = c.size.grow(valueWeight)
	}
	if c.err != nil {
		return nil
	}
	switch v := v.(type) {
	case string:
		return c.text(v)
	case Secret:
		return conceal(c.copy(v.Value), true)
	case []any:
		return convert(v, c.copy)
	case *Map:
		return c.copyMap(v)
	}
	return v
}

func (c *copier) copyMap(m *Map) any {
	out, met := sizedMap(m.Len()), marks(0)
	for key, v := range m.All() {
		name := surface(c.text(key), &met)
		if met&markUnknown != 0 {
			return derive("repeat", []any{m, c.values})
		}
		out.Set(Text(name), c.copy(v))
	}
	return conceal(out, met&markSecret != 0)
}

func (c *copier) text(s string) any {
	secret := false
	for i, key := range c.keys {
		v, hidden := Unwrap(c.values[i])
		text, isText := v.(string)
		count := strings.Count(s, key)
		c.scanned += len(s) + valueWeight
		switch {
		case c.err != nil:
			return ""
		case c.scanned > maxScan:
			c.err = errTooSlow
		case !isText && !isUnknown(v):
			c.err = want("each item of for_each", "a string", v)
		case count == 0:
		case !isText:
			return conceal(derive("repeat", []any{s, c.values[i:]}), secret)
		case c.size.size+count*len(text) > MaxValueSize:
			c.err = errTooLarge
		default:
			s, secret = strings.ReplaceAll(s, key, text), secret || hidden
		}
	}
	c.size.size += len(s)
	return conceal(s, secret)
}
