package plan

import (
	"slices"

	"hearth/engine/tree"
)

// Stale lists the resources of a stack and its nested templates whose properties no longer say what
// their template does, as after a scale of a group that they read. It changes nothing.
func Stale(t *tree.Tree, s *tree.Stack) (stale []Change) {
	scope, err := t.Scope(s)
	if err != nil {
		return nil
	}
	for _, declared := range scope.Resources() {
		r := t.Resource(s.ID, declared.Name)
		if r == nil || !r.Sound() {
			continue
		}
		if len(scope.Requires(declared)) > 0 {
			want, err := Declared(t, s, scope, declared)
			if err != nil {
				continue
			}
			d, err := Decide(t, s, want)
			// Metadata is evaluated when it is read, so it is never out of date.
			if d.Differences = slices.DeleteFunc(d.Differences, func(d Difference) bool { return d.Property == Metadata }); err == nil && len(d.Differences) > 0 {
				stale = append(stale, d.Change)
			}
		}
		if nested := t.Stack(r.Nested); nested != nil && nested.Group == nil {
			stale = append(stale, Stale(t, nested)...)
		}
	}
	return stale
}
