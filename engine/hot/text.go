package hot

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"hearth/engine/hot/internal/python"
)

// Text writes a value as Heat does where it needs a string, which is Python's str: True, None, 1.0, ['a'].
// Secrets are masked: Reveal the value first to show them.
func Text(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case Secret:
		return Masked
	case Unknown:
		return v.Label
	}
	return string(pythonStyle.append(nil, v))
}

// Dumps writes a value as Python's json.dumps does, with spaces and in ASCII. Secrets are masked.
func Dumps(v any) string { return string(dumpsStyle.append(nil, v)) }

// style is one of Python's ways to write data.
type style struct {
	null, yes, no string
	float         func(float64) string
	quote         func([]byte, string) []byte
	sorted        bool
}

var (
	pythonStyle = style{"None", "True", "False", python.Float, func(b []byte, s string) []byte { return append(b, python.Quote(s)...) }, false}
	dumpsStyle  = style{"null", "true", "false", dumpsFloat, appendASCII, false}
	sortedStyle = style{"null", "true", "false", dumpsFloat, appendASCII, true}
)

func (s *style) append(b []byte, v any) []byte {
	switch v := v.(type) {
	case nil:
		return append(b, s.null...)
	case bool:
		if v {
			return append(b, s.yes...)
		}
		return append(b, s.no...)
	case int64:
		return strconv.AppendInt(b, v, 10)
	case BigInt:
		return append(b, v...)
	case float64:
		return append(b, s.float(v)...)
	case string, Secret, Unknown:
		return s.quote(b, Text(v))
	case []any:
		b = append(b, '[')
		for i, item := range v {
			b = s.append(separate(b, i), item)
		}
		return append(b, ']')
	case *Map:
		return s.appendMap(b, v.list())
	}
	return s.append(b, ValueOf(v))
}

func (s *style) appendMap(b []byte, entries []entry) []byte {
	if s.sorted {
		entries = slices.SortedFunc(slices.Values(entries), func(x, y entry) int { return strings.Compare(x.key, y.key) })
	}
	b = append(b, '{')
	for i, e := range entries {
		b = s.append(append(s.quote(separate(b, i), e.key), ": "...), e.value)
	}
	return append(b, '}')
}

func separate(b []byte, i int) []byte {
	if i > 0 {
		return append(b, ", "...)
	}
	return b
}

var infinities = strings.NewReplacer("inf", "Infinity", "nan", "NaN")

func dumpsFloat(f float64) string { return infinities.Replace(python.Float(f)) }

func appendASCII(b []byte, s string) []byte {
	const hex = "0123456789abcdef"
	b = append(b, '"')
	for _, r := range s {
		if i := strings.IndexRune("\"\\\b\f\n\r\t", r); i >= 0 {
			b = append(b, '\\', `"\bfnrt`[i])
		} else if r >= ' ' && r <= '~' {
			b = append(b, byte(r))
		} else {
			for _, u := range utf16.AppendRune(make([]uint16, 0, 2), r) {
				b = append(b, '\\', 'u', hex[u>>12], hex[u>>8&15], hex[u>>4&15], hex[u&15])
			}
		}
	}
	return append(b, '"')
}

// keyText is the text that a scalar becomes as the key of a map: what JSON would write for it.
func keyText(v any) (string, bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case []any, *Map:
		return "", false
	}
	return Dumps(v), true
}

// ParseNumber reads text as Heat reads a number: as a whole number if it is one, else as a float.
func ParseNumber(s string) (any, bool) {
	if n, err := strconv.ParseInt(s, 10, 64); err == nil {
		return n, true
	}
	if n, ok := python.ParseInt(s); ok {
		return wholeNumber(n), true
	}
	if f, ok := python.ParseFloat(s); ok {
		return f, true
	}
	return nil, false
}

func wholeNumber(n *big.Int) any {
	if n.IsInt64() {
		return n.Int64()
	}
	return BigInt(n.String())
}

// ParseBool reads text as Heat reads a boolean parameter.
func ParseBool(s string) (value, ok bool) {
	switch strings.ToLower(strings.TrimSpace(s)) {
	case "1", "t", "true", "on", "y", "yes":
		return true, true
	case "0", "f", "false", "off", "n", "no":
		return false, true
	}
	return false, false
}

// asIndex is Python's int: it reads text, and cuts off a fraction.
func asIndex(v any) (int64, bool) {
	switch v := boolAsInt(v).(type) {
	case int64:
		return v, true
	case BigInt:
		return math.MaxInt64, true
	case float64:
		return int64(max(-1e18, min(v, 1e18))), !math.IsNaN(v) && !math.IsInf(v, 0)
	case string:
		if n, ok := python.ParseInt(v); ok {
			return asIndex(wholeNumber(n))
		}
	}
	return 0, false
}

func asFloat(v any) (float64, bool) {
	switch v := boolAsInt(v).(type) {
	case int64:
		return float64(v), true
	case BigInt:
		return python.ParseFloat(string(v))
	case float64:
		return v, true
	}
	return 0, false
}

// truthy is false for null, false, zero and whatever is empty.
func truthy(v any) bool {
	switch v := v.(type) {
	case nil:
		return false
	case string:
		return v != ""
	case []any:
		return len(v) > 0
	case *Map:
		return v.Len() > 0
	}
	f, isNumber := asFloat(v)
	return !isNumber || f != 0
}

// KindOf names the kind of a value for a message: "a list", "a number", "null".
func KindOf(v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case bool:
		return "a boolean"
	case string:
		return "a string"
	case []any:
		return "a list"
	case *Map:
		return "a map"
	case Secret:
		return KindOf(v.Value)
	case Unknown:
		return "a function's result"
	}
	return "a number"
}

// quote shows a value in a message: short, and with secrets masked.
func quote(v any) string {
	if s, ok := v.(string); ok {
		return fmt.Sprintf("%q", shorten(s))
	}
	return shorten(string(JSON(v)))
}

func shorten(s string) string {
	end := 200
	if len(s) <= end {
		return s
	}
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + "…"
}
