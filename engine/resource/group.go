package resource

import (
	"strings"

	"hearth/engine/hot"
	"hearth/engine/scaling"
)

// Group is what every group type boils down to. It is stored as JSON.
type Group struct {
	// Indexed members are named "0", "1" and so on. Others have random names.
	Indexed bool `json:"indexed,omitzero"`
	// Member is the members' definition, without a name.
	Member   hot.Definition `json:"member"`
	IndexVar string         `json:"index_var,omitzero"`

	Min int `json:"min"`
	// Max is scaling.Unbounded for a type with no upper bound.
	Max int `json:"max"`
	// Desired is the size that the template asks for, if it asks for one.
	Desired  *int    `json:"desired,omitzero"`
	Cooldown float64 `json:"cooldown,omitzero"` // seconds

	// Rolling and Creating are the batch policies. Without one, all members change at once.
	Rolling  *scaling.Policy `json:"rolling,omitzero"`
	Creating *scaling.Policy `json:"creating,omitzero"`
	// KeepsMembers leaves existing members as they are when there is no Rolling policy.
	KeepsMembers bool `json:"keeps_members,omitzero"`

	// Remove holds the names and references of members to remove. ForgetRemoved frees the names not in it.
	Remove        []string `json:"remove,omitzero"`
	ForgetRemoved bool     `json:"forget_removed,omitzero"`
	// Balancers are references to the resources that are told the members' references.
	Balancers []string `json:"balancers,omitzero"`

	Settings Settings `json:"settings"`
	// Uncertain is true when the size, a policy or the member's type is not known yet.
	Uncertain bool `json:"-"`
	// Placeholders names the numbers that a rehearsal has only a placeholder for. They count as not given.
	Placeholders []string `json:"-"`
}

// Frozen reports whether an update leaves the existing members as they are.
func (g Group) Frozen() bool { return g.KeepsMembers && g.Rolling == nil }

// Settings are hearth's own settings for a group, from metadata.hearth.
type Settings struct {
	Approve string `json:"approve"` // none, first or each
	Heal    bool   `json:"heal"`
	ScaleIn string `json:"scale_in"` // oldest or newest
	Guard   *Guard `json:"guard,omitzero"`
}

// Guard rolls an update back when the new members answer with too many errors.
type Guard struct {
	MaxErrorRate float64 `json:"max_error_rate"`
	Watch        float64 `json:"watch"` // seconds
}

// Policy is a scaling policy.
type Policy struct {
	Group      string // a reference
	Adjustment scaling.Adjustment
	Cooldown   float64 // seconds
}

// OwnName stands for the group's reference in a member's properties, until WithName is called.
const OwnName = "\x00group"

// WithName puts the group's reference in the place of OwnName.
func (g Group) WithName(name string) Group {
	g.Member = Substitute(g.Member, OwnName, name)
	return g
}

// MemberNamed gives the definition of one member.
func (g Group) MemberNamed(name string) hot.Definition {
	member := Substitute(g.Member, g.IndexVar, name)
	member.Name = name
	return member
}

// Substitute replaces text in the values of a definition's properties.
func Substitute(d hot.Definition, text, with string) hot.Definition {
	if text != "" {
		if properties, changed := substitute(d.Properties, text, with); changed {
			d.Properties = properties.(*hot.Map)
		}
	}
	return d
}

// substitute replaces text in every string value of v. Parts without the text stay shared.
func substitute(v any, text, with string) (result any, changed bool) {
	switch v := v.(type) {
	case string:
		if strings.Contains(v, text) {
			return strings.ReplaceAll(v, text, with), true
		}
	case hot.Secret:
		if inner, changed := substitute(v.Value, text, with); changed {
			return hot.Secret{Value: inner}, true
		}
	case []any:
		var list []any
		for i, item := range v {
			if item, changed := substitute(item, text, with); changed {
				if list == nil {
					list = append(list, v...)
				}
				list[i] = item
			}
		}
		if list != nil {
			return list, true
		}
	case *hot.Map:
		m := v
		for key, item := range v.All() {
			if item, changed := substitute(item, text, with); changed {
				m = m.With(key, item)
			}
		}
		return m, m != v
	}
	return v, false
}
