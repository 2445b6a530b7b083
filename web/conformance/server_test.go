package conformance

import (
	"log/slog"
	"testing"
	"time"

	"github.com/dlclark/regexp2/v2"

	"hearth/web"
)

const token = "the-token-of-the-conformance-tests"

// TestMain starts the one goroutine with which regexp2 times all matches, for longer than the tests take.
// Otherwise a scenario would start it, on that scenario's simulated clock.
func TestMain(m *testing.M) {
	re := regexp2.MustCompile("", regexp2.None)
	re.MatchTimeout = time.Hour
	if _, err := re.MatchString(""); err != nil {
		panic(err)
	}
	m.Run()
}

// newClient starts a whole server. Requests reach it without a socket, which would hold the simulated clock still.
func newClient(t *testing.T) client {
	server, err := web.New(web.Config{Listen: "127.0.0.1:0", Data: t.TempDir(), Token: token, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Close(); err != nil {
			t.Error(err)
		}
	})
	return client{t, server}
}
