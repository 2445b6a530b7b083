package check

import (
	"fmt"
	"math"
	"slices"

	"hearth/engine/hot"
	"hearth/engine/resource"
)

// count is the size of a part of the tree.
type count struct {
	all int
	// limited counts by type the resources whose type has a limit of its own.
	limited map[*resource.Type]int
}

// one is the count of a single resource. Its type is nil if that is at fault.
func one(kind *resource.Type) count {
	if kind == nil || kind.Limit == 0 {
		return count{all: 1}
	}
	return count{1, map[*resource.Type]int{kind: 1}}
}

// add adds part, the given number of times. A sum that is too large for an int stays at the largest.
func (n *count) add(part count, times int) {
	sum := func(before, each int) int {
		if each > 0 && times > (math.MaxInt-before)/each {
			return math.MaxInt
		}
		return before + each*times
	}
	n.all = sum(n.all, part.all)
	for kind, each := range part.limited {
		if n.limited == nil {
			n.limited = map[*resource.Type]int{}
		}
		n.limited[kind] = sum(n.limited[kind], each)
	}
}

// fits reports whether a count is within the limits. If not, it refuses the bundle and ends the check.
func (c *checker) fits(n count, at site) bool {
	for kind, have := range n.limited {
		if have > kind.Limit {
			c.halt(at, fmt.Sprintf("takes the stack to %d resources of type %s, and this server's limit is %d", have, kind.Name, kind.Limit))
		}
	}
	if n.all > c.MaxResources {
		c.halt(at, fmt.Sprintf("takes the stack past the limit of %d resources, nested ones and members included", c.MaxResources))
	}
	return !c.halted
}

// surveyAt is the number of checked resources that makes a survey worth its cost.
const surveyAt = 5000

// survey refuses a tree that is too large whatever its templates pass to each other. Without their
// parameters all uses of a template are alike, so it takes no time, however wide the tree.
func (c *checker) survey() {
	options := c.Options
	options.Admit, options.Visit, options.Lookup = nil, nil, nil
	rough := newChecker(c.bundle, options)
	rough.blind = true
	rough.root()
	if i := slices.IndexFunc(rough.problems, func(p hot.Problem) bool { return p.Kind == kindLimit }); i >= 0 {
		c.problems, c.halted = append(c.problems, rough.problems[i]), true
	}
}
