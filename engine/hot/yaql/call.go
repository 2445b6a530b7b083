package yaql

import (
	"slices"
	"strings"

	"github.com/dlclark/regexp2/v2"
)

// overload is one form of a function.
type overload struct {
	function, method bool
	params           []param
	run              func(c *call) any
}

// param is a parameter of an overload.
type param struct {
	name           string
	kind           string // a key of kinds
	optional, rest bool
}

var kinds = map[string]func(any) bool{
	"":       func(any) bool { return true },
	"string": is[string],
	"text":   func(v any) bool { return v == nil || is[string](v) },
	"int":    is[int64],
	"number": isNumber,
	"list":   isCollection,
	"dict":   is[*Dict],
	"set":    is[set],
	"sorted": is[ordered],
	"regex":  is[*regexp2.Regexp],
	// These two are not evaluated before the call.
	"lambda": nil,
	"pair":   nil,
}

var functions = map[string][]overload{}

// define adds an overload. In a signature such as ".take|limit(list count:int)", the dot makes a
// method, and "&" in its place a method that is also a function. A parameter is "name:kind", or a
// kind or a name alone; "?" after it makes it optional, and "*" takes the rest of the arguments.
func define(signature string, run func(c *call) any) {
	names, params, _ := strings.Cut(strings.TrimSuffix(signature, ")"), "(")
	o := overload{function: names[0] != '.', method: names[0] == '.' || names[0] == '&', run: run}
	for text := range strings.FieldsSeq(params) {
		p := param{optional: strings.ContainsAny(text, "?*"), rest: strings.HasSuffix(text, "*")}
		p.name, p.kind, _ = strings.Cut(strings.TrimRight(text, "?*"), ":")
		if _, isKind := kinds[p.name]; isKind && p.kind == "" {
			p.kind = p.name
		}
		o.params = append(o.params, p)
	}
	for name := range strings.SplitSeq(strings.TrimLeft(names, ".&"), "|") {
		functions[name] = append(functions[name], o)
	}
}

// lambda evaluates an argument with $1, $2 and so on set.
type lambda func(args ...any) any

// argument is an argument of a call, which is evaluated at most once, whatever overloads are tried.
type argument struct {
	node  node
	value any
	done  bool
}

// call is a call in progress. args has an entry, or nil, for each parameter, and then the rest.
type call struct {
	*machine
	scope *scope
	args  []*argument
}

func (m *machine) call(n callNode, s *scope) any {
	c := &call{machine: m, scope: s}
	given := make([]*argument, len(n.args))
	for i, arg := range n.args {
		given[i] = &argument{node: arg}
	}
	if n.optional && c.force(given[0]) == nil {
		return nil
	}
	for outer := s; outer != nil && !n.method; outer = outer.parent {
		if defined := outer.defined[n.name]; defined != nil {
			return defined(mapped(given, c.force)...)
		}
	}
	if functions[n.name] == nil {
		panic(failure{&UnknownFunction{n.name}})
	}
	for _, o := range functions[n.name] {
		if (n.method && o.method || !n.method && o.function) && c.bind(o.params, given) {
			return o.run(c)
		}
	}
	if n.method {
		fail("%s has no method %s that takes these arguments", kindOf(c.force(given[0])), n.name)
	}
	fail("the function %s does not take these arguments", n.name)
	return nil
}

func (c *call) force(a *argument) any {
	if !a.done {
		a.value, a.done = c.eval(a.node, c.scope), true
	}
	return a.value
}

// bind matches arguments to parameters, by position and by name, and reports whether they fit.
func (c *call) bind(params []param, given []*argument) bool {
	fixed := len(params)
	if fixed > 0 && params[fixed-1].rest {
		fixed--
	}
	c.args = make([]*argument, fixed, fixed+len(given))
	for i, a := range given {
		if p, named := a.node.(pair); named && (i < fixed || fixed == len(params) || params[fixed].kind != "pair") {
			i = slices.IndexFunc(params[:fixed], func(param param) bool { return p.key == word(param.name) })
			if a = (&argument{node: p.value}); i < 0 {
				return false
			}
		}
		switch {
		case i < fixed && c.args[i] == nil:
			c.args[i] = a
		case i >= fixed && fixed < len(params):
			c.args = append(c.args, a)
		default:
			return false
		}
	}
	for i, a := range c.args {
		if p := params[min(i, len(params)-1)]; a == nil && !p.optional {
			return false
		} else if fits := kinds[p.kind]; a != nil && fits != nil && !fits(c.force(a)) {
			return false
		}
	}
	return true
}

func (c *call) has(i int) bool { return c.args[i] != nil }

func (c *call) value(i int) any {
	if !c.has(i) {
		return nil
	}
	return c.force(c.args[i])
}

// rest gives the values of the arguments from one on.
func (c *call) rest(i int) []any { return mapped(c.args[i:], c.force) }

// string gives an argument that is about to be read through, and pays for that.
func (c *call) string(i int) string {
	s, _ := c.value(i).(string)
	c.spend(len(s))
	return s
}

func (c *call) int(i, absent int) int {
	if n, ok := c.value(i).(int64); ok {
		return int(max(-1<<40, min(n, 1<<40)))
	}
	return absent
}

func (c *call) list(i int) []any {
	items, _ := itemsOf(c.value(i))
	return items
}

// lists gives the arguments from one on, which are all collections.
func (c *call) lists(from int) (lists [][]any) {
	for i := from; i < len(c.args); i++ {
		lists = append(lists, c.list(i))
	}
	return lists
}

func (c *call) dict(i int) *Dict { return c.value(i).(*Dict) }

// lambda gives an argument as a function, or nil if it is absent.
func (c *call) lambda(i int) lambda {
	if !c.has(i) {
		return nil
	}
	body := c.args[i].node
	return func(args ...any) any { return c.eval(body, &scope{parent: c.scope, args: args}) }
}

// selector is lambda for one argument. If it is absent, it gives the argument back.
func (c *call) selector(i int) func(any) any {
	f := c.lambda(i)
	return func(item any) any {
		if c.spend(stepCost); f == nil {
			return item
		}
		return f(item)
	}
}

func (c *call) predicate(i int) func(any) bool {
	f := c.selector(i)
	return func(item any) bool { return truthy(f(item)) || !c.has(i) }
}

// pairs splits the arguments from one on into plain values, and those of the form key => value.
func (c *call) pairs(from int) (plain []any, keyed *Dict) {
	keyed = &Dict{}
	for _, a := range c.args[from:] {
		if p, ok := a.node.(pair); ok {
			c.put(keyed, c.eval(p.key, c.scope), c.eval(p.value, c.scope))
		} else {
			plain = append(plain, c.force(a))
		}
	}
	return plain, keyed
}
