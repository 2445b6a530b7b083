package plan

import (
	"fmt"
	"slices"

	"hearth/engine/fault"
	"hearth/engine/resource"
	"hearth/engine/scaling"
	"hearth/engine/tree"
)

// ScaleRequest has one of Size, Change and Remove.
type ScaleRequest struct {
	Size   *int     `json:"size"`
	Change *int     `json:"change"`
	Remove []string `json:"remove"`
	// Force overrides the members' votes.
	Force bool `json:"force"`
}

// Scaled is what a scale request comes to.
type Scaled struct {
	Size   int      `json:"size"`
	Delete []string `json:"delete"`
}

// Scale works out a group's new size, and the members that must go for it.
func Scale(t *tree.Tree, s *tree.Stack, r ScaleRequest, maxResources int) (Scaled, error) {
	g := s.Group
	scaled := Scaled{Delete: slices.Compact(slices.Sorted(slices.Values(r.Remove)))}
	switch {
	case r.Size != nil && r.Change == nil && r.Remove == nil:
		scaled.Size = *r.Size
	case r.Size == nil && r.Change != nil && r.Remove == nil:
		scaled.Size = g.Size + max(-scaling.Unbounded, min(*r.Change, scaling.Unbounded))
	case r.Size == nil && r.Change == nil && len(r.Remove) > 0:
		scaled.Size = g.Size - len(scaled.Delete)
	default:
		return scaled, fault.New(fault.Invalid, "a scale request takes one of size, change and remove")
	}
	for _, name := range scaled.Delete {
		if t.Resource(s.ID, name) == nil || slices.Contains(g.Leaving, name) {
			return scaled, fault.New(fault.Invalid, "group %s has no member %q", s.Path, name)
		}
	}
	switch growth := scaled.Size - g.Size; {
	case scaled.Size < g.Spec.Min:
		return scaled, fault.New(fault.Invalid, "size %d is below the minimum of group %s, %d", scaled.Size, s.Path, g.Spec.Min)
	case scaled.Size > g.Spec.Max:
		return scaled, fault.New(fault.Invalid, "size %d is above the maximum of group %s, %d", scaled.Size, s.Path, g.Spec.Max)
	case growth > 0:
		if err := fits(t, s, scaled.Size, maxResources); err != nil {
			return scaled, fault.New(fault.Invalid, "%v", err)
		}
	case r.Remove != nil:
		return scaled, nil
	}
	surplus, enough := Surplus(t, s, scaled.Size)
	if !enough && len(g.Protected) > scaled.Size {
		return scaled, fault.New(fault.Conflict, "group %s cannot shrink to %d: %d of its members are protected from scale-in", s.Path, scaled.Size, len(g.Protected))
	}
	scaled.Delete = append([]string{}, surplus...)
	return scaled, nil
}

// fits refuses a size that would pass a limit, judging by the newest member or, without one, by the members' type.
func fits(t *tree.Tree, s *tree.Stack, size, maxResources int) error {
	kinds, weight := map[*resource.Type]int{}, 0
	for member := range t.Newest(s.ID) {
		for part := range t.Within(member) {
			kinds[t.Kind(part)]++
			weight++
		}
		break
	}
	if weight == 0 {
		if spec, _ := t.Define(s, s.Revision, s.Group.Spec.MemberNamed("0")); spec.Kind != nil { // a bad member fails when it is made
			kinds[spec.Kind] = 1
		}
	}
	if size-s.Group.Size > (maxResources-t.Len())/max(weight, 1) {
		return TooMany(maxResources)
	}
	for kind, each := range kinds {
		if kind.Limit > 0 && size*each > kind.Limit {
			return fmt.Errorf("size %d takes %d resources of type %s, and this server's limit is %d", size, size*each, kind.Name, kind.Limit)
		}
	}
	return definitionsFit(s.Group.Spec, size)
}
