package hot

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"

	"hearth/engine/hot/internal/python"
)

// The kinds of constraints, as HOT names them.
const (
	Modulo           = "modulo"
	Range            = "range"
	Length           = "length"
	AllowedValues    = "allowed_values"
	AllowedPattern   = "allowed_pattern"
	CustomConstraint = "custom_constraint"
)

// ConstraintKinds lists the kinds of constraints. Where an entry has several, the first of these counts.
var ConstraintKinds = []string{Modulo, Range, Length, AllowedValues, AllowedPattern, CustomConstraint}

var constraintTypes = map[string][]string{
	Modulo:           {TypeNumber},
	Range:            {TypeNumber},
	Length:           {TypeString, TypeList, TypeJSON},
	AllowedValues:    {TypeString, TypeNumber, TypeBoolean, TypeList},
	AllowedPattern:   {TypeString},
	CustomConstraint: {TypeString, TypeNumber, TypeBoolean, TypeList},
}

// Constraint is a rule for a parameter's value. Only the fields of its kind are set.
type Constraint struct {
	Kind, Description string
	Min, Max          any // of Range and Length: numbers, or nil
	Step, Offset      any // of Modulo
	Values            []any
	Pattern           string
	Name              string // of a CustomConstraint, such as nova.flavor

	pattern *regexp2.Regexp
}

func (c *compiler) readConstraints(p *Parameter, n *node) {
	if !c.t.version.isHOT() {
		c.readCFNConstraints(p, n)
		return
	}
	f := n.field("constraints")
	if f.plain() == nil {
		return
	}
	if !is[[]any](f.value) {
		c.refuse(kindSchema, f.key, "%s.constraints must be a list, not %s", c.where, KindOf(f.value))
		return
	}
	kinds := ConstraintKinds
	if !c.t.version.since("2017-02-24") {
		kinds = kinds[1:]
	}
	for _, item := range f.kids {
		before := c.errors
		c.allowKeys(kindSchema, "a constraint of "+c.where, item, append([]string{"description"}, ConstraintKinds...))
		if i := slices.IndexFunc(kinds, func(kind string) bool { return item.field(kind).node != nil }); i >= 0 {
			c.addConstraint(p, item.at, Constraint{Kind: kinds[i], Description: item.text("description")}, item.get(kinds[i]))
		} else if c.errors == before {
			c.refuse(kindSchema, item.at, "%s: a constraint must be a map with one of %s", c.where, strings.Join(kinds, ", "))
		}
	}
}

func (c *compiler) readCFNConstraints(p *Parameter, n *node) {
	add := func(kind string, f field, rule any) {
		if f.node != nil {
			c.addConstraint(p, f.key, Constraint{Kind: kind, Description: n.text("ConstraintDescription")}, rule)
		}
	}
	for _, bounds := range [][3]string{{Range, "MinValue", "MaxValue"}, {Length, "MinLength", "MaxLength"}} {
		f := n.field(bounds[1])
		if f.node == nil {
			f = n.field(bounds[2])
		}
		add(bounds[0], f, NewMap("min", n.get(bounds[1]), "max", n.get(bounds[2])))
	}
	add(AllowedValues, n.field("AllowedValues"), n.get("AllowedValues"))
	add(AllowedPattern, n.field("AllowedPattern"), n.get("AllowedPattern"))
}

func (c *compiler) addConstraint(p *Parameter, at spot, constraint Constraint, rule any) {
	if !slices.Contains(constraintTypes[constraint.Kind], p.Type) {
		c.refuse(kindSchema, at, "%s: a parameter of type %s cannot have a %s constraint", c.where, p.Type, constraint.Kind)
	} else if err := constraint.read(rule); err != nil {
		c.refuse(kindSchema, at, "%s: %s: %v", c.where, constraint.Kind, err)
	} else {
		p.Constraints = append(p.Constraints, constraint)
	}
}

func (c *Constraint) read(rule any) (err error) {
	var ok bool
	switch c.Kind {
	case Range, Length:
		c.Min, c.Max, err = readNumbers(rule, "min", "max")
		if err == nil && c.Min == nil && c.Max == nil {
			err = errors.New("it needs a min, a max or both")
		} else if c.Kind == Length && (is[float64](c.Min) || is[float64](c.Max)) {
			err = errors.New("min and max must be whole numbers")
		}
	case Modulo:
		if c.Step, c.Offset, err = readNumbers(rule, "step", "offset"); err == nil {
			err = checkModulo(c.Step, c.Offset)
		}
	case AllowedValues:
		if c.Values, ok = rule.([]any); !ok {
			err = want("it", "a list", rule)
		}
	case AllowedPattern:
		if c.Pattern, ok = rule.(string); !ok {
			return want("it", "a string", rule)
		}
		c.pattern, err = python.Compile(c.Pattern)
	default:
		c.Name = Text(rule)
	}
	return err
}

