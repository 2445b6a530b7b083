package clients

import (
	"fmt"
	"testing"

	"hearth/web/webtest"
)

// BenchmarkPages shows that a page costs the same in a stack of any size.
func BenchmarkPages(b *testing.B) {
	for _, members := range []int{100, 10_000} {
		s := webtest.Start(b)
		stack := s.Create("big", body{"files": body{"member.yaml": read(b, "member.yaml")}, "template": fmt.Sprintf(empty+`
resources:
  group:
    type: OS::Heat::ResourceGroup
    properties: {count: %d, resource_def: {type: member.yaml, properties: {release: v1}}}`, members)})
		group := nested(s.Client, stack+"/resources/group")
		middle := s.Must("GET", fmt.Sprintf("%s/events?nested_depth=2&limit=%d", stack, members), nil).String("events", -1, "id")
		for _, page := range [][2]string{
			{"stacks", "/stacks"}, {"nested-stacks", "/stacks?show_nested=true&limit=20"}, {"show", stack}, {"show-group", group}, {"resources", stack + "/resources"},
			{"group-resource", stack + "/resources/group"}, {"members", group + "/resources?marker=50&limit=20"}, {"member", group + "/resources/50"},
			{"events", stack + "/events?limit=20"}, {"group-events", group + "/events?limit=20&marker=" + middle},
			{"events-depth-1", stack + "/events?nested_depth=1&limit=20&marker=" + middle},
			{"events-depth-2", stack + "/events?nested_depth=2&limit=20&marker=" + middle},
			{"member-events", group + "/resources/50/events"},
			{"member-events-depth-1", nested(s.Client, group+"/resources/50") + "/events?nested_depth=1"},
			{"operations", stack + "/operations?with_batches=false"},
		} {
			b.Run(fmt.Sprintf("%s/%d", page[0], members), func(b *testing.B) {
				for b.Loop() {
					s.Must("GET", page[1], nil)
				}
			})
		}
	}
}
