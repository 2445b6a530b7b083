package check

import (
	"errors"
	"fmt"
	"strings"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
)

// hasEarlyRules reports whether a type has rules of its own that Heat applies below the root stack
// before it makes anything.
func hasEarlyRules(kind *resource.Type) bool {
	return kind.Nested != nil || kind.Validate != nil && kind.Name != "OS::Heat::Value" && kind.Name != "OS::Heat::Delay"
}

// resource checks one definition and all that is nested in it.
func (c *checker) resource(d hot.Definition, l level, at site) *sample {
	made := &sample{name: d.Name, size: one(nil)}
	if c.steps == surveyAt && !c.blind {
		c.survey()
	}
	if c.steps++; !c.fits(count{all: c.steps}, at) {
		return made
	}
	s, err := c.Catalog.Define(c.bundle, l.env, d)
	if made.kind = s.Kind; s.Kind == nil {
		c.report(at, err, refusal)
		return made
	}
	made.properties, made.size = s.Properties, one(s.Kind)
	c.Strict = c.Strict || strings.HasPrefix(s.Kind.Name, "Hearth::")
	c.reportDefinition(s, at, err, l)
	c.report(at.firm(), c.admit(s), refusal)
	if s.ExternalID != "" {
		return made
	}
	c.report(at, c.Catalog.CheckFacade(c.bundle, l.env, s), refusal)
	sound := err == nil && !d.Open && c.validate(s, l, at)
	switch {
	case s.Template != nil && !c.tooDeep(l, at):
		made.nested = c.nested(s, l, at)
		made.size.add(made.nested.size, 1)
	case s.Kind.Group != nil && !c.tooDeep(l, at):
		c.group(made, s, l, at, sound)
	}
	return made
}

// reportDefinition records the error of Define.
func (c *checker) reportDefinition(s resource.Spec, at site, err error, l level) {
	faults, ok := errors.AsType[schema.Faults](err)
	if !ok {
		c.report(at, err, refusal)
	}
	for _, fault := range faults {
		weight := l.valueSeverity()
		switch {
		case fault.Cause == schema.Absent && c.Partial && s.Kind.Name == resource.ProviderName:
			fault.Message, weight = "this parameter has no default, so it needs a value here or in parameter_defaults", warning
		case fault.Path[0] != "properties", fault.Cause == schema.BadName && len(fault.Path) == 2:
			weight = refusal
		case (fault.Cause == schema.BadKind || fault.Cause == schema.Absent) && hasEarlyRules(s.Kind):
			weight = refusal // its rules cannot be applied to such a value
		}
		c.report(at, fault, weight)
	}
}

// admit checks that the type may be used here, and in the way that the declaration asks.
func (c *checker) admit(s resource.Spec) error {
	var faults schema.Faults
	refuse := func(key, message string) {
		faults = append(faults, schema.Fault{Path: []string{key}, Message: message})
	}
	if c.Admit != nil {
		if err := c.Admit(s.Kind); err != nil {
			refuse("type", err.Error())
		}
	}
	if s.Kind.Unavailable != "" || s.Kind.Inert() {
		return faults.Err()
	}
	if s.DeletionPolicy == "Snapshot" {
		refuse("deletion_policy", fmt.Sprintf("%s does not support Snapshot; use Delete or Retain", s.Type))
	}
	if s.ExternalID != "" && s.Kind.Outside && s.Kind.Adopt == nil {
		refuse("external_id", fmt.Sprintf("%s cannot take over a resource that it did not make", s.Type))
	}
	return faults.Err()
}

// validate applies the type's own rules and the caller's, and reports whether the spec passed.
func (c *checker) validate(s resource.Spec, l level, at site) bool {
	var err error
	weight := refusal
	if s.Kind.Validate != nil {
		if err = s.Kind.Validate(s, c.Timeout); err != nil && !hasEarlyRules(s.Kind) {
			weight = l.valueSeverity()
		}
	}
	if err == nil && c.Visit != nil {
		err = c.Visit(s)
	}
	c.report(at, err, weight)
	return err == nil
}

// group checks one member, and counts it as many times as the group is large.
func (c *checker) group(made *sample, s resource.Spec, l level, at site, sound bool) {
	g, err := s.Kind.Group(s, func(string) (resource.View, bool) { return nil, false })
	if err != nil {
		if sound { // otherwise its cause has been told
			c.report(at, err, refusal)
		}
		return
	}
	size := g.Min
	if g.Desired != nil {
		size = *g.Desired
	}
	if g.Indexed && size == 0 && !g.Uncertain {
		return
	}
	each := one(nil)
	if g.Member.Type != "" {
		place := memberSite(s, at)
		if size == 0 && !g.Uncertain {
			place.gravest = late // Heat checks no member until there is one
		}
		member := c.resource(g.MemberNamed("0"), l.below(s), place)
		made.nested = &stack{resources: map[string]*sample{"0": member}}
		each = member.size
	}
	made.size.add(each, size)
}

// memberSite is the place in a group's declaration where its members are defined.
func memberSite(group resource.Spec, at site) site {
	return site{at.child("0"), func(part ...string) hot.Position {
		for _, key := range []string{"resource_def", "resource"} {
			if group.Properties.Has(key) {
				return at.locate(append([]string{"properties", key}, part...)...)
			}
		}
		return at.locate()
	}, at.gravest}
}
