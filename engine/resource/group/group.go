// Package group holds the group types and the scaling policies. They are thin: each turns its properties
// into a resource.Group or a resource.Policy, and the engine has the one mechanism behind them.
package group

import (
	"fmt"
	"strings"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
	"hearth/engine/scaling"
)

// Types lists the package's types.
func Types() []*resource.Type {
	return []*resource.Type{
		&ResourceGroup, &AutoScalingGroup, &InstanceGroup, &AWSAutoScalingGroup, &LaunchConfiguration,
		&ScalingPolicy, &AWSScalingPolicy,
	}
}

// Settings is the schema of metadata.hearth.
var Settings = schema.Properties{
	"approve": {
		Kind: schema.String, Default: "none", Allowed: []any{"none", "first", "each"},
		Doc: "Holds a roll for approval after its first batch, or after each.",
	},
	"heal": {Kind: schema.Boolean, Default: true, Doc: "Replaces a member that dies or fails its health check."},
	"scale_in": {
		Kind: schema.String, Default: "oldest", Allowed: []any{"oldest", "newest"},
		Doc: "Which members a scale-in removes, after the failed ones, where names are random.",
	},
	"guard": {Kind: schema.Map, Doc: "Rolls an update back when its new members answer with too many errors.", Fields: schema.Properties{
		"max_error_rate": {Kind: schema.Number, Default: 0.02, Min: new(0.0), Max: new(1.0), Doc: "The highest share of 5xx answers."},
		"watch":          {Kind: schema.Number, Default: 30, Min: new(0.0), Doc: "Seconds to watch after each batch."},
	}},
}

// reader reads the values that shape a group, and notes whether any is not known yet.
type reader struct {
	resource.Group

	spec resource.Spec
}

func read(s resource.Spec, indexed bool) (*reader, error) {
	r := &reader{spec: s, Indexed: indexed, Max: scaling.Unbounded}
	r.Member.File = s.File
	given := r.value(s.Metadata, "hearth")
	written, isMap := given.(*hot.Map)
	if given != nil && !isMap {
		return nil, schema.Faults{{Path: []string{"metadata", "hearth"}, Message: "must be a map of hearth's settings for the group"}}
	}
	if indexed && written.Has("scale_in") {
		return nil, schema.Faults{{
			Path:    []string{"metadata", "hearth", "scale_in"},
			Message: "a ResourceGroup removes its highest names; scale_in is for groups with random member names",
		}}
	}
	settings, faults := Settings.ResolveSection("hearth", written)
	for i := range faults {
		faults[i].Path = append([]string{"metadata"}, faults[i].Path...)
	}
	if faults != nil {
		return nil, faults
	}
	r.Uncertain = r.Uncertain || hot.Pending(settings)
	return r, settings.Decode(&r.Settings)
}

// value gives a value without its secret mark, or nil if it is unknown.
func (r *reader) value(m *hot.Map, name string) any {
	value, _ := hot.Unwrap(m.Get(name))
	if unknown, is := value.(hot.Unknown); is {
		r.Uncertain = r.Uncertain || unknown.Label == ""
		return nil
	}
	return value
}

func (r *reader) section(m *hot.Map, name string) *hot.Map {
	section, _ := r.value(m, name).(*hot.Map)
	return section
}

func (r *reader) list(m *hot.Map, name string) []any {
	list, _ := r.value(m, name).([]any)
	return list
}

func (r *reader) number(m *hot.Map, name string) (n float64, given bool) {
	switch value := r.value(m, name).(type) {
	case int64:
		return float64(value), true
	case float64:
		return value, true
	}
	if value, _ := hot.Unwrap(m.Get(name)); !hot.Known(value) && !hot.Pending(value) {
		r.Placeholders = append(r.Placeholders, name)
	}
	return 0, false
}

// count reads a whole number, or gives nil.
func (r *reader) count(m *hot.Map, name string) *int {
	if n, given := r.number(m, name); given {
		return new(int(max(-scaling.Unbounded, min(n, scaling.Unbounded))))
	}
	return nil
}

func (r *reader) countOr(m *hot.Map, name string, otherwise int) int {
	if n := r.count(m, name); n != nil {
		return *n
	}
	return otherwise
}

func (r *reader) texts(list []any) (texts []string) {
	for _, item := range list {
		if r.Uncertain = r.Uncertain || hot.Pending(item); hot.Known(item) {
			texts = append(texts, hot.Text(hot.Reveal(item)))
		}
	}
	return texts
}

