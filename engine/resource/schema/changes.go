package schema

import "hearth/engine/hot"

// Change is a top-level property that differs between two definitions, and what that does to the resource.
type Change struct {
	Name   string
	Update Update
}

// Changes lists the properties that differ. An absent property equals a null one. As in Heat, the top-level
// property decides the effect, whatever changed inside it. A name that is not in the schema means Replace.
func (p Properties) Changes(old, next *hot.Map) []Change {
	var changes []Change
	for name, value := range next.All() {
		if !hot.Equal(old.Get(name), value) {
			changes = append(changes, Change{name, p[name].Update})
		}
	}
	for name, value := range old.All() {
		if !next.Has(name) && !hot.Equal(value, nil) {
			changes = append(changes, Change{name, p[name].Update})
		}
	}
	return changes
}
