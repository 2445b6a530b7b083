package hot

import (
	"cmp"
	"slices"
	"strings"
)

// The functions that build and split text.
var (
	strReplace = replacer{}.function("str_replace",
		"Replaces each key of params in a text by its value.")
	strReplaceJSON = replacer{json: true}.function("str_replace",
		"Replaces each key of params in a text by its value; a list or map is written as JSON.")
	strReplaceStrict = replacer{json: true, strict: true}.function("str_replace_strict",
		"Is str_replace, but fails if a key is not in the text.")
	strReplaceVeryStrict = replacer{json: true, strict: true, full: true}.function("str_replace_vstrict",
		"Is str_replace, but fails if a key is not in the text or its value is empty.")

	listJoin = &function{
		name: "list_join", usage: "[separator, [text, ...]]",
		doc:   "Joins a list of strings with a separator.",
		shape: listOf(2, 2), fixed: true, tolerant: true, reads: everything, apply: applyJoin(false),
	}
	listJoinMany = &function{
		name: "list_join", usage: "[separator, list, ...]",
		doc:   "Joins the items of lists with a separator; a list or map among them is written as JSON.",
		shape: listOf(2, 0), fixed: true, tolerant: true, reads: everything, apply: applyJoin(true),
	}
	strSplit = &function{
		name: "str_split", usage: "[separator, text] or [separator, text, index]",
		doc: "Splits a text at a separator, and gives the list of its parts or one of them.",
		shape: func(args any) error {
			if !isUnknown(args) && (is[string](args) || is[*Map](args)) {
				return errShape
			}
			return nil
		},
		reads: everything, apply: applyStrSplit,
	}
)

// replacer is str_replace and its variants.
type replacer struct {
	json   bool // lists and maps may be values
	strict bool // every key must be found
	full   bool // no value may be empty
}

func (r replacer) function(name, doc string) *function {
	return &function{
		name: name, doc: doc, usage: "{template: text, params: {key: value, ...}}",
		shape: func(args any) error {
			if m, _ := args.(*Map); !m.Has("template") || !is[*Map](m.Get("params")) {
				return errShape
			}
			return nil
		},
		fixed: true, tolerant: !r.full, reads: everything,
		apply: func(_ *evaluator, args any) (any, error) {
			m, _ := args.(*Map)
			return r.replace(m.Get("template"), m.Get("params"))
		},
	}
}

// replacement is a key of params.
type replacement struct {
	key, text string
	found     bool
}

// replace puts in the longest keys first, and never looks into what it has put in.
func (r replacer) replace(template, params any) (any, error) {
	text, ok := template.(string)
	if !ok {
		return nil, want("the template", "a string", template)
	}
	m, ok := params.(*Map)
	if !ok {
		return nil, want("params", "a map", params)
	}
	if len(text)*m.Len() > maxScan {
		return nil, errTooSlow
	}
	keys := make([]replacement, 0, m.Len())
	for key, v := range m.All() {
		value, err := r.text(key, v)
		if err != nil {
			return nil, err
		}
		keys = append(keys, replacement{key: key, text: value})
	}
	slices.SortFunc(keys, func(a, b replacement) int {
		return cmp.Or(len([]rune(b.key))-len([]rune(a.key)), strings.Compare(a.key, b.key))
	})
	result, err := substitute(text, keys)
	if err != nil {
		return nil, err
	}
	for _, k := range keys {
		if r.strict && !k.found {
			return nil, badArg("the key %s is not in the template", k.key)
		}
	}
	return result, nil
}

func (r replacer) text(key string, v any) (string, error) {
	_, isNumber := asFloat(v)
	switch {
	case key == "":
		return "", badArg("a key of params is empty")
	case r.full && !isNumber && !truthy(v):
		return "", badArg("the value of %s is empty", key)
	case v == nil:
		return "", nil
	case isNumber || is[string](v):
		return Text(v), nil
	case r.json:
		return string(sortedStyle.append(nil, v)), nil
	}
	return "", badArg("the value of %s must be a string or a number in this version, not %s", key, prose(KindOf(v)))
}

