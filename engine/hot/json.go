package hot

import (
	"bytes"
	"encoding/base64"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"hearth/engine/hot/internal/python"
)

// The stored form is JSON in which what JSON lacks is an object with one of these keys.
// A key of the user's that starts with "$" gets a second one, so it can never pass for a tag.
const (
	tagSecret  = "$secret"
	tagUnknown = "$unknown"
	tagFloat   = "$float"
	tagBytes   = "$bytes"
)

// form is a way to write a value as JSON.
type form uint8

const (
	plainForm   form = iota // for clients
	storedForm              // lossless
	decodedForm             // for Map.Decode
)

// JSON writes v as plain JSON for clients, with secrets masked (Reveal it first to show them).
// An Unknown is null, and a placeholder is its label.
func JSON(v any) []byte { return plainForm.append(nil, v) }

// ParseJSON reads plain JSON from a client into a value. It never yields a mark.
func ParseJSON(text []byte) (any, error) { return plainForm.parse(text) }

// MarshalValue writes any value in the stored form, which keeps order, marks, and int or float.
func MarshalValue(v any) []byte { return storedForm.append(nil, v) }

// MarshalJSON writes the stored form, which is lossless: order, marks, int or float. It reveals secrets.
func (m *Map) MarshalJSON() ([]byte, error) { return storedForm.append(make([]byte, 0, 128), m), nil }

// MarshalJSONTo is MarshalJSON for an encoder.
func (m *Map) MarshalJSONTo(enc *jsontext.Encoder) error {
	return enc.WriteValue(storedForm.append(enc.AvailableBuffer(), m))
}

// UnmarshalJSON reads the stored form. Use ParseJSON for text from a client.
func (m *Map) UnmarshalJSON(b []byte) error { return m.become(storedForm.parse(b)) }

// UnmarshalJSONFrom is UnmarshalJSON for a decoder.
func (m *Map) UnmarshalJSONFrom(dec *jsontext.Decoder) error { return m.become(storedForm.read(dec)) }

func (m *Map) become(v any, err error) error {
	if err != nil || v == nil {
		return err
	}
	read, ok := v.(*Map)
	if !ok {
		return errors.New("expected a JSON object")
	}
	*m = *read
	return nil
}

// Decode copies the map, revealed, into a struct with json tags. Unknown values are left out.
func (m *Map) Decode(target any) error {
	return json.Unmarshal(decodedForm.append(nil, m), target, plainMaps)
}

var plainMaps = json.WithUnmarshalers(json.UnmarshalFromFunc(func(dec *jsontext.Decoder, m *Map) error {
	return m.become(plainForm.read(dec))
}))

func (f form) append(b []byte, v any) []byte {
	switch v := v.(type) {
	case nil:
		return append(b, "null"...)
	case bool:
		return strconv.AppendBool(b, v)
	case int64:
		return strconv.AppendInt(b, v, 10)
	case BigInt:
		return append(b, v...)
	case float64:
		return f.appendFloat(b, v)
	case string:
		if f == storedForm && !utf8.ValidString(v) {
			return appendTag(b, tagBytes, base64.StdEncoding.EncodeToString([]byte(v)))
		}
		return appendQuoted(b, v)
	case []any:
		return f.appendList(b, v)
	case *Map:
		return f.appendMap(b, v)
	case Secret:
		return f.appendSecret(b, v)
	case Unknown:
		if f == storedForm {
			return appendTag(b, tagUnknown, v.Label)
		}
		if f == plainForm && v.Label != "" {
			return appendQuoted(b, v.Label)
		}
		return append(b, "null"...)
	}
	return f.append(b, ValueOf(v))
}

func (f form) appendSecret(b []byte, s Secret) []byte {
	switch f {
	case storedForm:
		return appendTag(b, tagSecret, s.Value)
	case decodedForm:
		return f.append(b, s.Value)
	default:
		return appendQuoted(b, Masked)
	}
}

