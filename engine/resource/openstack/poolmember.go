package openstack

import (
	"context"
	"net/url"

	"hearth/engine/hot"
)

var poolMember = kind{
	name:  "OS::Octavia::PoolMember",
	doc:   "An address and port in an Octavia pool.",
	holds: func(old, next *hot.Map) bool { return same(old, next, "pool", "address", "protocol_port") },
	steps: object{
		within: membersOfPool,
		fields: map[string]string{"pool": "", "subnet": "subnet_id"},
	}.steps().yielding(),
}

// membersOfPool notes the pool's id, so that a delete does not depend on its name.
func membersOfPool(ctx context.Context, j *job) (collection, error) {
	if !j.Data.Has("pool") {
		values, err := j.resolved(ctx, "pool")
		if err != nil {
			return collection{}, err
		}
		j.note("pool", values.Get("pool"))
	}
	return collection{octavia, pools.path + "/" + url.PathEscape(text(j.Data, "pool")) + "/members", "member", "members"}, nil
}
