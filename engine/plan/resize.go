package plan

import (
	"iter"
	"slices"

	"hearth/engine/scaling"
	"hearth/engine/tree"
)

// census counts a group's members as they will be once the work under way is done.
// It costs what that work touches, and never what the group holds.
type census struct {
	t       *tree.Tree
	s       *tree.Stack
	names   scaling.Indices
	staying int
	going   map[string]bool
	coming  map[string]bool
}

func takeCensus(t *tree.Tree, s *tree.Stack) *census {
	g := s.Group
	c := &census{t: t, s: s, names: scaling.NewIndices(g.Gone()), going: map[string]bool{}, coming: map[string]bool{}}
	going := slices.Concat(g.Leaving, g.Removed, g.ByHand)
	if g.Roll != nil && g.Roll.Current != nil {
		going = append(going, g.Roll.Current.Delete...)
		for _, name := range g.Roll.Current.Create {
			if t.Resource(s.ID, name) == nil {
				c.coming[name] = true
			}
		}
	}
	for _, name := range going {
		if t.Resource(s.ID, name) != nil {
			c.going[name] = true
		}
	}
	members, _ := t.Count(s.ID)
	c.staying = members - len(c.going) + len(c.coming)
	return c
}

// Surplus chooses the members that must go for a group to have size members and its spares: failed ones first,
// then by the group's order, and never a protected one. It gives fewer if too many are protected.
func Surplus(t *tree.Tree, s *tree.Stack, size int) (names []string, enough bool) {
	c := takeCensus(t, s)
	return c.surplus(c.staying - size - s.Group.Spares)
}

func (c *census) surplus(count int) (names []string, enough bool) {
	protected := set(c.s.Group.Protected)
	for m := range c.order() {
		if len(names) >= count {
			break
		}
		if !c.going[m.Name] && !protected[m.Name] {
			c.going[m.Name], names = true, append(names, m.Name)
			c.staying--
		}
	}
	return names, len(names) >= count
}

// order yields the members in the order that they are given up. Some come twice.
func (c *census) order() iter.Seq[*tree.Resource] {
	rest := c.t.Queue(c.s.ID)
	if spec := c.s.Group.Spec; spec.Indexed {
		rest = c.t.Highest(c.s.ID)
	} else if spec.Settings.ScaleIn == "newest" {
		rest = c.t.Newest(c.s.ID)
	}
	return func(yield func(*tree.Resource) bool) {
		for m := range c.t.Queue(c.s.ID) {
			if m.Sound() {
				break
			}
			if (m.State == tree.Failed || m.Action == tree.Delete || m.Ailing()) && !yield(m) {
				return
			}
		}
		rest(yield)
	}
}

// Holes picks, of the members leaving an indexed group, those that have a higher one staying.
// Their names must not be used again, or the group would move its highest members down to them.
func Holes(t *tree.Tree, s *tree.Stack, leaving []string) []string {
	if !s.Group.Spec.Indexed {
		return nil
	}
	c, leaves := takeCensus(t, s), set(leaving)
	for m := range t.Highest(s.ID) {
		if !leaves[m.Name] && !c.going[m.Name] {
			return slices.DeleteFunc(slices.Clone(leaving), func(name string) bool { return tree.CompareNames(name, m.Name) > 0 })
		}
	}
	return nil
}

// Resize is the one batch that brings a group to its size. Failed members that stay are made again.
func Resize(t *tree.Tree, s *tree.Stack) tree.Batch {
	g, c, batch := s.Group, takeCensus(t, s), NewBatch()
	want := g.Size + g.Spares
	for _, name := range g.Leaving {
		if c.going[name] {
			batch.Delete = append(batch.Delete, name)
		}
	}
	surplus, _ := c.surplus(c.staying - want)
	batch.Delete = append(batch.Delete, surplus...)
	if g.Spec.Indexed {
		batch.Create = c.freeIndices(want)
	} else {
		for i := range want - c.staying {
			batch.Create = append(batch.Create, scaling.RandomName(g.Seed, g.Named+1+i))
		}
	}
	for m := range t.Queue(s.ID) {
		if m.Sound() {
			break
		}
		if !c.going[m.Name] {
			batch.Replace = append(batch.Replace, m.Name)
		}
	}
	return batch
}

// freeIndices finds the names that are missing among the first want. It looks from the top, which is where they are.
func (c *census) freeIndices(want int) []string {
	names, missing := []string{}, want-c.staying
	for position := want - 1; position >= 0 && missing > 0; position-- {
		name := c.names.Name(position)
		if c.going[name] {
			missing-- // it is made again once it has gone
		} else if !c.coming[name] && c.t.Resource(c.s.ID, name) == nil {
			names, missing = append(names, name), missing-1
		}
	}
	slices.Reverse(names)
	return names
}
