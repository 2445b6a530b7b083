package engine

import (
	"fmt"
	"testing"

	"hearth/engine/hot"
	"hearth/engine/tree"
)

// idle describes a group whose members do no work, so that the time taken is the engine's own.
func idle(nested bool, members, batch int, version string) hot.Source {
	member := fmt.Sprintf("{type: OS::Heat::TestResource, properties: {value: %s, update_replace: true}}", version)
	if nested {
		member = fmt.Sprintf("{type: member.yaml, properties: {value: %s}}", version)
	}
	source := template(fmt.Sprintf("group: {type: OS::Heat::ResourceGroup, properties: {count: %d, resource_def: %s}, "+
		"update_policy: {rolling_update: {max_batch_size: %d, min_in_service: %d}}}", members, member, batch, members-batch))
	source.Files = map[string]string{"member.yaml": `heat_template_version: 2021-04-16
parameters: {value: {type: string}}
resources:
  secret: {type: OS::Heat::RandomString}
  disk: {type: OS::Heat::Value, properties: {value: {get_param: value}}}
  server: {type: OS::Heat::TestResource, depends_on: secret, properties: {value: {get_attr: [disk, value]}, update_replace: true}}`}
	return source
}

// await waits, in real time, until the stack and its group are at rest.
func (r *rig) await() {
	for s := r.stack(); s.State == tree.InProgress || (s.Root.Deleted.IsZero() && r.group().State == tree.InProgress); {
		update, err := r.Watch(r.ctx, s)
		r.must(err)
		s = update.Stack
	}
	r.equal("the state", r.stack().State, tree.Complete)
}

func (r *rig) apply(source hot.Source) {
	r.start(r.request(source))
	r.await()
}

func eachSize(b *testing.B, measure func(b *testing.B, r *rig, nested bool, members int)) {
	b.Helper()
	for _, shape := range []string{"flat", "nested"} {
		for _, members := range []int{100, 1000, 10_000} {
			b.Run(fmt.Sprint(shape, "/", members), func(b *testing.B) {
				r := newRig(b)
				defer r.end()
				b.ReportAllocs()
				measure(b, r, shape == "nested", members)
			})
		}
	}
}

func BenchmarkCreate(b *testing.B) {
	eachSize(b, func(b *testing.B, r *rig, nested bool, members int) {
		for b.Loop() {
			r.apply(idle(nested, members, members/10, "v1"))
			b.StopTimer()
			r.do(Delete)
			r.await()
			r.id = ""
			b.StartTimer()
		}
	})
}

func roll(b *testing.B, r *rig, nested bool, members, batch int) {
	b.Helper()
	r.apply(idle(nested, members, batch, "v0"))
	for version := 1; b.Loop(); version++ {
		r.apply(idle(nested, members, batch, fmt.Sprint("v", version)))
	}
}

func BenchmarkRollInTenBatches(b *testing.B) {
	eachSize(b, func(b *testing.B, r *rig, nested bool, members int) { roll(b, r, nested, members, members/10) })
}

func BenchmarkRollInBatchesOfOne(b *testing.B) {
	eachSize(b, func(b *testing.B, r *rig, nested bool, members int) { roll(b, r, nested, members, 1) })
}

func BenchmarkPreview(b *testing.B) {
	eachSize(b, func(b *testing.B, r *rig, nested bool, members int) {
		r.apply(idle(nested, members, members/10, "v1"))
		for b.Loop() {
			_, err := r.Plan(r.ctx, r.request(idle(nested, members, members/10, "v2")))
			r.must(err)
		}
	})
}

func BenchmarkScaleByOne(b *testing.B) {
	eachSize(b, func(b *testing.B, r *rig, nested bool, members int) {
		r.apply(idle(nested, members, 1, "v1"))
		for change := 1; b.Loop(); change = -change {
			r.must(r.scale(ScaleRequest{Change: &change}))
			r.await()
		}
	})
}

func BenchmarkStartUp(b *testing.B) {
	for _, stacks := range []int{100, 1000} {
		b.Run(fmt.Sprint(stacks), func(b *testing.B) {
			r := newRig(b)
			defer r.end()
			for i := range stacks {
				request := r.request(idle(false, 10, 1, "v1"))
				request.Stack, request.Name = "", fmt.Sprint("s", i)
				r.start(request)
				r.await()
			}
			for b.Loop() {
				r.restart()
			}
		})
	}
}
