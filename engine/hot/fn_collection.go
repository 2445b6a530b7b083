package hot

import (
	"hash/maphash"
	"slices"
	"strings"
)

// The functions on lists and maps.
var (
	mapMerge = &function{
		name: "map_merge", usage: "[map, ...]",
		doc:      "Merges maps; where they share a key, the later one wins.",
		tolerant: true, reads: parts(surface), apply: applyMapMerge,
	}
	mapReplace = &function{
		name: "map_replace", usage: "[map, {keys: {old: new}, values: {old: new}}]",
		doc:   "Renames keys of a map and replaces its values.",
		reads: parts(surface, everything), apply: applyMapReplace,
	}
	listConcat = &function{
		name: "list_concat", usage: "[list, ...]",
		doc:      "Puts lists end to end.",
		tolerant: true, reads: parts(surface),
		apply: func(_ *evaluator, args any) (any, error) { return concat(args) },
	}
	listConcatUnique = &function{
		name: "list_concat_unique", usage: "[list, ...]",
		doc:      "Puts lists end to end, and keeps the first of equal items.",
		tolerant: true, reads: everything,
		apply: func(_ *evaluator, args any) (any, error) {
			list, err := concat(args)
			seen := valueSet{}
			return slices.DeleteFunc(list, func(item any) bool { return !seen.add(item) }), err
		},
	}
	filter = &function{
		name: "filter", usage: "[[unwanted, ...], list]",
		doc:   "Gives a list without the unwanted items.",
		shape: listOf(2, 2), fixed: true, reads: everything, apply: applyFilter,
	}
	contains = &function{
		name: "contains", usage: "[value, list]",
		doc:   "Tells whether a list holds a value, or a text holds another.",
		shape: listOf(2, 2), fixed: true, reads: everything, apply: applyContains,
	}
)

// optionalMap reads a map, for which null may stand.
func optionalMap(part string, v any) (*Map, error) {
	m, ok := v.(*Map)
	if !ok && v != nil {
		return nil, want(part, "a map", v)
	}
	return m, nil
}

func applyMapMerge(_ *evaluator, args any) (any, error) {
	list, ok := args.([]any)
	if !ok && args != "" {
		return nil, want("its argument", "a list of maps", args)
	}
	merged := &Map{}
	for _, item := range list {
		m, err := optionalMap("each item", item)
		if err != nil {
			return nil, err
		}
		for key, v := range m.All() {
			merged.Set(key, v)
		}
	}
	return merged, nil
}

func applyMapReplace(_ *evaluator, v any) (any, error) {
	args, _ := v.([]any)
	if len(args) != 2 {
		return nil, badArg("it needs a list of two maps")
	}
	in, err := optionalMap("the first item", args[0])
	if err != nil {
		return nil, err
	}
	keys, values, err := replacementMaps(args[1])
	if err != nil {
		return nil, err
	}
	out := sizedMap(in.Len())
	for key, v := range in.All() {
		if renamed := keys.Get(key); renamed != nil {
			name, ok := keyText(renamed)
			if !ok {
				return nil, want("a new key", "a scalar", renamed)
			}
			if is[string](renamed) && (name != key && in.Has(name) || out.Has(name)) {
				return nil, badArg("the new key %s is taken", name)
			}
			key = name
		}
		out.Set(key, replaceValue(v, values))
	}
	return out, nil
}

func replacementMaps(v any) (keys, values *Map, err error) {
	m, err := optionalMap("the second item", v)
	if err == nil {
		err = onlyKeys(m, "keys", "values")
	}
	if err == nil {
		keys, err = optionalMap("keys", m.Get("keys"))
	}
	if err == nil {
		values, err = optionalMap("values", m.Get("values"))
	}
	return keys, values, err
}

func replaceValue(v any, values *Map) any {
	inner, secret := Unwrap(v)
	if text, ok := inner.(string); ok && values.Has(text) {
		return conceal(values.Get(text), secret)
	}
	return v
}

func concat(args any) ([]any, error) {
	lists, ok := args.([]any)
	if !ok {
		return nil, want("its argument", "a list of lists", args)
	}
	all := []any{}
	for _, item := range lists {
		list, ok := item.([]any)
		if !ok && item != nil {
			return nil, want("each item", "a list", item)
		}
		all = append(all, list...)
	}
	return all, nil
}

func applyFilter(_ *evaluator, v any) (any, error) {
	args, _ := v.([]any)
	if !truthy(args[1]) {
		return args[1], nil
	}
	list, ok := args[1].([]any)
	if !ok {
		return nil, want("what is filtered", "a list", args[1])
	}
	values, ok := args[0].([]any)
	if !ok && truthy(args[0]) {
		return nil, want("the unwanted items", "a list", args[0])
	}
	unwanted := valueSet{}
	for _, v := range values {
		unwanted.add(v)
	}
	return slices.DeleteFunc(slices.Clone(list), unwanted.has), nil
}

func applyContains(_ *evaluator, v any) (any, error) {
	args, _ := v.([]any)
	switch within := args[1].(type) {
	case []any:
		return holdsValue(within, args[0]), nil
	case string:
		if text, ok := args[0].(string); ok {
			return strings.Contains(within, text), nil
		}
		return nil, want("what is sought in a text", "a string", args[0])
	}
	return nil, want("the second item", "a list or a string", args[1])
}

func holdsValue(list []any, v any) bool {
	return slices.ContainsFunc(list, func(item any) bool { return equal(item, v, true) })
}

// valueSet finds equal values in constant time, so that functions on a group's lists stay linear.
type valueSet map[uint64][]any

func (s valueSet) has(v any) bool { return holdsValue(s[hashValue(v)], v) }

// add reports whether v is new.
func (s valueSet) add(v any) bool {
	h := hashValue(v)
	if holdsValue(s[h], v) {
		return false
	}
	s[h] = append(s[h], v)
	return true
}

var hashSeed = maphash.MakeSeed()

func hashValue(v any) (h uint64) {
	switch v := boolAsInt(v).(type) {
	case []any:
		for _, item := range v {
			h = maphash.Comparable(hashSeed, [2]uint64{h, hashValue(item)})
		}
	case *Map:
		for key, item := range v.All() {
			h += maphash.Comparable(hashSeed, [2]uint64{hashValue(key), hashValue(item)})
		}
	case int64:
		h = maphash.Comparable(hashSeed, float64(v))
	case float64:
		h = maphash.Comparable(hashSeed, v)
	default:
		h = maphash.Comparable(hashSeed, v)
	}
	return h
}
