package access

import (
	"context"
	"time"

	"hearth/engine/fault"
	"hearth/engine/store"
)

// Token describes a named token. Its secret cannot be read back.
type Token struct {
	Principal
	Created time.Time
}

// CreateToken makes a token, and gives its secret.
func (g *Gate) CreateToken(ctx context.Context, p Principal) (string, error) {
	return g.issue(ctx, p, store.Credential{Kind: kindToken}, 0, "")
}

// CheckToken tells whose a token is, or gives ErrUnknown.
func (g *Gate) CheckToken(ctx context.Context, secret string) (Principal, error) {
	return g.check(ctx, secret, kindToken)
}

// Tokens lists a project's tokens. The project "" stands for all.
func (g *Gate) Tokens(ctx context.Context, project string) ([]Token, error) {
	rows, err := g.store.Credentials(ctx, store.Credential{Kind: kindToken, Project: project})
	tokens := make([]Token, len(rows))
	for i, row := range rows {
		tokens[i] = Token{principalOf(row), time.Unix(row.Created, 0)}
	}
	return tokens, err
}

// Revoke ends the token, the sessions and the unused links of a name in a project.
func (g *Gate) Revoke(ctx context.Context, project, name string) error {
	// An empty field would match every row.
	if err := (Principal{Project: project, Name: name, Role: Viewer}).validate(); err != nil {
		return err
	}
	rows, err := g.store.Credentials(ctx, store.Credential{Project: project, Name: name})
	if err != nil {
		return err
	}
	if len(rows) == 0 {
		return fault.New(fault.NotFound, "project %s has no token or session called %q", project, name)
	}
	for _, row := range rows {
		if err := g.drop(ctx, row.Hash); err != nil {
			return err
		}
	}
	return nil
}
