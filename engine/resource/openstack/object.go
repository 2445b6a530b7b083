package openstack

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"hearth/engine/hot"
	"hearth/engine/resource/schema"
)

// object gives the steps of a type that is one Neutron or Octavia object, whose fields are its properties.
// The token is in a Neutron object's description, and in an Octavia object's tags.
type object struct {
	collection
	// within gives the collection, where that depends on the properties.
	within func(ctx context.Context, j *job) (collection, error)
	// fields names the field of each property where the two differ. "" keeps a property out of the body.
	fields map[string]string
	// shape adjusts the body of a create, or of an update, which holds only what changed.
	shape func(ctx context.Context, j *job, body *hot.Map) (*hot.Map, error)
	// finish does what the body cannot.
	finish func(ctx context.Context, j *job, changed []string) error
	// more adds the attributes that are not fields.
	more func(ctx context.Context, j *job, found *hot.Map) (*hot.Map, error)
}

func (o object) steps() steps {
	return steps{create: o.at(object.create), update: o.at(object.update), delete: o.at(object.delete), refresh: o.at(object.refresh)}
}

func (o object) at(act func(object, context.Context, *job) error) action {
	return func(ctx context.Context, j *job) (err error) {
		placed := o
		if o.within != nil {
			if placed.collection, err = o.within(ctx, j); err != nil {
				return err
			}
		}
		return act(placed, ctx, j)
	}
}

func (o object) intent(j *job) intent {
	return intent{
		name:    o.one,
		find:    func(ctx context.Context) ([]*hot.Map, error) { return j.marked(ctx, o.collection, o.filter(j)...) },
		discard: func(ctx context.Context, id string) error { return o.discard(ctx, j, id) },
	}
}

func (o object) filter(j *job) []string {
	if o.service == octavia {
		return []string{"tags", j.mark()}
	}
	return []string{"description", j.description(cmp.Or(text(child(j.want, "value_specs"), "description"), text(j.want, "description")))}
}

// description puts the mark at the end of a description, which Neutron limits to 255 characters.
func (j *job) description(words string) string {
	runes := []rune(words)
	return strings.TrimSpace(string(runes[:min(len(runes), 254-len(j.mark()))]) + " " + j.mark())
}

// marked lists the objects that carry the resource's token. It does not rely on the filter, which a cloud may ignore.
func (j *job) marked(ctx context.Context, k collection, filter ...string) ([]*hot.Map, error) {
	listed, err := j.list(ctx, k, filter...)
	return where(listed, func(found *hot.Map) bool {
		return slices.Contains(texts(found, "tags"), j.mark()) || strings.HasSuffix(text(found, "description"), j.mark())
	}), err
}

func (o object) create(ctx context.Context, j *job) error {
	if j.ID == "" {
		body, err := o.body(ctx, j, j.want.Merge(hot.NewMap("name", nil, "description", nil, "tags", nil)).Keys())
		if err != nil {
			return err
		}
		i := o.intent(j)
		i.send = func(ctx context.Context) (*hot.Map, error) { return j.post(ctx, o.collection, body) }
		if err := j.ensureMain(ctx, i); err != nil {
			return err
		}
	}
	return o.complete(ctx, j, pick(j.want, j.want.Keys()...).Keys())
}

func (o object) update(ctx context.Context, j *job) error {
	return j.changing(ctx, o.collection, func(changed []string) error {
		body, err := o.body(ctx, j, changed)
		if err != nil {
			return err
		}
		if body.Len() > 0 {
			if err := j.put(ctx, o.collection, j.ID, body); err != nil {
				return err
			}
		}
		return o.complete(ctx, j, changed)
	})
}

// body turns properties into fields.
func (o object) body(ctx context.Context, j *job, keys []string) (*hot.Map, error) {
	values, err := j.resolved(ctx, keys...)
	if err != nil {
		return nil, err
	}
	body := hot.NewMap()
	for key, value := range values.Without("value_specs", "tags").All() {
		property, declared := j.schema[key]
		field, renamed := o.fields[key]
		switch {
		case !declared || property.Unsupported || renamed && field == "":
		case key == "name":
			body.Set(key, j.physicalName())
		case given(value):
			body.Set(cmp.Or(field, key), value)
		case j.ID != "":
			body.Set(cmp.Or(field, key), cleared(property, value))
		}
	}
	body = body.Merge(child(values, "value_specs"))
	switch {
	case o.service == octavia && values.Has("tags"):
		body.Set("tags", append(texts(values, "tags"), j.mark()))
	case o.service == neutron && (values.Has("description") || body.Has("description")):
		body.Set("description", j.description(text(body, "description")))
	}
	if o.shape != nil {
		return o.shape(ctx, j, body)
	}
	return body, nil
}

// cleared is the field for a property that an update has emptied or removed.
func cleared(property schema.Property, value any) any {
	switch {
	case property.Kind == schema.List:
		return []any{}
	case property.Kind == schema.Boolean:
		return true // port security, which is on unless it is turned off
	case value == "" && property.Default == "":
		return ""
	}
	return nil
}

func (o object) complete(ctx context.Context, j *job, changed []string) error {
	if o.service == neutron && slices.Contains(changed, "tags") {
		tags := hot.NewMap("tags", texts(j.want, "tags"))
		if err := j.do(ctx, o.request(http.MethodPut, tags, j.ID, "tags")); err != nil {
			return err
		}
	}
	if o.finish != nil {
		if err := o.finish(ctx, j, changed); err != nil {
			return err
		}
	}
	return o.refresh(ctx, j)
}

// refresh waits until the object is at rest, and reads its attributes.
func (o object) refresh(ctx context.Context, j *job) error {
	var found *hot.Map
	err := until(ctx, 0, func() (_ bool, err error) {
		found, err = j.get(ctx, o.collection, j.ID)
		return !strings.HasPrefix(state(found), "PENDING_") && state(found) != "BUILD", err
	})
	if err != nil {
		return err
	}
	if state(found) == "ERROR" {
		return fmt.Errorf("%s reports that the %s is in ERROR", o.service.name, o.noun())
	}
	attributes := found
	if o.more != nil {
		more, err := o.more(ctx, j, found)
		if err != nil {
			return err
		}
		attributes = found.Merge(more)
	}
	j.Attributes = attributes.With("show", found)
	return nil
}

func state(found *hot.Map) string {
	return cmp.Or(text(found, "provisioning_status"), text(found, "status"))
}

func (o object) delete(ctx context.Context, j *job) error {
	i := o.intent(j)
	return j.discardAll(ctx, i, i.discard)
}

func (o object) discard(ctx context.Context, j *job, id string) error {
	if o.service != octavia {
		return j.remove(ctx, o.collection, id)
	}
	// Octavia can accept a second delete just as it finishes the first, and then leaves the load balancer
	// locked for good. So a delete is sent only after a look has shown that none is under way.
	sends, accepted := 0, false
	return until(ctx, 0, func() (bool, error) {
		found, err := j.get(ctx, o.collection, id)
		switch {
		case err != nil || state(found) == "DELETED":
			return true, unlessGone(err)
		case accepted && state(found) == "ERROR":
			return true, fmt.Errorf("the %s went to ERROR as Octavia deleted it", o.noun())
		case accepted || state(found) == "PENDING_DELETE":
			accepted = true
			return false, nil
		}
		r := o.request(http.MethodDelete, nil, id)
		r.single = true
		err = j.do(ctx, r)
		if sends++; unsure(err) && sends < maxSends {
			return false, nil
		}
		accepted = true
		return false, unlessGone(err)
	})
}
