// Package hot is the template language: Heat's HOT and CloudFormation formats, their parameters,
// functions and environments. It does no I/O and reads no clock.
//
// A value is nil, a bool, an int64, a float64, a string, a []any, a *Map, a Secret, an Unknown or, rarely, a BigInt.
// Values are never changed once built, so they are shared freely.
package hot

import (
	"crypto/sha256"
	"encoding/json/v2"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Secret marks a value that must not be shown. It may sit at any depth of another value,
// and the result of a function that read one is marked too.
type Secret struct{ Value any }

// Unknown stands for a value that does not exist yet, such as the id of a resource being replaced.
// The result of a function that needs one is Unknown too.
//
// With a Label it is a rehearsal's placeholder, which never gets a value: it equals a placeholder
// of the same label, and a function of placeholders derives its label from its arguments.
type Unknown struct{ Label string }

// BigInt is a whole number that does not fit an int64, as its decimal digits.
type BigInt string

// Masked is what is shown in the place of a Secret.
const Masked = "******"

// ValueOf turns ordinary Go data, such as an int, a []string or a map[string]any, into a value.
// Go maps come out sorted by key. What JSON cannot express becomes nil.
func ValueOf(data any) any {
	switch d := data.(type) {
	case nil, bool, int64, BigInt, float64, string, *Map, Unknown:
		return data
	case int:
		return int64(d)
	case Secret:
		return Secret{ValueOf(d.Value)}
	case []any:
		return convert(d, ValueOf)
	case []string:
		return convert(d, func(s string) any { return s })
	case map[string]any:
		m := &Map{}
		for _, key := range slices.Sorted(maps.Keys(d)) {
			m.Set(key, ValueOf(d[key]))
		}
		return m
	}
	text, err := json.Marshal(data, json.Deterministic(true))
	if err != nil {
		return nil
	}
	v, _ := ParseJSON(text) // what Marshal wrote is JSON
	return v
}

func convert[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

// Equal compares values, ignoring key order and Secret marks. An unlabelled Unknown equals nothing.
func Equal(a, b any) bool { return equal(a, b, false) }

// equal is Equal; when loose, true and false also equal 1 and 0, as they do in Heat's functions.
func equal(a, b any, loose bool) bool {
	a, _ = Unwrap(a)
	b, _ = Unwrap(b)
	if loose {
		a, b = boolAsInt(a), boolAsInt(b)
	}
	switch a := a.(type) {
	case Unknown:
		return a.Label != "" && b == a
	case int64:
		return b == a || b == float64(a)
	case float64:
		if n, ok := b.(int64); ok {
			return a == float64(n)
		}
		f, ok := b.(float64)
		return ok && (a == f || math.IsNaN(a) && math.IsNaN(f))
	case []any:
		list, ok := b.([]any)
		return ok && slices.EqualFunc(a, list, func(x, y any) bool { return equal(x, y, loose) })
	case *Map:
		m, ok := b.(*Map)
		return ok && equalMaps(a, m, loose)
	case nil, bool, string, BigInt:
		return a == b
	}
	return equal(ValueOf(a), ValueOf(b), loose)
}

func equalMaps(a, b *Map, loose bool) bool {
	if a.Len() != b.Len() {
		return false
	}
	for key, x := range a.All() {
		if y, ok := b.Lookup(key); !ok || !equal(x, y, loose) {
			return false
		}
	}
	return true
}

func boolAsInt(v any) any {
	switch v {
	case true:
		return int64(1)
	case false:
		return int64(0)
	}
	return v
}

// Unwrap drops the Secret mark of v itself, if it has one, and leaves those inside it.
func Unwrap(v any) (value any, secret bool) {
	for {
		s, ok := v.(Secret)
		if !ok {
			return v, secret
		}
		v, secret = s.Value, true
	}
}

// conceal marks v as a Secret if secret is set.
func conceal(v any, secret bool) any {
	if _, already := v.(Secret); already || !secret {
		return v
	}
	return Secret{v}
}

// marks says which marks a value holds at any depth.
type marks uint8

const (
	markSecret marks = 1 << iota
	markPending
	markPlaceholder
	markUnknown = markPending | markPlaceholder
)

func marksOf(v any) (found marks) {
	switch v := v.(type) {
	case Secret:
		return markSecret | marksOf(v.Value)
	case Unknown:
		if v.Label == "" {
			return markPending
		}
		return markPlaceholder
	case []any:
		for _, item := range v {
			found |= marksOf(item)
		}
	case *Map:
		for _, e := range v.list() {
			found |= marksOf(e.value)
		}
	}
	return found
}

// Known reports whether v holds no Unknown at any depth, labelled or not.
func Known(v any) bool { return marksOf(v)&markUnknown == 0 }

// Pending reports whether v holds an unlabelled Unknown at any depth.
func Pending(v any) bool { return marksOf(v)&markPending != 0 }

// HasSecret reports whether v holds a Secret at any depth.
func HasSecret(v any) bool { return marksOf(v)&markSecret != 0 }

// Reveal drops the Secret marks at every depth.
func Reveal(v any) any {
	return replaceSecrets(v, func(s Secret) any { return Reveal(s.Value) })
}

// Mask puts "******" in the place of every Secret.
func Mask(v any) any {
	return replaceSecrets(v, func(Secret) any { return Masked })
}

func replaceSecrets(v any, with func(Secret) any) any {
	if !HasSecret(v) {
		return v
	}
	switch v := v.(type) {
	case Secret:
		return with(v)
	case []any:
		return convert(v, func(item any) any { return replaceSecrets(item, with) })
	case *Map:
		return v.mapValues(func(item any) any { return replaceSecrets(item, with) })
	}
	return v
}

// Select follows a get_attr path into v. It gives nil where the path leads nowhere, and passes marks on.
func Select(v any, path []any) any {
	secret := false
	for i, step := range path {
		inner, hidden := Unwrap(v)
		key, hiddenKey := Unwrap(step)
		secret = secret || hidden || hiddenKey
		if isUnknown(inner) || isUnknown(key) {
			return conceal(selectUnknown(inner, path[i:]), secret || HasSecret(path))
		}
		v, _ = child(inner, key)
	}
	return conceal(v, secret && v != nil)
}

func isUnknown(v any) bool {
	_, ok := v.(Unknown)
	return ok
}

// child is one step of a path: a key of a map, or an index into a list or a string, which counts
// from the end when it is negative.
func child(v, key any) (any, bool) {
	if m, ok := v.(*Map); ok {
		if name, ok := key.(string); ok {
			return m.Lookup(name)
		}
		return nil, false
	}
	index, ok := boolAsInt(ValueOf(key)).(int64)
	if !ok {
		return nil, false
	}
	switch v := v.(type) {
	case []any:
		return at(v, index)
	case string:
		if r, ok := at([]rune(v), index); ok {
			return string(r), true
		}
	}
	return nil, false
}

func at[T any](items []T, index int64) (item T, ok bool) {
	if index < 0 {
		index += int64(len(items))
	}
	if index < 0 || index >= int64(len(items)) {
		return item, false
	}
	return items[index], true
}

// selectUnknown extends a placeholder's label by a path: "server.networks" becomes "server.networks.private.0".
func selectUnknown(v any, path []any) any {
	u, ok := v.(Unknown)
	if !ok || u.Label == "" || Pending(path) {
		return derive("select", []any{v, path})
	}
	for _, step := range path {
		u.Label += "." + strings.Trim(string(JSON(Reveal(step))), `"`)
	}
	return u
}

// derive is the result of a function whose arguments hold an Unknown that it needs.
func derive(function string, args any) any {
	found := marksOf(args)
	var result Unknown
	if found&markPending == 0 {
		text := JSON(Reveal(args))
		if len(text) > 80 || found&markSecret != 0 {
			text = fmt.Appendf(nil, "%.8x", sha256.Sum256(text))
		}
		result.Label = function + "(" + string(text) + ")"
	}
	return conceal(result, found&markSecret != 0)
}
