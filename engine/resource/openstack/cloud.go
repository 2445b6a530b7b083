package openstack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/config"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"
	"golang.org/x/sync/singleflight"
)

const (
	// maxCalls bounds the reads in flight, and apart from them the writes.
	maxCalls    = 8
	callTimeout = 2 * time.Minute
)

// service is one of the cloud's APIs.
type service struct {
	name string
	open func(*gophercloud.ProviderClient, gophercloud.EndpointOpts) (*gophercloud.ServiceClient, error)
	// version is the microversion. Nova's 2.52 is the first that tags a server as it is created.
	version string
}

var (
	nova    = &service{"Nova", openstack.NewComputeV2, "2.52"}
	neutron = &service{"Neutron", openstack.NewNetworkV2, ""}
	glance  = &service{"Glance", openstack.NewImageV2, ""}
	octavia = &service{"Octavia", openstack.NewLoadBalancerV2, ""}
)

// cloud is one account on one cloud. It signs in when it is first needed.
type cloud struct {
	account       account
	transport     http.RoundTripper
	reads, writes chan struct{}
	servers       *poller
	subnets       underWay

	flights singleflight.Group
	opened  sync.Map // the session, and a client for each service
}

func newCloud(a account, transport http.RoundTripper) *cloud {
	c := &cloud{account: a, transport: transport, reads: make(chan struct{}, maxCalls), writes: make(chan struct{}, maxCalls)}
	c.servers = newPoller(c)
	return c
}

func newTransport(a account) http.RoundTripper {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig, transport.MaxIdleConnsPerHost = a.tls, 2*maxCalls
	// Below common keep-alive limits: a write on a connection that the server is closing has an unknown outcome.
	transport.IdleConnTimeout = 4 * time.Second
	return transport
}

// shared lets the callers that ask for one key at the same time share one call. Each can leave on its own.
func shared[T any](ctx context.Context, c *cloud, key string, call func(context.Context) (T, error)) (T, error) {
	for {
		select {
		case <-ctx.Done():
			return *new(T), context.Cause(ctx)
		case result := <-c.flights.DoChan(key, func() (any, error) {
			value, err := call(ctx)
			if err != nil && ctx.Err() != nil {
				err = abandoned{err}
			}
			return value, err
		}):
			if !errors.As(result.Err, new(abandoned)) || ctx.Err() != nil {
				return result.Val.(T), result.Err
			}
		}
	}
}

// abandoned is the error of a shared call whose first caller left.
type abandoned struct{ error }

// once is shared for a value that is kept after the first success.
func once[T any](ctx context.Context, c *cloud, key string, open func(context.Context) (T, error)) (T, error) {
	if value, ok := c.opened.Load(key); ok {
		return value.(T), nil
	}
	return shared(ctx, c, key, func(ctx context.Context) (T, error) {
		value, err := open(ctx)
		if err == nil {
			c.opened.Store(key, value)
		}
		return value, err
	})
}

// session is a sign-in. Its provider signs in again when the token expires or is revoked.
type session struct {
	provider *gophercloud.ProviderClient
	// home names the project and the region, which are where resources are made.
	home string
}

func (c *cloud) session(ctx context.Context) (session, error) {
	return once(ctx, c, "session", func(ctx context.Context) (session, error) {
		provider, err := config.NewProviderClient(ctx, c.account.auth, config.WithHTTPClient(http.Client{Transport: c.transport, Timeout: callTimeout}))
		if err != nil {
			return session{}, signInFailure(err)
		}
		provider.UserAgent.Prepend("hearth")
		provider.ReauthBeforeTokenExpiration = time.Minute
		result, ok := provider.GetAuthResult().(interface {
			ExtractProject() (*tokens.Project, error)
		})
		if !ok {
			return session{}, errors.New("the cloud's auth_url must offer version 3 of Keystone's API")
		}
		project, err := result.ExtractProject()
		if err != nil || project == nil {
			return session{}, errors.New("the cloud's credentials name no project")
		}
		return session{provider, project.ID + "/" + c.account.endpoints.Region}, nil
	})
}

func (c *cloud) client(ctx context.Context, s *service) (*gophercloud.ServiceClient, error) {
	return once(ctx, c, s.name, func(ctx context.Context) (*gophercloud.ServiceClient, error) {
		signedIn, err := c.session(ctx)
		if err != nil {
			return nil, err
		}
		client, err := s.open(signedIn.provider, c.account.endpoints)
		if _, absent := errors.AsType[*gophercloud.ErrEndpointNotFound](err); absent {
			return nil, fmt.Errorf("the cloud's catalog has no %s for this region and interface", s.name)
		}
		if err != nil {
			f := describe(s.name, err)
			f.unsent = true
			return nil, f
		}
		client.Microversion = s.version
		return client, nil
	})
}