// member reads a member's type, properties and metadata from one property.
func (r *reader) member(property string) error {
	d := r.section(r.spec.Properties, property)
	if d == nil {
		return nil
	}
	if _, secret := hot.Unwrap(r.spec.Properties.Get(property)); secret {
		d = d.With("properties", hot.Secret{Value: d.Get("properties")}).With("metadata", hot.Secret{Value: d.Get("metadata")})
	}
	var named bool
	if r.Member.Type, named = r.value(d, "type").(string); !named && hot.Known(d.Get("type")) || named && r.Member.Type == "" {
		return schema.Bad(property+".type", "the member needs a type, as a string")
	}
	r.Member.DeletionPolicy, _ = r.value(d, "deletion_policy").(string)
	for name, target := range map[string]**hot.Map{
		"properties": &r.Member.Properties, "metadata": &r.Member.Metadata, "update_policy": &r.Member.UpdatePolicy,
	} {
		switch value, secret := hot.Unwrap(d.Get(name)); value := value.(type) {
		case nil:
		case *hot.Map:
			*target = markEach(value, secret)
		case hot.Unknown:
			r.Member.Open = r.Member.Open || name == "properties"
		default:
			return schema.Bad(property+"."+name, "must be a map")
		}
	}
	return nil
}

// markEach moves a map's secret mark onto its values.
func markEach(m *hot.Map, secret bool) *hot.Map {
	if !secret {
		return m
	}
	marked := hot.NewMap()
	for key, value := range m.All() {
		marked.Set(key, hot.Secret{Value: hot.Reveal(value)})
	}
	return marked
}

// policy reads a batch policy in Heat's spelling, if there is one.
func (r *reader) policy(m *hot.Map, name string) *scaling.Policy {
	section := r.section(m, name)
	if section == nil {
		return nil
	}
	pause, _ := r.number(section, "pause_time")
	return &scaling.Policy{MaxBatchSize: r.countOr(section, "max_batch_size", 1), MinInService: r.countOr(section, "min_in_service", 0), Pause: pause}
}

// bounds reads the sizes and the cooldown of an autoscaling group, by the names that its type has for them.
func (r *reader) bounds(least, most, desired, cooldown string) error {
	p := r.spec.Properties
	r.Min, r.Max, r.Desired = r.countOr(p, least, 0), r.countOr(p, most, scaling.Unbounded), r.count(p, desired)
	seconds, _ := r.number(p, cooldown)
	r.Cooldown = max(seconds, 0)
	switch {
	case r.Max < r.Min:
		return schema.Bad(least, "must not be greater than %s", most)
	case r.Desired != nil && (*r.Desired < r.Min || *r.Desired > r.Max):
		return schema.Bad(desired, "must be from %s to %s", least, most)
	}
	return nil
}

// validateWith validates a group by reading it.
func validateWith(group func(resource.Spec, resource.Finder) (resource.Group, error)) func(resource.Spec, time.Duration) error {
	return func(s resource.Spec, _ time.Duration) error {
		_, err := group(s, func(string) (resource.View, bool) { return nil, false })
		return err
	}
}

var (
	batchSize = schema.Property{Kind: schema.Integer, Default: 1, Min: new(1.0), Doc: "The most members to change in one batch."}
	inService = schema.Property{Kind: schema.Integer, Default: 0, Min: new(0.0), Doc: "The fewest members to keep in service. Spares are made where that needs them."}
	pauseTime = schema.Property{Kind: schema.Number, Default: 0, Min: new(0.0), Doc: "Seconds to wait between batches."}

	rollingFields = schema.Properties{"max_batch_size": batchSize, "min_in_service": inService, "pause_time": pauseTime}
)

// byName makes a group's reference the name of its stack, as Heat does.
func byName(v resource.View) (any, error) {
	if id := v.ID(); !hot.Known(id) || v.StackName() == "" {
		return id, nil
	}
	return v.StackName(), nil
}

// reading gives one value of a member.
type reading func(member resource.View) (any, error)

func attributeAt(path []any) reading {
	return func(member resource.View) (any, error) { return resource.AttributeAt(member, path) }
}

func listOf(members []resource.View, read reading) ([]any, error) {
	values := make([]any, len(members))
	for i, member := range members {
		var err error
		if values[i], err = read(member); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func mapOf(members []resource.View, read reading) (any, error) {
	values, err := listOf(members, read)
	named := hot.NewMap()
	for i, value := range values {
		named.Set(members[i].Name(), value)
	}
	return named, err
}

// references answers refs and refs_map.
func references(members []resource.View, name string, path []any) (any, error) {
	if strings.HasSuffix(name, "_map") {
		refs, err := mapOf(members, resource.View.Reference)
		return hot.Select(refs, path), err
	}
	refs, err := listOf(members, resource.View.Reference)
	return hot.Select(refs, path), err
}

func needsName(v resource.View, attribute string) error {
	return fmt.Errorf("attribute %q of %s needs the name of the members' attribute after it", attribute, v.Name())
}
