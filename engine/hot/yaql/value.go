package yaql

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/dlclark/regexp2/v2"

	"hearth/engine/hot/internal/python"
)

// Dict is a map that keeps its keys in order. Any value may be a key.
type Dict struct {
	keys, values []any
	index        map[any]int // by identity; only for a large Dict
}

const indexFrom = 8

// NewDict makes a Dict from keys, which must be distinct, and their values.
func NewDict(keys []string, values []any) *Dict {
	d := &Dict{keys: make([]any, len(keys)), values: values}
	for i, key := range keys {
		d.keys[i] = key
	}
	return d
}

// All yields the keys and values in order.
func (d *Dict) All() iter.Seq2[any, any] {
	return func(yield func(any, any) bool) {
		for i, key := range d.keys {
			if !yield(key, d.values[i]) {
				return
			}
		}
	}
}

func (m *machine) find(d *Dict, key any) int {
	id := m.identity(key)
	if len(d.keys) < indexFrom {
		return slices.IndexFunc(d.keys, func(k any) bool { return m.identity(k) == id })
	}
	if d.index == nil {
		d.index = make(map[any]int, len(d.keys))
	}
	for i := len(d.index); i < len(d.keys); i++ {
		d.index[m.identity(d.keys[i])] = i
	}
	if i, ok := d.index[id]; ok {
		return i
	}
	return -1
}

func (m *machine) lookup(d *Dict, key any) (any, bool) {
	if i := m.find(d, key); i >= 0 {
		return d.values[i], true
	}
	return nil, false
}

// put sets a key of a Dict that is being built, and reports whether the key is new.
func (m *machine) put(d *Dict, key, value any) bool {
	m.spend(2 * stepCost)
	i := m.find(d, key)
	if i >= 0 {
		d.values[i] = value
	} else {
		d.keys, d.values = append(d.keys, key), append(d.values, value)
	}
	return i < 0
}

func (m *machine) union(dicts ...*Dict) *Dict {
	out := &Dict{}
	for _, d := range dicts {
		for key, v := range d.All() {
			m.put(out, key, v)
		}
	}
	return out
}

// Besides the lists of the data, there are collections that only a few functions tell from lists.
type (
	// stream is the result of a query such as where. list() unpacks one.
	stream []any
	// view is the values of a map.
	view []any
	// set has no item twice.
	set []any
	// ordered is the result of orderBy, which thenBy refines.
	ordered struct {
		items []any
		runs  []int // the items from one index up to the next compare as equal
	}
)

func itemsOf(v any) ([]any, bool) {
	switch v := v.(type) {
	case []any:
		return v, true
	case stream:
		return v, true
	case view:
		return v, true
	case set:
		return v, true
	case ordered:
		return v.items, true
	}
	return nil, false
}

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

func isCollection(v any) bool {
	_, ok := itemsOf(v)
	return ok
}

func number(v any) (float64, bool) {
	if n, ok := v.(int64); ok {
		return float64(n), true
	}
	f, ok := v.(float64)
	return f, ok
}

func isNumber(v any) bool { return is[int64](v) || is[float64](v) }

func kindOf(v any) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "a boolean"
	case string:
		return "a string"
	case *Dict:
		return "a map"
	case *regexp2.Regexp:
		return "a regular expression"
	case *scope:
		return "a context"
	case int64, float64:
		return "a number"
	}
	if isCollection(v) {
		return "a list"
	}
	return "a number past 64 bits"
}

func truthy(v any) bool {
	switch v := v.(type) {
	case []any:
		return len(v) > 0
	case view:
		return len(v) > 0
	case set:
		return len(v) > 0
	case *Dict:
		return len(v.keys) > 0
	case stream, ordered:
		return true
	}
	return v != nil && v != false && v != "" && v != int64(0) && v != 0.0
}

// composite is the identity of a collection or a map.
type composite string

// identity gives a comparable value that is the same for equal values. As in Python, true equals 1 and 1.0.
func (m *machine) identity(v any) any { return m.identityAt(v, 0) }

