package hot

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Environment is the merged environment as one stack of the tree sees it.
type Environment struct {
	Parameters        *Map // for the root only; Source.Parameters included
	ParameterDefaults *Map
	EventSinks        []string // webhook targets

	*merged
	// named holds the registry's entries for the resources of this stack: the user's, then the operator's.
	named [2]*Map
	// spent lists the entries whose templates hold this stack. They do not apply again inside it.
	spent []*mapping
	// children keeps the environments of nested stacks that have no entries of their own, by *mapping spent.
	children sync.Map
}

// merged is what all the stacks of a tree share.
type merged struct {
	bundle  *Bundle
	user    sections
	general [2]registry // the user's, then the operator's
	files   [2][]FileUse
}

// sections is the content of an environment, or of several merged. The leaves of registry are
// *mapping values, and lists of hooks or actions.
type sections struct {
	parameters, defaults, registry *Map
	sinks, encrypted               []any
}

// EnvironmentSections lists the keys that an environment may have.
var EnvironmentSections = []string{
	"parameters", "parameter_defaults", "resource_registry", "parameter_merge_strategies", "event_sinks", "encrypted_param_names",
}

// environmentReader reads one environment.
type environmentReader struct {
	report
	source *Source
	base   string // the file or URL against which names of templates are read
	root   *node
	files  []FileUse
}

func (b *Bundle) readEnvironment(file, base, text string) (sections, *environmentReader) {
	r := &environmentReader{file: file, source: &b.Source, base: base}
	r.root = r.parse(text)
	if _, ok := r.root.asMap(); !ok && r.root.plain() != nil {
		r.refuse(kindUnreadable, r.root.at, "an environment must be a map, not %s", KindOf(r.root.value))
	}
	r.allowKeys(kindUnreadable, "an environment", r.root, EnvironmentSections)
	var s sections
	s.parameters = section[*Map](r, "parameters", "a map")
	s.defaults = section[*Map](r, "parameter_defaults", "a map")
	s.encrypted = section[[]any](r, "encrypted_param_names", "a list")
	section[*Map](r, "parameter_merge_strategies", "a map")
	if s.sinks = section[[]any](r, "event_sinks", "a list"); s.sinks != nil {
		r.checkSinks(r.root.field("event_sinks").node)
	}
	if section[*Map](r, "resource_registry", "a map") != nil {
		s.registry = r.readRegistry(r.root.field("resource_registry").node)
	}
	return s, r
}

func section[T any](r *environmentReader, name, kind string) T {
	f := r.root.field(name)
	v, ok := f.plain().(T)
	if !ok && f.node != nil && (f.value == nil || truthy(f.value)) {
		r.refuse(kindUnreadable, f.key, "%s must be %s, not %s", name, kind, KindOf(f.value))
	}
	return v
}

func (r *environmentReader) checkSinks(list *node) {
	for _, sink := range list.kids {
		if kind := sink.get("type"); kind != "webhook" {
			r.errorf(sink.at, "event_sinks: the type %s is not supported; the one type is webhook", quote(kind))
		} else if target, _ := sink.get("target").(string); !strings.HasPrefix(target, "http://") && !strings.HasPrefix(target, "https://") {
			r.errorf(sink.at, "event_sinks: a webhook needs a target that is an http or https URL")
		} else {
			r.allowKeys("", "a webhook", sink, []string{"type", "target"})
		}
	}
}

func (b *Bundle) loadEnvironment() (*Environment, Problems) {
	m := &merged{bundle: b}
	var global sections
	var problems Problems
	for i, text := range b.Source.Global {
		s, r := b.readEnvironment(fmt.Sprintf("global environment %d", i+1), "", text)
		global, problems, m.files[1] = global.overlay(s), append(problems, r.problems...), append(m.files[1], r.files...)
	}
	problems = append(problems, m.readUser()...)
	e := &Environment{
		merged:     m,
		Parameters: m.user.parameters,
		// The operator's parameters are defaults, since most templates do not declare them.
		ParameterDefaults: global.defaults.Merge(global.parameters).Merge(m.user.defaults),
	}
	for _, sink := range slices.Concat(global.sinks, m.user.sinks) {
		if target, ok := Select(sink, []any{"target"}).(string); ok {
			e.EventSinks = append(e.EventSinks, target)
		}
	}
	for i, tree := range []*Map{m.user.registry, global.registry} {
		m.general[i] = newRegistry(tree)
		e.named[i], _ = tree.Get("resources").(*Map)
	}
	return e, problems
}

