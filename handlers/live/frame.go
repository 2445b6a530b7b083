package live

import (
	"hash/maphash"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A part is an element with an id. It is the unit in which a page is compared and sent.
type part struct {
	id, tag    string
	start, end int
	parent     *part
	children   []*part
	// shell is a hash of the part's own markup, with its children's ids in their places.
	shell uint64
}

// A frame is one rendering of a view, cut into parts.
type frame struct {
	html  string
	top   part
	parts map[string]*part
}

var seed = maphash.MakeSeed()

// cut finds the parts of markup that templ wrote: every element is closed, and attributes are in double quotes.
func cut(markup string) *frame {
	markup = strings.ToValidUTF8(markup, "\uFFFD") // a browser drops a socket that sends anything else
	f := &frame{html: markup, parts: map[string]*part{}}
	within, at := &f.top, 0
	var open []*part // nil for an element with no id
	tokens := html.NewTokenizer(strings.NewReader(markup))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		start := at
		at += len(tokens.Raw())
		switch {
		case kind == html.StartTagToken:
			name, _ := tokens.TagName()
			if void(atom.Lookup(name)) {
				continue
			}
			var p *part
			if _, rest, has := strings.Cut(markup[start:at], ` id="`); has {
				id, _, _ := strings.Cut(rest, `"`)
				p = &part{id: id, tag: markup[start+1 : start+1+len(name)], start: start, parent: within}
				within.children = append(within.children, p)
				f.parts[id], within = p, p
			}
			open = append(open, p)
		case kind == html.EndTagToken && len(open) > 0:
			if p := open[len(open)-1]; p != nil {
				p.end, within = at, p.parent
				p.shell = f.shell(p)
			}
			open = open[:len(open)-1]
		}
	}
	return f
}

func void(tag atom.Atom) bool {
	return tag == atom.Input || tag == atom.Br || tag == atom.Hr || tag == atom.Col || tag == atom.Img || tag == atom.Wbr
}

func (f *frame) text(p *part) string { return f.html[p.start:p.end] }

func (f *frame) shell(p *part) uint64 {
	var hash maphash.Hash
	hash.SetSeed(seed)
	at := p.start
	for _, child := range p.children {
		hash.WriteString(f.html[at:child.start])
		hash.WriteString("\x00" + child.tag + "#" + child.id + "\x00")
		at = child.end
	}
	hash.WriteString(f.html[at:p.end])
	return hash.Sum64()
}

// since gives the htmx partials that turn a page showing old into f. With no old, that is the whole of f.
func (f *frame) since(old *frame) []byte {
	if old == nil {
		old = &frame{}
	}
	var out []byte
	for _, p := range f.top.children {
		out = f.changes(out, p, old)
	}
	return out
}

// changes appends a partial for each outermost part within p whose own markup differs.
func (f *frame) changes(out []byte, p *part, old *frame) []byte {
	if was := old.parts[p.id]; was != nil && was.shell == p.shell {
		for _, child := range p.children {
			out = f.changes(out, child, old)
		}
		return out
	}
	out = append(out, `<hx-partial hx-target="#`+p.id+`" hx-swap="outerMorph">`...)
	return append(f.abridge(out, p, old), "</hx-partial>"...)
}

// abridge appends p, with an empty stand-in for each child that the page already shows there.
func (f *frame) abridge(out []byte, p *part, old *frame) []byte {
	at := p.start
	for _, child := range p.children {
		out, at = append(out, f.html[at:child.start]...), child.end
		switch was := old.parts[child.id]; {
		case was == nil || was.parent.id != p.id || was.tag != child.tag:
			out = append(out, f.text(child)...)
		case old.text(was) == f.text(child):
			out = append(out, "<"+child.tag+` id="`+child.id+`" same></`+child.tag+">"...)
		default:
			out = f.abridge(out, child, old)
		}
	}
	return append(out, f.html[at:p.end]...)
}
