// Package tree holds one root stack with everything nested in it, and evaluates templates against it.
// It does no I/O and reads no clock.
//
// Copying a tree takes constant time, and the copies share structure. The owner changes its own tree
// and hands out a copy after each commit; the planner works on a copy too.
package tree

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"sort"
	"strings"
	"sync"

	"github.com/tidwall/btree"

	"hearth/engine/hot"
	"hearth/engine/resource"
)

// Tree is a root stack and all that is nested in it. One that is not being changed is safe for concurrent use.
type Tree struct {
	// Number is the root's number in the store. It is the high part of every key in the tree.
	Number int64
	// Operation is the newest one.
	Operation *Operation
	// Catalog holds the types, which in a rehearsal are the simulated ones.
	Catalog *resource.Catalog

	root      *Stack
	lastKey   int64
	revisions map[int]*Loaded
	stacks    *btree.Map[string, *Stack]
	resources *btree.BTreeG[*Resource] // by stack, name and key
	members   *btree.BTreeG[*Resource] // current members by stack, the unsound first, and age
}

// Loaded is a revision with its files parsed.
type Loaded struct {
	*Revision
	Bundle *hot.Bundle
}

// KeyBits is how many low bits of a key count within one tree.
const KeyBits = 36

// New makes an empty tree.
func New(number int64, catalog *resource.Catalog) *Tree {
	options := btree.Options{NoLocks: true, Degree: 16}
	return &Tree{
		Number: number, Catalog: catalog, lastKey: number << KeyBits,
		stacks:    btree.NewMap[string, *Stack](options.Degree),
		resources: btree.NewBTreeGOptions(byName, options),
		members:   btree.NewBTreeGOptions(byAge, options),
	}
}

// byName puts shorter names first, so that an indexed group's members are in numeric order.
func byName(a, b *Resource) bool {
	switch {
	case a.Stack != b.Stack:
		return a.Stack < b.Stack
	case a.Name != b.Name:
		return CompareNames(a.Name, b.Name) < 0
	}
	return a.Key < b.Key
}

// CompareNames orders the names of members: "2" comes before "10".
func CompareNames(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }

// OldestFirst orders resources by when they were made.
func OldestFirst(a, b *Resource) int { return cmp.Compare(a.Key, b.Key) }

func byAge(a, b *Resource) bool {
	switch {
	case a.Stack != b.Stack:
		return a.Stack < b.Stack
	case a.Sound() != b.Sound():
		return b.Sound()
	}
	return a.Key < b.Key
}

// copying is held to copy a B-tree, which marks the original. Readers do not look at that mark.
var copying sync.Mutex

// Copy gives a tree that can be changed without changing t.
func (t *Tree) Copy() *Tree {
	copying.Lock()
	defer copying.Unlock()
	c := *t
	c.stacks, c.resources, c.members = t.stacks.Copy(), t.resources.Copy(), t.members.Copy()
	return &c
}

// NextKey gives a key that no record of the tree has.
func (t *Tree) NextKey() int64 {
	t.lastKey++
	return t.lastKey
}

// SkipKeys makes every later key greater than key.
func (t *Tree) SkipKeys(key int64) { t.lastKey = max(t.lastKey, key) }

// Root is the root stack.
func (t *Tree) Root() *Stack { return t.root }

// Revision gives a revision that the tree uses, or nil.
func (t *Tree) Revision(number int) *Loaded { return t.revisions[number] }

// Current is the revision that the root stack is at, or is going to.
func (t *Tree) Current() *Loaded { return t.revisions[t.root.Revision] }

// AddRevision makes a revision available to the tree's stacks.
func (t *Tree) AddRevision(revision *Loaded) {
	revisions := map[int]*Loaded{}
	maps.Copy(revisions, t.revisions)
	revisions[revision.Number] = revision
	t.revisions = revisions
}

// RevisionsInUse gives the numbers of the revisions that some stack reads or may go back to.
func (t *Tree) RevisionsInUse() map[int]bool {
	used := map[int]bool{t.root.Root.Settled: true}
	if t.Operation != nil {
		used[t.Operation.Fallback] = true
	}
	for s := range t.Stacks() {
		used[s.Revision] = true
		if s.Group != nil && s.Group.Settled != nil {
			used[s.Group.Settled.Revision] = true
		}
	}
	delete(used, 0)
	return used
}

// KeepRevisions drops all revisions but the given ones.
func (t *Tree) KeepRevisions(used map[int]bool) {
	t.revisions = maps.Clone(t.revisions)
	maps.DeleteFunc(t.revisions, func(number int, _ *Loaded) bool { return !used[number] })
}

