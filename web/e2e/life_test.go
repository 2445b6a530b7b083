package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"hearth/engine/resource/local/localtest"
)

func TestKilledMemberIsReplaced(t *testing.T) {
	s := serve(t)
	web := s.create(s.tier(nil))
	stop := web.traffic()
	began := time.Now()
	web.killMember(0)
	web.settles(4, "v1")
	t.Log("whole again after", time.Since(began))
	stop().Allow(t, clients) // each has one request in flight
}

func TestKilledBalancerComesBack(t *testing.T) {
	s := serve(t)
	web := s.create(s.tier(nil))
	lb, url := web.balancer(), web.url()
	answers := func() bool {
		response, err := http.Get(url)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}
	pid := web.pid(lb)
	s.killProcess(localtest.Keepers(t, s.data)[lb.ID()][0])
	s.Until("hearth to start it", func() bool { return !localtest.Alive(pid) && answers() })
	s.kill()
	s.killProcess(web.pid(lb))
	s.Until("its keeper to start it", answers)
	s.start()
	web.settles(4, "v1")
}

func TestNewerBinaryTakesOver(t *testing.T) {
	s := serve(t)
	web := s.create(s.tier(nil))
	lb := web.balancer()
	old, members := web.pid(lb), serving(lb)
	program, err := os.ReadFile(binary)
	s.must(err)
	s.binary = filepath.Join(t.TempDir(), "hearth")
	s.must(os.WriteFile(s.binary, program, 0o700))
	web.undisturbed(3, web.traffic(), func() {
		s.crash()
		if !slices.Equal(serving(lb), members) {
			t.Error("the members were not adopted")
		}
		web.update(body{"version": "v2"})
		web.await("UPDATE_COMPLETE")
		s.Until("the old balancer to exit", func() bool { return !localtest.Alive(old) })
	})
	web.settles(4, "v2")
}

func TestServeRestoresAfterStopAndAfterPowerLoss(t *testing.T) {
	s := serve(t)
	web := s.create(s.tier(nil))
	url, members := web.url(), serving(web.balancer())
	powerLoss := func() {
		s.kill()
		for _, pids := range localtest.Keepers(t, s.data) {
			s.killProcess(pids[0])
		}
	}
	for _, end := range []func(){s.stop, powerLoss} {
		end()
		s.start()
		web.settles(4, "v1")
		if web.url() != url || !slices.Equal(serving(web.balancer()), members) {
			t.Errorf("%s has %v, want %s with %v", web.url(), serving(web.balancer()), url, members)
		}
		localtest.Eventually(t, func() error { return localtest.Want("answer", s.Call(http.MethodGet, url, nil).Status, http.StatusOK) })
	}
}

func TestSuspendStopsAndResumeServes(t *testing.T) {
	s := serve(t)
	web := s.create(s.tier(nil))
	web.act("suspend")
	web.await("SUSPEND_COMPLETE")
	s.crash()
	time.Sleep(200 * time.Millisecond)
	s.awaitNothingRunning()
	web.act("resume")
	web.await("RESUME_COMPLETE")
	s.must(web.serves(4, "v1"))
	web.act("check")
	web.await("CHECK_COMPLETE")
}

func TestNewerUpdateWaitsForARunningCommand(t *testing.T) {
	s := serve(t)
	runs := filepath.Join(t.TempDir(), "runs")
	web := stack{s, s.Start("test", body{"parameters": body{"runs": runs}, "template": `
heat_template_version: 2021-04-16
parameters: {runs: {type: string}, version: {type: string, default: v1}}
resources:
  migrate:
    type: Hearth::Command
    properties:
      command: [sh, -c, 'echo begin $1 >> "$0"; sleep 0.5; echo end $1 >> "$0"', {get_param: runs}, {get_param: version}]
`})}
	log := func() string { text, _ := os.ReadFile(runs); return string(text) }
	web.await("CREATE_COMPLETE")
	web.update(body{"version": "v2"})
	s.Until("the second run", func() bool { return strings.Contains(log(), "v2") })
	web.update(body{"version": "v3"})
	web.await("UPDATE_COMPLETE")
	s.must(localtest.Want("runs", log(), "begin v1\nend v1\nbegin v2\nend v2\nbegin v3\nend v3\n"))
}

func TestFixedPortsAreHandedOverAndGivenBack(t *testing.T) {
	s := serve(t)
	web := s.create(body{"parameters": body{"port": s.freePort()}, "template": `
heat_template_version: 2021-04-16
parameters: {port: {type: number}, flag: {type: string, default: --delay=0s}, host: {type: string, default: 127.0.0.1}}
resources:
  lb:
    type: Hearth::LoadBalancer
    properties: {listen: {list_join: [":", [{get_param: host}, "0"]]}}
  app:
    type: Hearth::Process
    properties: {command: ["${HEARTH}", demo, {get_param: flag}], port: {get_param: port}, load_balancer: {get_resource: lb}}
outputs:
  url: {value: {get_attr: [lb, url]}}
`})
	for _, step := range []struct {
		parameters body
		status     string
	}{
		{body{"flag": "--delay=1ms"}, "UPDATE_COMPLETE"},
		{body{"host": "localhost"}, "UPDATE_COMPLETE"},
		{body{"flag": "--no-such-flag"}, "UPDATE_FAILED"},
	} {
		web.update(step.parameters)
		web.await(step.status)
		s.Must(http.MethodGet, web.url(), nil)
	}
}

func TestAbandonedProcessesAreAdopted(t *testing.T) {
	s := serve(t)
	web := s.create(s.tier(nil))
	web.undisturbed(3, web.traffic(), func() {
		members := serving(web.balancer())
		request := s.tier(nil)
		request["adopt_stack_data"] = s.Must(http.MethodDelete, web.path+"/abandon", nil).Text
		web.await("DELETE_COMPLETE")
		web.path = s.Start("adopted", request)
		web.await("ADOPT_COMPLETE")
		if s.crash(); !slices.Equal(serving(web.balancer()), members) {
			t.Error("the members were not kept")
		}
		web.update(body{"version": "v2"})
		web.await("UPDATE_COMPLETE")
	})
	web.settles(4, "v2")
}

func TestMistypedCountIsRefused(t *testing.T) {
	s := serve(t)
	reply := s.Call(http.MethodPost, "/stacks", body{"stack_name": "test", "template": `
heat_template_version: 2021-04-16
resources:
  web:
    type: OS::Heat::ResourceGroup
    properties:
      count: 600
      resource_def: {type: Hearth::Process, properties: {command: ["false"]}}
`})
	if reply.Status != http.StatusBadRequest || !strings.Contains(reply.Text, "512") {
		t.Errorf("got %d %s", reply.Status, reply.Text)
	}
}
