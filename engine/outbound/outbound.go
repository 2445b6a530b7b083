// Package outbound makes the HTTP requests that templates ask for, to the URLs that the operator allows and no others.
package outbound

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
	"time"
)

const (
	timeout       = 10 * time.Second
	mostRedirects = 5
	largestText   = 8 << 20
	// mostQueued is how many bodies wait for one webhook. Further ones are dropped, so that it cannot hold a stack up.
	mostQueued = 10_000
)

// Client is safe for concurrent use.
type Client struct {
	allowed []*url.URL
	http    *http.Client
	logger  *slog.Logger

	closing context.Context
	close   context.CancelFunc
	senders sync.WaitGroup
	mu      sync.Mutex
	queues  map[string][][]byte // an address has an entry for as long as it has a sender
}

// New makes a client that reaches the URLs under the given prefixes.
func New(prefixes []string, logger *slog.Logger) (*Client, error) {
	c := &Client{logger: logger, queues: map[string][][]byte{}}
	for _, prefix := range prefixes {
		u, err := url.Parse(prefix)
		if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") || u.RawQuery != "" {
			return nil, fmt.Errorf("--allow-fetch %q: give an http or https URL with no query, such as https://example.org/templates/", prefix)
		}
		c.allowed = append(c.allowed, u)
	}
	c.closing, c.close = context.WithCancel(context.Background())
	c.http = &http.Client{Timeout: timeout, CheckRedirect: func(r *http.Request, via []*http.Request) error {
		if len(via) > mostRedirects {
			return fmt.Errorf("more than %d redirects", mostRedirects)
		}
		return c.Allowed(r.URL.String())
	}}
	return c, nil
}

// Allowed refuses an address that is under none of the prefixes. A prefix matches whole hosts and whole
// path segments: https://a.org/x allows neither https://a.org.example/ nor /xy nor /x/../y.
func (c *Client) Allowed(address string) error {
	u, err := url.Parse(address)
	if err != nil {
		return errors.New("the URL is malformed")
	}
	target := path.Clean("/"+u.Path) + "/"
	for _, prefix := range c.allowed {
		under := strings.HasPrefix(target, strings.TrimSuffix(prefix.Path, "/")+"/") && !strings.Contains(u.Path, "..")
		if under && u.Scheme == prefix.Scheme && strings.EqualFold(u.Host, prefix.Host) {
			return nil
		}
	}
	return fmt.Errorf("the server may not call %s; its --allow-fetch names the URLs that it may", shown(u))
}

// shown leaves out the parts of a URL that may hold a password or a key.
func shown(u *url.URL) string {
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}

// Fetch gets a text.
func (c *Client) Fetch(ctx context.Context, address string) (string, error) {
	text, err := c.do(ctx, http.MethodGet, address, nil)
	return string(text), err
}

func (c *Client) do(ctx context.Context, method, address string, body []byte) ([]byte, error) {
	if err := c.Allowed(address); err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("calling %s: %w", shown(request.URL), errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return nil, fmt.Errorf("%s answered %d", shown(request.URL), response.StatusCode)
	}
	text, err := io.ReadAll(io.LimitReader(response.Body, largestText+1))
	if len(text) > largestText {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", shown(request.URL), largestText>>20)
	}
	return text, err
}

// Post sends JSON to a webhook in the background, once, and in order with what was posted to it before.
func (c *Client) Post(address string, body []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	queue, sending := c.queues[address]
	if len(queue) >= mostQueued || c.closing.Err() != nil {
		return
	}
	if c.queues[address] = append(queue, body); len(queue)+1 == mostQueued {
		c.logger.Warn("a webhook is too slow, and events for it are being dropped")
	}
	if !sending {
		c.senders.Go(func() { c.send(address) })
	}
}

func (c *Client) send(address string) {
	for failing := false; ; {
		c.mu.Lock()
		queue := c.queues[address]
		if len(queue) == 0 || c.closing.Err() != nil {
			delete(c.queues, address)
			c.mu.Unlock()
			return
		}
		c.queues[address] = queue[1:]
		c.mu.Unlock()
		_, err := c.do(c.closing, http.MethodPost, address, queue[0])
		if err != nil && !failing {
			c.logger.Warn("a webhook failed", "error", err)
		}
		failing = err != nil
	}
}

// Close drops what has not been sent.
func (c *Client) Close() {
	c.mu.Lock()
	c.close()
	c.mu.Unlock()
	c.senders.Wait()
	c.http.CloseIdleConnections()
}
