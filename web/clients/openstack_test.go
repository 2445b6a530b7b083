package clients

import (
	"bufio"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hearth/web/webtest"
)

// openstack is the real client, loaded once, and a server for it.
type openstack struct {
	t      *testing.T
	server *webtest.Server
	flags  []string
	in     io.Writer
	out    *jsontext.Decoder
}

// findOpenstack gives the openstack command, and the Python that runs it.
func findOpenstack(t *testing.T) (program string, python []string) {
	t.Helper()
	t.Parallel()
	if testing.Short() {
		t.Skip("the openstack command is slow")
	}
	program, err := exec.LookPath("openstack")
	if err == nil {
		shebang, _, _ := strings.Cut(strings.TrimPrefix(string(must(os.ReadFile(program))(t)), "#!"), "\n")
		python = strings.Fields(shebang)
		err = exec.CommandContext(t.Context(), python[0], slices.Concat(python[1:], []string{"-c", "import heatclient"})...).Run()
	}
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("the openstack command is not installed, or lacks python-heatclient")
	}
	return must(program, err)(t), python
}

func startOpenstack(t *testing.T) *openstack {
	t.Helper()
	_, python := findOpenstack(t)
	python = append(python, "-B", "driver.py")

	s := webtest.Start(t)
	driver := exec.CommandContext(t.Context(), python[0], python[1:]...)
	driver.Dir, driver.Stderr, driver.Env = "testdata", t.Output(), cleanEnvironment()
	o := &openstack{
		t: t, server: s, flags: []string{"--os-auth-type", "admin_token", "--os-token", webtest.Token, "--os-endpoint", s.Endpoint},
		in: must(driver.StdinPipe())(t), out: jsontext.NewDecoder(must(driver.StdoutPipe())(t)),
	}
	must(0, driver.Start())(t)
	t.Cleanup(func() { _ = driver.Wait() }) // the end of the test's context kills it
	return o
}

func cleanEnvironment() []string {
	return append(slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "OS_") }), "PYTHONUNBUFFERED=1")
}

// exits runs a command, checks its exit status and that its output has some texts, and gives the output.
func (o *openstack) exits(status int, command string, texts ...string) string {
	o.t.Helper()
	must(o.in.Write(append(must(json.Marshal(slices.Concat(o.flags, strings.Fields(command))))(o.t), '\n')))(o.t)
	var result struct {
		Status int    `json:"status"`
		Out    string `json:"out"`
		Err    string `json:"err"`
	}
	must(0, json.UnmarshalDecode(o.out, &result))(o.t)
	if result.Status != status {
		o.t.Fatalf("openstack %s: exit status %d, want %d\n%s%s", command, result.Status, status, result.Out, result.Err)
	}
	contains(o.t, command+"\x00"+result.Out+result.Err, texts...)
	return strings.TrimSpace(result.Out)
}

func (o *openstack) run(command string, texts ...string) string {
	o.t.Helper()
	out := o.exits(0, command)
	contains(o.t, out, texts...)
	return out
}

const createShop = "stack create shop -t stack.yaml -e environment.yaml --tags blue,green --timeout 5"

func TestOpenstackCommandReadsAndDescribes(t *testing.T) {
	o := startOpenstack(t)
	o.run("orchestration build info", "hearth")
	o.run("orchestration service list", "up")
	o.run("orchestration template version list", "heat_template_version.wallaby")
	o.run("orchestration template function list heat_template_version.2018-08-31 --with_conditions", "str_replace", "equals")
	o.run("orchestration resource type list --filter name=Hearth --long", "Hearth::Process")
	o.run("orchestration resource type show OS::Heat::ResourceGroup --long", "removal_policies")
	o.run("orchestration resource type show OS::Heat::ScalingPolicy --template-type hot", "get_param: cooldown")
	o.run("orchestration template validate -t stack.yaml --show-nested", "NestedParameters", "One member")
	o.run(createShop+" --dry-run", "single")
	equal(t, "stacks after a dry run", o.run("stack list -f value"), "")

	o.run(createShop+" --wait", "CREATE_COMPLETE")
	o.exits(1, createShop, "ERROR: ")
	o.run("stack list --long --tags blue --limit 5 --sort stack_name:desc", "shop")
	o.run("stack list --nested --property status=COMPLETE", "shop-pair-")
	o.run("stack show shop", "password: '******'", "zones: a,b", "Each member's release.")
	o.run("stack template show shop", "rolling_update")
	o.run("stack environment show shop", "region: north")
	o.run("stack file list shop", "member.yaml")
	o.run("stack output list shop", "releases")
	o.run("stack output show shop releases", "v1")
	o.run("stack output show shop --all", "releases", "size")
	o.run("stack resource list shop -n 3 --long --filter type=OS::Heat::TestResource", "server", "shop-pair-")
	o.run("stack resource show shop pair --with-attr refs", "arn:openstack:heat")
	o.run("stack resource metadata shop single", "primary")
	o.run("stack event list shop --nested-depth 3", "shop.pair.1.server")
	event := o.run("stack event list shop --resource single --limit 1 -f value -c id")
	o.run("stack event show shop single "+event, "OS::Heat::TestResource")
	o.run("stack export shop", `"resources"`)
	o.exits(1, "stack snapshot create shop", "not supported")
	o.exits(1, "stack snapshot list shop", "not supported")
	o.exits(1, "software deployment list", "not supported")
}

