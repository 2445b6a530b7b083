package ui

import (
	"cmp"
	"slices"

	"hearth/views/diff"
)

// either gives the side that changed a value. It fails when both did, in different ways.
func either[T comparable](base, mine, theirs T) (T, bool) {
	if mine == base {
		return theirs, true
	}
	return mine, theirs == base || theirs == mine
}

// merge lays my changes to base over theirs. It fails where both changed the same lines or the same value.
func merge(base, mine, theirs draft) (merged draft, ok bool) {
	merged = mine
	if merged.Base = theirs.Base; mine.From == mine.Base {
		merged.From = theirs.From
	}
	var clean [3]bool
	merged.Files, clean[0] = mergeFiles(base.Files, mine.Files, theirs.Files)
	merged.Parameters, clean[1] = mergeValues(base.Parameters, mine.Parameters, theirs.Parameters)
	merged.Settings, clean[2] = mergeValues(base.Settings, mine.Settings, theirs.Settings)
	for _, name := range mine.Typed {
		delete(merged.Parameters, name) // the browser has these, and they are not sent back
	}
	return merged, clean == [3]bool{true, true, true}
}

func mergeValues(base, mine, theirs map[string]string) (map[string]string, bool) {
	type slot struct {
		text string
		set  bool
	}
	merged := map[string]string{}
	for _, name := range keys(base, mine, theirs) {
		in := func(m map[string]string) (s slot) {
			s.text, s.set = m[name]
			return s
		}
		value, ok := either(in(base), in(mine), in(theirs))
		if !ok {
			return nil, false
		}
		if value.set {
			merged[name] = value.text
		}
	}
	return merged, true
}

func mergeFiles(base, mine, theirs files) (merged files, ok bool) {
	all := slices.Concat(mine, theirs)
	for i, f := range all {
		if all[:i].named(f.Name) != nil {
			continue
		}
		in := func(side files) file { return *cmp.Or(side.named(f.Name), &file{}) }
		was, ours, other := in(base), in(mine), in(theirs)
		if f, ok = either(was, ours, other); !ok && was.Name == f.Name && ours.Role == other.Role {
			f.Text, ok = diff.Merge(was.Text, ours.Text, other.Text)
		}
		if !ok {
			return nil, false
		}
		if f.Name != "" {
			merged = append(merged, f)
		}
	}
	return merged, true
}
