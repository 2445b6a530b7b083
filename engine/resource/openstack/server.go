package openstack

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource/builtin"
	"hearth/engine/resource/schema"
)

var server = kind{
	name:        "OS::Nova::Server",
	doc:         "A Nova server.",
	lookups:     map[string]string{"security_groups": "neutron.security_group", "networks.subnet": "neutron.subnet"},
	unsupported: []string{"admin_user", "block_device_mapping", "deployment_swift_data", "personality", "reservation_id", "software_config_transport"},
	refuse:      refuseServer,
	replaces:    replacesServer,
	holds:       holdsPorts,
	steps:       serverSteps,
}

var serverSteps = steps{
	create: createServer, update: updateServer, delete: deleteServer, refresh: checkServer, adopt: adoptServer,
	suspend: suspendServer, resume: resumeServer, watch: watchServer,
	release: releasePorts, reclaim: reclaimPorts,
}

func refuseServer(properties *hot.Map) error {
	if first(properties, "image", "block_device_mapping_v2") == nil {
		return schema.Bad("image", "give an image, or a disk to boot from in block_device_mapping_v2")
	}
	return cmp.Or(refuseNetworks(properties), refuseDisks(properties))
}

// replacesServer applies the policies that turn a change in place into a replacement.
func replacesServer(old, next *hot.Map) bool {
	return slices.ContainsFunc([]string{"flavor", "image", "user_data"}, func(key string) bool {
		return !same(old, next, key) && next.Get(key+"_update_policy") == "REPLACE"
	})
}

func serverIntent(j *job) intent {
	return intent{
		name:    servers.one,
		find:    func(ctx context.Context) ([]*hot.Map, error) { return j.marked(ctx, serverDetails, "tags", j.mark()) },
		discard: j.destroy,
	}
}

// createServer lets go of its ports and fixed addresses if it fails, so that the server it was to replace can have them back.
func createServer(ctx context.Context, j *job) error {
	err := boot(ctx, j)
	if err != nil && ctx.Err() == nil && j.begunOrWired() && holdsPorts(j.want, j.want) {
		return errors.Join(err, releasePorts(ctx, j))
	}
	return err
}

func boot(ctx context.Context, j *job) error {
	if j.ID == "" {
		body, err := bootRequest(ctx, j)
		if err != nil {
			return err
		}
		i := serverIntent(j)
		i.send = func(ctx context.Context) (*hot.Map, error) {
			answer, err := j.call(ctx, servers.request(http.MethodPost, body))
			return child(answer, servers.one), err
		}
		if err := j.ensureMain(ctx, i); err != nil {
			return err
		}
	}
	found, err := j.settled(ctx)
	if err != nil {
		return err
	}
	if err := expect(found, "ACTIVE"); err != nil {
		return err
	}
	if err := j.associate(ctx); err != nil {
		return err
	}
	return j.describe(ctx, found)
}

func bootRequest(ctx context.Context, j *job) (*hot.Map, error) {
	values, err := j.resolved(ctx, j.want.Keys()...)
	if err != nil {
		return nil, err
	}
	userData, err := j.userData()
	if err != nil {
		return nil, err
	}
	fields := compact(
		"name", j.physicalName(), "imageRef", values.Get("image"), "flavorRef", values.Get("flavor"),
		"key_name", values.Get("key_name"), "availability_zone", values.Get("availability_zone"),
		"adminPass", values.Get("admin_pass"), "config_drive", values.Get("config_drive"), "OS-DCF:diskConfig", values.Get("diskConfig"),
		"user_data", userData, "metadata", j.metadata(), "tags", j.tags(),
		"block_device_mapping_v2", each(children(values, "block_device_mapping_v2"), disk),
	)
	nics, err := j.nics(ctx, values)
	if err != nil {
		return nil, err
	}
	return compact(servers.one, fields.Merge(nics), "os:scheduler_hints", values.Get("scheduler_hints")), nil
}

// userData is the property in base64. The id of a software config of this stack stands for its text.
func (j *job) userData() (string, error) {
	value, err := builtin.ConfigText(j.Host.Find, text(j.want, "user_data"))
	if err != nil {
		return "", fmt.Errorf("user_data: %w", err)
	}
	data, _ := hot.Reveal(value).(string)
	encoded := base64.StdEncoding.EncodeToString([]byte(data))
	if len(encoded) > 65535 { // Nova's own refusal quotes all of it
		return "", fmt.Errorf("user_data is %d bytes in base64, and Nova takes 65535", len(encoded))
	}
	return encoded, nil
}

