package yaql

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"

	"hearth/engine/hot/internal/python"
)

func defineRegexes() {
	define("regex(pattern:string ignoreCase? multiLine? dotAll?)", func(c *call) any {
		var pattern strings.Builder
		for i, flag := range []string{"(?i)", "(?m)", "(?s)"} {
			if truthy(c.value(i + 1)) {
				pattern.WriteString(flag)
			}
		}
		return c.pattern(pattern.String() + c.string(0))
	})
	define("escapeRegex(string)", func(c *call) any { return regexSpecial.ReplaceAllString(c.string(0), `\$0`) })
	define(".matches(string regexp:string)", func(c *call) any { return c.operate("=~", c.value(0), c.value(1)) })
	define(".matches(regex string)", func(c *call) any { return c.operate("=~", c.value(1), c.value(0)) })
	define(".searchAll(regex string selector:lambda?)", func(c *call) any { return stream(c.search(0)) })
	define(".search(regex string selector:lambda?)", func(c *call) any { return append(c.search(1), nil)[0] })
	// These take the expression and the text in either order.
	for at, params := range []string{"regex string", "string regexp:regex"} {
		define(".split("+params+" maxSplit:int?)", func(c *call) any { return c.splitAt(c.pattern(c.value(at)), c.string(1-at)) })
		define(".replace("+params+" repl:string count:int?)", func(c *call) any {
			return c.substitute(at, func(match *regexp2.Match) string { return c.expand(c.string(2), match) })
		})
		define(".replaceBy("+params+" repl:lambda count:int?)", func(c *call) any {
			return c.substitute(at, func(match *regexp2.Match) string { return c.str(c.lambda(2)(c.records(match)...)) })
		})
	}
}

var (
	regexSpecial = regexp.MustCompile(`[()\[\]{}?*+\-|^$\\.&~# \t\n\r\v\f]`)
	replacePart  = regexp.MustCompile(`\\(?:g<\w+>|\d\d?|[\\abfnrtv])`)
)

// pattern gives a regular expression, or compiles one.
func (m *machine) pattern(v any) *regexp2.Regexp {
	if re, ok := v.(*regexp2.Regexp); ok {
		return re
	}
	text, ok := v.(string)
	if !ok {
		fail("%s is not a regular expression", kindOf(v))
	}
	if m.patterns == nil {
		m.patterns = map[string]*regexp2.Regexp{}
	}
	if m.patterns[text] == nil {
		m.reserve(len(text)+100, 500)
		re, err := python.Compile(text)
		if err != nil {
			fail("%.300v", err)
		}
		m.patterns[text] = re
	}
	return m.patterns[text]
}

// matches finds up to limit matches, or all if that is 0.
//
//nolint:forbidigo // the clock only cuts off runaway patterns, whose steps cannot be counted
func (m *machine) matches(re *regexp2.Regexp, text string, limit int) (found []*regexp2.Match) {
	m.reserve(len(text), 4)
	start := time.Now()
	match, err := re.FindStringMatch(text)
	for match != nil && time.Since(start) < maxMatching {
		m.reserve(match.GroupCount()+2, 4*stepCost)
		if found = append(found, match); len(found) == limit {
			break
		}
		match, err = re.FindNextMatch(match)
	}
	if m.matching += time.Since(start); err != nil || m.matching >= maxMatching {
		panic(failure{ErrLimit})
	}
	return found
}

func (m *machine) captured(g *regexp2.Group) any {
	if len(g.Captures) == 0 {
		return nil
	}
	m.spend(g.RuneLength)
	return g.String()
}

// records describes a match and its groups, as $1, $2 and so on.
func (m *machine) records(match *regexp2.Match) []any {
	return mapped(match.Groups(), func(g regexp2.Group) any {
		start, end := int64(g.RuneIndex), int64(g.RuneIndex+g.RuneLength)
		if len(g.Captures) == 0 {
			start, end = -1, -1
		}
		return NewDict([]string{"value", "start", "end"}, []any{m.captured(&g), start, end})
	})
}

func (c *call) search(limit int) []any {
	return mapped(c.matches(c.pattern(c.value(0)), c.string(1), limit), func(match *regexp2.Match) any {
		if c.has(2) {
			return c.lambda(2)(c.records(match)...)
		}
		return match.String()
	})
}

// splitAt cuts text at each match, and keeps what the groups caught.
func (c *call) splitAt(re *regexp2.Regexp, text string) (pieces []any) {
	matches := c.matches(re, text, c.int(2, 0))
	runes, from := []rune(text), 0
	for _, match := range matches {
		pieces = append(pieces, string(runes[from:max(from, match.RuneIndex)]))
		for _, g := range match.Groups()[1:] {
			pieces = append(pieces, c.captured(&g))
		}
		from = match.RuneIndex + match.RuneLength
	}
	return append(pieces, string(runes[from:]))
}

// substitute replaces the matches of the argument at, in the other of the first two.
func (c *call) substitute(at int, replacement func(*regexp2.Match) string) string {
	var b strings.Builder
	runes, from := c.runes(1-at), 0
	for _, match := range c.matches(c.pattern(c.value(at)), string(runes), c.int(3, 0)) {
		text := replacement(match)
		c.spend(2 * len(text))
		b.WriteString(string(runes[from:max(from, match.RuneIndex)]) + text)
		from = match.RuneIndex + match.RuneLength
	}
	return b.String() + string(runes[from:])
}

// expand fills in \1 and \g<name>.
func (m *machine) expand(template string, match *regexp2.Match) string {
	return replacePart.ReplaceAllStringFunc(template, func(part string) string {
		if part[1] == '0' || part[1] > '9' && part[1] != 'g' {
			return escapePattern.ReplaceAllStringFunc(part, unescape)
		}
		name := strings.TrimSuffix(strings.TrimPrefix(part[1:], "g<"), ">")
		g := match.GroupByName(name)
		if number, err := strconv.Atoi(name); err == nil {
			g = match.GroupByNumber(number)
		}
		if g == nil {
			fail("the regular expression has no group %.100s", name)
		}
		text, _ := m.captured(g).(string)
		return text
	})
}
