package openstack

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"time"

	"github.com/gophercloud/gophercloud/v2"

	"hearth/engine/hot"
)

// request is one call. Bodies are template values, since Heat passes properties and attributes through as they are.
type request struct {
	service      *service
	method, path string
	query        url.Values
	body         *hot.Map
	// single marks a request that must not be repeated once the cloud may have acted on it.
	single bool
	// version is a later microversion than the service's.
	version string
}

// call sends a request, with back-off while its failure may pass.
func (c *cloud) call(ctx context.Context, r request) (answer *hot.Map, err error) {
	err = retry(ctx, r, func() error {
		answer, err = c.send(ctx, r)
		return err
	})
	return answer, err
}

// do is call where the answer does not matter.
func (c *cloud) do(ctx context.Context, r request) error {
	_, err := c.call(ctx, r)
	return err
}

func retry(ctx context.Context, r request, try func() error) error {
	started := time.Now()
	for delay := 250 * time.Millisecond; ; delay = min(2*delay, 8*time.Second) {
		err := try()
		f, ok := errors.AsType[*failure](err)
		if !ok || time.Since(started) >= f.patience(r) {
			return err
		}
		if sleep(ctx, f.retryAfter+delay/2+rand.N(delay)) != nil { //nolint:gosec // jitter
			return err
		}
	}
}

func (c *cloud) send(ctx context.Context, r request) (*hot.Map, error) {
	client, err := c.client(ctx, r.service)
	if err != nil {
		return nil, err
	}
	slots := c.writes
	if r.method == http.MethodGet {
		slots = c.reads
	}
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	answer, err := exchange(ctx, *client, r)
	if err == nil {
		return answer, nil
	}
	f := describe(r.service.name, err)
	if f.status == http.StatusTooManyRequests {
		// Keeping the slot slows every caller down, and not just this one.
		_ = sleep(ctx, max(f.retryAfter, time.Second))
		f.retryAfter = 0
	}
	return nil, f
}

func exchange(ctx context.Context, client gophercloud.ServiceClient, r request) (*hot.Map, error) {
	client.Microversion = cmp.Or(r.version, client.Microversion)
	options := &gophercloud.RequestOpts{OkCodes: []int{200, 201, 202, 204}, KeepResponseBody: true}
	if r.body != nil {
		options.JSONBody = jsontext.Value(hot.JSON(hot.Reveal(r.body)))
	}
	address := client.ServiceURL(r.path)
	if len(r.query) > 0 {
		address += "?" + r.query.Encode()
	}
	response, err := client.Request(ctx, r.method, address, options)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || len(body) == 0 || r.method == http.MethodDelete {
		return nil, err
	}
	answer, err := hot.ParseJSON(body)
	if err != nil {
		return nil, fmt.Errorf("its reply is not JSON: %w", err)
	}
	return asMap(answer), nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// errWaited ends a wait whose limit has passed.
var errWaited = errors.New("the cloud took too long")

// until asks at growing intervals until the answer is yes. With a limit of 0, only ctx ends the wait.
func until(ctx context.Context, limit time.Duration, ask func() (bool, error)) error {
	started := time.Now()
	for delay := 250 * time.Millisecond; ; delay = min(delay*3/2, 3*time.Second) {
		if done, err := ask(); done || err != nil {
			return err
		}
		if limit > 0 && time.Since(started) >= limit {
			return errWaited
		}
		if err := sleep(ctx, delay); err != nil {
			return err
		}
	}
}
