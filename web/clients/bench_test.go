package clients

import (
	"fmt"
	"strings"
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

// BenchmarkShapes times stacks that are large in other ways than one group's size.
func BenchmarkShapes(b *testing.B) {
	const version = empty + "\nparameters: {version: {type: string, default: v0}}\n"
	group := func(count int, member string) string {
		return fmt.Sprintf("{type: OS::Heat::ResourceGroup, properties: {count: %d, resource_def: %s}}", count, member)
	}
	const member = "{type: OS::Heat::TestResource, properties: {value: {get_param: version}, update_replace: true}}"
	update := func(s *webtest.Server, stack string, n int) {
		s.Must("PATCH", stack, body{"parameters": body{"version": fmt.Sprint("v", n)}})
		poll(func() bool {
			return s.Must("GET", stack+"?resolve_outputs=false", nil).String("stack", "stack_status") != "UPDATE_IN_PROGRESS"
		})
		s.Await(stack, "UPDATE_COMPLETE")
	}
	updates := func(template string, before int) func(*testing.B) {
		return func(b *testing.B) {
			s := webtest.Start(b)
			stack, n := s.Create("s", body{"template": template}), 1
			for ; n <= before; n++ {
				update(s, stack, n)
			}
			for ; b.Loop(); n++ {
				update(s, stack, n)
			}
		}
	}
	b.Run("update-100-groups-of-100", updates(version+"resources: {g: "+group(100, group(100, member))+"}", 0))
	chain := version + "resources:\n  r0: " + member
	for i := range 2000 {
		chain += fmt.Sprintf("\n  r%d: {type: OS::Heat::TestResource, properties: {value: {get_attr: [r%d, output]}}}", i+1, i)
	}
	b.Run("update-a-chain-of-2000", updates(chain, 0))
	for _, before := range []int{0, 1000} {
		b.Run(fmt.Sprint("update-10-members-after-", before), updates(version+"resources: {g: "+group(10, member)+"}", before))
	}
	b.Run("read-an-output-of-10-MB", func(b *testing.B) {
		s := webtest.Start(b)
		stack := s.Create("s", body{
			"template":   version + "resources: {g: " + group(10_000, member) + "}\noutputs: {all: {value: {get_attr: [g, output]}}}",
			"parameters": body{"version": strings.Repeat("x", 1000)},
		})
		for b.Loop() {
			s.Must("GET", stack+"/outputs/all", nil)
		}
	})
}
