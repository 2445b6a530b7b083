package hot

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Template is a parsed template.
type Template struct {
	File, Version, Description string
	Parameters                 []*Parameter
	ParameterGroups            []ParameterGroup
	Resources                  []*Resource
	Outputs                    []*Output
	Raw                        *Map // the document as a value
	// Digest changes with the template's meaning and its get_file texts; not with comments or key order.
	Digest string
	// Problems are the faults and warnings found in the file itself. Bind does not repeat them.
	Problems Problems

	version *version
	source  *Source
	base    string // the file against which relative names are read
	root    *node

	parameters     map[string]*Parameter
	resources      map[string]*Resource
	conditions     []*gate
	conditionNames *Map
	texts          []FileUse
	readsAnyFile   bool // through a get_file whose name a function gives

	// Bind finds the layout by the verdicts of the gates and the names in the slots.
	gates, slots int
	layouts      sync.Map
	layoutCount  atomic.Int32
}

// ParameterGroup is an entry of parameter_groups.
type ParameterGroup struct {
	Label, Description string
	Parameters         []string
}

// Output is an output's declaration.
type Output struct {
	Position
	Name, Description string

	index int
	gate  *gate
	value expr
	uses  []use
}

// IsHOT is false for the CloudFormation formats.
func (t *Template) IsHOT() bool { return t.version.isHOT() }

// Parameter finds a parameter's declaration, or gives nil.
func (t *Template) Parameter(name string) *Parameter { return t.parameters[name] }

// Output finds an output's declaration, or gives nil.
func (t *Template) Output(name string) *Output {
	outputs, _ := t.Raw.Get(t.version.word("outputs")).(*Map)
	if i := outputs.find(name); i >= 0 {
		return t.Outputs[i]
	}
	return nil
}

// Locate gives the position of a part of the template, such as ("outputs", "url"), or of the nearest part above.
func (t *Template) Locate(path ...string) Position {
	at := t.root.locate(t.root.at, path)
	return Position{t.File, int(at.line), int(at.column)}
}

// template reads a document. It gives nil if the document is no template of a known version.
func (c *compiler) template(root *node, source *Source, base string) *Template {
	raw, ok := root.asMap()
	if !ok {
		if root != nil && root.value == nil {
			c.refuse(kindUnreadable, root.at, "the template is empty; start it with \"%s: 2021-04-16\"", hotKey)
		} else if root != nil {
			c.refuse(kindUnreadable, root.at, "a template must be a map with a %s, not %s", hotKey, KindOf(root.value))
		}
		return nil
	}
	v, name := c.readVersion(root)
	if v == nil {
		return nil
	}
	t := &Template{File: c.file, Version: name, Raw: raw, version: v, source: source, base: base, root: root}
	c.t, t.Description = t, root.text(v.word("description"))
	c.allowKeys(kindSection, "a template of version "+name, root, v.sections())
	resources := c.mapSection("resources")
	c.resources, _ = resources.asMap()
	c.readParameters(c.mapSection("parameters"))
	if v.isHOT() {
		c.readParameterGroups(root.field("parameter_groups"))
	}
	if v.hasConditions() {
		c.readConditions(root.field(v.word("conditions")))
	}
	c.readResources(resources)
	for f := range c.mapSection("outputs").fields() {
		t.Outputs = append(t.Outputs, c.output(f))
	}
	t.Digest, t.Problems = t.digest(), c.problems.Sorted()
	return t
}

func (c *compiler) readVersion(root *node) (*version, string) {
	var given []field
	for _, key := range []string{hotKey, awsKey, heatKey} {
		if f := root.field(key); f.node != nil {
			given = append(given, f)
		}
	}
	if len(given) == 0 {
		c.refuse(kindUnreadable, root.at, "the template has no version; start it with \"%s: 2021-04-16\"", hotKey)
		return nil, ""
	}
	if len(given) > 1 {
		c.refuse(kindVersion, given[1].key, "the template has both %s and %s; keep one", given[0].name, given[1].name)
		return nil, ""
	}
	f := given[0]
	name := Text(f.value)
	if v := findVersion(f.name, name); v != nil {
		return v, name
	}
	var known []string
	for _, v := range versions {
		if v.key == f.name {
			known = append(known, strings.Fields(v.date+" "+v.alias)...)
		}
	}
	c.refuse(kindVersion, f.at, "%s %s is not one of %s", f.name, quote(f.value), strings.Join(known, ", "))
	return nil, ""
}

// mapSection finds a section that is a map of declarations. An empty one may be written in any way.
func (c *compiler) mapSection(keyword string) *node {
	f := c.t.root.field(c.t.version.word(keyword))
	if _, ok := f.asMap(); !ok && truthy(f.plain()) {
		c.errorf(f.at, "%s must be a map, not %s", f.name, KindOf(f.value))
	}
	return f.node
}

// enter starts on a declaration.
func (c *compiler) enter(section, name string) {
	c.where, c.uses = c.t.version.word(section)+"."+shorten(name), nil
	c.guarded, c.conditional = false, false
}

