package openstack

import (
	"slices"

	"hearth/engine/hot"
)

// These read template values and the cloud's answers. What is absent, or of another kind, reads as empty.

func asMap(v any) *hot.Map {
	m, _ := v.(*hot.Map)
	return m
}

func revealed(m *hot.Map) *hot.Map { return asMap(hot.Reveal(m)) }

func child(m *hot.Map, key string) *hot.Map { return asMap(m.Get(key)) }

func text(m *hot.Map, key string) string {
	s, _ := m.Get(key).(string)
	return s
}

func items(m *hot.Map, key string) []any {
	list, _ := m.Get(key).([]any)
	return list
}

func children(m *hot.Map, key string) []*hot.Map { return only[*hot.Map](items(m, key)) }

func texts(m *hot.Map, key string) []string { return only[string](items(m, key)) }

func only[T any](list []any) []T {
	var kept []T
	for _, item := range list {
		if item, ok := item.(T); ok {
			kept = append(kept, item)
		}
	}
	return kept
}

func idOf(object *hot.Map) string { return text(object, "id") }

func idsOf(objects []*hot.Map) []string {
	ids := make([]string, len(objects))
	for i, object := range objects {
		ids[i] = idOf(object)
	}
	return ids
}

func where(objects []*hot.Map, keep func(*hot.Map) bool) []*hot.Map {
	return slices.DeleteFunc(slices.Clone(objects), func(object *hot.Map) bool { return !keep(object) })
}

// given reports whether a value says anything. Templates pass "" for a parameter that is not used.
func given(v any) bool {
	switch v := v.(type) {
	case []any:
		return len(v) > 0
	case *hot.Map:
		return v.Len() > 0
	}
	return v != nil && v != ""
}

func orNil(v any) any {
	if given(v) {
		return v
	}
	return nil
}

// first gives the value of the first of a property's spellings that is given.
func first(m *hot.Map, keys ...string) any {
	for _, key := range keys {
		if v := m.Get(key); given(v) {
			return v
		}
	}
	return nil
}

// compact builds a map from alternating keys and values, leaving out those that say nothing.
func compact(pairs ...any) *hot.Map {
	m := hot.NewMap()
	for key, v := range hot.NewMap(pairs...).All() {
		if given(v) {
			m.Set(key, v)
		}
	}
	return m
}

// pick copies the given values of some keys.
func pick(m *hot.Map, keys ...string) *hot.Map {
	var pairs []any
	for _, key := range keys {
		pairs = append(pairs, key, m.Get(key))
	}
	return compact(pairs...)
}

// same reports whether two sets of properties agree on all the keys.
func same(a, b *hot.Map, keys ...string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return !hot.Equal(a.Get(key), b.Get(key)) })
}

// overlap reports whether two lists share a value that says something.
func overlap(a, b []any) bool {
	return slices.ContainsFunc(a, func(x any) bool {
		return given(x) && slices.ContainsFunc(b, func(y any) bool { return hot.Equal(x, y) })
	})
}

// each maps the maps of a list.
func each(list []*hot.Map, f func(*hot.Map) any) []any {
	out := make([]any, len(list))
	for i, item := range list {
		out[i] = f(item)
	}
	return out
}
