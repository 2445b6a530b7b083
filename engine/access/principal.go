// Package access knows who may do what: named tokens, single-use sign-in links, and browser sessions.
package access

import (
	"context"
	"regexp"
	"slices"
	"unicode/utf8"

	"hearth/engine/fault"
)

// Role is what a principal may do in its project. Each role may do all that the one before it may.
type Role string

// The roles.
const (
	Viewer   Role = "viewer"   // reads
	Operator Role = "operator" // scales, signals, pauses and continues
	Admin    Role = "admin"    // changes templates, and sees secrets
)

var roles = []Role{Viewer, Operator, Admin}

// DefaultProject is the project that is meant where none is named.
const DefaultProject = "admin"

// Principal is who a request comes from. The zero value may do nothing.
type Principal struct {
	// Name is recorded as the actor of operations.
	Project, Name string
	Role          Role
	// CSRF is what a session's requests must repeat in order to change anything. It is empty for a token.
	CSRF string

	hash string
}

// Owner is who the links that the server prints sign in as.
var Owner = Principal{Project: DefaultProject, Name: "admin", Role: Admin}

// Can reports whether the principal has a role, or a higher one.
func (p Principal) Can(role Role) bool {
	needed := slices.Index(roles, role)
	return needed >= 0 && slices.Index(roles, p.Role) >= needed
}

// Require is Can as an error.
func (p Principal) Require(role Role) error {
	if !p.Can(role) {
		return fault.New(fault.Forbidden, "this takes the %s role, and %s has the %s role", role, p.Name, p.Role)
	}
	return nil
}

// fits compiles its pattern each time: it is rarely called, and every member's process pays for package variables.
func fits(pattern, text string) bool {
	const most = 64
	return utf8.RuneCountInString(text) <= most && regexp.MustCompile(pattern).MatchString(text)
}

func (p Principal) validate() error {
	switch {
	case !fits(`^[A-Za-z0-9][A-Za-z0-9_.-]*$`, p.Project):
		return fault.New(fault.Invalid, "project %q: use up to 64 of A-Z, a-z, 0-9 and _ . -, starting with a letter or digit", p.Project)
	case p.Project == "signal":
		return fault.New(fault.Invalid, `a project cannot be called "signal", since signed URLs use that path`)
	case !fits(`^[\pL\pN][\pL\pM\pN_.@ -]*$`, p.Name):
		return fault.New(fault.Invalid, "name %q: use up to 64 letters, digits, spaces and _ . @ -, starting with a letter or digit", p.Name)
	case !slices.Contains(roles, p.Role):
		return fault.New(fault.Invalid, "role %q: use viewer, operator or admin", p.Role)
	}
	return nil
}

type principalKey struct{}

// With gives a context that carries a principal.
func With(ctx context.Context, p Principal) context.Context {
	return context.WithValue(ctx, principalKey{}, p)
}

// From gives the principal that a context carries, or the zero one.
func From(ctx context.Context) Principal {
	p, _ := ctx.Value(principalKey{}).(Principal)
	return p
}
