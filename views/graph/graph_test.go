package graph

import (
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"hearth/engine/tree"
)

func TestNodesNeverOverlapAndStandRightOfWhatTheyNeed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		resources := make([]*tree.Resource, rapid.IntRange(1, 30).Draw(t, "resources"))
		for i := range resources {
			resources[i] = &tree.Resource{Name: strconv.Itoa(i)}
			for _, needed := range rapid.SliceOfN(rapid.IntRange(0, max(0, i-1)), 0, min(i, 3)).Draw(t, "needs") {
				resources[i].Requires = append(resources[i].Requires, strconv.Itoa(needed))
			}
		}
		g, taken := Lay(resources), map[[2]int]bool{}
		for _, node := range g.Nodes {
			cell := [2]int{node.X, node.Y}
			if taken[cell] || node.Y%(NodeHeight+gapY) != 0 || node.X+NodeWidth > g.Width || node.Y+NodeHeight > g.Height {
				t.Fatalf("%s is at %v", node.Name, cell)
			}
			taken[cell] = true
			for _, name := range node.Requires {
				if i, _ := strconv.Atoi(name); g.Nodes[i].X >= node.X {
					t.Fatalf("%s is not right of %s", node.Name, name)
				}
			}
		}
	})
}
