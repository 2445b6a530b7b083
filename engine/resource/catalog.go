package resource

import (
	"maps"
	"slices"
	"sync"
)

// Catalog holds the types that a server knows. It is safe for concurrent use.
type Catalog struct {
	types map[string]*Type
	// providers holds the type made from each provider template, for as long as the template lives.
	providers sync.Map
}

// NewCatalog holds the given types. Where two share a name, the later one counts.
func NewCatalog(families ...[]*Type) *Catalog {
	c := &Catalog{types: map[string]*Type{}}
	for _, t := range slices.Concat(families...) {
		c.types[t.Name] = t
	}
	return c
}

// Type finds a type by name, or gives nil.
func (c *Catalog) Type(name string) *Type {
	if name == ProviderName {
		return &anyProvider
	}
	return c.types[name]
}

// Types lists the types by name.
func (c *Catalog) Types() []*Type {
	types := make([]*Type, len(c.types))
	for i, name := range c.names() {
		types[i] = c.types[name]
	}
	return types
}

func (c *Catalog) names() []string { return slices.Sorted(maps.Keys(c.types)) }
