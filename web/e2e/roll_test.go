package e2e

import (
	"fmt"
	"net/http"
	"os/exec"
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