// metadata writes the values that are not text as JSON.
func (j *job) metadata() *hot.Map {
	out := hot.NewMap()
	for key, value := range child(j.want, "metadata").All() {
		if _, ok := value.(string); !ok {
			value = string(hot.JSON(value))
		}
		out.Set(key, value)
	}
	return out
}

func (j *job) tags() []string { return append(texts(j.want, "tags"), j.mark()) }

// atRest reports whether Nova has no work in hand for a server.
func atRest(found *hot.Map) bool {
	return state(found) == "ERROR" || state(found) != "BUILD" && state(found) != "UNKNOWN" && found.Get("OS-EXT-STS:task_state") == nil
}

// settled waits until the server is at rest, or deleted.
func (j *job) settled(ctx context.Context) (*hot.Map, error) {
	return j.await(ctx, true, atRest)
}

// await waits on the poller. A list can show a server in ERROR without its fault, so that is asked for by itself.
func (j *job) await(ctx context.Context, urgent bool, reached func(*hot.Map) bool) (*hot.Map, error) {
	found, err := j.servers.await(ctx, j.ID, urgent, reached)
	if state(found) == "ERROR" && !found.Has("fault") {
		_ = until(ctx, faultPatience, func() (bool, error) { // the server has failed, whatever comes of this
			again, err := j.get(ctx, servers, j.ID)
			found = found.Merge(pick(again, "fault"))
			return found.Has("fault"), err
		})
	}
	return found, err
}

// faultPatience covers the gap between Nova's marking a server as failed and its recording why.
const faultPatience = 3 * time.Second

// current is settled for a server that is likely to be at rest already.
func (j *job) current(ctx context.Context) (*hot.Map, error) {
	found, err := j.get(ctx, servers, j.ID)
	switch {
	case missing(err):
		return deleted, nil
	case err != nil || atRest(found):
		return found, err
	}
	return j.settled(ctx)
}

// expect gives the reason why a server is in none of the states.
func expect(found *hot.Map, states ...string) error {
	switch {
	case slices.Contains(states, state(found)):
		return nil
	case isDeleted(found):
		return errors.New("the server was deleted from the cloud")
	case state(found) == "ERROR":
		return fmt.Errorf("the server is in ERROR: %s", cmp.Or(text(child(found, "fault"), "message"), "Nova gives no reason"))
	}
	return fmt.Errorf("the server is %s, not %s", state(found), states[0])
}

func checkServer(ctx context.Context, j *job) error {
	found, err := j.current(ctx)
	if err != nil {
		return err
	}
	if err := expect(found, "ACTIVE"); err != nil {
		return err
	}
	return j.describe(ctx, found)
}

// watchServer leaves a stopped or paused server alone: healing would destroy a disk that someone meant to keep.
func watchServer(ctx context.Context, j *job) error {
	found, err := j.await(ctx, false, func(found *hot.Map) bool { return state(found) == "ERROR" })
	if err != nil {
		return err
	}
	return expect(found, "ACTIVE")
}

func deleteServer(ctx context.Context, j *job) error {
	if err := j.discardAll(ctx, serverIntent(j), j.destroy); err != nil {
		return err
	}
	return j.deleteOwnPorts(ctx, nil)
}

// destroy deletes a server and waits until it has gone, and with that has let go of its ports.
func (j *job) destroy(ctx context.Context, id string) error {
	if err := j.do(ctx, servers.request(http.MethodDelete, nil, id)); err != nil {
		return unlessGone(err)
	}
	found, err := j.servers.await(ctx, id, true, func(found *hot.Map) bool {
		return state(found) == "ERROR" && found.Get("OS-EXT-STS:task_state") == nil
	})
	if err != nil || found == deleted || state(found) == "SOFT_DELETED" {
		return err
	}
	// Between its last task and its removal, a server is still listed.
	err = until(ctx, errorPatience, func() (bool, error) {
		_, err := j.get(ctx, servers, id)
		return gone(err), unlessGone(err)
	})
	if errors.Is(err, errWaited) {
		return expect(found, "DELETED")
	}
	return err
}