// readUser reads the environment of the request. If the request lists environment files, Heat
// takes it that the client has merged them into Environment too, and so ignores that.
func (m *merged) readUser() (problems Problems) {
	b, source := m.bundle, &m.bundle.Source
	if len(source.EnvironmentFiles) == 0 {
		s, r := b.readEnvironment("environment", source.Name, source.Environment)
		s.parameters = s.parameters.Merge(source.Parameters)
		m.user, m.files[0] = s, r.files
		return r.problems
	}
	m.user.parameters = source.Parameters
	merger := merger{declared: sync.OnceValue(b.declarations), strategies: map[string]string{}}
	for _, file := range source.EnvironmentFiles {
		text, ok := source.Files[file]
		if !ok {
			missing := &MissingFile{file}
			problems = append(problems, Problem{Message: "environment_files: " + missing.Error(), Missing: file, Cause: missing})
			continue
		}
		s, r := b.readEnvironment(file, file, text)
		m.user = merger.merge(m.user, s, r)
		problems, m.files[0] = append(problems, r.problems...), append(m.files[0], r.files...)
	}
	return problems
}

// overlay lays one environment over another, entry by entry.
func (s sections) overlay(top sections) sections {
	added := slices.DeleteFunc(slices.Clone(top.sinks), func(sink any) bool { return holdsValue(s.sinks, sink) })
	return sections{
		parameters: s.parameters.Merge(top.parameters),
		defaults:   s.defaults.Merge(top.defaults),
		registry:   overlayRegistry(s.registry, top.registry),
		sinks:      slices.Concat(s.sinks, added),
		encrypted:  slices.Concat(s.encrypted, top.encrypted),
	}
}

// text writes all but the parameters as an environment, with templates named by their keys.
func (s sections) text() string {
	m := &Map{}
	for name, v := range s.value(registryValue(s.registry)).Without("parameters").All() {
		if truthy(v) {
			m.Set(name, v)
		}
	}
	if m.Len() == 0 {
		return ""
	}
	text := jsontext.Value(JSON(m))
	if err := text.Indent(jsontext.WithIndent("  ")); err != nil {
		return string(JSON(m))
	}
	return string(text) + "\n"
}

func (s sections) value(registry *Map) *Map {
	return NewMap(
		"parameters", cmp.Or(s.parameters, &Map{}),
		"parameter_defaults", cmp.Or(s.defaults, &Map{}),
		"resource_registry", registry,
		"event_sinks", append([]any{}, s.sinks...),
		"encrypted_param_names", append([]any{}, s.encrypted...),
	)
}

// Value is the environment as the API shows it: the user's, without the operator's.
// A value for a parameter that any of the stack's templates hides is a Secret.
func (e *Environment) Value() *Map {
	declared := sync.OnceValue(e.bundle.declarations)
	hide := func(values *Map) *Map {
		out := sizedMap(values.Len())
		for name, v := range values.All() {
			hidden := slices.ContainsFunc(declared()[name], func(p *Parameter) bool { return p.Hidden })
			out.Set(name, conceal(v, hidden || holdsValue(e.user.encrypted, name)))
		}
		return out
	}
	s := e.user
	s.parameters, s.defaults = hide(e.Parameters), hide(s.defaults)
	return s.value(registryValue(s.registry.With("resources", cmp.Or(e.named[0], &Map{}))))
}

// Files lists the templates that the user's environments map types to.
func (e *Environment) Files() []FileUse { return e.files[0] }

// GlobalFiles lists the templates that the operator's environments map types to.
func (e *Environment) GlobalFiles() []FileUse { return e.files[1] }
