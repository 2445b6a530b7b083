package web

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"hearth/engine"
	"hearth/engine/access"
	"hearth/engine/check"
	"hearth/engine/hot"
	"hearth/engine/metrics"
	"hearth/engine/resource"
	"hearth/engine/resource/local"
	"hearth/engine/resource/openstack"
)

// Defaults and limits.
const (
	DefaultListen     = "127.0.0.1:8004"
	DefaultMaxSockets = 1000
	// MaxBodyBytes bounds a request's body.
	MaxBodyBytes = 16 << 20

	maxHeaderBytes = 64 << 10
	headerTimeout  = 10 * time.Second
	bodyTimeout    = time.Minute
	idleTimeout    = 2 * time.Minute
)

// Config is how a server is set up. Only Data is required. Most fields are flags of `hearth serve`.
type Config struct {
	Listen, Data string
	// PublicURL is the address that clients use, where that is not the one listened on.
	PublicURL       string
	TLSCert, TLSKey string
	// Token, if set, is an admin token of the default project.
	Token           string
	SessionLifetime time.Duration
	MaxSockets      int

	// AllowProcess is the default project alone when it is nil.
	AllowProcess, AllowFetch []string
	EnvironmentDir, Notify   string
	MaxDepth, MaxResources   int
	// Local is for members on this machine. Its Data is filled in.
	Local local.Config
	// Cloud names the OpenStack cloud, if there is one.
	Cloud string
	// Types holds further resource types.
	Types []*resource.Type

	HeaderTimeout, SampleInterval time.Duration
	Logger                        *slog.Logger
}

func (c Config) withDefaults() Config {
	c.Listen, c.PublicURL = cmp.Or(c.Listen, DefaultListen), strings.TrimSuffix(c.PublicURL, "/")
	c.SessionLifetime = cmp.Or(c.SessionLifetime, access.DefaultSessionLifetime)
	c.MaxSockets = cmp.Or(max(0, c.MaxSockets), DefaultMaxSockets)
	c.HeaderTimeout, c.SampleInterval = cmp.Or(c.HeaderTimeout, headerTimeout), cmp.Or(c.SampleInterval, metrics.DefaultInterval)
	c.Logger, c.Local.Data = cmp.Or(c.Logger, slog.Default()), c.Data
	if c.AllowProcess == nil {
		c.AllowProcess = []string{access.DefaultProject}
	}
	return c
}

func (c Config) validate() error {
	switch {
	case c.Data == "":
		return errors.New("--data: name a folder")
	case (c.TLSCert == "") != (c.TLSKey == ""):
		return errors.New("--tls-cert and --tls-key go together")
	case c.SessionLifetime < 0 || c.MaxDepth < 0 || c.MaxResources < 0:
		return errors.New("--session-lifetime, --max-depth and --max-resources cannot be negative")
	}
	for flag, addresses := range map[string][]string{"public-url": {c.PublicURL}, "notify": {c.Notify}, "allow-fetch": c.AllowFetch} {
		for _, address := range addresses {
			if address == "" && flag != "allow-fetch" {
				continue
			}
			u, err := url.Parse(address)
			if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
				return fmt.Errorf("--%s: %q is not an http or https URL", flag, address)
			}
			if flag == "public-url" && address != u.Scheme+"://"+u.Host {
				return fmt.Errorf("--public-url: give only a scheme and a host, as in %s://%s", u.Scheme, u.Host)
			}
		}
	}
	return nil
}

func (c Config) tlsConfig() (config *tls.Config, err error) {
	if c.TLSCert == "" {
		return config, nil
	}
	pair, err := tls.LoadX509KeyPair(c.TLSCert, c.TLSKey)
	if err != nil {
		return nil, fmt.Errorf("--tls-cert, --tls-key: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}, nil
}

// url is how this machine reaches a server that is bound to an address.
func (c Config) url(bound *net.TCPAddr) string {
	host, _, _ := net.SplitHostPort(c.Listen) // it has been listened on
	if bound.IP.IsUnspecified() {
		host = "127.0.0.1"
	}
	address := url.URL{Scheme: "http", Host: net.JoinHostPort(host, strconv.Itoa(bound.Port))}
	if c.TLSCert != "" {
		address.Scheme = "https"
	}
	return address.String()
}

func (c Config) engineConfig() (engine.Config, error) {
	types, err := local.Types(c.Local)
	if err != nil {
		return engine.Config{}, err
	}
	cloud, err := openstack.Types(c.Cloud)
	if err != nil {
		return engine.Config{}, err
	}
	var global hot.Source
	if c.EnvironmentDir != "" {
		if global, err = check.LoadGlobal(c.EnvironmentDir); err != nil {
			return engine.Config{}, fmt.Errorf("--environment-dir: %w", err)
		}
	}
	return engine.Config{
		Types: slices.Concat(types, cloud, c.Types), AllowProcess: c.AllowProcess, AllowFetch: c.AllowFetch, Global: global,
		Notify: c.Notify, MaxDepth: c.MaxDepth, MaxResources: c.MaxResources, Logger: c.Logger,
	}, nil
}
