// Package engine is what handlers call. It checks and plans templates, and hands commands to each stack's owner.
//
// Errors are a *fault.Error, hot.Problems for a template that is refused, or else the server's own failure.
// Roles are for handlers to check. Values keep their hot.Secret marks: handlers mask or reveal them.
package engine

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"hearth/engine/check"
	"hearth/engine/fault"
	"hearth/engine/hot"
	"hearth/engine/outbound"
	"hearth/engine/resource"
	"hearth/engine/resource/builtin"
	"hearth/engine/resource/group"
	"hearth/engine/resource/heattypes"
	"hearth/engine/resource/rehearsal"
	"hearth/engine/rollout"
	"hearth/engine/store"
	"hearth/engine/tree"
)

// Config is how a server's engine is set up.
type Config struct {
	Store *store.Store
	// Types holds the types beyond those that every engine has (Heat's schemas, the built-in ones and the groups).
	Types []*resource.Type
	// AllowProcess names the projects that may use privileged types.
	AllowProcess []string
	// AllowFetch holds the URL prefixes that templates may be fetched from and webhooks sent to.
	AllowFetch []string
	// Global is the operator's environments (its Global field) and the files that they name.
	Global hot.Source
	// PublicURL is the server's address as clients reach it, without a slash at the end.
	PublicURL string
	// Notify is a webhook for scaling notifications, or empty.
	Notify string
	// MaxDepth and MaxResources are 0 for the defaults.
	MaxDepth, MaxResources int
	Logger                 *slog.Logger
}

// Engine runs all stacks.
type Engine struct {
	config   Config
	catalog  *resource.Catalog
	owners   rollout.Config
	outbound *outbound.Client
	registry
	// unwritable is the error of the last commit, if that failed.
	unwritable atomic.Pointer[error]
	// adopting is held from checking that no stack has some resources until a new one has them.
	adopting sync.Mutex
}

// NewCatalog holds the types that every engine has, and the given ones.
func NewCatalog(more ...[]*resource.Type) *resource.Catalog {
	return resource.NewCatalog(slices.Concat([][]*resource.Type{heattypes.Types(), builtin.Types(), group.Types()}, more)...)
}

// Open loads every stack, and resumes what was under way.
func Open(config Config) (*Engine, error) {
	config.Logger = cmp.Or(config.Logger, slog.Default())
	config.MaxDepth = cmp.Or(config.MaxDepth, check.DefaultMaxDepth)
	config.MaxResources = cmp.Or(config.MaxResources, check.DefaultMaxResources)
	client, err := outbound.New(config.AllowFetch, config.Logger)
	if err != nil {
		return nil, err
	}
	if config.Notify != "" {
		if err := client.Allowed(config.Notify); err != nil {
			return nil, fmt.Errorf("the webhook for notifications: %w", err)
		}
	}
	e := &Engine{config: config, catalog: NewCatalog(config.Types), outbound: client}
	e.owners = rollout.Config{
		Commit: e.commit, Committed: e.committed, Admit: e.admit, Logger: config.Logger,
		MaxResources: config.MaxResources, MaxDepth: config.MaxDepth, SignalURL: config.PublicURL + SignalPath,
	}
	e.init()
	if err := e.load(context.Background()); err != nil {
		return nil, err
	}
	for _, owner := range e.all() {
		owner.Start()
	}
	return e, nil
}

func (e *Engine) load(ctx context.Context) error {
	numbers, err := e.config.Store.Trees(ctx)
	if err != nil {
		return err
	}
	for _, number := range numbers {
		t := tree.New(number, e.catalog)
		lastEvent, err := e.config.Store.Load(ctx, t)
		if err == nil {
			err = e.loadRevisions(ctx, t)
		}
		if err != nil {
			return fmt.Errorf("loading stack number %d: %w", number, err)
		}
		if t.Root().Root.Rehearsal != nil {
			t.Catalog = e.rehearsalCatalog(t.Root().ID)
		}
		rollout.Reserve(t, func(path string, err error) {
			e.config.Logger.Warn("a resource cannot claim what it held", "stack", t.Root().Name, "resource", path, "error", err)
		})
		e.register(rollout.New(&e.owners, t, lastEvent), t)
	}
	return nil
}

func (e *Engine) loadRevisions(ctx context.Context, t *tree.Tree) error {
	for number := range t.RevisionsInUse() {
		revision, err := e.config.Store.Revision(ctx, t.Number, number)
		if err != nil {
			return err
		}
		if revision == nil {
			return fmt.Errorf("revision %d is missing", number)
		}
		bundle, problems := hot.Load(revision.Source)
		if bundle == nil {
			return fmt.Errorf("revision %d: %w", number, problems)
		}
		t.AddRevision(&tree.Loaded{Revision: revision, Bundle: bundle})
	}
	return nil
}

// rehearsalCatalog has a stand-in for each type with outside effects, driven by one stack's settings.
func (e *Engine) rehearsalCatalog(stack string) *resource.Catalog {
	settings := func() tree.Rehearsal {
		if settings, found := e.rehearsals.Load(stack); found {
			return *settings.(*tree.Rehearsal)
		}
		return tree.Rehearsal{}
	}
	return resource.NewCatalog(e.catalog.Types(), rehearsal.Types(e.catalog, settings))
}

// Close stops all work where it is, and leaves the members running. The next Open resumes it.
func (e *Engine) Close() {
	for _, owner := range e.shut() {
		owner.Close()
	}
	e.purging.Wait()
	e.outbound.Close()
}

// Catalog holds every type that the engine knows. Those it cannot run have Unavailable set.
func (e *Engine) Catalog() *resource.Catalog { return e.catalog }

// Health is nil unless the last write to the store failed.
func (e *Engine) Health() error {
	if err := e.unwritable.Load(); err != nil {
		return fault.New(fault.Unavailable, "hearth cannot write to its database: %v", *err)
	}
	return nil
}

func (e *Engine) commit(changes *store.Changes) error {
	err := e.config.Store.Commit(changes)
	if err != nil {
		e.unwritable.Store(&err)
	} else {
		e.unwritable.Store(nil)
	}
	return err
}

// admit refuses a type that this server cannot run, or that the stack's project may not use.
func (e *Engine) admit(root *tree.Root, kind *resource.Type) error {
	switch {
	case kind.Unavailable != "":
		return fmt.Errorf("this server cannot create a %s: %s", kind.Name, kind.Unavailable)
	case kind.Privileged && !slices.Contains(e.config.AllowProcess, root.Project):
		return fault.New(fault.Forbidden, "project %s may not use %s; the server's --allow-process names those that may", root.Project, kind.Name)
	}
	return nil
}

// Fetch gets a text from a URL that the operator allows.
func (e *Engine) Fetch(ctx context.Context, url string) (string, error) {
	text, err := e.outbound.Fetch(ctx, url)
	if err != nil {
		return "", fault.New(fault.Invalid, "%v", err)
	}
	return text, nil
}
