package access

import (
	"context"
	"time"

	"hearth/engine/store"
)

// LinkPath is the path of a sign-in link, up to its secret.
const LinkPath = "/signin?link="

// CreateLink makes the secret of a link that signs in once, within LinkLifetime.
func (g *Gate) CreateLink(ctx context.Context, p Principal) (string, error) {
	return g.issue(ctx, p, store.Credential{Kind: kindLink}, LinkLifetime, "")
}

// SignIn trades a link's secret, which it uses up, or a token for the secret of a new session.
func (g *Gate) SignIn(ctx context.Context, secret string, lifetime time.Duration) (string, error) {
	c, err := g.find(ctx, digest(secret))
	switch {
	case err != nil:
		return "", err
	case c.Kind == kindLink:
		return g.issue(ctx, principalOf(c), store.Credential{Kind: kindSession}, lifetime, c.Hash)
	case c.Hash == g.own:
		return g.issue(ctx, principalOf(c), store.Credential{Kind: kindOwnSession, Parent: c.Hash}, lifetime, "")
	case c.Kind == kindToken:
		return g.issue(ctx, principalOf(c), store.Credential{Kind: kindSession, Parent: c.Hash}, lifetime, "")
	}
	return "", ErrUnknown
}

// CheckSession tells whose a session is, or gives ErrUnknown.
func (g *Gate) CheckSession(ctx context.Context, secret string) (Principal, error) {
	p, err := g.check(ctx, secret, kindSession)
	if err == nil {
		p.CSRF = digest("csrf " + secret)
	}
	return p, err
}

// SignOut ends p's session. It does nothing to a token.
func (g *Gate) SignOut(ctx context.Context, p Principal) error {
	if p.CSRF == "" {
		return nil
	}
	return g.drop(ctx, p.hash)
}
