package yaql

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"hearth/engine/hot/internal/python"
)

// scope holds the variables of a lambda or of let: $1, $2 and so on, where $ is $1, and named ones.
type scope struct {
	parent  *scope
	args    []any
	named   map[string]any
	defined map[string]lambda
}

func (s *scope) variable(name string) any {
	position := 1
	if name != "" {
		position, _ = strconv.Atoi(name) // 0 for a name
	}
	for ; s != nil; s = s.parent {
		if position > 0 && position <= len(s.args) {
			return s.args[position-1]
		}
		if v, ok := s.named[name]; ok {
			return v
		}
	}
	return nil
}

func (m *machine) eval(n node, s *scope) any {
	m.depth++
	m.descend(m.depth / 10)
	v := m.evalNode(n, s)
	m.depth--
	return v
}

func (m *machine) evalNode(n node, s *scope) any {
	all := func(nodes []node) []any { return mapped(nodes, func(n node) any { return m.eval(n, s) }) }
	switch n := n.(type) {
	case constant:
		return n.value
	case word:
		return string(n)
	case variable:
		return s.variable(string(n))
	case listNode:
		return all(n)
	case unary:
		return m.unary(n.operator, m.eval(n.operand, s))
	case binary:
		return m.binary(n, s)
	case indexNode:
		return m.index(m.eval(n.of, s), all(n.args))
	case callNode:
		return m.call(n, s)
	}
	fail("=> cannot stand here")
	return nil
}

func (m *machine) unary(operator string, v any) any {
	switch {
	case operator == "not":
		return !truthy(v)
	case !isNumber(v):
		fail("%s cannot take a sign", kindOf(v))
	case operator == "-":
		return arithmetic("*", int64(-1), v)
	}
	return v
}

func (m *machine) binary(n binary, s *scope) any {
	left := m.eval(n.left, s)
	switch n.operator {
	case "and", "or":
		if truthy(left) == (n.operator == "or") {
			return left
		}
		return m.eval(n.right, s)
	case "->":
		inner, ok := left.(*scope)
		if !ok {
			fail("-> must follow let, with, def or unpack")
		}
		return m.eval(n.right, inner)
	case ".", "?.":
		key, ok := n.right.(word)
		if left == nil && n.operator == "?." {
			return nil
		} else if !ok {
			fail("a dot must be followed by a name or a method")
		}
		return m.member(left, string(key), 0)
	}
	return m.operate(n.operator, left, m.eval(n.right, s))
}

// member reads a key of a map, or of each map in a collection.
func (m *machine) member(of any, key string, depth int) any {
	m.descend(depth)
	if items, ok := itemsOf(of); ok {
		return stream(mapped(items, func(item any) any { return m.member(item, key, depth+1) }))
	}
	if !is[*Dict](of) {
		fail("%s has no key %q", kindOf(of), key)
	}
	return m.index(of, []any{key})
}

func (m *machine) index(of any, args []any) any {
	if d, ok := of.(*Dict); ok && (len(args) == 1 || len(args) == 2) {
		if v, found := m.lookup(d, args[0]); found {
			return v
		} else if len(args) == 1 {
			fail("the map has no key %.100s", m.repr(args[0], 0))
		}
		return args[1]
	}
	items, ok := of.([]any)
	if !ok && isCollection(of) {
		fail("the result of a query cannot take an index; put toList() before it")
	} else if !ok || len(args) != 1 || !is[int64](args[0]) {
		fail("%s cannot take this index", kindOf(of))
	}
	i, count := args[0].(int64), int64(len(items))
	if i < -count || i >= count {
		fail("the index %d is outside a list of %d", i, count)
	}
	return items[(i+count)%count]
}