func TestOpenstackCommandChanges(t *testing.T) {
	o := startOpenstack(t)
	o.run(createShop+" --wait", "CREATE_COMPLETE")
	stack := "/stacks/shop/" + o.run("stack show shop -f value -c id")
	o.run("stack update shop -t stack.yaml --parameter release=v2 --dry-run --show-nested", "replaced", "server")
	o.run("stack update shop -t stack.yaml --parameter release=v2 --wait", "UPDATE_COMPLETE")
	o.run("stack update shop --existing --clear-parameter release --dry-run", "updated")
	o.exits(1, "stack update shop --existing --parameter relaese=v3", `did you mean "release"`)
	o.run("stack suspend shop --wait", "SUSPEND_COMPLETE")
	o.run("stack resume shop --wait", "RESUME_COMPLETE")
	o.run("stack check shop --wait", "CHECK_COMPLETE")
	o.run(`stack resource signal shop grow --data {"why":"load"}`)
	o.server.Until("the scale", func() bool { return o.server.Output(stack, "size") == int64(2) })

	o.run("stack resource mark unhealthy shop single suspect")
	o.run("stack resource mark unhealthy shop single --reset")
	o.exits(1, "stack update shop --existing --parameter fail=true --wait", "UPDATE_FAILED")
	o.run("stack failures list shop", "shop.single")

	o.run("stack update shop --existing --parameter fail=false --parameter release=v3 --pre-update single")
	o.server.Until("the hook", func() bool { return strings.Contains(o.server.Must("GET", stack+"/events?limit=1", nil).Text, "Hook") })
	o.run("stack hook poll shop", "single")
	o.run("stack hook clear shop --pre-update single")
	o.server.Await(stack, "UPDATE_COMPLETE")

	o.run("stack update shop -t stack.yaml --parameter release=v4 --parameter delay=-1")
	o.run("stack cancel shop")
	o.server.Await(stack, "ROLLBACK_COMPLETE")
	o.run("stack update shop -t stack.yaml --parameter release=v5 --pre-update single")
	o.run("stack cancel shop --no-rollback")
	o.server.Await(stack, "UPDATE_FAILED")
	o.run("stack update shop -t stack.yaml --wait", "UPDATE_COMPLETE")

	exported, single := filepath.Join(t.TempDir(), "shop.json"), o.server.Must("GET", stack+"/resources/single", nil).String("resource", "physical_resource_id")
	o.run("stack abandon shop --output-file " + exported)
	o.server.Await(stack, "DELETE_COMPLETE")
	o.run("stack adopt again --wait --adopt-file "+exported, "ADOPT_COMPLETE")
	o.run("stack resource list again", single)
	o.run("stack delete again --yes --wait")
	o.run("stack list --deleted", "again", "DELETE_COMPLETE")
	o.exits(1, "stack show again", "not found")
}

func TestOpenstackCommandFollowsEvents(t *testing.T) {
	program, _ := findOpenstack(t)
	s := webtest.Start(t)
	stack := s.Create("shop", request(t, nil))
	follower := exec.CommandContext(t.Context(), program, "stack", "event", "list", "shop", "--follow", "--nested-depth", "2")
	follower.Env = append(cleanEnvironment(), "OS_AUTH_TYPE=admin_token", "OS_TOKEN="+webtest.Token, "OS_ENDPOINT="+s.Endpoint)
	lines := bufio.NewScanner(must(follower.StdoutPipe())(t))
	must(0, follower.Start())(t)
	t.Cleanup(func() { _ = follower.Wait() }) // the end of the test's context kills it
	creates := 0
	for lines.Scan() {
		if strings.Contains(lines.Text(), "[shop]: CREATE_COMPLETE") {
			creates++
			s.Must("PATCH", stack, body{"parameters": body{"release": "v2"}})
		}
		if strings.Contains(lines.Text(), "[shop]: UPDATE_COMPLETE") {
			equal(t, "times that the create was printed", creates, 1)
			return
		}
	}
	t.Fatal("the command ended by itself")
}