// Stack finds a stack by id, or gives nil.
func (t *Tree) Stack(id string) *Stack {
	s, _ := t.stacks.Get(id)
	return s
}

// Stacks yields every stack, the root included, by id.
func (t *Tree) Stacks() iter.Seq[*Stack] {
	return func(yield func(*Stack) bool) {
		t.stacks.Scan(func(_ string, s *Stack) bool { return yield(s) })
	}
}

// PutStack adds or replaces a stack.
func (t *Tree) PutStack(s *Stack) {
	if !s.binding.fits(s) {
		s.binding = &binding{revision: s.Revision, definition: s.Definition}
	}
	if s.Root != nil {
		t.root = s
	}
	t.SkipKeys(s.Key)
	t.stacks.Set(s.ID, s)
}

// DropStack removes a nested stack, which must be empty.
func (t *Tree) DropStack(s *Stack) { t.stacks.Delete(s.ID) }

// Put adds or replaces a resource.
func (t *Tree) Put(r *Resource) {
	t.SkipKeys(r.Key)
	if old, had := t.resources.Set(r); had && old.Member {
		t.members.Delete(old)
	}
	if r.Member && !r.Retired {
		t.members.Set(r)
	}
}

// Drop removes a resource.
func (t *Tree) Drop(r *Resource) {
	if old, had := t.resources.Delete(r); had && old.Member {
		t.members.Delete(old)
	}
}

// Latest gives the present record of the same physical resource as r, or nil if it is gone.
func (t *Tree) Latest(r *Resource) *Resource {
	latest, _ := t.resources.Get(r)
	return latest
}

// Len counts the resources, retired ones too.
func (t *Tree) Len() int { return t.resources.Len() }

// All yields every resource, retired ones too.
func (t *Tree) All() iter.Seq[*Resource] { return t.resources.Scan }

// From yields a stack's resources, retired ones too, in the order of CompareNames, from a name on.
func (t *Tree) From(stack, name string) iter.Seq[*Resource] {
	return func(yield func(*Resource) bool) {
		pivot := pivots.Get().(*Resource)
		pivot.Stack, pivot.Name = stack, name
		t.resources.Ascend(pivot, func(r *Resource) bool { return r.Stack == stack && yield(r) })
		pivots.Put(pivot)
	}
}

// pivots holds records to search by. Every look-up needs one, and they would be most of the engine's garbage.
var pivots = sync.Pool{New: func() any { return new(Resource) }}

// Copies lists the physical resources of one name, oldest first.
func (t *Tree) Copies(stack, name string) []*Resource {
	var copies []*Resource
	for r := range t.From(stack, name) {
		if r.Name != name {
			break
		}
		copies = append(copies, r)
	}
	return copies
}

// Resource finds the current resource of a name, or gives nil.
func (t *Tree) Resource(stack, name string) *Resource {
	for r := range t.From(stack, name) {
		if r.Name != name {
			break
		}
		if !r.Retired {
			return r
		}
	}
	return nil
}

// Count gives how many members a group has, and how many of them are not sound.
func (t *Tree) Count(group string) (members, unsound int) {
	first, sound := t.rank(&Resource{Stack: group}), t.rank(soundPivot(group, 0))
	return t.rank(soundPivot(group, math.MaxInt64)) - first, sound - first
}

func soundPivot(group string, key int64) *Resource {
	return &Resource{Stack: group, Key: key, Action: Create, State: Complete}
}

// rank counts the members that come before pivot.
func (t *Tree) rank(pivot *Resource) int {
	return sort.Search(t.members.Len(), func(i int) bool {
		member, _ := t.members.GetAt(i)
		return !byAge(member, pivot)
	})
}

// Queue yields a group's members: those that are not sound first, and each part oldest first.
func (t *Tree) Queue(group string) iter.Seq[*Resource] {
	return func(yield func(*Resource) bool) {
		t.members.Ascend(&Resource{Stack: group}, func(r *Resource) bool { return r.Stack == group && yield(r) })
	}
}

// Newest yields a group's sound members, newest first.
func (t *Tree) Newest(group string) iter.Seq[*Resource] {
	return func(yield func(*Resource) bool) {
		t.members.Descend(soundPivot(group, math.MaxInt64), func(r *Resource) bool {
			return r.Stack == group && r.Sound() && yield(r)
		})
	}
}

// Highest yields an indexed group's members, highest name first.
func (t *Tree) Highest(group string) iter.Seq[*Resource] {
	return func(yield func(*Resource) bool) {
		t.resources.Descend(&Resource{Stack: group, Name: strings.Repeat("9", 20)}, func(r *Resource) bool {
			return r.Stack == group && (r.Retired || yield(r))
		})
	}
}