func (m *machine) operate(operator string, a, b any) any {
	switch operator {
	case "=", "!=":
		return (m.identity(a) == m.identity(b)) == (operator == "=")
	case "<", "<=", ">", ">=":
		if is[set](a) && is[set](b) {
			return m.includes(operator, a.(set), b.(set))
		}
		order := m.compare(a, b)
		return order == 0 && len(operator) == 2 || order != 0 && (order < 0) == (operator[0] == '<')
	case "=~", "!~":
		if text, ok := a.(string); ok {
			return (len(m.matches(m.pattern(b), text, 1)) > 0) == (operator == "=~")
		}
	case "in":
		if items, ok := itemsOf(b); ok {
			return m.indexOf(items, a) >= 0
		} else if is[string](a) && is[string](b) {
			m.spend(len(b.(string)))
			return strings.Contains(b.(string), a.(string))
		}
	default:
		if isNumber(a) && isNumber(b) {
			return arithmetic(operator, a, b)
		} else if v := m.combine(operator, a, b); v != nil {
			return v
		}
	}
	fail("%s does not work on %s and %s", operator, kindOf(a), kindOf(b))
	return nil
}

// combine is +, - and * on what is not a number. It gives nil if they do not apply.
func (m *machine) combine(operator string, a, b any) any {
	x, isList := itemsOf(a)
	y, alsoList := itemsOf(b)
	switch {
	case operator == "*" && is[int64](a):
		return m.repeat(b, int(a.(int64)))
	case operator == "*" && is[int64](b):
		return m.repeat(a, int(b.(int64)))
	case operator == "-" && is[set](a) && is[set](b):
		return m.sift(x, y, false)
	case operator != "+":
	case is[string](a) && is[string](b):
		m.spend(len(a.(string)) + len(b.(string)))
		return a.(string) + b.(string)
	case is[*Dict](a) && is[*Dict](b):
		return m.union(a.(*Dict), b.(*Dict))
	case is[set](a) && is[set](b):
		return set(m.distinct(m.concat(x, y), nil))
	case is[[]any](a) && is[[]any](b):
		return m.concat(x, y)
	case isList && alsoList:
		return stream(m.concat(x, y))
	}
	return nil
}

func (m *machine) concat(lists ...[]any) []any {
	for _, list := range lists {
		m.reserve(len(list), 16)
	}
	return slices.Concat(lists...)
}

func (m *machine) repeat(v any, times int) any {
	times = max(0, times)
	switch v := v.(type) {
	case string:
		m.reserve(times, len(v))
		return strings.Repeat(v, times)
	case []any:
		m.reserve(times, max(1, len(v))*stepCost)
		return slices.Repeat(v, times)
	}
	return nil
}

func overflow() { fail("a whole number does not fit in 64 bits") }

func narrow(n *big.Int) int64 {
	if !n.IsInt64() {
		overflow()
	}
	return n.Int64()
}

// arithmetic works on two numbers. Whole numbers divide to a whole number, rounded down.
func arithmetic(operator string, a, b any) any {
	x, _ := number(a)
	y, _ := number(b)
	if y == 0 && (operator == "/" || operator == "mod") {
		fail("a division by zero")
	}
	if is[int64](a) && is[int64](b) {
		return wholeArithmetic(operator, big.NewInt(a.(int64)), big.NewInt(b.(int64)))
	}
	switch operator {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	case "/":
		return x / y
	}
	return python.Mod(x, y)
}

func wholeArithmetic(operator string, x, y *big.Int) int64 {
	switch operator {
	case "+":
		return narrow(x.Add(x, y))
	case "-":
		return narrow(x.Sub(x, y))
	case "*":
		return narrow(x.Mul(x, y))
	}
	quotient, rest := new(big.Int).QuoRem(x, y, new(big.Int))
	if rest.Sign()*y.Sign() < 0 {
		quotient.Sub(quotient, big.NewInt(1))
		rest.Add(rest, y)
	}
	if operator == "/" {
		return narrow(quotient)
	}
	return narrow(rest)
}

func truncate(f float64) int64 {
	if math.IsNaN(f) || math.Abs(f) >= 1<<63 {
		overflow()
	}
	return int64(f)
}