func (c *compiler) readConditions(section field) {
	var ok bool
	if c.t.conditionNames, ok = section.asMap(); !ok && section.node != nil {
		c.errorf(section.key, "%s must be a map, not %s", section.name, KindOf(section.value))
	}
	for f := range section.fields() {
		c.enter("conditions", f.name)
		c.inCondition = true
		g := &gate{site: c.site(f.at), condition: c.compile(f.node)}
		c.inCondition = false
		if !is[bool](sketch(g.condition, 1)) {
			c.errorf(f.at, "%s must be true, false or a function of conditions, not %s%s", c.where, KindOf(f.value), c.conditionHint(f))
			g.condition = refused{}
		}
		c.t.conditions = append(c.t.conditions, g)
	}
}

func (c *compiler) conditionHint(f field) string {
	if m, _ := f.asMap(); m.Len() == 1 {
		return DidYouMean(m.entries[0].key, slices.Collect(maps.Keys(c.t.version.conditions)))
	}
	return ""
}

func (c *compiler) output(f field) *Output {
	v := c.t.version
	c.enter("outputs", f.name)
	o := &Output{index: len(c.t.Outputs), Position: c.position(f.key), Name: f.name, Description: f.text(v.word("description")), value: refused{}}
	value := f.field(v.word("value"))
	if value.node == nil {
		m, _ := f.asMap()
		c.errorf(f.key, "%s must be a map with the key %q%s", c.where, value.name, inPlaceOf(value.name, m))
		return o
	}
	c.warnOfKeys(f.node, v.outputKeys())
	if condition := f.field(v.word("condition")); condition.node != nil && v.hasConditions() {
		o.gate, c.guarded = c.gate(condition.node), true
	}
	o.value = c.compile(value.node)
	o.uses = c.uses
	return o
}

// inPlaceOf points at a key that may be a misspelling of one that is needed.
func inPlaceOf(needed string, m *Map) string {
	if typed := Suggest(needed, m.Keys()); typed != "" {
		return fmt.Sprintf(", perhaps in place of %q", typed)
	}
	return ""
}

// warnOfKeys points out keys that Heat accepts and ignores.
func (c *compiler) warnOfKeys(n *node, known []string) {
	for f := range n.fields() {
		if !slices.Contains(known, f.name) && c.warnings < maxProblems {
			c.warnf(f.key, "%s: the key %s has no effect in version %s%s", c.where, quote(f.name), c.t.Version, DidYouMean(f.name, known))
		}
	}
}

func (c *compiler) readParameterGroups(section field) {
	if !truthy(section.plain()) {
		return
	}
	if !is[[]any](section.value) {
		c.errorf(section.at, "parameter_groups must be a list, not %s", KindOf(section.value))
		return
	}
	declared, _ := c.t.Raw.Get("parameters").(*Map)
	grouped := map[string]bool{}
	for _, n := range section.kids {
		names := n.field("parameters")
		if _, ok := names.plain().([]any); !ok {
			c.errorf(n.at, "each of parameter_groups must be a map with a list of parameters")
			continue
		}
		group := ParameterGroup{Label: n.text("label"), Description: n.text("description")}
		for _, item := range names.kids {
			name, _ := item.value.(string)
			if grouped[name] {
				c.errorf(item.at, "parameter_groups: the parameter %s is in a group already", quote(name))
			} else if !declared.Has(name) && name != "OS::stack_id" && name != "OS::project_id" {
				c.errorf(item.at, "parameter_groups: there is no parameter %s%s", quote(item.value), c.hint(name, declared))
			}
			grouped[name], group.Parameters = true, append(group.Parameters, name)
		}
		c.t.ParameterGroups = append(c.t.ParameterGroups, group)
	}
}

func (t *Template) digest() string {
	h := sha256.New()
	h.Write(sortedStyle.append(nil, Reveal(t.Raw)))
	keys := convert(t.texts, func(use FileUse) string { return t.source.Locate(t.base, use.Name) })
	if t.readsAnyFile {
		keys = slices.Collect(maps.Keys(t.source.Files))
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		sum := sha256.Sum256([]byte(t.source.Files[key]))
		h.Write(sum[:])
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}

// FileUse is a place where a template or an environment names another file.
type FileUse struct {
	Position
	Name     string // as written
	Key      string // the name read against the file that holds it: where a folder or a server would have it
	Template bool   // false for a get_file
}

// Files lists the files that the template names: get_file targets, and types that are templates,
// those of group members included. It lists names in both arms of an `if`.
func (t *Template) Files() []FileUse {
	uses := slices.Clone(t.texts)
	var visit func(n *node, isType bool)
	visit = func(n *node, isType bool) {
		if name, _ := n.plain().(string); isType && IsTemplateName(name) {
			uses = append(uses, FileUse{Position: Position{t.File, int(n.at.line), int(n.at.column)}, Name: name, Template: true})
		}
		if _, isMap := n.asMap(); !isMap {
			for _, kid := range n.kids {
				visit(kid, isType)
			}
		}
		for f := range n.fields() {
			visit(f.node, slices.Contains([]string{"type", "Type", "resources", "TemplateURL"}, f.name))
		}
	}
	for _, r := range t.Resources {
		visit(r.node, false)
	}
	for i, use := range uses {
		uses[i].Key = Relative(t.base, use.Name)
	}
	slices.SortStableFunc(uses, func(a, b FileUse) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return uses
}
