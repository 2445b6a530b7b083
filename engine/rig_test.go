package engine

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/store"
	"hearth/engine/tree"
)

// reporter is what testing.T and rapid.T share.
type reporter interface {
	Helper()
	Fatalf(format string, args ...any)
}

// rig is an engine on a real database, in a world of machines, with one stack called "s".
type rig struct {
	*Engine
	*world

	t     reporter
	ctx   context.Context
	dir   string
	store *store.Store
	id    string
	// adjust changes the configuration at each start.
	adjust func(*Config)
}

func newRig(t reporter) *rig {
	dir, err := os.MkdirTemp("", "hearth-engine-")
	if err != nil {
		t.Fatalf("%v", err)
	}
	r := &rig{t: t, ctx: context.Background(), dir: dir, world: &world{machines: map[string]*machine{}}}
	r.open()
	return r
}

// simulate runs a test in simulated time.
func simulate(t *testing.T, test func(r *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		defer r.end()
		test(r)
	})
}

func (r *rig) open() {
	var err error
	r.store, err = store.Serve(r.dir)
	r.must(err)
	config := Config{
		Store: r.store, Types: []*resource.Type{r.kind()}, AllowProcess: []string{"admin"}, PublicURL: "http://hearth.test",
		Logger: slog.New(slog.DiscardHandler),
	}
	if r.adjust != nil {
		r.adjust(&config)
	}
	r.Engine, err = Open(config)
	r.must(err)
}

func (r *rig) shutDown() {
	r.Close()
	r.must(r.store.Close())
}

// restart loses all that was not committed, as a crash does.
func (r *rig) restart() {
	r.shutDown()
	r.open()
}

func (r *rig) end() {
	r.shutDown()
	r.must(os.RemoveAll(r.dir))
	r.equal("faults in the world", r.faults, []string(nil))
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatalf("%v", err)
	}
}

func (r *rig) equal(what string, got, want any) {
	r.t.Helper()
	if !reflect.DeepEqual(got, want) {
		r.t.Fatalf("%s: got %+v, want %+v\n%s", what, got, want, r.story())
	}
}

func (r *rig) refused(err error, words string) {
	r.t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		r.t.Fatalf("got the error %v, want one that says %q", err, words)
	}
}

// story gives the stack's events, to explain a failure.
func (r *rig) story() string {
	s, err := r.Find("admin", r.id)
	if err != nil {
		return ""
	}
	events, _ := r.Events(r.ctx, s, store.EventQuery{Depth: 5})
	var story strings.Builder
	for _, e := range events {
		fmt.Fprintln(&story, e.Time.Format("04:05.00"), e.StackPath, e.Resource, e.Label(), e.Reason)
	}
	return story.String()
}

func (r *rig) stack() Stack {
	r.t.Helper()
	s, err := r.Find("admin", r.id)
	r.must(err)
	return s
}

func (r *rig) group() *tree.Stack {
	s := r.stack()
	return s.Tree.Stack(s.Tree.At("group").Nested)
}

func (r *rig) members() (names []string) {
	for _, member := range r.stack().Tree.Members(r.group()) {
		names = append(names, member.Name)
	}
	return names
}

func (r *rig) request(source hot.Source) Request {
	return Request{Project: "admin", Actor: "tester", Name: "s", Stack: r.id, Source: source}
}

func (r *rig) start(request Request) {
	r.t.Helper()
	s, err := r.Apply(r.ctx, request)
	r.must(err)
	r.id = s.ID
}

// run applies a template, and expects the status that the stack comes to.
func (r *rig) run(source hot.Source, status string) {
	r.t.Helper()
	r.start(r.request(source))
	r.settle(status)
}

func (r *rig) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// settle lets ten minutes pass, and expects a status.
func (r *rig) settle(status string) {
	r.t.Helper()
	r.pass(10 * time.Minute)
	r.equal("the status", r.stack().Label(), status)
}

func (r *rig) do(command Command) {
	r.t.Helper()
	r.must(r.Do(r.ctx, r.stack(), "tester", command))
}

