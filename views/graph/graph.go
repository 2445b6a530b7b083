// Package graph lays out a stack's dependencies from left to right: each resource is right of those it needs.
package graph

import (
	"cmp"
	"fmt"
	"slices"

	"hearth/engine/tree"
)

// The size of a node, the gaps between nodes, and the most nodes that are drawn.
const (
	NodeWidth  = 232
	NodeHeight = 72
	gapX, gapY = 72, 20
	MaxNodes   = 200
)

// Node is a resource and the place of its top left corner.
type Node struct {
	*tree.Resource
	X, Y int
}

// Graph is a drawing.
type Graph struct {
	Nodes []*Node
	// Edges are SVG paths, each from a resource to one that needs it.
	Edges         []string
	Width, Height int
	// More counts the resources that were left out.
	More int
}

// Lay places resources, which come after those that they require.
func Lay(resources []*tree.Resource) Graph {
	g := Graph{More: max(0, len(resources)-MaxNodes)}
	named := map[string]*Node{}
	var layers [][]*Node
	for _, r := range resources[:len(resources)-g.More] {
		layer := 0
		for _, needed := range needs(r, named) {
			layer = max(layer, needed.X/(NodeWidth+gapX)+1)
		}
		if layer == len(layers) {
			layers = append(layers, nil)
		}
		node := &Node{Resource: r, X: layer * (NodeWidth + gapX)}
		named[r.Name], layers[layer], g.Nodes = node, append(layers[layer], node), append(g.Nodes, node)
	}
	for _, layer := range layers {
		g.place(layer, named)
	}
	for _, node := range g.Nodes {
		for _, from := range needs(node.Resource, named) {
			g.Edges = append(g.Edges, edge(from, node))
		}
	}
	return g
}

func needs(r *tree.Resource, named map[string]*Node) []*Node {
	var nodes []*Node
	for _, name := range r.Requires {
		if node := named[name]; node != nil {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// place puts each node of a layer as level with those that it needs as the others allow.
func (g *Graph) place(layer []*Node, named map[string]*Node) {
	for _, node := range layer {
		needed, sum := needs(node.Resource, named), 0
		for _, from := range needed {
			sum += from.Y
		}
		node.Y = sum / max(1, len(needed))
	}
	slices.SortStableFunc(layer, func(a, b *Node) int { return cmp.Compare(a.Y, b.Y) })
	free := 0
	for _, node := range layer {
		node.Y = max(free, node.Y/(NodeHeight+gapY)*(NodeHeight+gapY))
		free = node.Y + NodeHeight + gapY
		g.Width, g.Height = max(g.Width, node.X+NodeWidth), max(g.Height, free-gapY/4)
	}
}

// edge curves from one node to the next. One that skips layers runs along the gap below its row, behind no node.
func edge(from, to *Node) string {
	x, y := from.X+NodeWidth, from.Y+NodeHeight/2
	path := fmt.Sprintf("M%d %d", x, y)
	curve := func(toX, toY int) {
		path += fmt.Sprintf("C%d %d %d %d %d %d", (x+toX)/2, y, (x+toX)/2, toY, toX, toY)
		x, y = toX, toY
	}
	if to.X-x > gapX {
		curve(x+gapX, from.Y+NodeHeight+gapY/2)
		curve(to.X-gapX, y)
	}
	curve(to.X-2, to.Y+NodeHeight/2)
	return path + "m-6 -4l6 4l-6 4"
}
