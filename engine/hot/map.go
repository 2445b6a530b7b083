package hot

import (
	"iter"
	"maps"
	"slices"
)

// indexFrom is the size from which a Map keeps an index. Below it a scan is faster, and smaller.
const indexFrom = 16

// Map is a map that keeps its keys in the order written. A nil *Map is an empty one.
type Map struct {
	entries []entry
	index   map[string]int32
}

type entry struct {
	key   string
	value any
}

// NewMap builds a map from alternating keys and values.
func NewMap(pairs ...any) *Map {
	m := sizedMap(len(pairs) / 2)
	for pair := range slices.Chunk(pairs, 2) {
		m.Set(pair[0].(string), pair[1])
	}
	return m
}

func sizedMap(n int) *Map { return &Map{entries: make([]entry, 0, n)} }

func (m *Map) list() []entry {
	if m == nil {
		return nil
	}
	return m.entries
}

func (m *Map) find(key string) int {
	if m != nil && m.index != nil {
		return int(m.index[key]) - 1
	}
	for i, e := range m.list() {
		if e.key == key {
			return i
		}
	}
	return -1
}

// Len is the number of keys.
func (m *Map) Len() int { return len(m.list()) }

// Get gives the value of a key, or nil.
func (m *Map) Get(key string) any {
	v, _ := m.Lookup(key)
	return v
}

// Lookup gives the value of a key, and whether the key is there.
func (m *Map) Lookup(key string) (any, bool) {
	if i := m.find(key); i >= 0 {
		return m.entries[i].value, true
	}
	return nil, false
}

// Has reports whether the key is there.
func (m *Map) Has(key string) bool { return m.find(key) >= 0 }

// Keys lists the keys in order.
func (m *Map) Keys() []string { return convert(m.list(), func(e entry) string { return e.key }) }

// All yields the keys and values in order.
func (m *Map) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for _, e := range m.list() {
			if !yield(e.key, e.value) {
				return
			}
		}
	}
}

// Set gives a key a value, and is only for a map that is still being built. A key that is already
// there keeps its place. An int, a []string or a Go map is converted as by ValueOf.
func (m *Map) Set(key string, value any) {
	switch value.(type) {
	case int, []string, map[string]any, map[string]string:
		value = ValueOf(value)
	}
	if i := m.find(key); i >= 0 {
		m.entries[i].value = value
		return
	}
	m.entries = append(m.entries, entry{key, value})
	switch {
	case m.index != nil:
		m.index[key] = int32(len(m.entries))
	case len(m.entries) >= indexFrom:
		m.index = make(map[string]int32, cap(m.entries))
		for i, e := range m.entries {
			m.index[e.key] = int32(i + 1)
		}
	}
}

// With gives a copy in which the key has the value.
func (m *Map) With(key string, v any) *Map {
	out := m.clone(1)
	out.Set(key, v)
	return out
}

// Without gives a copy that lacks the keys.
func (m *Map) Without(keys ...string) *Map {
	out := sizedMap(m.Len())
	for key, v := range m.All() {
		if !slices.Contains(keys, key) {
			out.Set(key, v)
		}
	}
	return out
}

// Merge gives a copy with the keys of other set over those of m.
func (m *Map) Merge(other *Map) *Map {
	out := m.clone(other.Len())
	for key, v := range other.All() {
		out.Set(key, v)
	}
	return out
}

func (m *Map) clone(room int) *Map {
	out := sizedMap(m.Len() + room)
	if m != nil {
		out.entries, out.index = append(out.entries, m.entries...), maps.Clone(m.index)
	}
	return out
}

func (m *Map) mapValues(f func(any) any) *Map {
	out := m.clone(0)
	for i, e := range out.entries {
		out.entries[i].value = f(e.value)
	}
	return out
}

// String is the map as JSON with its secrets masked, so that printing one leaks nothing.
func (m *Map) String() string { return string(JSON(m)) }
