package hot

import (
	"fmt"
	"slices"
	"time"
)

// Inputs are what a template is bound to.
type Inputs struct {
	Parameters, Defaults *Map
	// The pseudo parameters. One that is empty is Unknown.
	StackName, StackID, Project string
	// Facade is the resource that this template stands behind, for resource_facade.
	Facade *Definition
	// Partial makes a parameter with no value Unknown, and not an error.
	Partial bool
	// Zones is the answer of Fn::GetAZs; nil stands for the one zone "nova".
	Zones []string
	// Now, if set, is the time that a value with the custom constraint "expiration" must lie after.
	Now time.Time
}

// Scope is a template bound to parameters. It is safe for concurrent use.
type Scope struct {
	Template   *Template
	Parameters *Map // declared ones, coerced; hidden ones are Secret; no pseudo parameters

	in       Inputs
	verdicts []verdict
	names    []string // of the resources that functions name; "" if not known
	layout   *layout

	resourceLoad, outputLoad ledger
}

// Bind coerces and checks the parameters and decides the conditions. It is called per member, so it is cheap.
// The scope is usable even when there are problems, with Unknown for what was refused, so that one
// pass can find the faults of the resources too.
func (t *Template) Bind(in Inputs) (*Scope, Problems) {
	s := &Scope{Template: t, Parameters: sizedMap(len(t.Parameters)), in: in}
	e := s.evaluator(nil)
	for name := range in.Parameters.All() {
		if t.parameters[name] == nil && !e.full() {
			section := t.version.word("parameters")
			declared, _ := t.Raw.Get(section).(*Map)
			message := fmt.Sprintf("a value is given for %s, but the template has no such parameter%s", quote(name), e.hint(name, declared))
			e.add(Problem{Position: t.Locate(section), Kind: kindUnknown, Message: message})
		}
	}
	for _, p := range t.Parameters {
		s.Parameters.Set(p.Name, p.bind(&s.in, &e.report))
	}
	if t.gates+t.slots > 0 {
		e.decideAll()
	}
	s.layout = s.findLayout()
	if len(e.problems)+len(s.layout.problems) == 0 {
		return s, nil
	}
	return s, slices.Concat(e.problems, s.layout.problems).Sorted()
}

func (s *Scope) evaluator(with Resolver) *evaluator {
	return &evaluator{scope: s, with: with, file: s.Template.File}
}

func (s *Scope) verdict(g *gate) verdict {
	if g == nil {
		return holds
	}
	return s.verdicts[g.id]
}

// Resources lists the resources whose condition holds, or is undecided, each after those it requires.
// The list is shared: do not change it.
func (s *Scope) Resources() []*Resource { return s.layout.order }

// Resource finds a resource whose condition holds, or is undecided, or gives nil.
func (s *Scope) Resource(name string) *Resource {
	if r := s.Template.resources[name]; r != nil && s.verdict(r.gate) != fails {
		return r
	}
	return nil
}

// Undecided reports whether the resource's condition needs a parameter that is Unknown.
func (s *Scope) Undecided(r *Resource) bool { return s.verdict(r.gate) == undecided }

// Requires names the resources that r depends on, by depends_on or through a function.
// The list is shared: do not change it.
func (s *Scope) Requires(r *Resource) []string { return s.layout.requires[r.index] }

// Reads names the resources that an output reads.
func (s *Scope) Reads(o *Output) (names []string) {
	s.walkOutput(o, func(u use, _ reach) {
		if ref, ok := u.(*reference); ok && s.Resource(s.target(ref)) != nil {
			names = append(names, s.target(ref))
		}
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// noResource says why a name cannot be referred to.
func (s *Scope) noResource(name string, r *report) error {
	t := s.Template
	declared, _ := t.Raw.Get(t.version.word("resources")).(*Map)
	switch {
	case t.resources[name] != nil:
		return badArg("the resource %s does not exist, since its condition is false", name)
	case t.parameters[name] != nil:
		return badArg("there is no resource %s; that is a parameter", name)
	}
	return badArg("there is no resource %s%s", name, hint(r.hint(name, declared)))
}

func (v *version) pseudoNames() []string {
	if v.isHOT() {
		return []string{"OS::stack_id", "OS::stack_name", "OS::project_id"}
	}
	return []string{"AWS::StackId", "AWS::StackName", "AWS::Region"}
}

// PseudoParameters gives the parameters that need no declaration, such as OS::stack_id.
func (s *Scope) PseudoParameters() *Map {
	m := &Map{}
	for _, name := range s.Template.version.pseudoNames() {
		v, _ := s.pseudo(name)
		m.Set(name, v)
	}
	return m
}

func (s *Scope) pseudo(name string) (any, bool) {
	if !slices.Contains(s.Template.version.pseudoNames(), name) {
		return nil, false
	}
	if v, ok := s.in.Defaults.Get(name).(string); ok {
		return v, true
	}
	text := ""
	switch name {
	case "OS::stack_id":
		text = s.in.StackID
	case "OS::stack_name", "AWS::StackName":
		text = s.in.StackName
	case "OS::project_id":
		text = s.in.Project
	case "AWS::Region":
		text = "ap-southeast-1"
	case "AWS::StackId":
		if s.in.StackID != "" {
			text = fmt.Sprintf("arn:openstack:heat::%s:stacks/%s/%s", escape(s.in.Project, ""), escape(s.in.StackName, ""), s.in.StackID)
		}
	}
	if text == "" {
		return Unknown{}, true
	}
	return text, true
}

// CheckImmutable refuses a change to an immutable parameter. old is Scope.Parameters of the revision before.
func (s *Scope) CheckImmutable(old *Map) Problems {
	var problems Problems
	for _, p := range s.Template.Parameters {
		before, existed := old.Lookup(p.Name)
		if now := s.Parameters.Get(p.Name); p.Immutable && existed && Known(before) && Known(now) && !Equal(before, now) {
			problems = append(problems, p.problem(kindImmutable, "it is immutable, so its value cannot be changed"))
		}
	}
	return problems
}

// AttributeUse is a get_attr whose attribute can be checked against the resource's type.
type AttributeUse struct {
	Position
	Where     string // such as resources.web.properties.name
	Resource  *Resource
	Attribute string
}

// AttributeUses lists the attributes that resources and outputs read, in the arms of `if` that are taken.
// Heat refuses a template that reads an attribute which the type lacks, even in an output.
func (s *Scope) AttributeUses() (found []AttributeUse) {
	e := s.evaluator(nil)
	visit := func(u use, how reach) {
		ref, ok := u.(*reference)
		if !ok || ref.attribute == nil || how != certain {
			return
		}
		name := e.value(ref.attribute)
		if r := s.Resource(s.target(ref)); r != nil && name != nil && marksOf(name) == 0 {
			found = append(found, AttributeUse{ref.Position, ref.where, r, Text(name)})
		}
	}
	for _, r := range s.Template.Resources {
		s.walk(r.uses, reachOf(s.verdict(r.gate)), visit)
	}
	for _, o := range s.Template.Outputs {
		s.walkOutput(o, visit)
	}
	return found
}
