package e2e

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource/balancer/proxy"
	"hearth/engine/resource/keeper"
	"hearth/engine/resource/local/localtest"
	"hearth/web/webtest"
)

// body is a request's JSON, or a template's parameters.
type body = webtest.Body

// stack is the one stack of a test's server. It has a balancer called lb and an output called url.
type stack struct {
	*server
	path string
}

// tier is the request for testdata/tier.yaml.
func (s *server) tier(parameters body) body {
	template, err := os.ReadFile("testdata/tier.yaml")
	s.must(err)
	all := body{"runs": filepath.Join(filepath.Dir(s.log), "runs")}
	maps.Copy(all, parameters)
	return body{"template": string(template), "parameters": all}
}

func (s *server) create(request body) stack {
	s.t.Helper()
	return stack{s, s.Create("test", request)}
}

func (s stack) url() string { return s.Output(s.path, "url").(string) }

func (s stack) update(parameters body) {
	s.t.Helper()
	s.Must(http.MethodPatch, s.path, body{"parameters": parameters})
}

func (s stack) await(status string) {
	s.t.Helper()
	s.Await(s.path, status)
}

func (s stack) scale(size int) {
	s.t.Helper()
	s.Must(http.MethodPost, s.path+"/resources/web/scale", body{"size": size})
}

func (s stack) act(action string) {
	s.t.Helper()
	s.Must(http.MethodPost, s.path+"/actions", body{action: nil})
}

func (s stack) folder(id string) keeper.Folder {
	return keeper.Folder(filepath.Join(s.data, "local", id))
}

func (s stack) balancer() keeper.Folder {
	return s.folder(s.Must(http.MethodGet, s.path+"/resources/lb", nil).String("resource", "physical_resource_id"))
}

func (s stack) pid(folder keeper.Folder) int {
	status, _ := folder.Status(s.t.Context())
	return status.PID
}

// serving lists the ids of the members that a balancer has.
func serving(lb keeper.Folder) []string {
	ids, _ := lb.List(proxy.MembersFolder)
	return ids
}

func (s stack) killMember(n int) {
	s.t.Helper()
	ids := serving(s.balancer())
	member := s.folder(ids[n%len(ids)])
	s.killProcess(s.pid(member))
	s.must(member.Gone(s.t.Context())) // a process looks dead a moment before its sockets close
}

// versions asks each of the balancer's members for its version, and counts them.
func (s stack) versions() map[string]int {
	lb, versions := s.balancer(), map[string]int{}
	for _, id := range serving(lb) {
		var member proxy.Member
		if lb.Read(&member, proxy.MembersFolder, id) != nil {
			continue
		}
		version := "no answer"
		if response, err := http.Head("http://" + member.Address(0) + "/healthz"); err == nil {
			version = response.Header.Get("X-Version")
			response.Body.Close()
		}
		versions[version]++
	}
	return versions
}

// accounted checks that what runs on the machine is just what the stack lists, each once, and that all is well.
func (s stack) accounted() error {
	var listed []string
	for _, item := range s.Must(http.MethodGet, s.path+"/resources?nested_depth=5", nil).List("resources") {
		field := item.(*hot.Map).Get
		if status := field("resource_status").(string); !slices.Contains(atRest, status) {
			return fmt.Errorf("%v is %s: %v", field("resource_name"), status, field("resource_status_reason"))
		}
		switch field("resource_type") {
		case "Hearth::Process", "Hearth::LoadBalancer", "AWS::ElasticLoadBalancing::LoadBalancer":
			listed = append(listed, field("physical_resource_id").(string))
		}
	}
	var running []string
	for id, pids := range localtest.Keepers(s.t, s.data) {
		running = append(running, slices.Repeat([]string{id}, len(pids))...)
	}
	slices.Sort(listed)
	slices.Sort(running)
	return localtest.Want("running", fmt.Sprint(running), fmt.Sprint(listed))
}

var atRest = []string{"CREATE_COMPLETE", "UPDATE_COMPLETE", "RESUME_COMPLETE", "CHECK_COMPLETE", "ROLLBACK_COMPLETE", "ADOPT_COMPLETE"}

func (s stack) serves(size int, version string) error {
	return localtest.Want("versions in service", fmt.Sprint(s.versions()), fmt.Sprint(map[string]int{version: size}))
}

// settles waits until the balancer has just size members, all of one version, with no orphan and no duplicate.
func (s stack) settles(size int, version string) {
	s.t.Helper()
	localtest.Eventually(s.t, func() error { return errors.Join(s.serves(size, version), s.accounted()) })
}

// traffic starts steady POSTs, which a balancer may never send twice, slow enough to be in flight at any moment.
func (s stack) traffic() (stop func() localtest.Tally) {
	return localtest.Traffic{URL: s.url() + "/?delay=10ms", Clients: clients, Body: "order"}.Start(s.t)
}

const clients = 4

// watchFloor keeps counting the members in service. stop gives the fewest.
func (s stack) watchFloor() (stop func() int) {
	lb := s.balancer()
	fewest := len(serving(lb))
	ctx, cancel := context.WithCancel(s.t.Context())
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(2 * time.Millisecond) {
			fewest = min(fewest, len(serving(lb)))
		}
	})
	return func() int {
		cancel()
		watcher.Wait()
		return fewest
	}
}

// undisturbed runs change under traffic, and fails the test if a request fails or fewer than floor members serve.
func (s stack) undisturbed(floor int, traffic func() localtest.Tally, change func()) {
	s.t.Helper()
	fewest := s.watchFloor()
	change()
	traffic().Allow(s.t, 0)
	if got := fewest(); got < floor {
		s.t.Errorf("%d members were in service, below the floor of %d", got, floor)
	}
}
