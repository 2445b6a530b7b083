// Package schema declares the properties and attributes of resource types, and checks values against them.
package schema

// Kind is a property's type, in Heat's spelling.
type Kind string

// The kinds of property.
const (
	String  Kind = "string"
	Integer Kind = "integer"
	Number  Kind = "number"
	Boolean Kind = "boolean"
	List    Kind = "list"
	Map     Kind = "map"
	Any     Kind = "any"
)

// Update says what a change to a property does to its resource.
type Update int

// The effects of a change.
const (
	Replace Update = iota
	InPlace
	Immutable // the change is refused
)

// Property declares one property.
type Property struct {
	Kind     Kind
	Doc      string
	Required bool
	// OldName is a former name, which is still a property beside this one and may be given in its place.
	OldName string
	Default any // a hot value; a Go int is taken as int64
	Update  Update
	Secret  bool // its value is marked secret, wherever it came from

	Min, Max             *float64
	MinLength, MaxLength *int
	Allowed              []any
	Pattern              string
	// Custom names one of Heat's custom constraints. One that needs a look-up, such as "glance.image", is left to the type.
	Custom string

	Fields Properties // of a Map; nil allows any keys
	Items  *Property  // of a List
	// Loose passes on what a template's parameter converts itself: text for a List, and text or a list for a Map.
	Loose bool

	// Unsupported marks a property that Heat has and hearth refuses by name.
	Unsupported bool
}

// Properties declares a set of properties by name.
type Properties map[string]Property

// Attributes maps each attribute's name to its description.
type Attributes map[string]string
