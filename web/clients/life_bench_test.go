package clients

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"
	"uuid"

	"hearth/web/webtest"
)

var (
	endpoint = flag.String("endpoint", "", "time the hearth or the Heat at this endpoint, with OS_TOKEN, and not a server in this process")
	members  = flag.Int("members", 100, "the size of the groups that BenchmarkLife times")
)

const threeResources = `heat_template_version: 2018-08-31
parameters: {value: {type: string}}
resources:
  key: {type: OS::Heat::RandomString}
  config: {type: OS::Heat::Value, properties: {value: {get_param: value}}}
  server: {type: OS::Heat::TestResource, depends_on: key, properties: {value: {get_attr: [config, value]}, update_replace: true}}
outputs: {output: {value: {get_attr: [server, output]}}}`

// idleGroup is a stack with one group whose members do no work. A new version replaces them in ten batches.
func idleGroup(shape, version string) body {
	n, batch := *members, max(*members/10, 1)
	policy := fmt.Sprintf("{max_batch_size: %d, min_in_service: %d}", batch, n-batch)
	member := fmt.Sprintf("{type: OS::Heat::TestResource, properties: {value: %s, update_replace: true}}", version)
	if shape == "nested" {
		member = fmt.Sprintf("{type: member.yaml, properties: {value: %s}}", version)
	}
	text := fmt.Sprintf(`
  group: {type: OS::Heat::ResourceGroup, update_policy: {rolling_update: %s}, properties: {count: %d, resource_def: %s}}
outputs: {values: {value: {get_attr: [group, output]}}}`, policy, n, member)
	if shape == "autoscaling" {
		text = fmt.Sprintf(`
  group: {type: OS::Heat::AutoScalingGroup, properties: {min_size: %d, max_size: %d, rolling_updates: %s, resource: %s}}
  grow:
    type: OS::Heat::ScalingPolicy
    properties: {auto_scaling_group_id: {get_resource: group}, adjustment_type: change_in_capacity, scaling_adjustment: 1}
outputs: {values: {value: {get_attr: [group, outputs_list, output]}}}`, n, 2*n, policy, member)
	}
	return body{"template": "heat_template_version: 2018-08-31\nresources:" + text, "files": body{"member.yaml": threeResources}, "timeout_mins": 120}
}

// poll asks until done, so often that the answer comes about 2% late.
func poll(done func() bool) {
	for started := time.Now(); !done(); {
		time.Sleep(max(time.Since(started)/50, 500*time.Microsecond))
	}
}

// life takes one stack from create to delete, checks each result, and adds each step's time to spent.
func life(b *testing.B, c *webtest.Client, shape string, spent map[string]time.Duration) {
	var stack string
	step := func(name string, work func()) {
		started := time.Now()
		work()
		spent[name] += time.Since(started)
	}
	await := func(action string) {
		poll(func() bool {
			reply := c.Call(http.MethodGet, stack+"?resolve_outputs=false", nil)
			status := reply.String("stack", "stack_status")
			if strings.HasSuffix(status, "FAILED") || reply.Status != http.StatusOK {
				b.Fatal(reply.Text)
			}
			return status == action+"_COMPLETE"
		})
	}
	// Counting in the text keeps the client's own JSON decoding out of the times.
	count := func(path, part string) int { return strings.Count(c.Must(http.MethodGet, stack+path, nil).Text, part) }
	step("create", func() { stack = c.Start("life-"+uuid.New().String(), idleGroup(shape, "v1")); await("CREATE") })
	step("preview", func() { c.Must(http.MethodPut, stack+"/preview?show_nested=true", idleGroup(shape, "v2")) })
	step("roll", func() { c.Must(http.MethodPut, stack, idleGroup(shape, "v2")); await("UPDATE") })
	step("outputs", func() { equal(b, "new members", count("/outputs/values", `"v2"`), *members) })
	step("list", func() { equal(b, "members", count("/resources?nested_depth=1", `"parent_resource"`), *members) })
	if shape == "autoscaling" {
		step("scale", func() {
			c.Must(http.MethodPost, stack+"/resources/grow/signal", nil)
			poll(func() bool { return count("/outputs/values", `"v2"`) == *members+1 })
		})
	}
	step("delete", func() { c.Must(http.MethodDelete, stack, nil); await("DELETE") })
}

// BenchmarkLife times each step of a group's life through Heat's API, and so runs against Heat too.
func BenchmarkLife(b *testing.B) {
	for _, shape := range []string{"flat", "nested", "autoscaling"} {
		b.Run(shape, func(b *testing.B) {
			c, spent := webtest.NewClient(b, *endpoint, os.Getenv("OS_TOKEN")), map[string]time.Duration{}
			if *endpoint == "" {
				c = webtest.Start(b).Client
			}
			for b.Loop() {
				life(b, c, shape, spent)
			}
			b.ReportMetric(0, "ns/op")
			for step, total := range spent {
				b.ReportMetric(total.Seconds()*1000/float64(b.N), step+"-ms")
			}
		})
	}
}