func readNumbers(rule any, first, second string) (a, b any, err error) {
	m, ok := rule.(*Map)
	if !ok {
		return nil, nil, want("it", "a map with "+first+" and "+second, rule)
	}
	err = onlyKeys(m, first, second)
	number := func(key string) any {
		if m.Get(key) == nil {
			return nil
		}
		n, failure := Coerce(TypeNumber, m.Get(key))
		err = cmp.Or(err, failure)
		return n
	}
	a, b = number(first), number(second)
	return a, b, err
}

func checkModulo(stepValue, offsetValue any) error {
	step, hasStep := asFloat(stepValue)
	offset, hasOffset := asFloat(offsetValue)
	switch {
	case !hasStep || !hasOffset || step != math.Trunc(step) || offset != math.Trunc(offset):
		return errors.New("it needs a step and an offset, both whole numbers")
	case math.Abs(offset) >= math.Abs(step) || step*offset < 0:
		return errors.New("the offset must be nearer to zero than the step, and of the same sign")
	}
	return nil
}

// String says what the constraint asks for, as the end of a sentence: "must be at least 1".
func (c Constraint) String() string {
	switch c.Kind {
	case Range:
		return "must be " + c.bounds()
	case Length:
		return "must have a length of " + c.bounds()
	case Modulo:
		return fmt.Sprintf("must be %s more than a multiple of %s", Text(c.Offset), Text(c.Step))
	case AllowedValues:
		return "must be one of " + shorten(Dumps(c.Values))
	case AllowedPattern:
		return "must match the pattern " + shorten(c.Pattern)
	}
	return "must be a valid " + shorten(c.Name)
}

func (c Constraint) bounds() string {
	switch {
	case c.Max == nil:
		return "at least " + Text(c.Min)
	case c.Min == nil:
		return "at most " + Text(c.Max)
	}
	return Text(c.Min) + " to " + Text(c.Max)
}

// check holds a value, as given and as coerced, to the constraint. What is not known yet passes.
func (c Constraint) check(parameterType string, given, marked any, in *Inputs) error {
	if !Known(marked) {
		return nil
	}
	given, _ = Unwrap(given)
	if _, isNumber := asFloat(given); isNumber && parameterType == TypeString && (c.Kind == Length || c.Kind == AllowedPattern) {
		return badArg("the %s constraint needs a string, not %s; put the value in quotes", prose(c.Kind), prose(KindOf(given)))
	}
	ok, err := c.admits(parameterType, Reveal(marked), in)
	if ok || err != nil {
		return err
	}
	return badArg("the value %s %s%s", marked, prose(c.String()), prose(prefixed(": ", strings.TrimSpace(c.Description))))
}

func (c Constraint) admits(parameterType string, v any, in *Inputs) (bool, error) {
	n, _ := asFloat(v)
	switch c.Kind {
	case Range:
		return c.within(n), nil
	case Length:
		length, ok := lengthOf(v)
		return ok && c.within(float64(length)), nil
	case Modulo:
		step, _ := asFloat(c.Step)
		offset, _ := asFloat(c.Offset)
		if whole, ok := v.(int64); ok && math.Abs(step) < 1<<53 {
			n = float64(whole % int64(step))
		}
		return python.Mod(n, step) == offset, nil
	case AllowedValues:
		return c.allows(parameterType, v)
	case AllowedPattern:
		return python.MatchesWhole(c.pattern, Text(v))
	}
	return c.admitsCustom(v, in)
}

func (c Constraint) within(n float64) bool {
	least, hasMin := asFloat(c.Min)
	most, hasMax := asFloat(c.Max)
	return (!hasMin || n >= least) && (!hasMax || n <= most)
}

func lengthOf(v any) (int, bool) {
	switch v := v.(type) {
	case string:
		return utf8.RuneCountInString(v), true
	case []any:
		return len(v), true
	case *Map:
		return v.Len(), true
	}
	return 0, false
}

// allows compares a scalar with the allowed values in the parameter's type, and a list's items with them as written.
func (c Constraint) allows(parameterType string, v any) (found bool, err error) {
	if list, ok := v.([]any); ok {
		allowed := valueSet{}
		for _, item := range c.Values {
			allowed.add(item)
		}
		return !slices.ContainsFunc(list, func(item any) bool { return !allowed.has(item) }), nil
	}
	for _, allowed := range c.Values {
		coerced, expected := coerce(parameterType, allowed)
		if expected != "" {
			return false, badArg("the allowed value %s is not %s", allowed, expected)
		}
		found = found || equal(coerced, v, true)
	}
	return found, nil
}

// describe adds the constraint to a parameter's entry in the answer of the validate call.
func (c Constraint) describe(m *Map) {
	set := func(key string, v any) {
		if v != nil {
			m.Set(key, v)
		}
	}
	switch c.Kind {
	case Range:
		set("MinValue", c.Min)
		set("MaxValue", c.Max)
	case Length:
		set("MinLength", c.Min)
		set("MaxLength", c.Max)
	case Modulo:
		set("Step", c.Step)
		set("Offset", c.Offset)
	case AllowedValues:
		set("AllowedValues", c.Values)
	case AllowedPattern:
		set("AllowedPattern", c.Pattern)
	default:
		set("CustomConstraint", c.Name)
	}
}
