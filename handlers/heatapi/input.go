package heatapi

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"hearth/engine/fault"
	"hearth/engine/hot"
)

// query reads a query string. The first fault is kept in err, to be checked once.
type query struct {
	url.Values

	err error
}

func (q *query) fail(format string, args ...any) { q.err = cmp.Or(q.err, badRequest(format, args...)) }

func (q *query) flag(name string, otherwise bool) bool {
	if !q.Has(name) {
		return otherwise
	}
	value, ok := parseFlag(q.Get(name))
	if !ok {
		q.fail("%s must be true or false, not %q", name, q.Get(name))
	}
	return value
}

func parseFlag(text string) (value, ok bool) {
	value = strings.EqualFold(text, "true")
	return value, value || strings.EqualFold(text, "false")
}

func (q *query) count(name string, otherwise int) int {
	if !q.Has(name) {
		return otherwise
	}
	n, err := strconv.Atoi(q.Get(name))
	if err != nil || n < 0 {
		q.fail("%s must be a whole number from 0 up, not %q", name, q.Get(name))
	}
	return max(0, n)
}

// descending reads sort_dir. As in Heat, the newest come first unless an order is asked for.
func (q *query) descending() bool {
	direction := q.Get("sort_dir")
	if direction != "" && direction != "asc" && direction != "desc" {
		q.fail("sort_dir must be asc or desc, not %q", direction)
	}
	return direction == "desc" || (direction == "" && !q.Has("sort_keys"))
}

// allows reports whether a filter is absent, or names one of the values.
func (q *query) allows(name string, values ...string) bool {
	wanted := q.Values[name]
	return len(wanted) == 0 || slices.ContainsFunc(values, func(value string) bool { return slices.Contains(wanted, value) })
}

// body is a request's JSON object, with its values not parsed yet. As with query, the first fault is kept.
type body struct {
	fields map[string]jsontext.Value
	err    error
}

func readAll(c echo.Context) ([]byte, error) {
	text, err := io.ReadAll(c.Request().Body)
	return bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff"))), err
}

func (c *call) body() (*body, error) {
	text, err := readAll(c)
	if err != nil {
		return nil, err
	}
	b := &body{}
	if len(text) > 0 {
		b.fields = b.object("the body", text, maxKeys)
	}
	return b, b.err
}

// Limits on the number of things in a request, each far above real use.
const (
	maxKeys         = 100
	maxFiles        = 10_000
	maxTags         = 100
	maxEnvironments = 1000
)

// object splits a JSON object into its members, and stops at once if there are too many.
func (b *body) object(what string, text []byte, most int) map[string]jsontext.Value {
	members, count, errTooMany := map[string]jsontext.Value{}, 0, errors.New("too many")
	counting := json.UnmarshalFromFunc(func(*jsontext.Decoder, *string) error {
		if count++; count > most {
			return errTooMany
		}
		return errors.ErrUnsupported // which leaves the name to be read as usual
	})
	err := json.Unmarshal(text, &members, jsontext.AllowDuplicateNames(true), json.WithUnmarshalers(counting))
	if errors.Is(err, errTooMany) {
		b.exceed("%s has more than the limit of %d entries", what, most)
	} else if err != nil {
		b.fail("%s must be a JSON object: %v", what, err)
	}
	return members
}

func (b *body) exceed(format string, args ...any) {
	b.err = cmp.Or[error](b.err, fault.New(fault.Invalid, format, args...).Named("RequestLimitExceeded"))
}

// small reports whether a key is there, and no larger than a template may be.
func (b *body) small(key string) bool {
	if len(b.fields[key]) > hot.MaxFileSize {
		b.exceed("%s is larger than the limit of %d MiB", key, hot.MaxFileSize>>20)
		return false
	}
	return b.has(key)
}

func (b *body) fail(format string, args ...any) { b.err = cmp.Or(b.err, badRequest(format, args...)) }

func (b *body) keys() []string { return slices.Sorted(maps.Keys(b.fields)) }

// only refuses every key but the given ones.
func (b *body) only(known ...string) {
	for _, key := range b.keys() {
		if !slices.Contains(known, key) {
			b.fail("unknown key %q; the keys are %s", key, strings.Join(known, ", "))
		}
	}
}

// has reports whether a key is there with more than null.
func (b *body) has(key string) bool {
	value, found := b.fields[key]
	return found && value.Kind() != 'n'
}

// decode reads a key, if it is there, into target. shape says in words what it must be.
func (b *body) decode(key, shape string, target any) {
	if b.small(key) && json.Unmarshal(b.fields[key], target, json.RejectUnknownMembers(true)) != nil {
		b.fail("%s must be %s", key, shape)
	}
}

func (b *body) text(key string) (text string) {
	b.decode(key, "a string", &text)
	return text
}

func (b *body) list(key string) (items []string) {
	b.decode(key, "a list of strings", &items)
	return items
}

// scalar gives a value as text, whether or not it was quoted.
func (b *body) scalar(key string) string { return strings.Trim(string(b.fields[key]), `"`) }

func (b *body) flag(key string, otherwise bool) bool {
	if !b.has(key) {
		return otherwise
	}
	value, ok := parseFlag(b.scalar(key))
	if !ok {
		b.fail("%s must be true or false", key)
	}
	return value
}

func (b *body) count(key string, otherwise int) int {
	if !b.has(key) {
		return otherwise
	}
	n, err := strconv.ParseUint(b.scalar(key), 10, 31)
	if err != nil {
		b.fail("%s must be a whole number from 0 up", key)
	}
	return int(n)
}

// values reads an object of hot values.
func (b *body) values(key string) *hot.Map {
	if !b.small(key) {
		return nil
	}
	value, err := hot.ParseJSON(b.fields[key])
	m, ok := value.(*hot.Map)
	if err != nil {
		b.fail("%s: %v", key, err)
	} else if !ok {
		b.fail("%s must be an object", key)
	}
	return m
}

// document reads a template, an environment or a file: text, or an object that stands for its JSON.
func (b *body) document(what string, value jsontext.Value) (text string) {
	switch value.Kind() {
	case 0, 'n':
	case '{':
		return laidOut(value)
	default:
		if json.Unmarshal(value, &text) != nil {
			b.fail("%s must be text or an object", what)
		}
	}
	return text
}

// laidOut indents JSON, so that it can be read in the editor and its problems have useful positions.
// What is large or deep stays on one line, since indenting would multiply its size.
func laidOut(value jsontext.Value) string {
	const most = 256 << 10
	if len(value) <= most {
		if _, err := hot.ParseJSON(value); err == nil {
			indented, err := jsontext.AppendFormat(nil, value, jsontext.WithIndent("  "), jsontext.AllowDuplicateNames(true))
			if err == nil && len(indented) <= hot.MaxFileSize {
				return string(indented)
			}
		}
	}
	return string(value)
}
