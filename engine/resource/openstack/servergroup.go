package openstack

import (
	"context"
	"net/http"
	"strconv"
	"strings"

	"hearth/engine/hot"
	"hearth/engine/resource/schema"
)

var serverGroup = kind{
	name: "OS::Nova::ServerGroup",
	doc:  "A Nova server group. Give its id in a server's scheduler_hints as group.",
	refuse: func(properties *hot.Map) error {
		if policies, known := properties.Get("policies").([]any); known && len(policies) != 1 {
			return schema.Bad("policies", "a server group has exactly one policy")
		}
		return nil
	},
	steps: steps{create: createServerGroup, delete: deleteServerGroup, refresh: readServerGroup},
}

// serverGroupIntent puts the token in the name, which is all that a server group has.
func serverGroupIntent(j *job) intent {
	name := strings.TrimSuffix(j.physicalName(), "-"+j.suffix()) + "-" + j.suffix()
	return intent{
		name: serverGroups.one,
		find: func(ctx context.Context) (found []*hot.Map, _ error) {
			for offset := 0; ; { // this list has no links to follow
				page, err := j.list(ctx, serverGroups, "offset", strconv.Itoa(offset))
				if len(page) == 0 {
					return found, err
				}
				found = append(found, where(page, func(group *hot.Map) bool { return text(group, "name") == name })...)
				offset += len(page)
			}
		},
		send: func(ctx context.Context) (*hot.Map, error) {
			fields, version := hot.NewMap("name", name, "policies", j.want.Get("policies")), ""
			if rules := child(j.want, "rules"); given(rules) {
				fields, version = hot.NewMap("name", name, "policy", hot.Select(j.want, []any{"policies", int64(0)}), "rules", rules), "2.64"
			}
			r := serverGroups.request(http.MethodPost, hot.NewMap(serverGroups.one, fields))
			r.version = version
			answer, err := j.call(ctx, r)
			return child(answer, serverGroups.one), err
		},
		discard: func(ctx context.Context, id string) error { return j.remove(ctx, serverGroups, id) },
	}
}

func createServerGroup(ctx context.Context, j *job) error {
	if err := j.ensureMain(ctx, serverGroupIntent(j)); err != nil {
		return err
	}
	return readServerGroup(ctx, j)
}

func readServerGroup(ctx context.Context, j *job) error {
	found, err := j.get(ctx, serverGroups, j.ID)
	if err == nil {
		j.Attributes = hot.NewMap("show", found)
	}
	return err
}

func deleteServerGroup(ctx context.Context, j *job) error {
	i := serverGroupIntent(j)
	return j.discardAll(ctx, i, i.discard)
}
