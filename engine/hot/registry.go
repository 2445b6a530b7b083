package hot

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// Hooks lists the points at which an environment can hold a resource.
var Hooks = []string{"pre-create", "pre-update", "pre-delete", "post-create", "post-update", "post-delete"}

// maxMappings bounds the entries followed for one type.
const maxMappings = 100

// scaledResource is the type of an AWS-style group's members. Unless it is mapped, it means AWS::EC2::Instance.
const scaledResource = "OS::Heat::ScaledResource"

// mapping is an entry of resource_registry.
type mapping struct {
	name   string // a type, or a prefix and "*"
	target string // a type, a prefix and "*", or a key of the files
	isFile bool
}

func (r *environmentReader) readRegistry(n *node) *Map {
	if base := n.field("base_url"); base.node != nil {
		if url, ok := base.value.(string); ok && url != "" {
			r.base = strings.TrimSuffix(url, "/") + "/"
		} else {
			r.errorf(base.key, "resource_registry: base_url must be a URL")
		}
	}
	return r.readEntries(n)
}

func (r *environmentReader) readEntries(n *node) *Map {
	out := &Map{}
	for f := range n.fields() {
		target, isText := f.value.(string)
		switch _, isMap := f.asMap(); {
		case f.name == "base_url":
		case f.value == nil:
			out.Set(f.name, nil)
		case f.name == "hooks":
			out.Set(f.name, r.readChoice(f, "InvalidBreakPointHook", Hooks))
		case f.name == "restricted_actions":
			out.Set(f.name, r.readChoice(f, "InvalidRestrictedAction", []string{"update", "replace"}))
		case isMap:
			out.Set(f.name, r.readEntries(f.node))
		case isText:
			out.Set(f.name, r.readMapping(f, target))
		default:
			r.errorf(f.key, "resource_registry: %s must be mapped to a type or a template, not to %s", quote(f.name), KindOf(f.value))
		}
	}
	return out
}

// readChoice reads one of the allowed words, or a list of them.
func (r *environmentReader) readChoice(f field, kind string, allowed []string) any {
	items := []*node{f.node}
	if is[[]any](f.value) {
		items = f.kids
	}
	for _, item := range items {
		if word := Text(item.value); !slices.Contains(allowed, word) {
			r.refuse(kind, item.at, "%s: %s is not one of %s%s", f.name, quote(item.value), strings.Join(allowed, ", "), DidYouMean(word, allowed))
		}
	}
	return f.value
}

func (r *environmentReader) readMapping(f field, target string) *mapping {
	m := &mapping{name: f.name, target: target, isFile: IsTemplateName(target)}
	if IsTemplateName(f.name) && f.name != target || m.isFile && strings.HasSuffix(f.name, "*") {
		r.warnf(f.key, "resource_registry: the entry %s has no effect: a template cannot be mapped, nor be the target of a wildcard", quote(f.name))
	}
	if m.isFile {
		m.target = r.source.Locate(r.base, target)
		r.files = append(r.files, FileUse{r.position(f.at), target, Relative(r.base, target), true})
	}
	return m
}

// overlayRegistry merges registries at every level. A null takes an entry away; with a wildcard, all that match.
func overlayRegistry(old, top *Map) *Map {
	out := old.clone(top.Len())
	for name, v := range top.All() {
		if inner, ok := v.(*Map); ok {
			below, _ := old.Get(name).(*Map)
			v = overlayRegistry(below, inner)
		}
		if prefix, wild := strings.CutSuffix(name, "*"); wild && v == nil {
			for i, e := range out.entries {
				if _, ok := e.value.(*mapping); ok && strings.HasPrefix(e.key, prefix) {
					out.entries[i].value = nil
				}
			}
		}
		out.Set(name, v)
	}
	return out
}

func registryValue(tree *Map) *Map {
	out := &Map{}
	for name, v := range tree.All() {
		switch v := v.(type) {
		case nil:
		case *Map:
			out.Set(name, registryValue(v))
		case *mapping:
			out.Set(name, v.target)
		default:
			out.Set(name, v)
		}
	}
	return out
}

// registry is the entries that apply to resources of any name.
type registry struct {
	exact     map[string]*mapping
	wildcards []*mapping
}

func newRegistry(tree *Map) registry {
	r := registry{exact: map[string]*mapping{}}
	for name, v := range overlayRegistry(nil, tree).All() {
		if m, ok := v.(*mapping); ok && !strings.HasSuffix(name, "*") {
			r.exact[name] = m
		} else if ok && !m.isFile {
			r.wildcards = append(r.wildcards, m)
		}
	}
	return r
}

// candidates lists the entries for a type in the order in which they are tried: the user's before the
// operator's, one for the resource's name first, and the rest by name.
func (e *Environment) candidates(resource, typeName string) (found []*mapping) {
	isFile := IsTemplateName(typeName)
	for i, general := range e.general {
		entries, _ := e.named[i].Get(resource).(*Map)
		if m, ok := entries.Get(typeName).(*mapping); ok && !isFile {
			found = append(found, m)
		}
		start := len(found)
		if isFile {
			found = append(found, &mapping{name: typeName, isFile: true})
		} else if m := general.exact[typeName]; m != nil {
			found = append(found, m)
		}
		for _, m := range general.wildcards {
			if typeName != m.target && strings.HasPrefix(typeName, m.name[:len(m.name)-1]) {
				found = append(found, m)
			}
		}
		slices.SortFunc(found[start:], func(a, b *mapping) int { return strings.Compare(a.name, b.name) })
	}
	return slices.DeleteFunc(found, func(m *mapping) bool { return slices.Contains(e.spent, m) })
}

