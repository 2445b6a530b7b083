package web

import (
	"errors"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"hearth/engine/access"
)

const (
	// MaxAttempts is how many wrong tokens or links an address may try in a minute.
	MaxAttempts = 20
	// A secret this long cannot be guessed, so it is checked even past the limit. Otherwise one client
	// with an old token would lock out all who share its address, such as everyone behind a proxy.
	unguessable = 20
	// Past this many addresses in a minute, further ones share one count.
	maxAddresses = 10_000
)

// attempts counts the wrong secrets from each address in the current minute.
type attempts struct {
	mu     sync.Mutex
	since  time.Time
	failed map[string]int
}

// try runs check, which gives access.ErrUnknown for a wrong secret, within the limit.
func (a *attempts) try(c echo.Context, secret string, check func() error) error {
	address := c.RealIP()
	if len(secret) >= unguessable || a.count(address, 0) < MaxAttempts {
		if err := check(); !errors.Is(err, access.ErrUnknown) || a.count(address, 1) <= MaxAttempts {
			return err
		}
	}
	c.Response().Header().Set(echo.HeaderRetryAfter, strconv.Itoa(int(time.Minute.Seconds())))
	return echo.NewHTTPError(http.StatusTooManyRequests, "too many wrong tokens or links from this address; try again in a minute")
}

// count adds to an address's failures, and gives them.
func (a *attempts) count(address string, more int) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	if time.Since(a.since) >= time.Minute {
		a.since, a.failed = time.Now(), map[string]int{}
	}
	if _, known := a.failed[address]; !known && len(a.failed) >= maxAddresses {
		address = ""
	}
	if more > 0 {
		a.failed[address] += more
	}
	return a.failed[address]
}