func (r *rig) scale(request ScaleRequest) error {
	_, err := r.Scale(r.ctx, r.stack(), "group", "tester", request)
	return err
}

func (r *rig) signal(name string) string {
	r.t.Helper()
	outcome, err := r.Signal(r.ctx, r.stack(), name, "tester", nil)
	r.must(err)
	return outcome
}

// serves expects the machines in service, by version.
func (r *rig) serves(want map[string]int) {
	r.t.Helper()
	r.equal("the machines in service", r.versions(), want)
}

// shape describes a template with one group of machines, and the policies "up" and "down".
type shape struct {
	Kind                     string // resource, autoscaling, instance or aws
	Nested                   bool
	Size, Batch, Min, Pause  int
	Version, Config, Setting string
	Cooldown                 int
}

var groupKinds = []string{"resource", "autoscaling", "instance", "aws"}

const largest = 12

func (s shape) source() hot.Source {
	member := "Test::Machine"
	if s.Nested {
		member = "member.yaml"
	}
	properties := fmt.Sprintf("{ImageId: %q, InstanceType: %q}", s.Version, s.Config)
	rolling := fmt.Sprintf("{max_batch_size: %d, min_in_service: %d, pause_time: %d}", s.Batch, s.Min, s.Pause)
	aws := fmt.Sprintf("{MaxBatchSize: %d, MinInstancesInService: %d, PauseTime: PT%dS}", s.Batch, s.Min, s.Pause)
	launch := "AvailabilityZones: [z], LaunchConfigurationName: {get_resource: config}"
	group := map[string]string{
		"resource": fmt.Sprintf("type: OS::Heat::ResourceGroup, update_policy: {rolling_update: %s}, "+
			"properties: {count: %d, resource_def: {type: %s, properties: %s}}", rolling, s.Size, member, properties),
		"autoscaling": fmt.Sprintf("type: OS::Heat::AutoScalingGroup, properties: {min_size: 0, max_size: %d, desired_capacity: %d, "+
			"cooldown: %d, rolling_updates: %s, resource: {type: %s, properties: %s}}", largest, s.Size, s.Cooldown, rolling, member, properties),
		"instance": fmt.Sprintf("type: OS::Heat::InstanceGroup, update_policy: {RollingUpdate: %s}, properties: {%s, Size: %d}", aws, launch, s.Size),
		"aws": fmt.Sprintf("type: AWS::AutoScaling::AutoScalingGroup, update_policy: {AutoScalingRollingUpdate: %s}, "+
			"properties: {%s, MinSize: 0, MaxSize: %d, DesiredCapacity: %d}", aws, launch, largest, s.Size),
	}[s.Kind]
	policy := "{type: OS::Heat::ScalingPolicy, properties: {auto_scaling_group_id: {get_resource: group}, adjustment_type: change_in_capacity, scaling_adjustment: %d}}"
	return hot.Source{
		Template: fmt.Sprintf(`heat_template_version: 2021-04-16
resources:
  config: {type: AWS::AutoScaling::LaunchConfiguration, properties: %s}
  group: {%s, metadata: {hearth: {%s}}}
  up: `+policy+`
  down: `+policy, properties, group, s.Setting, 1, -1),
		Environment: fmt.Sprintf("resource_registry: {'OS::Heat::ScaledResource': %s}", member),
		Files: map[string]string{"member.yaml": `heat_template_version: 2021-04-16
parameters: {ImageId: {type: string}, InstanceType: {type: string}, Tags: {type: comma_delimited_list, default: ""}}
resources:
  image: {type: OS::Heat::Value, properties: {value: {get_param: ImageId}}}
  machine: {type: Test::Machine, properties: {ImageId: {get_attr: [image, value]}, InstanceType: {get_param: InstanceType}}}
outputs: {PublicIp: {value: {get_attr: [machine, PublicIp]}}}`},
	}
}

func (s shape) at(version string) shape {
	s.Version = version
	return s
}
