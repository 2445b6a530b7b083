package hot

import (
	"encoding/json/jsontext"
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"
)

// spot is a line and a column. The zero spot is that of a value that came from no file.
type spot struct{ line, column int32 }

// node is a value with the positions of its parts. The methods of a nil node find nothing.
type node struct {
	value any
	at    spot
	kids  []*node // of a list, or of a map in the order of its keys
	keys  []spot
	// What the value amounts to with its aliases expanded.
	count, size, height int32
}

// field is an entry of a map.
type field struct {
	*node
	name string
	key  spot
}

func (n *node) plain() any {
	if n == nil {
		return nil
	}
	return n.value
}

func (n *node) asMap() (*Map, bool) {
	m, ok := n.plain().(*Map)
	return m, ok
}

func (n *node) fields() iter.Seq[field] {
	return func(yield func(field) bool) {
		m, _ := n.asMap()
		for i, e := range m.list() {
			if !yield(field{n.kids[i], e.key, n.keys[i]}) {
				return
			}
		}
	}
}

// field finds an entry of a map. Its node is nil if there is none.
func (n *node) field(name string) field {
	m, _ := n.asMap()
	if i := m.find(name); i >= 0 {
		return field{n.kids[i], name, n.keys[i]}
	}
	return field{name: name}
}

func (n *node) get(name string) any { return n.field(name).plain() }

// text gives an entry as prose, such as a description.
func (n *node) text(name string) string {
	if v := n.get(name); v != nil {
		return Text(v)
	}
	return ""
}

// locate follows keys and list indices as far as they lead.
func (n *node) locate(at spot, path []string) spot {
	for _, step := range path {
		if f := n.field(step); f.node != nil {
			n, at = f.node, f.key
			continue
		}
		list, _ := n.plain().([]any)
		i, err := strconv.Atoi(step)
		if err != nil || i < 0 || i >= len(list) {
			break
		}
		n, at = n.kids[i], n.kids[i].at
	}
	return at
}

func scalarNode(v any, at spot) *node {
	text, _ := v.(string)
	return &node{value: v, at: at, count: 1, size: int32(len(text))}
}

func listNode(kids []*node, at spot) (*node, error) {
	n := &node{value: convert(kids, (*node).plain), at: at, kids: kids}
	return n, n.total()
}

// total adds up a collection from its parts, and holds it to the limits.
func (n *node) total() error {
	count, size := 1, 0
	m, _ := n.asMap()
	for _, e := range m.list() {
		size += len(e.key)
	}
	for _, kid := range n.kids {
		count, size, n.height = count+int(kid.count), size+int(kid.size), max(n.height, kid.height+1)
	}
	switch {
	case n.height > MaxDepth:
		return errTooDeep
	case count > MaxNodes || size+count*valueWeight > MaxValueSize:
		return errTooMany
	}
	n.count, n.size = int32(count), int32(size)
	return nil
}

// put sets an entry of a map node. A key that is there keeps its place, and takes the new value.
func (n *node) put(f field) {
	m, _ := n.asMap()
	if i := m.find(f.name); i >= 0 {
		n.kids[i], n.keys[i] = f.node, f.key
	} else {
		n.kids, n.keys = append(n.kids, f.node), append(n.keys, f.key)
	}
	m.Set(f.name, f.value)
}

// putOwn is put for a key written in the map itself, where a repeat is probably a mistake.
func (r *report) putOwn(n *node, f field) {
	if first := n.field(f.name); first.node != nil {
		r.warnf(f.key, "the key %s is also at line %d, column %d; this later one wins", quote(f.name), first.key.line, first.key.column)
	}
	n.put(f)
}

// nodeOf wraps a value that has no positions.
func nodeOf(v any) *node {
	n := &node{value: v}
	switch v := v.(type) {
	case []any:
		n.kids = convert(v, nodeOf)
	case *Map:
		n.kids = convert(v.list(), func(e entry) *node { return nodeOf(e.value) })
		n.keys = make([]spot, v.Len())
	}
	return n
}

// ParseYAML reads any document by the rules of templates: as JSON if it is JSON, else as YAML 1.1.
// JSON may be larger than MaxFileSize here, since the export of a large stack is.
func ParseYAML(file, text string) (any, Problems) {
	if len(text) > MaxFileSize {
		if v, err := ParseJSON([]byte(text)); err == nil {
			return v, nil
		}
	}
	r := report{file: file}
	return r.parse(text).plain(), r.problems
}

// parse reads a document. It gives nil, and reports why, if that cannot be done.
func (r *report) parse(text string) *node {
	if len(text) > MaxFileSize {
		r.refuse(kindLimit, spot{1, 1}, "the file has %d bytes, more than the limit of %d", len(text), MaxFileSize)
		return nil
	}
	text = strings.TrimPrefix(text, "\uFEFF")
	if raw := jsontext.Value(text); raw.IsValid(jsontext.AllowDuplicateNames(true)) {
		reader := jsonReader{report: r, dec: newDecoder(raw), cursor: cursor{text: text}}
		n, err := reader.read()
		if err != nil {
			r.refuse(kindLimit, reader.cursor.spot(), "%v", err)
			return nil
		}
		return n
	}
	return r.parseYAML(text)
}

// cursor turns rising offsets in a text into spots.
type cursor struct {
	text         string
	offset       int
	line, column int32 // from 0
}

func (c *cursor) spot() spot { return spot{c.line + 1, c.column + 1} }

func (c *cursor) moveTo(offset int) spot {
	for ; c.offset < min(offset, len(c.text)); c.offset++ {
		switch b := c.text[c.offset]; {
		case b == '\n' || b == '\r' && !strings.HasPrefix(c.text[c.offset:], "\r\n"):
			c.line, c.column = c.line+1, 0
		case utf8.RuneStart(b):
			c.column++
		}
	}
	return c.spot()
}

type jsonReader struct {
	*report
	dec    *jsontext.Decoder
	cursor cursor
	count  int
}

func (r *jsonReader) read() (*node, error) {
	text := r.cursor.text
	at := r.cursor.moveTo(len(text) - len(strings.TrimLeft(text[r.dec.InputOffset():], " \t\r\n,:")))
	token, err := r.dec.ReadToken()
	switch r.count++; {
	case err != nil:
		return nil, err
	case r.count > MaxNodes:
		return nil, errTooMany
	case r.dec.StackDepth() > MaxDepth:
		return nil, errTooDeep
	case token.Kind() != '[' && token.Kind() != '{':
		return scalarNode(scalarToken(token), at), nil
	}
	isList := token.Kind() == '['
	kids, err := r.readUntilEnd()
	if err != nil {
		return nil, err
	}
	if isList {
		return listNode(kids, at)
	}
	n := &node{value: sizedMap(len(kids) / 2), at: at}
	for i := 0; i < len(kids); i += 2 {
		r.putOwn(n, field{kids[i+1], Text(kids[i].value), kids[i].at})
	}
	return n, n.total()
}

func (r *jsonReader) readUntilEnd() (kids []*node, err error) {
	for r.dec.PeekKind() != ']' && r.dec.PeekKind() != '}' {
		kid, err := r.read()
		if err != nil {
			return nil, err
		}
		kids = append(kids, kid)
	}
	_, err = r.dec.ReadToken()
	return kids, err
}
