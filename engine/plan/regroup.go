package plan

import (
	"fmt"
	"slices"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/tree"
)

// Refusal is a request that the stack as it is rules out. It is refused before anything changes.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Regroup gives a group's stack with the wanted bounds, size, policies and member definition. It leaves the tree alone.
func Regroup(t *tree.Tree, old *tree.Stack, want Want, rollback bool) (*tree.Stack, error) {
	spec, err := want.Kind.Group(want.Spec, t.Views(t.Stack(old.Parent)))
	if err != nil {
		return nil, err
	}
	s, g := new(*old), new(*old.Group)
	s.Revision, s.Definition, s.Group = want.Revision, new(want.Written), g
	g.Spec = spec.WithName(s.Name)
	if spec.Uncertain {
		return s, nil
	}
	if g.Settled != nil && g.Settled.Revision == old.Revision && !rollback {
		g.Before = g.Size
	}
	// A size set by hand or by a policy stays until the template asks for another than it did.
	if asked := old.Group.Spec.Desired; spec.Desired != nil && (asked == nil || *asked != *spec.Desired) {
		if g.Size = *spec.Desired; rollback && g.Settled != nil {
			g.Size = g.Before
		}
	}
	g.Size = max(spec.Min, min(spec.Max, g.Size))
	if err = definitionsFit(g.Spec, g.Size); err == nil && spec.Indexed {
		err = applyRemovals(t, old, g)
	}
	return s, err
}

// largestGroup bounds the bytes of a group's member definitions together, since each member's is stored.
const largestGroup = 256 << 20

func definitionsFit(spec resource.Group, size int) error {
	if each := len(hot.JSON(hot.Reveal([]any{spec.Member.Properties, spec.Member.Metadata}))); size > largestGroup/each {
		return Refusal(fmt.Sprintf("%d members with a definition of %d bytes each are more than the limit of %d MiB for a group", size, each, largestGroup>>20))
	}
	return nil
}

// applyRemovals turns the entries of the removal policies into names.
func applyRemovals(t *tree.Tree, old *tree.Stack, g *tree.Group) error {
	gone, isNew := old.Group.Gone(), old.Group.Spec.Desired == nil
	removed, aliases := []string(nil), map[string]string{}
	if !g.Spec.ForgetRemoved {
		removed = slices.Clone(g.Removed)
	}
	var byReference map[string]string
	for _, entry := range g.Spec.Remove {
		if _, known := slices.BinarySearch(gone, entry); known || isNew || t.Resource(old.ID, entry) != nil {
			removed = append(removed, entry)
			continue
		}
		name := g.Aliases[entry]
		if name == "" {
			if byReference == nil {
				byReference = references(t, old)
			}
			name = byReference[entry]
		}
		if name != "" {
			removed, aliases[entry] = append(removed, name), name
		} else if shrinks(old.Group.Spec, g.Spec) {
			return Refusal(fmt.Sprintf("removal_policies names %q, which is no member of the group; with the lower count, "+
				"another member would be deleted in its place", entry))
		}
	}
	slices.Sort(removed)
	g.Removed, g.Aliases = slices.Compact(removed), aliases
	return nil
}

func shrinks(old, next resource.Group) bool {
	return old.Desired != nil && next.Desired != nil && *next.Desired < *old.Desired
}

func references(t *tree.Tree, group *tree.Stack) map[string]string {
	names := map[string]string{}
	for member := range t.Resources(group.ID) {
		names[t.Reference(member)] = member.Name
	}
	return names
}
