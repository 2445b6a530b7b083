package hot

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

// pasted lists what copying from a page or a chat leaves in a file. The first group is the place.
// The parser stumbles over these some lines later, or with a message that does not name them.
var pasted = []struct {
	pattern *regexp.Regexp
	cause   string
}{
	{regexp.MustCompile(`(?m)^ *(?:-|(?:- )?[\w.:-]+:)?([\x{A0}\x{202F}\x{2007}\x{3000}])`), "this is a no-break or wide space, which YAML takes for text; type an ordinary space"},
	{regexp.MustCompile("(?m)^(```)"), "this is a Markdown fence; remove the line"},
	{regexp.MustCompile(`(?m)^(<{7}) `), "this is the marker of a merge conflict; resolve it"},
}

func (r *report) syntaxError(text string, err error) {
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		r.refuse(kindUnreadable, spot{1, 1}, "not valid YAML: %v", err)
		return
	}
	at, message := spot{int32(load.Mark.Line), int32(max(1, load.Mark.Column))}, load.Message
	if at.line == 0 {
		at = (&cursor{text: text}).moveTo(load.Mark.Index)
	}
	if strings.Contains(message, string(errTooDeep)) {
		r.refuse(kindLimit, at, "%v", errTooDeep)
		return
	}
	if load.ContextMsg != "" && load.ContextMark.Line != 0 && load.ContextMark != load.Mark {
		message += fmt.Sprintf(", %s that starts at line %d, column %d", load.ContextMsg, load.ContextMark.Line, load.ContextMark.Column)
	}
	if lines := strings.Split(text, "\n"); int(at.line) <= len(lines) && strings.HasPrefix(strings.TrimLeft(lines[at.line-1], " "), "\t") {
		message += "; indent with spaces, not tabs"
	} else if strings.Contains(message, "cannot start any token") {
		message += "; put a value that starts with %, @ or ` in quotes"
	}
	for _, p := range pasted {
		if match := p.pattern.FindStringSubmatchIndex(text); match != nil {
			if place := (&cursor{text: text}).moveTo(match[2]); place.line <= at.line {
				r.refuse(kindUnreadable, place, "not valid YAML: %s (line %d: %s)", p.cause, at.line, load.Message)
				return
			}
		}
	}
	r.refuse(kindUnreadable, at, "not valid YAML: %s", message)
}

// warnOfSpaces points out plain text that was probably meant as a key and its value, or as indentation.
func (r *report) warnOfSpaces(y *yaml.Node) {
	if y.Style == 0 && (strings.HasPrefix(y.Value, "\u00A0") || strings.Contains(y.Value, ":\u00A0")) {
		r.warnf(spotOf(y), "a no-break space makes this one piece of text; type an ordinary space, or put the text in quotes")
	}
}
