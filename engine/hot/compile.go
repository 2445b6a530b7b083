package hot

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// use is what Bind must look at in an expression: a *reference, a *branch or a *fault.
type use any

// reference is a call that names a resource.
type reference struct {
	site
	name      expr
	slot      int  // in Scope.names when a function gives the name, else -1
	attribute expr // nil for get_resource, and for all the attributes
	reads     bool // attributes, and not only the id
}

// compiler turns the nodes of one template into expressions.
type compiler struct {
	report
	t         *Template
	resources *Map
	where     string
	uses      []use
	// inCondition selects the functions of conditions.
	inCondition bool
	// Under guarded, faults count only if Bind gets to them. Under conditional, that goes for lax ones.
	guarded, conditional bool
}

func (c *compiler) site(at spot) site { return site{c.position(at), c.where} }

func (c *compiler) compile(n *node) expr {
	m, isMap := n.asMap()
	if m.Len() == 1 {
		if x := c.function(n.field(m.entries[0].key)); x != nil {
			return x
		}
	}
	if len(n.kids) == 0 {
		return literal{n.value}
	}
	return collection(n, isMap, convert(n.kids, c.compile))
}

// collection folds a list or map that holds no function into a literal.
func collection(n *node, isMap bool, items []expr) expr {
	for _, item := range items {
		if _, ok := item.(literal); ok {
			continue
		}
		if m, _ := n.asMap(); isMap {
			return &mapExpr{listExpr{items: items}, m}
		}
		return &listExpr{items: items}
	}
	return literal{n.value}
}

// section compiles properties or metadata, so that messages name the entry.
func (c *compiler) section(n *node) expr {
	m, isMap := n.asMap()
	if !isMap || m.Len() == 1 && c.t.version.functions[m.entries[0].key] != nil {
		return c.compile(n)
	}
	where, items := c.where, make([]expr, 0, m.Len())
	for f := range n.fields() {
		c.where = where + "." + shorten(f.name)
		items = append(items, c.compile(f.node))
	}
	c.where = where
	return collection(n, true, items)
}

// function compiles a map with one key. It gives nil if the key is no function here.
func (c *compiler) function(f field) expr {
	v := c.t.version
	fn := v.functions[f.name]
	if c.inCondition {
		if fn != nil && fn != removed && v.conditions[f.name] == nil {
			return c.fault(f, false, errors.New("it cannot be used in a condition"))
		}
		fn = cmp.Or(v.conditions[f.name], fn)
	}
	switch {
	case fn == nil:
		c.warnIfNewer(f)
		return nil
	case fn == removed:
		return c.fault(f, true, fmt.Errorf("it is not part of version %s", c.t.Version))
	case fn.compile != nil:
		return fn.compile(c, fn, f)
	}
	return c.call(fn, f)
}

// warnIfNewer points out a call that this version takes for plain data.
func (c *compiler) warnIfNewer(f field) {
	if since := firstVersionWith(f.name); since != "" && c.t.version.isHOT() && f.key != (spot{}) {
		c.warnf(f.key, "%s: %s is plain data in version %s; it is a function from %s on", c.where, f.name, c.t.Version, since)
	}
}

// call compiles the arguments of a function and checks them as far as they are written out.
func (c *compiler) call(fn *function, f field) expr {
	args := c.compile(f.node)
	for i, check := range []func(any) error{fn.shape, fn.check} {
		if check == nil {
			continue
		}
		if err := check(sketch(args, 2)); err != nil {
			if errors.Is(err, errShape) {
				err = fmt.Errorf("its arguments must have the form %s", fn.usage)
			}
			return c.fault(f, i == 1, err)
		}
	}
	switch args := args.(type) {
	case *listExpr:
		args.fixed = fn.fixed
	case *mapExpr:
		args.fixed = fn.fixed
	}
	return &call{c.site(f.key), fn, args}
}

// sketch is an expression as a value, with Unknown for each function and for whatever lies below depth.
func sketch(x expr, depth int) any {
	below := func(item expr) any { return sketch(item, depth-1) }
	switch x := x.(type) {
	case literal:
		if _, secret := x.value.(Secret); !secret {
			return x.value
		}
	case *listExpr:
		if depth > 0 {
			return convert(x.items, below)
		}
	case *mapExpr:
		if depth > 0 {
			m := x.written.clone(0)
			for i, item := range x.items {
				m.entries[i].value = below(item)
			}
			return m
		}
	}
	return Unknown{}
}

