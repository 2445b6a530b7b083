package yaql

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

func defineStrings() {
	define("&len(string)", func(c *call) any { return int64(utf8.RuneCountInString(c.string(0))) })
	define(".toUpper(string)", func(c *call) any { return cases.Upper(language.Und).String(c.string(0)) })
	define(".toLower(string)", func(c *call) any { return cases.Lower(language.Und).String(c.string(0)) })
	define(".trim(string chars:text?)", func(c *call) any { return strings.TrimFunc(c.string(0), c.among(1)) })
	define(".trimLeft(string chars:text?)", func(c *call) any { return strings.TrimLeftFunc(c.string(0), c.among(1)) })
	define(".trimRight(string chars:text?)", func(c *call) any { return strings.TrimRightFunc(c.string(0), c.among(1)) })
	define("&norm(string:text chars:text?)", func(c *call) any {
		if s := strings.TrimFunc(c.string(0), c.among(1)); s != "" {
			return s
		}
		return nil
	})
	define("&isEmpty(string:text trim? chars:text?)", func(c *call) any {
		return c.string(0) == "" || c.value(1) != false && strings.TrimFunc(c.string(0), c.among(2)) == ""
	})
	define("concat(string*)", func(c *call) any { return c.join(c.rest(0), "") })
	define(".join(list separator:string)", func(c *call) any { return c.join(c.list(0), c.string(1)) })
	define(".join(string sequence:list)", func(c *call) any { return c.join(c.list(1), c.string(0)) })
	define(".split(string separator:text? maxSplits:int?)", func(c *call) any { return c.split(func(s string) string { return s }) })
	define(".rightSplit(string separator:text? maxSplits:int?)", func(c *call) any {
		pieces := c.split(backwards)
		slices.Reverse(pieces)
		return pieces
	})
	define(".toCharArray(string)", func(c *call) any {
		c.reserve(len(c.string(0)), stepCost)
		return mapped([]rune(c.string(0)), func(r rune) any { return string(r) })
	})
	define(".substring(string start:int length:int?)", func(c *call) any {
		runes := c.runes(0)
		from, to := window(len(runes), c.int(1, 0), c.int(2, -1))
		return string(runes[from:to])
	})
	define("&format(string pair*)", applyFormat)
}

func defineSearches() {
	for name, test := range map[string]func(s, part string) bool{"startsWith": strings.HasPrefix, "endsWith": strings.HasSuffix} {
		define("."+name+"(string string*)", func(c *call) any {
			s := c.string(0)
			return slices.ContainsFunc(c.rest(1), func(part any) bool { return test(s, part.(string)) })
		})
	}
	for name, find := range map[string]func(s, part string) int{"indexOf": strings.Index, "lastIndexOf": strings.LastIndex} {
		define("."+name+"(string sub:string start:int? length:int?)", func(c *call) any {
			runes := c.runes(0)
			from, to := window(len(runes), max(c.int(2, 0), -len(runes)), c.int(3, -1))
			part := string(runes[from:to])
			if i := find(part, c.string(1)); i >= 0 && c.int(2, 0) <= len(runes) {
				return int64(from + utf8.RuneCountInString(part[:i]))
			}
			return int64(-1)
		})
	}
	define(".replace(string old:string new:string count:int?)", func(c *call) any {
		return c.replace(c.string(0), c.string(1), c.string(2), c.int(3, -1))
	})
	define(".replace(string replacements:dict count:int?)", func(c *call) any {
		s := c.string(0)
		for old, replacement := range c.dict(1).All() {
			s = c.replace(s, c.str(old), c.str(replacement), c.int(2, -1))
		}
		return s
	})
}

func (c *call) runes(i int) []rune {
	s := c.string(i)
	c.reserve(len(s), 4)
	return []rune(s)
}

// among tells the characters of an argument, or white space if it is null.
func (c *call) among(i int) func(rune) bool {
	if c.value(i) == nil {
		return unicode.IsSpace
	}
	chars := c.string(i)
	return func(r rune) bool {
		c.spend(len(chars) / 8)
		return strings.ContainsRune(chars, r)
	}
}

// window bounds a part of a sequence. A negative start counts from the end; a negative length takes all.
func window(size, start, length int) (from, to int) {
	if length < 0 {
		length = size
	}
	if start < 0 {
		start += size
	}
	from, to = clamp(start, size), clamp(start+length, size)
	return from, max(from, to)
}

