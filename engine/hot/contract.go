package hot

// The package's agreed surface. Each declaration moves to its own file as it is implemented.

// Source is everything a user gives for one revision of a stack. It is stored as JSON.
type Source struct {
	Name     string            `json:"name,omitempty"` // the template's file name, for positions and relative names
	Template string            `json:"template"`
	Files    map[string]string `json:"files,omitempty"`
	// Global holds the texts of the operator's environments, which apply before all others.
	Global           []string `json:"global,omitempty"`
	Environment      string   `json:"environment,omitempty"`       // YAML or JSON text
	EnvironmentFiles []string `json:"environment_files,omitempty"` // keys of Files, in order
	Parameters       *Map     `json:"parameters,omitempty"`
}

// Bundle is a parsed Source. It is safe for concurrent use.
type Bundle struct {
	Source Source
	Root   *Template
	Env    *Environment
}

// Load parses the root template and merges the environments and parameters.
func Load(source Source) (*Bundle, Problems) { panic("todo") }

// Template parses a file of the bundle, once. A file that is absent gives a *MissingFile.
func (b *Bundle) Template(file string) (*Template, error) { panic("todo") }

// Compose makes a template from a value, for types that generate their nested template.
func (b *Bundle) Compose(name string, template *Map) (*Template, error) { panic("todo") }

// MissingFile says that the bundle lacks a file. The caller may fetch it and load again.
type MissingFile struct{ Name string }

func (m *MissingFile) Error() string { panic("todo") }

// Environment is the merged environment as one stack of the tree sees it.
type Environment struct {
	Parameters        *Map // for the root only; Source.Parameters included
	ParameterDefaults *Map
	EventSinks        []string // webhook targets
}

// Resolve maps a resource's type through the registry, to a type name or to a key of the files.
// from is the file that names the type, against which a relative name is read.
func (e *Environment) Resolve(from, resource, typeName string) (target string, isFile bool, err error) {
	panic("todo")
}

// Child is the environment of the stack nested in a resource (a group too). It is cheap: it is called per member.
func (e *Environment) Child(resource, typeName string) *Environment { panic("todo") }

// Hooked reports whether the resource has a hook, such as "pre-update".
func (e *Environment) Hooked(resource, hook string) bool { panic("todo") }

// Restricted reports whether "update" or "replace" is forbidden for the resource.
func (e *Environment) Restricted(resource, action string) bool { panic("todo") }

// Value is the environment as the API shows it.
func (e *Environment) Value() *Map { panic("todo") }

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
}

// Parameter is a parameter's declaration.
type Parameter struct {
	Position
	Name, Type, Label, Description string // Type is HOT's spelling
	Default                        any
	Hidden, Immutable              bool
}

// ParameterGroup is an entry of parameter_groups.
type ParameterGroup struct {
	Label, Description string
	Parameters         []string
}

// Resource is a resource's declaration.
type Resource struct {
	Position
	Name, Type string
}

// Locate gives the position of a part of the declaration, such as ("properties", "count"), or of the nearest part above.
func (r *Resource) Locate(path ...string) Position { panic("todo") }

// Output is an output's declaration.
type Output struct {
	Position
	Name, Description string
}

// Inputs are what a template is bound to.
type Inputs struct {
	Parameters, Defaults        *Map
	StackName, StackID, Project string
	// Facade is the resource that this template stands behind, for resource_facade.
	Facade *Definition
	// Partial makes a parameter with no value Unknown, and not an error.
	Partial bool
}

// Bind coerces and checks the parameters and decides the conditions. It is called per member, so it is cheap.
func (t *Template) Bind(in Inputs) (*Scope, Problems) { panic("todo") }

// Scope is a template bound to parameters. It is safe for concurrent use.
type Scope struct {
	Template   *Template
	Parameters *Map // declared ones, coerced; hidden ones are Secret; no pseudo parameters
}

// Resources lists the resources whose condition holds, each after those it requires.
func (s *Scope) Resources() []*Resource { panic("todo") }

// Resource finds a resource whose condition holds, or gives nil.
func (s *Scope) Resource(name string) *Resource { panic("todo") }

// Requires names the resources that r depends on, by depends_on or through a function.
func (s *Scope) Requires(r *Resource) []string { panic("todo") }

// Define evaluates a resource's declaration.
func (s *Scope) Define(r *Resource, with Resolver) (Definition, error) { panic("todo") }

// Output evaluates an output. It is nil when the output's condition is false.
func (s *Scope) Output(o *Output, with Resolver) (any, error) { panic("todo") }

// Resolver answers get_resource and get_attr.
type Resolver interface {
	Reference(resource string) (any, error)
	// Attribute applies the path itself, since groups and nested templates give it their own meaning.
	Attribute(resource, name string, path []any) (any, error)
	// Attributes is get_attr with no attribute name.
	Attributes(resource string) (any, error)
}

// Definition is a resource's declaration with its functions evaluated. It is stored as JSON.
type Definition struct {
	Name           string `json:"name,omitempty"`
	Type           string `json:"type"`
	File           string `json:"file,omitempty"` // of the template that declares it
	Properties     *Map   `json:"properties,omitempty"`
	Metadata       *Map   `json:"metadata,omitempty"`
	UpdatePolicy   *Map   `json:"update_policy,omitempty"`
	DeletionPolicy string `json:"deletion_policy,omitempty"` // "", "Delete", "Retain" or "Snapshot"
	ExternalID     string `json:"external_id,omitempty"`
	// Open is true when the properties as a whole are Unknown, so that not even their names are known.
	Open bool `json:"open,omitempty"`
}
