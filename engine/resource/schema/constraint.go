package schema

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"hearth/engine/hot"
)

// violation says which constraint a coerced value breaks, or gives "".
func (p *Property) violation(v any, secret bool) string {
	if !p.inRange(v) {
		return fmt.Sprintf("must be %s, not %s", bounds(p.Min, p.Max), describe(v, secret))
	}
	if !p.fitsLength(v) {
		return "must have a length of " + bounds(p.MinLength, p.MaxLength)
	}
	if text, ok := v.(string); ok && p.Pattern != "" && !compiled(p.Pattern).MatchString(text) {
		return fmt.Sprintf("must match %s, which %s does not", p.Pattern, describe(v, secret))
	}
	if text, ok := v.(string); ok && p.Custom != "" {
		if valid, local := hot.CheckCustom(p.Custom, text); local && !valid {
			return fmt.Sprintf("must be a valid %s, not %s", p.Custom, describe(v, secret))
		}
	}
	if p.Allowed == nil {
		return ""
	}
	items, ok := v.([]any)
	if !ok {
		items = []any{v}
	}
	for _, item := range items {
		if hot.Known(item) && !slices.ContainsFunc(p.Allowed, func(allowed any) bool { return p.same(allowed, item) }) {
			return p.notAllowed(item, secret)
		}
	}
	return ""
}

// Limits describes the constraints in words, for documentation.
func (p *Property) Limits() []string {
	var limits []string
	if p.Min != nil || p.Max != nil {
		limits = append(limits, bounds(p.Min, p.Max))
	}
	if p.MinLength != nil || p.MaxLength != nil {
		limits = append(limits, "length "+bounds(p.MinLength, p.MaxLength))
	}
	if p.Pattern != "" {
		limits = append(limits, "matches `"+p.Pattern+"`")
	}
	if p.Allowed != nil {
		limits = append(limits, "one of `"+strings.Join(p.allowedTexts(), "`, `")+"`")
	}
	return limits
}

func (p *Property) inRange(v any) bool {
	switch n := v.(type) {
	case int64:
		return within(float64(n), p.Min, p.Max)
	case float64:
		return within(n, p.Min, p.Max)
	}
	return true
}

func (p *Property) fitsLength(v any) bool {
	if p.MinLength == nil && p.MaxLength == nil {
		return true
	}
	switch v := v.(type) {
	case string:
		return within(utf8.RuneCountInString(v), p.MinLength, p.MaxLength)
	case []any:
		return within(len(v), p.MinLength, p.MaxLength)
	case *hot.Map:
		return within(v.Len(), p.MinLength, p.MaxLength)
	}
	return true
}

// same compares an allowed value with a given one, as values of the property's kind.
func (p *Property) same(allowed, given any) bool {
	allowed = hot.ValueOf(allowed)
	if coerced, ok := coerce(p, allowed); ok {
		allowed = coerced
	}
	return hot.Equal(allowed, given)
}

func (p *Property) allowedTexts() []string {
	texts := make([]string, len(p.Allowed))
	for i, allowed := range p.Allowed {
		texts[i] = fmt.Sprint(allowed)
	}
	return texts
}

func (p *Property) notAllowed(item any, secret bool) string {
	allowed := p.allowedTexts()
	message := fmt.Sprintf("must be one of %s, not %s", strings.Join(allowed, ", "), describe(item, secret))
	if text, ok := item.(string); ok && !secret {
		message += hot.DidYouMean(text, allowed)
	}
	return message
}

func within[N int | float64](n N, low, high *N) bool {
	return (low == nil || n >= *low) && (high == nil || n <= *high)
}

func bounds[N int | float64](low, high *N) string {
	text := func(n *N) string { return strconv.FormatFloat(float64(*n), 'f', -1, 64) }
	switch {
	case low == nil:
		return "at most " + text(high)
	case high == nil:
		return "at least " + text(low)
	}
	return "from " + text(low) + " to " + text(high)
}

// patterns holds the compiled form of each Pattern. They come from schemas, never from templates.
var patterns sync.Map

func compiled(pattern string) *regexp.Regexp {
	re, ok := patterns.Load(pattern)
	if !ok {
		re, _ = patterns.LoadOrStore(pattern, regexp.MustCompile(`\A(?:`+pattern+`)\z`))
	}
	return re.(*regexp.Regexp)
}
