package python

import (
	"errors"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"
)

// MatchTimeout bounds one match, since patterns with look-around need a backtracking engine.
const MatchTimeout = 500 * time.Millisecond

const maxPattern = 16 << 10

// ErrSlowMatch replaces the engine's own error, which quotes the text that was searched.
var ErrSlowMatch = errors.New("the regular expression takes too long to match")

// Compile reads a pattern in the syntax of Python's re module.
func Compile(pattern string) (*regexp2.Regexp, error) {
	if len(pattern) > maxPattern {
		return nil, errors.New("the regular expression is longer than the limit of 16 KiB")
	}
	re, err := regexp2.Compile(translate(pattern), regexp2.OptionMaintainCaptureOrder())
	if err != nil {
		return nil, err
	}
	re.MatchTimeout = MatchTimeout
	return re, nil
}

// MatchesWhole reports whether the first match starts at the start of s and ends at its end.
// So, as in Heat, "a|ab" does not match "ab".
func MatchesWhole(re *regexp2.Regexp, s string) (bool, error) {
	m, err := re.FindStringMatch(s)
	if err != nil {
		return false, ErrSlowMatch
	}
	return m != nil && m.RuneIndex == 0 && m.RuneLength == utf8.RuneCountInString(s), nil
}

var (
	// piece finds the parts of a pattern that the two syntaxes may spell differently.
	piece      = regexp.MustCompile(`(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?P<|\(\?P=\w+\)|\{,\d*\}`)
	classPiece = regexp.MustCompile(`(?s)\\.|\[`)
)

func translate(pattern string) string {
	return piece.ReplaceAllStringFunc(pattern, func(p string) string {
		switch {
		case p == `\Z`:
			return `\z`
		case p == "(?P<":
			return "(?<"
		case p[0] == '(':
			return `\k<` + p[4:len(p)-1] + ">"
		case p[0] == '{':
			return "{0" + p[1:]
		case p[0] == '[':
			return "[" + classPiece.ReplaceAllStringFunc(p[1:], literal)
		}
		return literal(p)
	})
}

// literal rewrites the characters that are plain in Python and special, or refused, in regexp2.
func literal(p string) string {
	switch {
	case p == "[":
		return `\[`
	case p[1] >= utf8.RuneSelf || strings.ContainsAny(p, "_<'"):
		return p[1:]
	}
	return p
}