func (c *compiler) fault(f field, lax bool, err error) expr {
	p := c.site(f.key).problem("", f.name+": "+err.Error())
	if c.guarded || lax && c.conditional {
		deferred := &fault{p, lax}
		c.uses = append(c.uses, deferred)
		return deferred
	}
	c.add(p)
	return refused{}
}

// gate compiles the condition of a resource, an output or an `if`.
func (c *compiler) gate(n *node) *gate {
	c.inCondition = true
	g := &gate{c.site(n.at), c.t.gates, c.compile(n)}
	c.inCondition = false
	c.t.gates++
	return g
}

// compileIf keeps each arm's faults and references apart, since only those of the arm taken count.
func compileIf(c *compiler, fn *function, f field) expr {
	if err := fn.shape(f.value); err != nil {
		return c.fault(f, false, fmt.Errorf("its arguments must have the form %s", fn.usage))
	}
	b := &branch{gate: c.gate(f.kids[0])}
	outer, guarded := c.uses, c.guarded
	for i, arm := range f.kids[1:] {
		c.uses, c.guarded = nil, true
		b.arms[i] = c.compile(arm)
		b.uses[i] = c.uses
	}
	c.uses, c.guarded = outer, guarded
	c.uses = append(c.uses, b)
	return b
}

// compileReference notes the resource that get_resource or get_attr names.
func compileReference(c *compiler, fn *function, f field) expr {
	x := c.call(fn, f)
	made, ok := x.(*call)
	if !ok {
		return x
	}
	ref := &reference{site: made.site, name: made.args, slot: -1, reads: fn.shape != nil}
	if ref.reads {
		args := itemsOf(made.args)
		if ref.name = args[0]; len(args) > 1 {
			ref.attribute = args[1]
		}
	}
	if _, written := ref.name.(literal); !written {
		ref.slot = c.t.slots
		c.t.slots++
	}
	c.uses = append(c.uses, ref)
	return x
}

// itemsOf splits arguments that a shape check has found to be a list.
func itemsOf(args expr) []expr {
	if list, ok := args.(*listExpr); ok {
		return list.items
	}
	list, _ := sketch(args, 0).([]any)
	return convert(list, func(v any) expr { return literal{v} })
}

// compileRef makes Ref mean a resource if the template has one of that name, and else a parameter.
func compileRef(c *compiler, _ *function, f field) expr {
	if len(f.kids) > 0 {
		return c.fault(f, false, want("its argument", "a name", f.value))
	}
	if name, ok := f.value.(string); ok && c.resources.Has(name) {
		return compileReference(c, refResource, f)
	}
	return c.call(refParameter, f)
}

// compileGetFile notes the file, for Template.Files and the digest.
func compileGetFile(c *compiler, fn *function, f field) expr {
	if name, ok := f.value.(string); ok {
		c.t.texts = append(c.t.texts, FileUse{Position: c.position(f.at), Name: name})
	} else {
		c.t.readsAnyFile = true
	}
	return c.call(fn, f)
}

// errShape says that arguments do not have the form of the function's usage.
var errShape = errors.New("the arguments have the wrong form")

// listOf is the shape of a list that is written out, with least to most items; most 0 sets no bound.
func listOf(least, most int) func(any) error {
	return func(args any) error {
		if list, ok := args.([]any); !ok || len(list) < least || most > 0 && len(list) > most {
			return errShape
		}
		return nil
	}
}

// mapWith is the shape of a map that is written out and has the keys.
func mapWith(keys ...string) func(any) error {
	return func(args any) error {
		m, ok := args.(*Map)
		if !ok || slices.ContainsFunc(keys, func(key string) bool { return !m.Has(key) }) {
			return errShape
		}
		return nil
	}
}

// onlyKeys refuses the first key that is not allowed.
func onlyKeys(m *Map, allowed ...string) error {
	for key := range m.All() {
		if !slices.Contains(allowed, key) {
			return badArg("it has no argument %s%s", key, hint(DidYouMean(key, allowed)))
		}
	}
	return nil
}

// is reports whether v is a T, or a function that may give one.
func is[T any](v any) bool {
	_, ok := v.(T)
	return ok || isUnknown(v)
}
