package openstack

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/schema"
)

// job is one step on one resource.
type job struct {
	*cloud
	*resource.Instance
	schema schema.Properties
	// want and had are the properties now and before an update, without their secret marks.
	want, had *hot.Map
}

// action is a step as this package writes it.
type action func(ctx context.Context, j *job) error

// errElsewhere keeps a server that was started on the wrong account from taking its resources for deleted.
var errElsewhere = errors.New("it was made in another cloud project or region than the one that --os-cloud now names")

func (c *cloud) step(properties schema.Properties, act action) resource.Step {
	if act == nil {
		return nil
	}
	return func(ctx context.Context, in *resource.Instance) error {
		j := &job{c, in, properties, revealed(in.Properties), revealed(in.Previous)}
		return redact(act(ctx, j), in.Properties, in.Previous)
	}
}

// atHome runs act once the account is known to be the one that the resource was made in.
func atHome(act action) action {
	if act == nil {
		return nil
	}
	return func(ctx context.Context, j *job) error {
		var signedIn session
		err := retry(ctx, request{}, func() (err error) {
			signedIn, err = j.session(ctx)
			return err
		})
		if err != nil {
			return err
		}
		if home := text(j.Data, "home"); home != "" && home != signedIn.home {
			return errElsewhere
		}
		j.note("home", signedIn.home)
		return act(ctx, j)
	}
}

// note keeps a value with the resource, or drops it if it is nil.
func (j *job) note(key string, value any) {
	if j.Data = j.Data.Without(key); value != nil {
		j.Data.Set(key, value)
	}
}

func (j *job) save() error { return j.Host.Save(j.Instance) }

// resolved gives some of the properties, with ids in the place of names.
func (j *job) resolved(ctx context.Context, keys ...string) (*hot.Map, error) {
	values := hot.NewMap()
	for _, key := range keys {
		values.Set(key, j.want.Get(key))
	}
	return j.ids(ctx).resolve(j.schema, values, "")
}

// changing runs an update on the properties that differ. If it fails, it notes whether the object, which is in k, has broken.
func (j *job) changing(ctx context.Context, k collection, update func(changed []string) error) error {
	err := update(slices.DeleteFunc(j.want.Merge(j.had).Keys(), func(key string) bool { return same(j.want, j.had, key) }))
	if err != nil {
		found, probe := j.send(ctx, k.request(http.MethodGet, nil, j.ID))
		if gone(probe) || state(child(found, k.one)) == "ERROR" {
			j.note("broken", true)
		}
	}
	return err
}

// suffix is the part of the token that names carry.
func (j *job) suffix() string { return j.Token[max(0, len(j.Token)-12):] }

// physicalName is the name property, or else Heat's stack-resource-suffix, short enough for a host name.
func (j *job) physicalName() string {
	if name := text(j.want, "name"); name != "" {
		return name
	}
	stem := []rune(j.StackName + "-" + j.Name)
	if len(stem) > 50 {
		stem = slices.Concat(stem[:20], []rune("-"), stem[len(stem)-29:])
	}
	return string(stem) + "-" + j.suffix()
}

// redacted is an error whose text had secrets in it.
type redacted string

func (r redacted) Error() string { return string(r) }

// redact masks the secret values of the properties in an error, since the cloud's messages quote what they refuse.
func redact(err error, properties ...*hot.Map) error {
	if err == nil {
		return nil
	}
	message := err.Error()
	for _, values := range properties {
		for _, secret := range secrets(values, false) {
			for _, form := range []string{base64.StdEncoding.EncodeToString([]byte(secret)), secret} {
				message = strings.ReplaceAll(message, form, hot.Masked)
			}
		}
	}
	if message == err.Error() {
		return err
	}
	return redacted(message)
}

func secrets(v any, hidden bool) (found []string) {
	switch v := v.(type) {
	case hot.Secret:
		return secrets(v.Value, true)
	case *hot.Map:
		for _, item := range v.All() {
			found = append(found, secrets(item, hidden)...)
		}
	case []any:
		for _, item := range v {
			found = append(found, secrets(item, hidden)...)
		}
	case string:
		if hidden && v != "" {
			// Python quotes a value with its line breaks escaped, so each line is masked on its own too.
			found = append([]string{v}, slices.DeleteFunc(strings.Split(v, "\n"), func(line string) bool { return len(line) < 4 })...)
		}
	case int64:
		if hidden {
			found = []string{fmt.Sprint(v)}
		}
	}
	return found
}