// substitution goes over a text twice: to measure the result, and only if that is within the limit to build it.
type substitution struct {
	out            *strings.Builder // nil while it measures
	size, searches int
}

func substitute(text string, keys []replacement) (string, error) {
	var measure substitution
	if err := measure.write(text, keys); err != nil {
		return "", err
	}
	build := substitution{out: new(strings.Builder)}
	build.out.Grow(measure.size)
	err := build.write(text, keys)
	return build.out.String(), err
}

func (s *substitution) write(text string, keys []replacement) error {
	for ; len(keys) > 0 && text != ""; keys = keys[1:] {
		for {
			if s.searches++; s.searches > maxScan/valueWeight {
				return errTooSlow
			}
			before, after, found := strings.Cut(text, keys[0].key)
			if !found {
				break
			}
			if err := cmp.Or(s.write(before, keys[1:]), s.add(keys[0].text)); err != nil {
				return err
			}
			keys[0].found, text = true, after
		}
	}
	return s.add(text)
}

func (s *substitution) add(text string) error {
	if s.size += len(text); s.size > MaxValueSize {
		return errTooLarge
	}
	if s.out != nil {
		s.out.WriteString(text)
	}
	return nil
}

// applyJoin joins one list of strings or, if many is set, several lists of strings, lists and maps.
func applyJoin(many bool) func(*evaluator, any) (any, error) {
	return func(_ *evaluator, v any) (any, error) {
		args, _ := v.([]any)
		separator, ok := args[0].(string)
		if !ok {
			return nil, want("the separator", "a string", args[0])
		}
		var texts []string
		var size meter
		for _, arg := range args[1:] {
			list, ok := arg.([]any)
			if !ok && arg != nil && (!many || truthy(arg)) {
				return nil, want("what is joined", "a list", arg)
			}
			for _, item := range list {
				text, err := joinText(item, many)
				if err = cmp.Or(err, size.grow(len(text)+len(separator))); err != nil {
					return nil, err
				}
				texts = append(texts, text)
			}
		}
		return strings.Join(texts, separator), nil
	}
}

func joinText(item any, json bool) (string, error) {
	switch item := item.(type) {
	case nil:
		return "", nil
	case string:
		return item, nil
	case []any, *Map:
		if json {
			return string(sortedStyle.append(nil, item)), nil
		}
	}
	if json {
		return "", want("each item", "a string, a list or a map", item)
	}
	return "", want("each item", "a string", item)
}

func applyStrSplit(_ *evaluator, v any) (any, error) {
	args, _ := v.([]any)
	if len(args) < 2 {
		return nil, badArg("it needs a separator and a text")
	}
	if args[1] == nil {
		return nil, nil
	}
	pieces, err := split(args[0], args[1])
	if err != nil || len(args) == 2 {
		return pieces, err
	}
	index, ok := asIndex(args[2])
	if !ok {
		return nil, badArg("the index %s is not a whole number", args[2])
	}
	piece, ok := at(pieces, index)
	if !ok {
		return nil, badArg("the index %s is outside the text, whose parts number %s", index, int64(len(pieces)))
	}
	return piece, nil
}

// split cuts text at a separator, or at runs of white space if that is null.
func split(separator, v any) ([]any, error) {
	text, ok := v.(string)
	if !ok {
		return nil, want("the text", "a string", v)
	}
	pieces := strings.FieldsSeq(text)
	if separator != nil {
		by, _ := separator.(string)
		if by == "" {
			return nil, badArg("the separator must be a string that is not empty")
		}
		pieces = strings.SplitSeq(text, by)
	}
	list := []any{}
	for piece := range pieces {
		if list = append(list, piece); len(list) > MaxValueSize/valueWeight {
			return nil, errTooLarge
		}
	}
	return list, nil
}
