package openstack

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"hearth/engine/hot"
)

// serverChanges lists what changes a server in place, in the order that Heat applies it.
var serverChanges = []struct {
	property string
	apply    action
}{
	{"metadata", func(ctx context.Context, j *job) error { return j.setPart(ctx, "metadata", j.metadata()) }},
	{"tags", func(ctx context.Context, j *job) error { return j.setPart(ctx, "tags", j.tags()) }},
	{"name", func(ctx context.Context, j *job) error {
		return j.put(ctx, servers, j.ID, hot.NewMap("name", j.physicalName()))
	}},
	{"networks", reconnect},
	{"flavor", resize},
	{"image", rebuild},
	{"user_data", rebuildUserData},
	{"admin_pass", changePassword},
}

func updateServer(ctx context.Context, j *job) error {
	return j.changing(ctx, servers, func(changed []string) error {
		if _, err := j.confirmed(ctx); err != nil {
			return err
		}
		for _, change := range serverChanges {
			if slices.Contains(changed, change.property) {
				if err := change.apply(ctx, j); err != nil {
					return err
				}
			}
		}
		found, err := j.current(ctx)
		if err != nil {
			return err
		}
		if err := expect(found, "ACTIVE", "SHUTOFF"); err != nil {
			return err
		}
		return j.describe(ctx, found)
	})
}

func (j *job) setPart(ctx context.Context, part string, value any) error {
	return j.do(ctx, servers.request(http.MethodPut, hot.NewMap(part, value), j.ID, part))
}

func (j *job) action(verb string, arguments any) request {
	return servers.request(http.MethodPost, hot.NewMap(verb, arguments), j.ID, "action")
}

// confirmed gives the server at rest, and first confirms a resize that waits for it.
func (j *job) confirmed(ctx context.Context) (*hot.Map, error) {
	found, err := j.current(ctx)
	if err != nil || state(found) != "VERIFY_RESIZE" {
		return found, err
	}
	r := j.action("confirmResize", nil)
	r.single = false
	// A refusal means that an earlier request, or Nova's own timer, is confirming it.
	if err := j.do(ctx, r); err != nil && !answered(err, http.StatusBadRequest, http.StatusConflict) {
		return nil, err
	}
	return j.await(ctx, true, func(found *hot.Map) bool { return atRest(found) && state(found) != "VERIFY_RESIZE" })
}

// drive sends an action unless the server is as done wants it, and waits for the outcome. With no done,
// an accepted action is enough. After a lost reply it looks at the server again.
func (j *job) drive(ctx context.Context, r request, done func(found *hot.Map) bool) error {
	var refusal error
	accepted := false
	for range maxSends + 1 {
		found, err := j.confirmed(ctx)
		switch {
		case err != nil:
			return err
		case isDeleted(found), accepted && state(found) == "ERROR":
			return expect(found, "ACTIVE")
		case done == nil && accepted, done != nil && state(found) != "ERROR" && done(found):
			return nil
		case accepted:
			return fmt.Errorf("the server's %s did not take effect: %s", r.body.Keys()[0], j.lastComplaint(ctx))
		}
		refusal = j.do(ctx, r)
		if accepted = refusal == nil; !accepted && !unsure(refusal) && !answered(refusal, http.StatusConflict) {
			return refusal
		}
		if _, err := j.settled(ctx); err != nil {
			return err
		}
	}
	return cmp.Or(refusal, errWaited)
}

// lastComplaint is why the server's last action failed, where that left the server as it was.
func (j *job) lastComplaint(ctx context.Context) string {
	answer, _ := j.call(ctx, servers.request(http.MethodGet, nil, j.ID, "os-instance-actions")) // the reason is an extra
	message, _ := hot.Select(answer, []any{"instanceActions", int64(0), "message"}).(string)
	if message == "" || message == "Error" {
		return "Nova gives no reason; no host may have room for it"
	}
	return message
}

func resize(ctx context.Context, j *job) error {
	flavor, err := j.findShared(ctx, flavors, text(j.want, "flavor"))
	if err != nil {
		return err
	}
	return j.drive(ctx, j.action("resize", hot.NewMap("flavorRef", idOf(flavor))), func(found *hot.Map) bool {
		return text(child(found, "flavor"), "original_name") == text(flavor, "name")
	})
}

func rebuild(ctx context.Context, j *job) error {
	values, err := j.resolved(ctx, "image")
	if err != nil {
		return err
	}
	return j.drive(ctx, j.action("rebuild", j.rebuildFields(values.Get("image"))), func(found *hot.Map) bool {
		return idOf(child(found, "image")) == text(values, "image")
	})
}

func (j *job) rebuildFields(image any) *hot.Map {
	return compact("imageRef", image, "adminPass", j.want.Get("admin_pass"),
		"preserve_ephemeral", j.want.Get("image_update_policy") == "REBUILD_PRESERVE_EPHEMERAL")
}

func rebuildUserData(ctx context.Context, j *job) error {
	if j.want.Get("user_data_update_policy") != "REBUILD" {
		return nil
	}
	data, err := j.userData()
	if err != nil {
		return err
	}
	found, err := j.get(ctx, servers, j.ID)
	if err != nil {
		return err
	}
	r := j.action("rebuild", j.rebuildFields(idOf(child(found, "image"))).With("user_data", orNil(data)))
	r.version = "2.57"
	return j.drive(ctx, r, nil)
}

func changePassword(ctx context.Context, j *job) error {
	if !given(j.want.Get("admin_pass")) || !same(j.want, j.had, "image") { // a rebuild has set it
		return nil
	}
	return j.drive(ctx, j.action("changePassword", hot.NewMap("adminPass", j.want.Get("admin_pass"))), nil)
}

func suspendServer(ctx context.Context, j *job) error {
	return j.drive(ctx, j.action("suspend", nil), func(found *hot.Map) bool { return state(found) == "SUSPENDED" })
}

func resumeServer(ctx context.Context, j *job) error {
	return j.drive(ctx, j.action("resume", nil), func(found *hot.Map) bool { return state(found) == "ACTIVE" })
}
