package hot

import (
	"slices"
	"strings"
)

// maxLayouts bounds the layouts kept for one template.
const maxLayouts = 256

// layout is what follows from the verdicts of a template's conditions: the resources that exist, and their order.
type layout struct {
	order    []*Resource
	requires [][]string // by the index of the resource
	problems Problems
}

// reach says whether a part of a template counts under the scope's conditions.
type reach uint8

const (
	certain  reach = iota
	disabled       // it is in a resource whose condition is false
	doubtful       // it is behind a condition that is undecided
)

func reachOf(v verdict) reach {
	switch v {
	case holds:
		return certain
	case fails:
		return disabled
	default:
		return doubtful
	}
}

// walk visits the uses that the conditions lead to. It visits a branch before it reads its verdict.
func (s *Scope) walk(uses []use, how reach, visit func(use, reach)) {
	for _, u := range uses {
		visit(u, how)
		b, ok := u.(*branch)
		if !ok {
			continue
		}
		switch s.verdict(b.gate) {
		case holds:
			s.walk(b.uses[0], how, visit)
		case fails:
			s.walk(b.uses[1], how, visit)
		default:
			s.walk(b.uses[0], doubtful, visit)
			s.walk(b.uses[1], doubtful, visit)
		}
	}
}

func (s *Scope) walkOutput(o *Output, visit func(use, reach)) {
	if v := s.verdict(o.gate); v != fails {
		s.walk(o.uses, reachOf(v), visit)
	}
}

// target is the name of the resource that a reference means, or "" if that is not known.
func (s *Scope) target(ref *reference) string {
	if written, ok := ref.name.(literal); ok {
		return Text(written.value)
	}
	return s.names[ref.slot]
}

// decideAll settles the gates that are reached, and the names of resources that functions give.
func (e *evaluator) decideAll() {
	s, t := e.scope, e.scope.Template
	s.verdicts, s.names = make([]verdict, t.gates), make([]string, t.slots)
	visit := func(u use, how reach) {
		before := e.report
		switch u := u.(type) {
		case *branch:
			e.decide(u.gate)
		case *reference:
			if u.slot >= 0 && how != disabled {
				e.name(u)
			}
		}
		if how == doubtful {
			e.report = before
		}
	}
	for _, r := range t.Resources {
		s.walk(r.uses, reachOf(e.decide(r.gate)), visit)
	}
	for _, o := range t.Outputs {
		e.decide(o.gate)
		s.walkOutput(o, visit)
	}
}

func (e *evaluator) name(ref *reference) {
	e.readResource = false
	name := e.value(ref.name)
	switch {
	case e.readResource:
		e.add(ref.problem(kindReference, "the name of a resource cannot come from another resource"))
	case HasSecret(name):
		e.add(ref.problem(kindReference, "the name of a resource cannot come from a hidden value"))
	case Known(name):
		e.scope.names[ref.slot] = Text(name)
	}
}

func (s *Scope) findLayout() *layout {
	t := s.Template
	key := string(s.verdicts) + strings.Join(s.names, "/")
	if known, ok := t.layouts.Load(key); ok {
		return known.(*layout)
	}
	l := s.newLayout()
	if t.layoutCount.Add(1) <= maxLayouts {
		t.layouts.Store(key, l)
	}
	return l
}

// graph is the dependencies of a scope's resources, by index.
type graph struct {
	report
	scope *Scope
	// sure holds the dependencies that are certain; all has those behind undecided conditions too.
	sure, all [][]int
}

func (s *Scope) newLayout() *layout {
	t := s.Template
	g := graph{file: t.File, scope: s, sure: make([][]int, len(t.Resources)), all: make([][]int, len(t.Resources))}
	for _, r := range t.Resources {
		g.addResource(r)
	}
	for _, o := range t.Outputs {
		s.walkOutput(o, func(u use, how reach) { g.visit(nil, u, how) })
	}
	edges := g.all
	order, cycles := g.sort(edges)
	if cycles != nil {
		edges = g.sure
		order, cycles = g.sort(edges)
	}
	for _, cycle := range cycles {
		names := convert(append(cycle, cycle[0]), func(r *Resource) string { return r.Name })
		if len(names) > 20 {
			names = slices.Concat(names[:10], []string{"…"}, names[len(names)-10:])
		}
		g.add(Problem{Position: cycle[0].Position, Kind: kindCycle, Message: "resources depend on each other in a circle: " + strings.Join(names, " -> ")})
	}
	requires := convert(edges, func(to []int) []string {
		return convert(to, func(i int) string { return t.Resources[i].Name })
	})
	return &layout{order, requires, g.problems}
}

func (g *graph) addResource(r *Resource) {
	s, t := g.scope, g.scope.Template
	how := reachOf(s.verdict(r.gate))
	s.walk(r.uses, how, func(u use, how reach) { g.visit(r, u, how) })
	if how == disabled {
		return
	}
	if t.parameters[r.Name] != nil && how == certain {
		g.add(Problem{Position: r.Position, Message: quote(r.Name) + " is the name of both a resource and a parameter"})
	}
	for _, n := range r.dependsOn {
		if name := Text(n.value); t.resources[name] == nil || s.Resource(name) != nil {
			at := r.site("depends_on")
			at.Position = g.position(n.at)
			g.require(r, name, at, how)
		}
	}
	for _, edges := range [][][]int{g.sure, g.all} {
		slices.Sort(edges[r.index])
		edges[r.index] = slices.Compact(edges[r.index])
	}
}

// visit takes in a use of a resource, or of an output if from is nil.
func (g *graph) visit(from *Resource, u use, how reach) {
	switch u := u.(type) {
	case *fault:
		if how == certain || how == disabled && !u.lax {
			g.add(u.Problem)
		}
	case *reference:
		// In an output, a get_resource that names nothing is that output's own error.
		name := g.scope.target(u)
		if how != disabled && (name != "" || u.slot < 0) && (from != nil || u.reads) {
			g.require(from, name, u.site, how)
		}
	}
}

func (g *graph) require(from *Resource, name string, at site, how reach) {
	t := g.scope.Template
	to := g.scope.Resource(name)
	if to == nil {
		declared, _ := t.Raw.Get(t.version.word("resources")).(*Map)
		refusedAlready := declared.Has(name) && t.resources[name] == nil
		if how == certain && !refusedAlready {
			g.add(at.problem(kindReference, g.scope.noResource(name, &g.report).Error()))
		}
	} else if from != nil {
		g.all[from.index] = append(g.all[from.index], to.index)
		if how == certain {
			g.sure[from.index] = append(g.sure[from.index], to.index)
		}
	}
}

// sort puts each resource after those it requires, and otherwise in file order.
func (g *graph) sort(edges [][]int) (order []*Resource, cycles [][]*Resource) {
	const done = -1
	resources := g.scope.Template.Resources
	depth := make([]int, len(resources)) // on the path, from 1
	var path []*Resource
	var visit func(i int)
	visit = func(i int) {
		if depth[i] > 0 && len(cycles) < 10 {
			cycles = append(cycles, slices.Clone(path[depth[i]-1:]))
		}
		if depth[i] != 0 {
			return
		}
		path = append(path, resources[i])
		depth[i] = len(path)
		for _, next := range edges[i] {
			visit(next)
		}
		path, depth[i], order = path[:len(path)-1], done, append(order, resources[i])
	}
	for i, r := range resources {
		if g.scope.verdict(r.gate) != fails {
			visit(i)
		}
	}
	return slices.Clip(order), cycles
}