func (m *machine) identityAt(v any, depth int) any {
	m.descend(depth)
	switch v := v.(type) {
	case string:
		m.spend(len(v) / 8)
	case bool:
		if v {
			return int64(1)
		}
		return int64(0)
	case float64:
		if v > -1<<63 && v < 1<<63 && v == float64(int64(v)) {
			return int64(v)
		} else if v != v {
			return composite("nan")
		}
	case *Dict:
		return m.compose("{", len(v.keys), func(i int) any { return []any{v.keys[i], v.values[i]} }, depth)
	case set:
		return m.compose("<", len(v), func(i int) any { return v[i] }, depth)
	}
	if items, ok := itemsOf(v); ok {
		return m.compose("[", len(items), func(i int) any { return items[i] }, depth)
	}
	return v
}

func (m *machine) compose(kind string, count int, part func(int) any, depth int) composite {
	parts := make([]string, count)
	for i := range parts {
		id := m.identityAt(part(i), depth+1)
		text := fmt.Sprint(id)
		m.spend(2 * len(text))
		parts[i] = fmt.Sprintf("%T%d:%s", id, len(text), text)
	}
	if kind != "[" {
		slices.Sort(parts)
	}
	return composite(kind + strings.Join(parts, ""))
}

func (m *machine) indexOf(items []any, v any) int {
	id := m.identity(v)
	return slices.IndexFunc(items, func(item any) bool { return m.identity(item) == id })
}

// compare orders numbers, and strings. Null comes before everything.
func (m *machine) compare(a, b any) int {
	m.spend(4)
	x, isNumber := number(a)
	y, alsoNumber := number(b)
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil:
		return -1
	case b == nil:
		return 1
	case is[int64](a) && is[int64](b):
		return cmp.Compare(a.(int64), b.(int64))
	case isNumber && alsoNumber:
		return cmp.Compare(x, y)
	case !is[string](a) || !is[string](b):
		fail("%s cannot be compared with %s", kindOf(a), kindOf(b))
	}
	m.spend(min(len(a.(string)), len(b.(string))) / 8)
	return strings.Compare(a.(string), b.(string))
}

// str is the function of that name.
func (m *machine) str(v any) string {
	if v == nil || is[bool](v) {
		return map[any]string{nil: "null", true: "true", false: "false"}[v]
	}
	return m.text(v)
}

// text is Python's str, which shows yaql's lists as tuples.
func (m *machine) text(v any) string {
	if s, ok := v.(string); ok {
		return s
	}
	return m.repr(v, 0)
}

func (m *machine) repr(v any, depth int) (text string) {
	m.descend(depth)
	defer func() { m.work += len(text) }()
	var parts []string
	switch v := v.(type) {
	case nil, bool:
		return map[any]string{nil: "None", true: "True", false: "False"}[v]
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		return python.Float(v)
	case string:
		return python.Quote(v)
	case *Dict:
		for key, item := range v.All() {
			parts = append(parts, m.repr(key, depth+1)+": "+m.repr(item, depth+1))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case *scope:
		return kindOf(v)
	}
	items, ok := itemsOf(v)
	if !ok {
		return fmt.Sprint(v)
	}
	for _, item := range items {
		parts = append(parts, m.repr(item, depth+1))
	}
	if len(parts) == 1 {
		return "(" + parts[0] + ",)"
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

// finish turns every collection in a result into a list.
func (m *machine) finish(v any, depth int) any {
	m.descend(depth)
	below := func(item any) any { return m.finish(item, depth+1) }
	switch v := v.(type) {
	case *Dict:
		return &Dict{keys: mapped(v.keys, below), values: mapped(v.values, below)}
	case *scope, *regexp2.Regexp:
		fail("the result is %s, which is no value", kindOf(v))
	}
	if items, ok := itemsOf(v); ok {
		return mapped(items, below)
	}
	return v
}

func mapped[T any](items []T, f func(T) any) []any {
	out := make([]any, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
