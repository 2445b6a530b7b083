package resource

import "hearth/engine/hot"

// Catalog holds the types that a server knows. It is safe for concurrent use.
type Catalog struct{}

// NewCatalog holds the given types. Where two share a name, the later one counts.
func NewCatalog(families ...[]*Type) *Catalog { panic("todo") }

// Type finds a type by name, or gives nil.
func (c *Catalog) Type(name string) *Type { panic("todo") }

// Types lists the types by name.
func (c *Catalog) Types() []*Type { panic("todo") }

// Provider is the one type behind every provider template: Kind.Name is ProviderName, whatever the file.
// Catalog.Type(ProviderName) gives a type whose Reference and Attribute work for any of them, through the View.
const ProviderName = "template"

// Define resolves a definition's type through the registry, checks and coerces its properties, and finds
// its nested template. It is called per member, so it is cheap. It does not call Validate.
func (c *Catalog) Define(b *hot.Bundle, env *hot.Environment, d hot.Definition) (Spec, error) {
	panic("todo")
}
