package yaql

import (
	"cmp"
	"math"
	"math/big"
	"strconv"

	"hearth/engine/hot/internal/python"
)

func init() {
	defineControl()
	defineConversions()
	defineMath()
	defineStrings()
	defineSearches()
	defineRegexes()
	defineQueries()
	defineAggregates()
	defineSlicing()
	defineEdits()
	defineDicts()
	defineSets()
}

func defineControl() {
	define("let|with(pair*)", func(c *call) any {
		args, keyed := c.pairs(0)
		return c.bound(args, keyed.keys, keyed.values)
	})
	define(".unpack(list string*)", func(c *call) any {
		names := c.rest(1)
		if len(names) == 0 {
			return c.bound(c.list(0), nil, nil)
		} else if len(names) != len(c.list(0)) {
			fail("unpack has %d names for %d items", len(names), len(c.list(0)))
		}
		return c.bound(nil, names, c.list(0))
	})
	define("def(name:string func:lambda)", func(c *call) any {
		return &scope{parent: c.scope, defined: map[string]lambda{c.string(0): c.lambda(1)}}
	})
	define("switch(pair*)", applySwitch)
	define("coalesce(lambda*)", func(c *call) any {
		for i := range c.args {
			if v := c.value(i); v != nil {
				return v
			}
		}
		return nil
	})
	define("examine(args*)", func(c *call) any { return stream(mapped(c.rest(0), func(v any) any { return truthy(v) })) })
	define("selectAllCases(args*)", func(c *call) any {
		return stream(c.keep(c.count(0, len(c.args), 1), func(i any) bool { return truthy(c.value(int(i.(int64)))) }))
	})
	define("selectCase(lambda*)", func(c *call) any {
		i := 0
		for i < len(c.args) && !truthy(c.value(i)) {
			i++
		}
		return int64(i)
	})
	define(".switchCase(case:int lambda*)", func(c *call) any {
		if i := c.int(0, 0); i >= 0 && i < len(c.args)-1 {
			return c.value(i + 1)
		} else if len(c.args) == 1 {
			return nil
		}
		return c.value(len(c.args) - 1)
	})
	define(".assert(obj condition:lambda message:string?)", func(c *call) any {
		if !c.predicate(1)(c.value(0)) {
			fail("%.200s", cmp.Or(c.string(2), "an assertion failed"))
		}
		return c.value(0)
	})
}

func (c *call) bound(args, names, values []any) *scope {
	s := &scope{parent: c.scope, args: args, named: map[string]any{}}
	for i, name := range names {
		s.named[c.text(name)] = values[i]
	}
	return s
}

func applySwitch(c *call) any {
	for _, a := range c.args {
		p, ok := a.node.(pair)
		if !ok {
			fail("switch takes arguments of the form condition => value")
		}
		if truthy(c.eval(p.key, c.scope)) {
			return c.eval(p.value, c.scope)
		}
	}
	return nil
}

func defineConversions() {
	for name, test := range map[string]func(any) bool{
		"bool": truthy, "isBoolean": is[bool], "isString": is[string], "isInteger": is[int64], "isNumber": isNumber,
		"isList": is[[]any], "isDict": is[*Dict], "isSet": is[set], "isIterable": isCollection, "isRegex": kinds["regex"],
	} {
		define(name+"(value)", func(c *call) any { return test(c.value(0)) })
	}
	define("str(value)", func(c *call) any { return c.str(c.value(0)) })
	define("int(value:string)", func(c *call) any {
		n, ok := python.ParseInt(c.string(0))
		if !ok {
			fail("%.100q is not a whole number", c.string(0))
		}
		return narrow(n)
	})
	define("int(value:int)", func(c *call) any { return c.value(0) })
	define("int(value)", func(c *call) any { return truncate(c.float(0)) })
	define("float(value:string)", func(c *call) any {
		f, ok := python.ParseFloat(c.string(0))
		if !ok {
			fail("%.100q is not a number", c.string(0))
		}
		return f
	})
	define("float(value)", func(c *call) any { return c.float(0) })
	define("hex(num:int)", func(c *call) any {
		digits := strconv.FormatInt(c.value(0).(int64), 16)
		if digits[0] == '-' {
			return "-0x" + digits[1:]
		}
		return "0x" + digits
	})
}

// float reads a number, a boolean, or null as zero.
func (c *call) float(i int) float64 {
	v := c.value(i)
	if is[bool](v) {
		v = c.identity(v)
	}
	f, ok := number(v)
	if !ok && v != nil {
		fail("%s is not a number", kindOf(v))
	}
	return f
}

func defineMath() {
	define("max(a b)", func(c *call) any { return c.extreme(1)(c.value(0), c.value(1)) })
	define("min(a b)", func(c *call) any { return c.extreme(-1)(c.value(0), c.value(1)) })
	define("sign(num:number)", func(c *call) any { return int64(cmp.Compare(c.float(0), 0)) })
	define("abs(op:number)", func(c *call) any {
		if math.Signbit(c.float(0)) {
			return c.unary("-", c.value(0))
		}
		return c.value(0)
	})
	define("pow(a:number b:number)", func(c *call) any {
		base, whole := c.value(0).(int64)
		if exponent, ok := c.value(1).(int64); whole && ok && exponent >= 0 {
			return narrow(new(big.Int).Exp(big.NewInt(base), big.NewInt(min(exponent, 64+exponent%2)), nil))
		}
		return math.Pow(c.float(0), c.float(1))
	})
	define("round(number ndigits:int?)", applyRound)
	define("bitwiseNot(arg:int)", func(c *call) any { return ^c.value(0).(int64) })
	for name, operate := range map[string]func(a, b int64) int64{
		"bitwiseAnd":     func(a, b int64) int64 { return a & b },
		"bitwiseOr":      func(a, b int64) int64 { return a | b },
		"bitwiseXor":     func(a, b int64) int64 { return a ^ b },
		"shiftBitsRight": func(a, b int64) int64 { return a >> shift(b) },
		"shiftBitsLeft":  func(a, b int64) int64 { return narrow(new(big.Int).Lsh(big.NewInt(a), shift(b))) },
	} {
		define(name+"(left:int right:int)", func(c *call) any { return operate(c.value(0).(int64), c.value(1).(int64)) })
	}
}

func shift(bits int64) uint {
	if bits < 0 {
		fail("a shift by a negative number")
	}
	return uint(min(bits, 64))
}

// extreme gives the greater of two values, or with sign -1 the lesser.
func (m *machine) extreme(sign int) lambda {
	return func(v ...any) any {
		if m.compare(v[1], v[0])*sign > 0 {
			return v[1]
		}
		return v[0]
	}
}

// applyRound rounds half to even, and keeps a float a float.
func applyRound(c *call) any {
	f, digits := c.float(0), max(-300, min(c.int(1, 0), 300))
	if digits < 0 {
		f = math.RoundToEven(f/math.Pow10(-digits)) * math.Pow10(-digits)
	} else {
		f, _ = python.ParseFloat(strconv.FormatFloat(f, 'f', digits, 64))
	}
	switch {
	case is[float64](c.value(0)):
		return f
	case digits < 0:
		return truncate(f)
	}
	return c.value(0)
}
