package schema

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"hearth/engine/hot"
)

// coerce turns an unmarked value into the property's kind, if Heat would.
func coerce(p *Property, v any) (any, bool) {
	if v == nil {
		return p.Kind.zero(), true
	}
	switch p.Kind {
	case String:
		return toString(v)
	case Integer:
		return toInteger(v)
	case Number:
		if _, isBool := v.(bool); isBool && p.Loose {
			return v, true
		}
		return toNumber(v)
	case Boolean:
		return toBoolean(v)
	case List, Map:
		switch v.(type) {
		case *hot.Map:
			return v, p.Kind == Map
		case []any:
			return v, p.Kind == List || p.Loose
		case string:
			return v, p.Loose
		}
		return nil, false
	default:
		return v, true
	}
}

func toString(v any) (any, bool) {
	switch v.(type) {
	case string:
		return v, true
	case bool, int64, hot.BigInt:
		return hot.Text(v), true
	}
	return nil, false
}

// toInteger cuts the fraction off a number, but refuses text that holds one.
func toInteger(v any) (any, bool) {
	number, ok := toNumber(v)
	fraction, isFloat := number.(float64)
	if !isFloat {
		return number, ok
	}
	_, isText := v.(string)
	return int64(fraction), ok && !isText && math.Abs(fraction) < math.MaxInt64
}

func toNumber(v any) (any, bool) {
	switch n := v.(type) {
	case int64:
		return v, true
	case float64:
		return v, !math.IsNaN(n) && !math.IsInf(n, 0)
	case bool:
		if n {
			return int64(1), true
		}
		return int64(0), true
	case hot.BigInt:
		f, err := strconv.ParseFloat(string(n), 64)
		return f, err == nil
	case string:
		if number, ok := hot.ParseNumber(n); ok {
			return toNumber(number)
		}
	}
	return nil, false
}

func toBoolean(v any) (any, bool) {
	if text, ok := v.(string); ok {
		isTrue := strings.EqualFold(text, "true")
		return isTrue, isTrue || strings.EqualFold(text, "false")
	}
	_, ok := v.(bool)
	return v, ok
}

func (k Kind) zero() any {
	switch k {
	case String:
		return ""
	case Integer, Number:
		return int64(0)
	case Boolean:
		return false
	case List:
		return []any{}
	case Map:
		return hot.NewMap()
	default:
		return nil
	}
}

func (k Kind) phrase() string {
	switch k {
	case Integer:
		return "an integer"
	case Boolean:
		return "true or false"
	default:
		return "a " + string(k)
	}
}

// describe names a value for a message: briefly, and without giving a secret away.
func describe(v any, secret bool) string {
	v, marked := hot.Unwrap(v)
	switch v.(type) {
	case *hot.Map:
		return "a map"
	case []any:
		return "a list"
	}
	if secret || marked {
		return "the hidden value given"
	}
	switch v := v.(type) {
	case string:
		if len(v) > 80 {
			return fmt.Sprintf("%.60q...", v)
		}
		return strconv.Quote(v)
	case float64:
		return "the number " + hot.Text(v)
	}
	return string(hot.JSON(v))
}