func clamp(i, size int) int {
	if i < 0 {
		i += size
	}
	return max(0, min(i, size))
}

func (m *machine) join(items []any, separator string) string {
	var b strings.Builder
	for i, item := range items {
		text := m.str(item)
		if m.spend(stepCost + 2*(len(separator)+len(text))); i > 0 {
			b.WriteString(separator)
		}
		b.WriteString(text)
	}
	return b.String()
}

func (m *machine) replace(s, old, replacement string, count int) string {
	m.spend(stepCost + len(s))
	m.reserve(strings.Count(s, old), 8+len(replacement))
	return strings.Replace(s, old, replacement, count)
}

func backwards(s string) string {
	runes := []rune(s)
	slices.Reverse(runes)
	return string(runes)
}

// split cuts a text from its start, as seen through turn.
func (c *call) split(turn func(string) string) []any {
	c.reserve(len(c.string(0)), 8)
	s, separator, pieces := turn(c.string(0)), turn(c.string(1)), []any{}
	if c.value(1) == "" {
		fail("the separator is empty")
	}
	for left := c.int(2, -1); ; left-- {
		c.spend(stepCost)
		end := strings.Index(s, separator)
		if separator == "" {
			if s = strings.TrimLeftFunc(s, unicode.IsSpace); s == "" {
				return pieces
			}
			end = strings.IndexFunc(s, unicode.IsSpace)
		}
		if end < 0 || left == 0 {
			return append(pieces, turn(s))
		}
		pieces, s = append(pieces, turn(s[:end])), s[end+len(separator):]
	}
}

var (
	formatField = regexp.MustCompile(`\{\{|\}\}|\{[^{}]*\}|[{}]`)
	formatSpec  = regexp.MustCompile(`^(?:(.)?([<>^]))?(0)?(\d{0,4})(?:\.(\d{1,2}))?([sdfxX]?)$`)
)

// applyFormat is Python's str.format, with fields by position or name.
func applyFormat(c *call) any {
	args, named := c.pairs(1)
	next := 0
	return formatField.ReplaceAllStringFunc(c.string(0), func(field string) string {
		if field == "{{" || field == "}}" {
			return field[:1]
		}
		name, spec, _ := strings.Cut(strings.Trim(field, "{}"), ":")
		v, found := c.lookup(named, name)
		position, err := strconv.Atoi(name)
		if name == "" && len(field) > 1 {
			position, err, next = next, nil, next+1
		}
		if err == nil && position >= 0 && position < len(args) {
			v, found = args[position], true
		}
		if !found {
			fail("format has no argument for %.100s", field)
		}
		text := c.formatValue(v, spec)
		c.spend(2 * len(text))
		return text
	})
}

func (m *machine) formatValue(v any, spec string) string {
	parts := formatSpec.FindStringSubmatch(spec)
	if parts == nil {
		fail("the format %.100q is not supported", spec)
	}
	fill, align, precision, verb := parts[1], parts[2], parts[5], parts[6]
	text := m.formatVerb(v, verb, precision)
	width, _ := strconv.Atoi(parts[4]) // 0 if there is none
	if fill == "" {
		fill = map[string]string{"": " ", "0": "0"}[parts[3]]
	}
	room := max(0, width-utf8.RuneCountInString(text))
	before := 0
	switch {
	case align == "^":
		before = room / 2
	case align == "" && fill == "0" && isNumber(v) && text[0] == '-':
		return "-" + strings.Repeat(fill, room) + text[1:]
	case align == ">" || align == "" && isNumber(v):
		before = room
	}
	return strings.Repeat(fill, before) + text + strings.Repeat(fill, room-before)
}

func (m *machine) formatVerb(v any, verb, precision string) string {
	whole, isWhole := v.(int64)
	switch f, isNumber := number(v); {
	case verb == "f" && isNumber:
		digits, err := strconv.Atoi(precision)
		if err != nil {
			digits = 6
		}
		return strconv.FormatFloat(f, 'f', digits, 64)
	case precision != "":
	case verb == "" || verb == "s" && !isNumber || verb == "d" && isWhole:
		return m.text(v)
	case verb == "x" && isWhole:
		return strconv.FormatInt(whole, 16)
	case verb == "X" && isWhole:
		return strings.ToUpper(strconv.FormatInt(whole, 16))
	}
	fail("this format is not supported for %s", kindOf(v))
	return ""
}
