package hot

import (
	"cmp"
	"errors"
	"slices"
)

// The strategies of parameter_merge_strategies.
const (
	overwrite = "overwrite"
	merge     = "merge"
	deepMerge = "deep_merge"
)

// merger merges the files of environment_files.
type merger struct {
	declared   func() map[string][]*Parameter
	strategies map[string]string // the first file to give a parameter fixes its strategy
}

func (m *merger) merge(old, next sections, r *environmentReader) sections {
	old.parameters = m.mergeSection(old.parameters, r, "parameters")
	old.defaults = m.mergeSection(old.defaults, r, "parameter_defaults")
	old.registry = mergeRegistries(old.registry, next.registry, r)
	next.parameters, next.defaults, next.registry = nil, nil, nil
	return old.overlay(next)
}

// mergeRegistries lays a later file's entries over the earlier ones, at the top level only, as Heat does.
func mergeRegistries(old, next *Map, r *environmentReader) *Map {
	if old.Len() == 0 {
		return next
	}
	out := old.clone(next.Len())
	for name, v := range next.All() {
		at := r.root.field("resource_registry").field(name).key
		if v == nil {
			r.warnf(at, "resource_registry: null has no effect on the entry %s of an earlier file", quote(name))
			continue
		}
		if replaced, _ := old.Get(name).(*Map); replaced.Len() > 0 {
			r.warnf(at, "resource_registry: this replaces all the entries that earlier files have under %s", quote(name))
		}
		out.Set(name, v)
	}
	return out
}

func (m *merger) mergeSection(old *Map, r *environmentReader, name string) *Map {
	out := old.clone(0)
	for f := range r.root.field(name).fields() {
		if f.value == nil {
			continue
		}
		before, given := old.Lookup(f.name)
		strategy := m.strategy(f, r)
		if !given || strategy == overwrite {
			// A name that no template declares has no effect as a default. As a parameter it is
			// refused, but only in the first section with any: Heat drops it from later ones.
			if name != "parameters" || old.Len() == 0 || m.declared()[f.name] != nil {
				out.Set(f.name, f.value)
			} else {
				r.warnf(f.key, "no template has a parameter %s, so this value has no effect", quote(f.name))
			}
			continue
		}
		declared := m.declared()[f.name]
		v, err := mergeParameter(declared[len(declared)-1].Type, Reveal(before), f.value, strategy == deepMerge)
		if err != nil {
			r.refuse("InvalidMergeStrategyForParam", f.key, "%s.%s cannot take the strategy %s: %v", name, shorten(f.name), strategy, err)
			continue
		}
		out.Set(f.name, v)
	}
	return out
}

func (m *merger) strategy(f field, r *environmentReader) string {
	written := r.root.field("parameter_merge_strategies")
	valid := func(v any) string {
		if text, _ := v.(string); slices.Contains([]string{overwrite, merge, deepMerge}, text) {
			return text
		} else if v != nil {
			r.warnf(written.key, "the merge strategy %s is not one of overwrite, merge and deep_merge, and has no effect", quote(v))
		}
		return ""
	}
	fixed := m.strategies[f.name]
	strategy := cmp.Or(valid(written.get(f.name)), fixed, valid(written.get("default")), overwrite)
	if strategy != overwrite && m.declared()[f.name] == nil {
		return overwrite
	}
	if fixed != "" && fixed != strategy {
		r.refuse("ConflictingMergeStrategyForParam", f.key, "the merge strategy of %s is %s here, but %s in an earlier file", quote(f.name), strategy, fixed)
	}
	m.strategies[f.name] = strategy
	return strategy
}

var errUnmergeable = errors.New("its values are not of kinds that can be merged")

func mergeParameter(parameterType string, old, next any, deep bool) (any, error) {
	switch parameterType {
	case TypeJSON:
		a, errOld := Coerce(TypeJSON, old)
		b, errNext := Coerce(TypeJSON, next)
		if errOld != nil || errNext != nil {
			return nil, errUnmergeable
		}
		return mergeMaps(a, b, deep)
	case TypeList:
		a, errOld := Coerce(TypeList, old)
		b, errNext := Coerce(TypeList, next)
		if errOld != nil || errNext != nil {
			return nil, errUnmergeable
		}
		return mergeValues(a, b)
	case TypeString:
		if is[string](next) {
			return mergeValues(old, next)
		}
	}
	return nil, errUnmergeable
}

func mergeMaps(old, next any, deep bool) (any, error) {
	if !truthy(old) {
		return next, nil
	}
	a, isMap := old.(*Map)
	b, alsoMap := next.(*Map)
	if !isMap || !alsoMap {
		return nil, errUnmergeable
	}
	out := a.clone(b.Len())
	for key, v := range b.All() {
		if v == nil {
			continue
		}
		if deep {
			var err error
			if v, err = mergeValues(a.Get(key), v); err != nil {
				return nil, err
			}
		}
		out.Set(key, v)
	}
	return out, nil
}

// mergeValues merges maps deeply, and puts lists and strings end to end. Any other value replaces the old.
func mergeValues(old, next any) (any, error) {
	if !truthy(old) {
		return next, nil
	}
	switch next := next.(type) {
	case *Map:
		return mergeMaps(old, next, true)
	case []any:
		if list, ok := old.([]any); ok && len(list) < MaxNodes {
			return slices.Concat(list, next), nil
		}
	case string:
		if text, ok := old.(string); ok && len(text) < MaxFileSize {
			return text + next, nil
		}
	default:
		return next, nil
	}
	return nil, errUnmergeable
}
