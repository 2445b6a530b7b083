// Package python holds the rules of Python that show through Heat's template language:
// how numbers and strings are written and read, and its regular expressions.
package python

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Float writes a float as repr does: 1.0, 1e+16, 1e-05, inf.
func Float(v float64) string {
	size := math.Abs(v)
	switch {
	case math.IsNaN(v) || math.IsInf(v, 0):
		return strings.ToLower(strings.TrimPrefix(fmt.Sprint(v), "+"))
	case size != 0 && (size < 1e-4 || size >= 1e16):
		return strconv.FormatFloat(v, 'e', -1, 64)
	case v == math.Trunc(v):
		return strconv.FormatFloat(v, 'f', 1, 64)
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}

// Quote writes a string as repr does.
func Quote(s string) string {
	mark := '\''
	if strings.Contains(s, "'") && !strings.Contains(s, `"`) {
		mark = '"'
	}
	var b strings.Builder
	b.WriteRune(mark)
	for _, r := range s {
		switch i := strings.IndexRune("\n\r\t", r); {
		case r == mark || r == '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case i >= 0:
			b.WriteString(`\` + "nrt"[i:i+1])
		case unicode.IsPrint(r):
			b.WriteRune(r)
		case r < 0x100:
			fmt.Fprintf(&b, `\x%02x`, r)
		case r < 0x10000:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			fmt.Fprintf(&b, `\U%08x`, r)
		}
	}
	b.WriteRune(mark)
	return b.String()
}

// MaxDigits is the length of the longest whole number that int reads.
const MaxDigits = 4300

const digits = `\d+(?:_\d+)*`

var (
	intPattern   = regexp.MustCompile(`^[-+]?` + digits + `$`)
	floatPattern = regexp.MustCompile(`(?i)^[-+]?(?:(?:` + digits + `\.?|(?:` + digits + `)?\.` + digits + `)(?:e[-+]?` + digits + `)?|inf|infinity|nan)$`)
)

// ParseInt reads text as int does: " -1_000 " is -1000.
func ParseInt(s string) (*big.Int, bool) {
	if s = strings.TrimSpace(s); len(s) > MaxDigits || !intPattern.MatchString(s) {
		return nil, false
	}
	return new(big.Int).SetString(strings.ReplaceAll(s, "_", ""), 10)
}

// ParseFloat reads text as float does.
func ParseFloat(s string) (float64, bool) {
	if s = strings.TrimSpace(s); !floatPattern.MatchString(s) {
		return 0, false
	}
	if strings.HasSuffix(strings.ToLower(s), "nan") {
		return math.NaN(), true
	}
	f, _ := strconv.ParseFloat(strings.ReplaceAll(s, "_", ""), 64) // out of range gives an infinity, as in Python
	return f, true
}

// Mod is the % operator, whose result has the sign of the divisor.
func Mod(a, b float64) float64 {
	m := math.Mod(a, b)
	if m != 0 && (m < 0) != (b < 0) {
		m += b
	}
	return m
}
