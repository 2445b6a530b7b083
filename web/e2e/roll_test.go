package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"hearth/engine/resource/local/localtest"
)

func TestRollOfPythonServersDropsNoRequest(t *testing.T) {
	python, err := exec.CommandContext(t.Context(), "python3", "-c", "import sys; print(sys.executable, end='')").Output()
	if err != nil {
		t.Skip("needs python3")
	}
	s := serve(t)
	command := []string{string(python), "-m", "http.server", "-b", "127.0.0.1", "${PORT}"}
	web := s.create(s.tier(body{"size": 8, "floor": 7, "command": command, "health": "/"}))
	before := serving(web.balancer())
	web.undisturbed(7, localtest.Traffic{URL: web.url(), Clients: 16, Gap: 10 * time.Millisecond}.Start(t), func() {
		web.update(body{"version": "v2"})
		web.await("UPDATE_COMPLETE")
	})
	web.settles(8, "")
	if slices.ContainsFunc(serving(web.balancer()), func(id string) bool { return slices.Contains(before, id) }) {
		t.Error("a member was not replaced")
	}
}

func TestRollOfAbruptServersDropsNoPostOrSlowRequest(t *testing.T) {
	s := serve(t)
	web := s.create(s.tier(body{"size": 8, "floor": 8}))
	slow := localtest.Traffic{URL: web.url() + "/?delay=300ms", Clients: 12}.Start(t)
	web.undisturbed(8, web.traffic(), func() {
		web.update(body{"version": "v2"})
		web.await("UPDATE_COMPLETE")
	})
	slow().Allow(t, 0)
	s.must(web.serves(8, "v2"))
	s.must(web.accounted())
}

func TestKillInMidRollDropsNoRequest(t *testing.T) {
	s := serve(t)
	web := s.create(s.tier(body{"size": 8, "floor": 7, "pause": 0.2}))
	web.undisturbed(7, web.traffic(), func() {
		web.update(body{"version": "v2"})
		s.Until("the roll to begin", func() bool { return web.versions()["v2"] > 0 })
		s.kill()
		time.Sleep(300 * time.Millisecond)
		s.start()
		web.await("UPDATE_COMPLETE")
	})
	s.must(web.serves(8, "v2"))
	s.must(web.accounted())
	if operations := s.Must(http.MethodGet, web.path+"/operations", nil).List("operations"); len(operations) != 2 {
		t.Errorf("there are %d operations, want the create and the update", len(operations))
	}
}

func TestFailedRollKeepsServingScalingAndHealing(t *testing.T) {
	s := serve(t)
	web := s.create(s.tier(nil))
	web.undisturbed(4, web.traffic(), func() {
		web.update(body{"version": "v2", "command": []string{"sh", "-c", "echo no module named app; exit 1"}})
		web.await("UPDATE_FAILED")
	})
	if reason := s.Must(http.MethodGet, web.path, nil).String("stack", "stack_status_reason"); !strings.Contains(reason, "no module named app") {
		t.Errorf("the reason lacks the log: %s", reason)
	}
	web.scale(6)
	localtest.Eventually(t, func() error { return web.serves(6, "v1") })
	web.killMember(0)
	localtest.Eventually(t, func() error { return web.serves(6, "v1") })
}

func TestGuardRollsBackAfterOneBatch(t *testing.T) {
	s := serve(t)
	web := s.create(s.tier(body{"size": 6, "floor": 6, "settings": body{"guard": body{"max_error_rate": 0.02, "watch": 2}}}))
	stop := web.traffic()
	web.update(body{"version": "bad", "command": []string{"${HEARTH}", "demo", "--error-rate=1"}})
	most := 0
	s.Until("the rollback", func() bool {
		most = max(most, web.versions()["bad"])
		return strings.HasPrefix(s.Must(http.MethodGet, web.path, nil).String("stack", "stack_status"), "ROLLBACK")
	})
	web.await("ROLLBACK_COMPLETE")
	if failed := len(stop().Failures); failed == 0 || most > 2 {
		t.Errorf("%d bad members served, and %d requests failed; want one batch of 2, and some", most, failed)
	}
	s.must(web.serves(6, "v1"))
	s.must(web.accounted())
}

func TestHeldRollSurvivesRestartAndScaleOut(t *testing.T) {
	s := serve(t)
	web := s.create(s.tier(body{"floor": 2, "settings": body{"approve": "first"}}))
	web.undisturbed(2, web.traffic(), func() {
		web.update(body{"version": "v2"})
		s.Until("the hold", func() bool { return strings.Contains(s.Must(http.MethodGet, web.path+"/events", nil).Text, "Held") })
		s.crash()
		web.scale(6)
		localtest.Eventually(t, func() error { return localtest.Want("versions", fmt.Sprint(web.versions()), "map[v1:4 v2:2]") })
		web.act("continue")
		web.await("UPDATE_COMPLETE")
	})
	s.must(web.serves(6, "v2"))
	s.must(web.accounted())
}

func TestKilledMemberIsReplaced(t *testing.T) {
	s := serve(t)
	web := s.create(s.tier(nil))
	stop := web.traffic()
	began := time.Now()
	web.killMember(0)
	web.settles(4, "v1")
	t.Log("whole again after", time.Since(began))
	stop().Allow(t, 2) // the clients are spread over the members, and one may be just changing over
}

func TestKilledBalancerComesBack(t *testing.T) {
	s := serve(t)
	web := s.create(s.tier(nil))
	lb, url := web.balancer(), web.url()
	answers := func() bool {
		response, err := http.Get(url) //nolint:noctx // loopback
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
	s.must(os.WriteFile(s.binary, program, 0o700)) //nolint:gosec // an executable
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
