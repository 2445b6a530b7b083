package diff

import (
	"slices"
	"strings"

	"hearth/engine/hot"
	"hearth/engine/plan"
	"hearth/views/yamltext"
)

// MaxValue is the most bytes of one value or line that a page shows.
const MaxValue = 2000

// Property is the change to one value. A side that has no value is empty.
type Property struct {
	Path, Old, New string
	// Replaces is true when this change is why the resource is replaced.
	Replaces bool
}

// Show writes a value for a page, with its secrets masked and its length bounded. A list or a map that fits is in YAML.
func Show(value any) string {
	text := Whole(value)
	switch value.(type) {
	case *hot.Map, []any:
		if len(text) <= MaxValue {
			plain, _ := hot.ParseJSON([]byte(text)) // Whole wrote JSON
			return strings.TrimSpace(yamltext.Of(plain))
		}
	}
	return Shorten(text, MaxValue)
}

// Whole writes all of a value, with its secrets masked: text as it is, and the rest as JSON.
func Whole(value any) string {
	switch v := hot.Mask(value).(type) {
	case string:
		if v != "" {
			return v
		}
	case hot.Unknown:
		if v.Label == "" {
			return "(known once applied)"
		}
	}
	text := hot.JSON(hot.Mask(value))
	if plain, _ := hot.ParseJSON(text); plain != "" {
		if placeholder, isText := plain.(string); isText {
			return placeholder
		}
	}
	return string(text)
}

// Shorten cuts text to at most so many bytes, and marks the cut.
func Shorten(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// Values compares two values. It follows maps down to the entries that differ, as in "env.VERSION".
func Values(path string, before, after any) []Property {
	old, wasMap := before.(*hot.Map)
	now, isMap := after.(*hot.Map)
	if byEntry := (wasMap && isMap) || (before == nil && now.Len() > 0) || (after == nil && old.Len() > 0); !byEntry {
		return []Property{leaf(path, before, after)}
	}
	var changed []Property
	for _, key := range slices.Concat(now.Keys(), old.Without(now.Keys()...).Keys()) {
		if !hot.Equal(old.Get(key), now.Get(key)) {
			changed = append(changed, Values(strings.TrimPrefix(path+"."+key, "."), old.Get(key), now.Get(key))...)
		}
	}
	return changed
}

// leaf masks both sides when either is secret: a value that has only now been hidden is often the same one.
func leaf(path string, before, after any) Property {
	_, wasSecret := hot.Unwrap(before)
	_, isSecret := hot.Unwrap(after)
	side := func(value any) string {
		switch {
		case value == nil:
			return ""
		case wasSecret || isSecret:
			return hot.Masked
		}
		return Whole(value)
	}
	p := Property{Path: path, Old: side(before), New: side(after)}
	old, wasList := before.([]any)
	if now, isList := after.([]any); wasList && isList && len(p.Old)+len(p.New) > longLists {
		p.Old, p.New = itemLines(old), itemLines(now)
	}
	return p
}

// longLists is the length past which two lists are compared as lines, an item to each.
const longLists = 100

func itemLines(list []any) string {
	var lines strings.Builder
	for _, item := range list {
		lines.WriteString("- " + Whole(item) + "\n")
	}
	return lines.String()
}

// Why lists the properties that make a resource change, those of its nested template's resources too.
func Why(change *plan.Change) []Property {
	var all []Property
	for _, d := range change.Differences {
		for _, property := range Values(d.Property, d.Old, d.New) {
			property.Replaces = d.Replaces
			all = append(all, property)
		}
	}
	return all
}
