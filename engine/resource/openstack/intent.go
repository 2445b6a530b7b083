package openstack

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"hearth/engine/hot"
)

const (
	// landingTime is how long a request whose reply was lost gets to show its effect, before it counts as not received.
	landingTime = 30 * time.Second
	maxSends    = 4
)

// What is noted about a request that creates something. OpenStack has no idempotency keys, so this stands in for them.
const (
	sent   = "sent"   // it may have arrived, and its outcome is not known
	resent = "resent" // an earlier one seemed lost, and could yet leave a duplicate
)

// intent is the making of one object in the cloud, exactly once.
type intent struct {
	// name tells apart the objects that one resource makes.
	name string
	// find lists what the request made, by the token that it carries.
	find func(context.Context) ([]*hot.Map, error)
	send func(context.Context) (*hot.Map, error)
	// discard deletes a duplicate. It is nil where the cloud allows none.
	discard func(ctx context.Context, id string) error
}

func (i intent) key(state string) string { return state + ":" + i.name }

// mark is the token as tags and descriptions carry it. An adopted server keeps the one that it was made with.
func (j *job) mark() string {
	if mark := text(j.Data, "mark"); mark != "" {
		return mark
	}
	return markPrefix + j.Token
}

const markPrefix = "hearth-"

func isMark(tag string) bool {
	token, ok := strings.CutPrefix(tag, markPrefix)
	return ok && isUUID(token)
}

// ensure makes the object, or finds the one that an earlier attempt made. The note that a request is about
// to leave is committed first, and is dropped only by the commit that holds its outcome.
func (j *job) ensure(ctx context.Context, i intent) (*hot.Map, error) {
	var lost error
	for range maxSends {
		if j.Data.Has(i.key(sent)) {
			found, err := j.landed(ctx, i)
			if err != nil {
				return nil, err
			}
			if len(found) > 0 {
				return found[0], j.settle(ctx, i, found[0])
			}
			j.note(i.key(resent), true)
		}
		j.note(i.key(sent), true)
		if err := j.save(); err != nil {
			return nil, err
		}
		made, err := i.send(ctx)
		switch {
		case err == nil:
			return made, j.settle(ctx, i, made)
		case !unsure(err):
			j.note(i.key(sent), nil)
			return nil, err
		}
		lost = err
	}
	return nil, lost
}

// landed looks for the effect of a request with an unknown outcome. The cloud may still be at work on it.
func (j *job) landed(ctx context.Context, i intent) (found []*hot.Map, err error) {
	err = until(ctx, landingTime, func() (bool, error) {
		found, err = i.find(ctx)
		return len(found) > 0, err
	})
	if errors.Is(err, errWaited) {
		err = nil
	}
	return found, err
}

func (j *job) settle(ctx context.Context, i intent, kept *hot.Map) error {
	if j.Data.Has(i.key(resent)) && i.discard != nil {
		found, err := i.find(ctx)
		if err != nil {
			return err
		}
		for _, id := range idsOf(found) {
			if id == idOf(kept) {
				continue
			}
			if err := i.discard(ctx, id); err != nil {
				return err
			}
		}
	}
	j.note(i.key(sent), nil)
	return nil
}

// ensureMain is ensure for the object that gives the resource its id.
func (j *job) ensureMain(ctx context.Context, i intent) error {
	if j.ID != "" {
		return nil
	}
	made, err := j.ensure(ctx, i)
	if err != nil {
		return err
	}
	j.ID = idOf(made)
	return j.save()
}

// ensureUnmarked is ensureMain for an object that cannot carry a token, and is known by its name or its place.
// It is this resource's only if it was absent before the request left.
func (j *job) ensureUnmarked(ctx context.Context, what string, i intent) error {
	if !j.begun() {
		found, err := i.find(ctx)
		if err != nil {
			return err
		}
		if len(found) > 0 {
			return fmt.Errorf("%s exists already, and this resource did not make it", what)
		}
	}
	return j.ensureMain(ctx, i)
}

// begun reports whether anything of the resource may exist in the cloud.
func (j *job) begun() bool {
	return j.ID != "" || slices.ContainsFunc(j.Data.Keys(), func(key string) bool {
		return strings.HasPrefix(key, sent+":") || strings.HasPrefix(key, resent+":")
	})
}

// begunOrWired is begun, counting the ports that a server makes before itself.
func (j *job) begunOrWired() bool { return j.begun() || j.Data.Has("own ports") }

// owned lists the ids that a delete must remove: the resource's own, and what requests with lost replies made.
func (j *job) owned(ctx context.Context, i intent) (ids []string, err error) {
	var found []*hot.Map
	switch {
	case j.Data.Has(i.key(sent)):
		found, err = j.landed(ctx, i)
	case j.Data.Has(i.key(resent)):
		found, err = i.find(ctx)
	}
	if ids = idsOf(found); j.ID != "" && !slices.Contains(ids, j.ID) {
		ids = append(ids, j.ID)
	}
	return ids, unlessGone(err)
}

// discardAll deletes all that the resource owns.
func (j *job) discardAll(ctx context.Context, i intent, discard func(ctx context.Context, id string) error) error {
	ids, err := j.owned(ctx, i)
	for _, id := range ids {
		err = errors.Join(err, discard(ctx, id))
	}
	return err
}