// search follows entries from a type until it comes to a template or to a type that exists.
type search struct {
	env      *Environment
	resource string
	exists   func(string) bool
	steps    int
	deadEnd  string // the first type that was reached and does not exist
}

// follow gives the entry of a template, or else the name of a type; neither if it finds nothing.
func (s *search) follow(typeName string) (*mapping, string) {
	for _, m := range s.env.candidates(s.resource, typeName) {
		if m.isFile {
			return m, ""
		}
		next := m.target
		if prefix, wild := strings.CutSuffix(next, "*"); wild && strings.HasSuffix(m.name, "*") {
			next = prefix + typeName[len(m.name)-1:]
		}
		if s.steps++; s.steps > maxMappings {
			return nil, ""
		}
		if file, name := s.follow(next); file != nil || name != "" {
			return file, name
		}
	}
	if typeName == scaledResource && s.steps <= maxMappings && (s.exists == nil || !s.exists(typeName)) {
		s.steps++
		return s.follow("AWS::EC2::Instance")
	}
	if s.steps <= maxMappings && (s.exists == nil || s.exists(typeName)) {
		return nil, typeName
	}
	if s.deadEnd == "" {
		s.deadEnd = typeName
	}
	return nil, ""
}

// Resolve maps a resource's type through the registry, to a type name or to a key of the files.
// from is the file that names the type, against which a relative name is read.
func (e *Environment) Resolve(from, resource, typeName string) (target string, isFile bool, err error) {
	return e.ResolveAmong(from, resource, typeName, nil)
}

// ResolveAmong is Resolve for a caller that knows which types exist. As in Heat, an entry that leads
// to no such type is passed over. If all do, the target is the first type reached, for the caller to refuse.
func (e *Environment) ResolveAmong(from, resource, typeName string, exists func(string) bool) (target string, isFile bool, err error) {
	s := search{env: e, resource: resource, exists: exists}
	switch file, name := s.follow(typeName); {
	case file != nil && file.target == "":
		return e.bundle.Source.Locate(from, file.name), true, nil
	case file != nil:
		return file.target, true, nil
	case name != "":
		return name, false, nil
	case s.steps > maxMappings:
		return "", false, fmt.Errorf("resource_registry maps %s in a circle", quote(typeName))
	}
	return s.deadEnd, false, nil
}

// Child is the environment of the stack nested in a resource (a group too). It is cheap: it is called per member.
func (e *Environment) Child(resource, typeName string) *Environment {
	s := search{env: e, resource: resource, exists: func(string) bool { return false }}
	spent, _ := s.follow(typeName)
	if spent != nil && spent.target == "" {
		spent = nil
	}
	named := [2]*Map{narrow(e.named[0], resource), narrow(e.named[1], resource)}
	shared := named == [2]*Map{}
	if known, ok := e.children.Load(spent); ok && shared {
		return known.(*Environment)
	}
	child := &Environment{ParameterDefaults: e.ParameterDefaults, EventSinks: e.EventSinks, merged: e.merged, named: named, spent: e.spent}
	if spent != nil {
		child.spent = append(slices.Clip(e.spent), spent)
	}
	if shared {
		e.children.Store(spent, child)
	}
	return child
}

// narrow gives the entries for the resources nested in one: those under each pattern that matches its name.
func narrow(named *Map, resource string) (inner *Map) {
	for pattern, v := range named.All() {
		if entries, ok := v.(*Map); ok && pattern != resource && matchName(pattern, resource) {
			inner = inner.Merge(entries)
		}
	}
	if entries, ok := named.Get(resource).(*Map); ok {
		inner = inner.Merge(entries)
	}
	return inner
}

// matchName matches a shell pattern, in which a backslash is an ordinary character.
func matchName(pattern, name string) bool {
	matched, _ := path.Match(shellPattern.Replace(pattern), name) // a malformed pattern matches only itself
	return matched || pattern == name
}

var shellPattern = strings.NewReplacer("[!", "[^", "[^", `[\^`, `\`, `\\`)

// Hooked reports whether the resource has a hook, such as "pre-update".
func (e *Environment) Hooked(resource, hook string) bool { return e.lists(resource, "hooks", hook) }

// Restricted reports whether "update" or "replace" is forbidden for the resource.
func (e *Environment) Restricted(resource, action string) bool {
	return e.lists(resource, "restricted_actions", action)
}

func (e *Environment) lists(resource, key, word string) bool {
	for _, named := range e.named {
		for pattern, v := range named.All() {
			entries, _ := v.(*Map)
			list, _ := entries.Get(key).([]any)
			if (entries.Get(key) == word || holdsValue(list, word)) && matchName(pattern, resource) {
				return true
			}
		}
	}
	return false
}

// MappedTypes lists the names of types that the registry maps, without wildcards, sorted.
func (e *Environment) MappedTypes() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(e.general[0].exact)), maps.Keys(e.general[1].exact))
	slices.Sort(names)
	return slices.Compact(names)
}
