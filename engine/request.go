package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"
	"uuid"

	"hearth/engine/check"
	"hearth/engine/fault"
	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/tree"
)

// Request is a wanted revision of a stack.
type Request struct {
	Project, Actor string
	// Stack is the id of the root stack to update. When it is empty, a stack called Name is created.
	Stack, Name string
	Source      hot.Source
	Options     tree.Options
	// Plan, if set, is the id of the plan that this request must still come to (else fault.StalePlan).
	Plan string
	// Base, if set, is the revision that the caller started from (else fault.StalePlan).
	Base int
	// Renew replaces a group's members, or some, with no change of definition. Leave its Before at 0.
	Renew *tree.Renew
	// Force overrides votes against a smaller size.
	Force bool
	// Rehearsal makes a new stack a rehearsal, or changes the settings of one.
	Rehearsal *tree.Rehearsal
	// Adopt is what Export gave, for a create that takes over those resources.
	Adopt *hot.Map
}

// Given is what a user gave for a revision, without the files that the server added: the start of a PATCH,
// of the editor's text, of a retry and of going back.
func Given(revision *tree.Revision) hot.Source {
	source := revision.Source
	source.Global, source.Files = nil, maps.Clone(source.Files)
	for _, name := range revision.Fetched {
		delete(source.Files, name)
	}
	return source
}

// target is the stack that a request is about: one that exists, or the record of one to create.
type target struct {
	Stack

	isNew   bool
	catalog *resource.Catalog
}

var validName = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9_.-]{0,254}$`)

func (e *Engine) targetOf(r Request) (target, error) {
	if r.Stack != "" {
		s, err := e.Find(r.Project, r.Stack)
		switch {
		case err != nil:
			return target{}, err
		case s.Root == nil:
			return target{}, fault.New(fault.Invalid, "%s is a nested stack; update its root stack", s.Name).Named("NotSupported")
		case r.Rehearsal != nil && s.Root.Rehearsal == nil:
			return target{}, fault.New(fault.Invalid, "stack %s is real, and cannot become a rehearsal", s.Name)
		}
		return target{Stack: s, catalog: s.Tree.Catalog}, nil
	}
	secret := make([]byte, 32)
	rand.Read(secret)
	t := target{isNew: true, catalog: e.catalog}
	t.Stack.Stack = &tree.Stack{
		ID: uuid.New().String(), Name: r.Name, Created: time.Now(),
		Root: &tree.Root{Project: r.Project, Owner: r.Actor, Secret: secret, Rehearsal: r.Rehearsal},
	}
	if r.Rehearsal != nil {
		t.catalog = e.rehearsalCatalog(t.ID)
	}
	return t, nil
}

// checking says how strictly a source is checked.
type checking struct {
	// partial takes parameters with no value as unknown; fetch gets the templates that are named by URL.
	partial, fetch bool
	// admit refuses the types that cannot be run; lookUp asks the types about what their properties name.
	admit, lookUp bool
}

// mostFetched bounds the templates fetched for one request.
const mostFetched = 100

// examine parses and checks a request's source. The revision is nil when the template cannot be parsed.
func (e *Engine) examine(ctx context.Context, r Request, of target, how checking) (*tree.Loaded, hot.Problems, error) {
	revision := &tree.Revision{Source: r.Source, Options: r.Options, Adopt: r.Adopt}
	revision.Source.Global, revision.Source.Files = e.config.Global.Global, maps.Clone(r.Source.Files)
	for name, text := range e.config.Global.Files {
		addFile(revision, name, text)
	}
	var forbidden error
	options := check.Options{
		Catalog: of.catalog, StackName: of.Name, StackID: of.ID, Project: r.Project, Timeout: r.Options.Timeout(),
		MaxDepth: e.config.MaxDepth, MaxResources: e.config.MaxResources, Partial: how.partial, Now: time.Now(),
	}
	if how.admit {
		options.Admit = func(kind *resource.Type) error {
			err := e.admit(of.Root, kind)
			if _, isFault := errors.AsType[*fault.Error](err); isFault {
				forbidden = err
			}
			return err
		}
	}
	if how.lookUp {
		e.addLookUps(ctx, &options, of)
	}
	for {
		bundle, problems := hot.Load(revision.Source)
		if bundle == nil {
			return nil, problems, nil
		}
		report := check.Bundle(bundle, options)
		if how.fetch {
			if more, err := e.fetchMissing(ctx, revision, report.Missing); err != nil {
				return nil, nil, err
			} else if more {
				continue
			}
		}
		slices.Sort(revision.Fetched)
		return &tree.Loaded{Revision: revision, Bundle: bundle}, slices.Concat(problems, report.Problems).Sorted(), forbidden
	}
}

// addLookUps has a check ask the types that the stack may use about what its values name, once for each name.
func (e *Engine) addLookUps(ctx context.Context, options *check.Options, of target) {
	memo := new(resource.Memo)
	options.Visit = func(s resource.Spec) error {
		if s.Kind.Prepare != nil && e.admit(of.Root, s.Kind) == nil {
			return s.Kind.Prepare(ctx, s, memo)
		}
		return nil
	}
	options.Lookup = func(l hot.Lookup) error {
		for _, kind := range of.catalog.Types() {
			if kind.Exists == nil || e.admit(of.Root, kind) != nil {
				continue
			}
			if err := kind.Exists(ctx, l.Constraint, l.Value, memo); err != nil && l.Secret {
				return fmt.Errorf("its value does not pass the constraint %s", l.Constraint)
			} else if err != nil {
				return err
			}
		}
		return nil
	}
}

func addFile(revision *tree.Revision, name, text string) {
	if revision.Source.Files == nil {
		revision.Source.Files = map[string]string{}
	}
	revision.Source.Files[name], revision.Fetched = text, append(revision.Fetched, name)
}

var webAddress = regexp.MustCompile(`^(?i)https?://`)

func (e *Engine) fetchMissing(ctx context.Context, revision *tree.Revision, missing []string) (fetched bool, err error) {
	for _, name := range missing {
		if _, has := revision.Source.Files[name]; has || !webAddress.MatchString(name) {
			continue
		}
		if len(revision.Fetched)-len(e.config.Global.Files) >= mostFetched {
			return false, fault.New(fault.Invalid, "the stack names more than the limit of %d templates to fetch", mostFetched)
		}
		text, err := e.Fetch(ctx, name)
		if err != nil {
			return false, err
		}
		addFile(revision, name, text)
		fetched = true
	}
	return fetched, nil
}

// Check validates a request's source, fetching nothing, with parameters that have no value taken as unknown.
// The bundle is nil when the template cannot be parsed.
func (e *Engine) Check(ctx context.Context, r Request) (*hot.Bundle, hot.Problems) {
	of, err := e.targetOf(r)
	if err != nil {
		return nil, hot.Problems{{Message: err.Error()}}
	}
	loaded, problems, _ := e.examine(ctx, r, of, checking{partial: true, admit: true}) // a forbidden type is a problem too
	return cmp.Or(loaded, &tree.Loaded{}).Bundle, problems
}

// Validate is Check for Heat's validate call: it fetches, and admits the types that this server cannot run.
func (e *Engine) Validate(ctx context.Context, r Request) (*hot.Bundle, error) {
	of, err := e.targetOf(r)
	if err != nil {
		return nil, err
	}
	loaded, problems, err := e.examine(ctx, r, of, checking{partial: true, fetch: true})
	if err = cmp.Or(err, problems.Err()); err != nil {
		return nil, err
	}
	return loaded.Bundle, nil
}