func (f form) appendFloat(b []byte, v float64) []byte {
	switch finite := !math.IsInf(v, 0) && !math.IsNaN(v); {
	case finite && f == decodedForm:
		return jsontext.AppendFloat(b, v, 64) // 3.0 as 3, so that it fits an int field
	case finite:
		return append(b, python.Float(v)...)
	case f == storedForm:
		return appendTag(b, tagFloat, python.Float(v))
	default:
		return appendQuoted(b, python.Float(v))
	}
}

func (f form) appendList(b []byte, list []any) []byte {
	b = append(b, '[')
	for i, item := range list {
		if i > 0 {
			b = append(b, ',')
		}
		b = f.append(b, item)
	}
	return append(b, ']')
}

func (f form) appendMap(b []byte, m *Map) []byte {
	b = append(b, '{')
	start := len(b)
	for _, e := range m.list() {
		if inner, _ := Unwrap(e.value); f == decodedForm && isUnknown(inner) {
			continue
		}
		if len(b) > start {
			b = append(b, ',')
		}
		if f == storedForm && strings.HasPrefix(e.key, "$") {
			e.key = "$" + e.key
		}
		b = f.append(append(appendQuoted(b, e.key), ':'), e.value)
	}
	return append(b, '}')
}

func appendTag(b []byte, tag string, v any) []byte {
	b = append(appendQuoted(append(b, '{'), tag), ':')
	return append(storedForm.append(b, v), '}')
}

func appendQuoted(b []byte, s string) []byte {
	b, _ = jsontext.AppendQuote(b, s) // its one error is invalid UTF-8, which it has replaced
	return b
}

func newDecoder(text []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

func (f form) parse(text []byte) (any, error) {
	dec := newDecoder(text)
	v, err := f.read(dec)
	if errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return nil, err
	}
	if _, err := dec.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the end of the JSON value")
	}
	return v, nil
}

func (f form) read(dec *jsontext.Decoder) (any, error) {
	token, err := dec.ReadToken()
	if err != nil {
		return nil, err
	}
	if f == plainForm && dec.StackDepth() > MaxDepth {
		return nil, errTooDeep
	}
	switch token.Kind() {
	case '{':
		return f.readMap(dec)
	case '[':
		list := []any{}
		for dec.PeekKind() != ']' {
			item, err := f.read(dec)
			if err != nil {
				return nil, err
			}
			list = append(list, item)
		}
		_, err := dec.ReadToken()
		return list, err
	}
	return scalarToken(token), nil
}

func scalarToken(token jsontext.Token) any {
	switch token.Kind() {
	case '"':
		return token.String()
	case 't', 'f':
		return token.Bool()
	case '0':
		text := token.String()
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return n
		}
		if len(text) <= python.MaxDigits && !strings.ContainsAny(text, ".eE") {
			return BigInt(text)
		}
		n, _ := strconv.ParseFloat(text, 64) // out of range gives an infinity, as in Heat
		return n
	}
	return nil
}

func (f form) readMap(dec *jsontext.Decoder) (any, error) {
	m, tag := &Map{}, ""
	for dec.PeekKind() != '}' {
		token, err := dec.ReadToken()
		if err != nil {
			return nil, err
		}
		key := token.String()
		if f == storedForm && strings.HasPrefix(key, "$$") {
			key = key[1:]
		} else if f == storedForm && strings.HasPrefix(key, "$") {
			tag = key
		}
		v, err := f.read(dec)
		if err != nil {
			return nil, err
		}
		m.Set(key, v)
	}
	if _, err := dec.ReadToken(); err != nil {
		return nil, err
	}
	if tag != "" {
		return untag(tag, m.Get(tag))
	}
	return m, nil
}

func untag(tag string, v any) (any, error) {
	text, _ := v.(string)
	switch tag {
	case tagSecret:
		return Secret{v}, nil
	case tagUnknown:
		return Unknown{text}, nil
	case tagFloat:
		return strconv.ParseFloat(text, 64)
	case tagBytes:
		raw, err := base64.StdEncoding.DecodeString(text)
		return string(raw), err
	}
	return nil, fmt.Errorf("stored value has an unknown tag %q", tag)
}
