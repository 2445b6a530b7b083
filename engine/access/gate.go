package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"sync"
	"time"

	"hearth/engine/fault"
	"hearth/engine/store"
)

// Lifetimes.
const (
	LinkLifetime           = time.Hour
	DefaultSessionLifetime = 12 * time.Hour
	// Staleness is how long a server may go on accepting a credential that another process has revoked.
	Staleness = time.Second
)

// ErrUnknown says that a secret is wrong, used up, expired or revoked.
var ErrUnknown = errors.New("the token, link or session is not valid")

const (
	kindToken   = "token"
	kindLink    = "link"
	kindSession = "session"
	// A session opened with the server's own token ends when that token changes.
	kindOwnSession = "own-session"
)

// Gate makes and checks credentials. Several processes may each have one on the same store.
type Gate struct {
	store *store.Store
	own   string // the hash of the server's own token, which is not stored

	mu     sync.Mutex
	recent map[string]checked
}

type checked struct {
	store.Credential
	at time.Time
}

// New makes a gate. ownToken, unless empty, is one more token: the Owner's.
func New(s *store.Store, ownToken string) *Gate {
	g := &Gate{store: s, recent: map[string]checked{}}
	if ownToken != "" {
		g.own = digest(ownToken)
	}
	return g
}

// digest needs no salt or stretching, since the stored secrets are random.
func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// issue stores a new credential for p. Of like, it takes the kind and the parent.
func (g *Gate) issue(ctx context.Context, p Principal, like store.Credential, lifetime time.Duration, replaces string) (string, error) {
	if err := p.validate(); err != nil {
		return "", err
	}
	secret, now := "hearth_"+rand.Text(), time.Now()
	like.Hash, like.Project, like.Name, like.Role, like.Created = digest(secret), p.Project, p.Name, string(p.Role), now.Unix()
	if lifetime > 0 {
		like.Expires = now.Add(lifetime + time.Second - 1).Unix()
	}
	added, err := g.store.AddCredential(ctx, like, replaces)
	switch {
	case err != nil:
		return "", fault.New(fault.Unavailable, "the data folder cannot be written: %v", err)
	case added:
		return secret, nil
	case replaces != "":
		return "", ErrUnknown
	}
	return "", fault.New(fault.Conflict, "project %s already has a token called %q", p.Project, p.Name)
}

// find gives the live credential with a hash.
func (g *Gate) find(ctx context.Context, hash string) (store.Credential, error) {
	if hash == "" {
		return store.Credential{}, ErrUnknown
	}
	if hash == g.own {
		return store.Credential{Hash: hash, Kind: kindToken, Project: Owner.Project, Name: Owner.Name, Role: string(Owner.Role)}, nil
	}
	c, err := g.cached(ctx, hash)
	if err != nil {
		return c, err
	}
	if c.Kind == kindOwnSession && c.Parent == g.own {
		c.Kind = kindSession
	}
	if c.Expires != 0 && time.Now().Unix() >= c.Expires {
		return store.Credential{}, ErrUnknown
	}
	return c, nil
}

func (g *Gate) cached(ctx context.Context, hash string) (store.Credential, error) {
	now := time.Now()
	g.mu.Lock()
	known, found := g.recent[hash]
	g.mu.Unlock()
	if found && now.Sub(known.at) < Staleness {
		return known.Credential, nil
	}
	rows, err := g.store.Credentials(ctx, store.Credential{Hash: hash})
	if err != nil {
		return store.Credential{}, err
	}
	if len(rows) == 0 {
		return store.Credential{}, ErrUnknown
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	maps.DeleteFunc(g.recent, func(_ string, c checked) bool { return now.Sub(c.at) >= Staleness })
	g.recent[hash] = checked{rows[0], now}
	return rows[0], nil
}

func (g *Gate) drop(ctx context.Context, hash string) error {
	err := g.store.DropCredential(ctx, hash)
	g.mu.Lock()
	defer g.mu.Unlock()
	clear(g.recent)
	return err
}

func (g *Gate) check(ctx context.Context, secret, kind string) (Principal, error) {
	c, err := g.find(ctx, digest(secret))
	if err != nil {
		return Principal{}, err
	}
	if c.Kind != kind {
		return Principal{}, ErrUnknown
	}
	return principalOf(c), nil
}

func principalOf(c store.Credential) Principal {
	return Principal{Project: c.Project, Name: c.Name, Role: Role(c.Role), hash: c.Hash}
}

// WhileValid gives a context that ends, with ErrUnknown as its cause, soon after p's token or session
// expires or is revoked, by any process.
func (g *Gate) WhileValid(ctx context.Context, p Principal) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for tick := time.Tick(Staleness); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				if _, err := g.find(ctx, p.hash); errors.Is(err, ErrUnknown) {
					cancel(err)
				}
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}
