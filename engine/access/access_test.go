package access_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"hearth/engine/access"
	"hearth/engine/store"
)

func withStore(t *testing.T, test func(*testing.T, *store.Store)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		s, err := store.Open(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		test(t, s)
	})
}

func secret(t *testing.T) func(string, error) string {
	t.Helper()
	return func(secret string, err error) string {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return secret
	}
}

func TestALinkOpensOneSessionWithinItsLifetime(t *testing.T) {
	withStore(t, func(t *testing.T, s *store.Store) {
		gate, ctx := access.New(s, ""), t.Context()
		link, late := secret(t)(gate.CreateLink(ctx, access.Owner)), secret(t)(gate.CreateLink(ctx, access.Owner))
		var sessions atomic.Int32
		var racers sync.WaitGroup
		for range 8 {
			racers.Go(func() {
				if _, err := gate.SignIn(ctx, link, time.Hour); err == nil {
					sessions.Add(1)
				}
			})
		}
		racers.Wait()
		time.Sleep(access.LinkLifetime)
		if _, err := gate.SignIn(ctx, late, time.Hour); sessions.Load() != 1 || !errors.Is(err, access.ErrUnknown) {
			t.Errorf("one link opened %d sessions, and an old one gave %v", sessions.Load(), err)
		}
	})
}

func TestASessionEndsOnTime(t *testing.T) {
	withStore(t, func(t *testing.T, s *store.Store) {
		gate := access.New(s, "own")
		p, err := gate.CheckSession(t.Context(), secret(t)(gate.SignIn(t.Context(), "own", time.Minute)))
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := gate.WhileValid(t.Context(), p)
		defer cancel()
		started := time.Now()
		<-ctx.Done()
		if lasted := time.Since(started); lasted != time.Minute || !errors.Is(context.Cause(ctx), access.ErrUnknown) {
			t.Errorf("it lasted %s, and ended with %v", lasted, context.Cause(ctx))
		}
	})
}

func TestSecretsWorkOnlyAsWhatTheyAre(t *testing.T) {
	withStore(t, func(t *testing.T, s *store.Store) {
		gate, ctx := access.New(s, "own"), t.Context()
		session, token := secret(t)(gate.SignIn(ctx, "own", time.Hour)), secret(t)(gate.CreateToken(ctx, access.Owner))
		errorOf := func(_ any, err error) error { return err }
		for name, err := range map[string]error{
			"a session as a token":             errorOf(gate.CheckToken(ctx, session)),
			"a token as a session":             errorOf(gate.CheckSession(ctx, token)),
			"a session to open another":        errorOf(gate.SignIn(ctx, session, time.Hour)),
			"a session of an earlier token":    errorOf(access.New(s, "changed").CheckSession(ctx, session)),
			"a session of a token that is off": errorOf(access.New(s, "").CheckSession(ctx, session)),
			"no token, where there is none":    errorOf(access.New(s, "").CheckToken(ctx, "")),
		} {
			if !errors.Is(err, access.ErrUnknown) {
				t.Errorf("%s: %v", name, err)
			}
		}
		if gate.Revoke(ctx, "", "") == nil || errorOf(gate.CheckToken(ctx, token)) != nil {
			t.Error("an empty name revoked something")
		}
	})
}
