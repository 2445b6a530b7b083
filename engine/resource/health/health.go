// Package health asks servers whether they are fit to serve.
package health

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"hearth/engine/resource/schema"
	"hearth/engine/scaling"
)

// Path declares a property that holds the path of a request.
func Path(doc string) schema.Property {
	return schema.Property{Kind: schema.String, Pattern: `/[^\s]*`, Update: schema.InPlace, Doc: doc}
}

// Seconds declares a property that holds a span of time, and can be changed in place.
func Seconds(fallback, least float64, doc string) schema.Property {
	return schema.Property{Kind: schema.Number, Default: fallback, Min: &least, Update: schema.InPlace, Doc: doc}
}

// Default is the check of a resource that sets none.
var Default = Check{Interval: 1, Timeout: 5, Failures: 3, StartTimeout: 30}

// Property declares health_check.
var Property = schema.Property{
	Kind: schema.Map, Update: schema.InPlace, Doc: "How to tell that it is healthy.",
	Fields: schema.Properties{
		"path":          Path("A GET of this path must answer 2xx or 3xx. Without it, the port must accept a connection."),
		"interval":      Seconds(Default.Interval, 0.01, "Seconds between checks."),
		"timeout":       Seconds(Default.Timeout, 0.01, "Seconds to wait for each answer."),
		"start_timeout": Seconds(Default.StartTimeout, 0.01, "Seconds that it may take to become healthy."),
		"failures": {
			Kind: schema.Integer, Default: Default.Failures, Min: new(1.0), Update: schema.InPlace,
			Doc: "How many checks in a row must fail before it counts as unhealthy.",
		},
	},
}

// Check is a health check. Its times are in seconds.
type Check struct {
	Path         string  `json:"path"`
	Interval     float64 `json:"interval"`
	Timeout      float64 `json:"timeout"`
	StartTimeout float64 `json:"start_timeout"`
	Failures     int     `json:"failures"`
}

// transport opens a connection for each request, as a new client would, and goes through no proxy.
var transport = &http.Transport{DisableKeepAlives: true, DisableCompression: true}

// Get sends one GET, follows no redirect, and gives the status and the start of the body.
func Get(ctx context.Context, address, path string, timeout float64) (status int, body string, err error) {
	ctx, cancel := context.WithTimeout(ctx, scaling.Seconds(timeout))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+path, nil)
	if err != nil {
		return 0, "", errors.Unwrap(err)
	}
	request.Header.Set("User-Agent", "hearth")
	response, err := transport.RoundTrip(request)
	if errors.Is(err, context.DeadlineExceeded) {
		return 0, "", fmt.Errorf("GET %s gave no answer in %v s", path, timeout)
	} else if err != nil {
		return 0, "", &url.Error{Op: "GET", URL: path, Err: err}
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10))
	return response.StatusCode, strings.ToValidUTF8(string(text), "?"), nil
}

// Probe makes the check once.
func (c Check) Probe(ctx context.Context, address string) error {
	if c.Path == "" {
		conn, err := (&net.Dialer{Timeout: scaling.Seconds(c.Timeout)}).DialContext(ctx, "tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	}
	status, _, err := Get(ctx, address, c.Path, c.Timeout)
	if err == nil && (status < 200 || status > 399) {
		return fmt.Errorf("GET %s answered %d", c.Path, status)
	}
	return err
}

// Await returns nil as soon as the check passes. It asks often at first, since most servers start quickly.
func (c Check) Await(ctx context.Context, address string) error {
	limited, cancel := context.WithTimeout(ctx, scaling.Seconds(c.StartTimeout))
	defer cancel()
	reason := errors.New("it gave no answer")
	for began := time.Now(); ; {
		err := c.Probe(limited, address)
		if err == nil {
			return nil
		} else if limited.Err() == nil {
			reason = err
		}
		if !Sleep(limited, min(5*time.Millisecond+time.Since(began)/10, scaling.Seconds(c.Interval))) {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return fmt.Errorf("was not healthy within %v s: %w", c.StartTimeout, reason)
		}
	}
}

// Watch returns why the check has failed too often in a row, or ctx's error.
func (c Check) Watch(ctx context.Context, address string) error {
	for failures := 0; Sleep(ctx, scaling.Seconds(c.Interval)); {
		err := c.Probe(ctx, address)
		if err == nil {
			failures = 0
		} else if failures++; failures >= c.Failures && ctx.Err() == nil {
			return fmt.Errorf("failed its health check: %w", err)
		}
	}
	return ctx.Err()
}

// Sleep waits, and reports whether ctx is still live.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
