package ui

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"hearth/engine"
	"hearth/engine/fault"
	"hearth/engine/hot"
	"hearth/engine/tree"
)

// A draft is what the editor holds. static/src/editor/draft.ts has the same shape, and explains its fields.
type draft struct {
	Stack      string            `json:"stack"`
	Base       int               `json:"base"`
	From       int               `json:"from"`
	Files      files             `json:"files"`
	Parameters map[string]string `json:"parameters"`
	Settings   settings          `json:"settings"`
	Cleared    []string          `json:"cleared"`
	Typed      []string          `json:"typed"`
	Renew      *renew            `json:"renew,omitzero"`
}

type renew struct {
	Group   string   `json:"group"`
	Members []string `json:"members,omitzero"`
}

// draftOf starts a draft. It leaves out the values of hidden parameters.
func draftOf(v version) draft {
	d := draft{Files: filesOf(v.Source), Parameters: map[string]string{}, Settings: settings{}}
	hidden := hiddenIn(v.Source)
	for name, value := range v.Parameters.All() {
		if !hidden(name) {
			d.Parameters[name] = parameterText(value)
		}
	}
	d.Settings.set("tags", strings.Join(v.Tags, ", "), len(v.Tags) > 0)
	d.Settings.set("timeout", strconv.Itoa(v.TimeoutMinutes), v.TimeoutMinutes != 0)
	d.Settings.set("rollback", "on", v.Rollback)
	return d
}

// hiddenIn tells which parameters a source hides. Of one that it does not declare, nothing is known, so it does.
func hiddenIn(source hot.Source) func(name string) bool {
	bundle, _ := hot.Load(hot.Source{Template: source.Template})
	return func(name string) bool {
		return bundle == nil || bundle.Root.Parameter(name) == nil || bundle.Root.Parameter(name).Hidden
	}
}

// parameterText writes a value as it would be typed into the form.
func parameterText(value any) string {
	value = hot.Reveal(value)
	if text, isText := value.(string); isText {
		return text
	}
	return string(hot.JSON(value))
}

// parameters gives the draft's values for the parameters that its template declares. stored supplies the hidden
// ones that were not typed or cleared, and the type of each value that was left as it is.
func (d draft) parameters(source, stored hot.Source) *hot.Map {
	bundle, _ := hot.Load(hot.Source{Template: source.Template})
	if bundle == nil {
		return nil
	}
	hidden, values := hiddenIn(stored), hot.NewMap()
	for _, p := range bundle.Root.Parameters {
		text, given := d.Parameters[p.Name]
		was, had := stored.Parameters.Lookup(p.Name)
		switch {
		case had && given && text == parameterText(was), had && !given && hidden(p.Name) && !slices.Contains(d.Cleared, p.Name):
			values.Set(p.Name, was)
		case given:
			values.Set(p.Name, typed(p, text))
		}
	}
	return values
}

// typed reads a list that is written as JSON, as parameterText writes one. Other text is the engine's to read.
func typed(p *hot.Parameter, text string) any {
	if value, err := hot.ParseJSON([]byte(text)); err == nil && p.Type == hot.TypeList {
		if list, isList := value.([]any); isList {
			return list
		}
	}
	return text
}

// request turns a draft into a request, but for who asks. stored is the source that the draft came from.
func (d draft) request(stored hot.Source, rehearsal bool) (r engine.Request, err error) {
	r = engine.Request{Stack: d.Stack, Base: d.Base, Name: strings.TrimSpace(d.Settings["name"]), Force: d.Settings["force"] != ""}
	if r.Source, err = d.Files.source(stored); err != nil {
		return r, err
	}
	r.Source.Parameters = d.parameters(r.Source, stored)
	if d.Renew != nil {
		r.Renew = &tree.Renew{Group: d.Renew.Group, Members: d.Renew.Members}
	}
	if r.Options, err = d.Settings.options(); err != nil {
		return r, err
	}
	if rehearsal {
		if r.Rehearsal, err = d.Settings.rehearsal(); err != nil {
			return r, err
		}
	}
	r.Adopt, err = d.Settings.adoption()
	return r, err
}

// settings holds the fields of the settings form, as they were typed.
type settings map[string]string

func (s settings) set(name, text string, given bool) {
	if given {
		s[name] = text
	}
}

func (s settings) list(name string) []string {
	var items []string
	for item := range strings.SplitSeq(s[name], ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// amount reads a number that is not negative, or gives nil for a blank field.
func (s settings) amount(name, what string) (*float64, error) {
	var n *float64
	if s[name] == "" {
		return n, nil
	}
	value, err := strconv.ParseFloat(s[name], 64)
	if err != nil || !(value >= 0 && value <= math.MaxInt32) {
		return nil, fault.New(fault.Invalid, "%s must be a number, 0 or more", what)
	}
	return &value, nil
}

func (s settings) options() (tree.Options, error) {
	options := tree.Options{Rollback: s["rollback"] != "", Tags: s.list("tags")}
	if text := s["timeout"]; text != "" {
		var err error
		if options.TimeoutMinutes, err = strconv.Atoi(text); err != nil || options.TimeoutMinutes < 1 {
			return options, fault.New(fault.Invalid, "the timeout must be a whole number of minutes, 1 or more")
		}
	}
	return options, nil
}

func (s settings) rehearsal() (*tree.Rehearsal, error) {
	seconds, err := s.amount("seconds", "the time that each resource takes")
	if err != nil {
		return nil, err
	}
	pause, err := s.amount("max_pause", "the longest pause")
	return &tree.Rehearsal{Seconds: *cmp.Or(seconds, new(0.0)), MaxPause: pause, Fail: s.list("fail")}, err
}

func (s settings) setRehearsal(r *tree.Rehearsal) {
	text := func(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
	s.set("seconds", text(r.Seconds), r.Seconds != 0)
	s.set("max_pause", text(*cmp.Or(r.MaxPause, new(0.0))), r.MaxPause != nil)
	s.set("fail", strings.Join(r.Fail, ", "), len(r.Fail) > 0)
}

func (s settings) adoption() (data *hot.Map, err error) {
	if s["adopt"] == "" {
		return data, nil
	}
	value, _ := hot.ParseJSON([]byte(s["adopt"]))
	if data, _ = value.(*hot.Map); !data.Has("resources") {
		return nil, fault.New(fault.Invalid, "the data to adopt must be the JSON of an export")
	}
	return data, nil
}

// keys lists the keys of several maps, each once.
func keys[V any](all ...map[string]V) []string {
	var names []string
	for _, m := range all {
		names = slices.AppendSeq(names, maps.Keys(m))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
