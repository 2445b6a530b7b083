package local_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/local"
	"hearth/engine/resource/local/localtest"
	"hearth/engine/resource/ports"
)

const process = "Hearth::Process"

func TestProcessServesAndLeavesNothingBehind(t *testing.T) {
	r := newRig(t)
	lb := r.balancer()
	member := r.demo(lb)
	r.equal("answer", get(lb.url()), "200 v1 "+member.Path)
	r.equal("pid", member.Attributes.Get("pid"), int64(member.pid()))
	if usage := member.usage(); usage.Requests != 1 || usage.Memory == 0 || usage.Latency == 0 {
		t.Errorf("usage is %+v", usage)
	}
	pid := member.pid()
	member.delete()
	member.delete()
	r.equal("alive", localtest.Alive(pid), false)
	r.equal("folder", member.folder().Has(), false)
	r.equal("members", r.members(lb), 0)
	r.define(process, demo(lb)).delete() // never begun
}

func TestInterruptedCreateAdoptsItsProcess(t *testing.T) {
	r := newRig(t)
	lb := r.balancer()
	member := r.define(process, demo(lb, "--startup=2s"))
	r.must(member.kind().Reserve(member.Instance))
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- member.kind().Create(ctx, member.Instance) }()
	r.eventually("started", func() bool { return member.pid() != 0 })
	cancel()
	r.refused(<-done, "canceled")
	pid := member.pid()
	r.restart()
	r.must(member.create())
	r.equal("pid", member.pid(), pid)
	r.equal("members", r.members(lb), 1)
}

func TestFailedStartGivesTheLogWithoutSecrets(t *testing.T) {
	r := newRig(t)
	p := shell(`echo "cannot reach $URL with ${URL#*:*:}"; exit 3`)
	p["env"] = props{"URL": hot.Secret{Value: "db://app:hunter22"}}
	err := r.define(process, p).create()
	r.refused(err, "exited with status 3", "cannot reach ****** with ******")

	r.refused(r.define(process, props{"command": []any{"no-such-program"}}).create(), "could not start", "no-such-program")
	r.refused(r.define(process, props{"command": []any{"true"}, "directory": "/no/such"}).create(), "/no/such")

	p = demo(nil, "--unhealthy")
	p["health_check"] = props{"path": "/healthz", "start_timeout": 2}
	sick := r.define(process, p)
	r.refused(sick.create(), "not healthy within 2 s")
	r.equal("pid", sick.pid(), 0)
}

func TestEnvironmentIsClean(t *testing.T) {
	r := newRig(t)
	it := r.create("Hearth::Command", props{"command": []any{"env"}, "env": props{"N": 5, "B": true, "S": "$(id) ${HOME}"}})
	output := it.Attributes.Get("output").(string)
	for line := range strings.Lines(output) {
		name, _, _ := strings.Cut(line, "=")
		if !slices.Contains(strings.Fields("PATH HOME LANG TZ N B S"), name) && !strings.HasPrefix(name, "HEARTH_") || name == "HEARTH_TOKEN" {
			t.Errorf("inherited %s", name)
		}
	}
	for _, want := range []string{"N=5\n", "B=true\n", "S=$(id) ${HOME}\n"} {
		r.equal(want, strings.Contains(output, want), true)
	}
	r.equal("files in the default directory", r.create("Hearth::Command", shell("ls -A")).Attributes.Get("output"), "")
}

// child reads the pid that a script printed first.
func child(it *item) int {
	it.rig.eventually("printed", func() bool { return strings.Contains(it.log(), "\n") })
	pid, err := strconv.Atoi(strings.Fields(it.log())[0])
	it.rig.must(err)
	return pid
}

func TestStopEndsTheWholeGroupEvenIfItIgnoresTerm(t *testing.T) {
	r := newRig(t)
	p := shell(`trap "" TERM; sleep 600 & echo $!; wait`)
	p["stop_timeout"] = 0.2
	it := r.create(process, p)
	pid := child(it)
	it.delete()
	r.equal("alive", localtest.Alive(pid), false)
}

func TestStopLetsAChildOfAShellFinish(t *testing.T) {
	r := newRig(t)
	it := r.create(process, shell(`sh -c 'trap "sleep 0.5; echo saved; exit" TERM; echo $$; while :; do sleep 0.1; done' & wait`))
	child(it)
	it.do(it.kind().Suspend)
	r.equal("saved", strings.Contains(it.log(), "saved"), true)
}

func TestKilledKeeperLeavesNoOrphan(t *testing.T) {
	r := newRig(t)
	it := r.create(process, shell(`sleep 600 & echo $!; wait`))
	pid, reason := child(it), it.watch()
	r.kill(it.keeper())
	r.refused(<-reason, "keeper was killed")
	r.eventually("orphan is gone", func() bool { return !localtest.Alive(pid) })
}

func TestStoredPidIsNeverSignalled(t *testing.T) {
	r := newRig(t)
	it, bystander := r.demo(nil), r.demo(nil)
	reason := it.watch()
	r.kill(it.keeper())
	r.refused(<-reason, "cut off")
	it.Attributes = it.Attributes.With("pid", int64(bystander.pid()))
	it.delete()
	r.equal("bystander", get(bystander.url()+"/healthz"), "200 ok")
}

func TestWatchTakesOutTheDeadAndTheUnhealthy(t *testing.T) {
	r := newRig(t)
	lb := r.balancer()
	p := demo(lb)
	dead, hung := r.create(process, p), r.create(process, p)
	p["health_check"], p["stop_timeout"] = props{"path": "/healthz", "interval": 0.05, "timeout": 0.5, "failures": 2}, 0.1
	hung.update(p)
	died, failed := dead.watch(), hung.watch()
	r.kill(dead.pid())
	r.must(syscall.Kill(hung.pid(), syscall.SIGSTOP))
	r.refused(<-died, "signal 9")
	r.refused(<-failed, "failed its health check", "no answer")
	r.equal("members", r.members(lb), 0)
}

func TestLogIsBounded(t *testing.T) {
	r := newRig(t)
	log := r.create("Hearth::Command", shell(`yes line | head -c 5000000; echo end`)).log()
	if len(log) > 2<<20 || len(log) < 900<<10 || !strings.HasSuffix(log, "line\nend\n") {
		t.Errorf("the log has %d bytes", len(log))
	}
}

func TestTakenPortIsChanged(t *testing.T) {
	r := newRig(t)
	it := r.define(process, demo(nil))
	r.must(it.kind().Reserve(it.Instance))
	_, taken := r.listen("127.0.0.1:0")
	it.Data = it.Data.With("port", int64(taken))
	r.must(it.create())
	if ports.Of(it.Instance) == taken {
		t.Error("the port stayed")
	}
	r.equal("answer", get(it.url()+"/healthz"), "200 ok")

	p := demo(nil)
	p["port"] = taken
	r.refused(r.define(process, p).create(), fmt.Sprintf("port %d is in use", taken))
}

func TestFixedPortIsHandedOverAndBack(t *testing.T) {
	r := newRig(t)
	p := demo(nil)
	p["port"] = r.freePort()
	old := r.create(process, p)
	p["env"] = props{"VERSION": "v2"}
	next := r.define(process, p)
	r.equal("holds", old.kind().Holds(old.Instance, resource.Spec{Properties: next.Properties}), true)
	old.do(old.kind().Release)
	r.must(next.create())
	r.equal("answer", get(old.url()), "200 v2 "+next.Path)
	next.delete()
	old.do(old.kind().Reclaim)
	r.equal("answer", get(old.url()), "200 v1 "+old.Path)
}

func TestLimitOnProcesses(t *testing.T) {
	r := newRig(t)
	r.config.MaxProcesses = 1
	r.restart()
	first := r.demo(nil)
	r.refused(r.define(process, demo(nil)).create(), "at most 1 processes", "--max-processes")
	first.delete()
	r.demo(nil)
}

func TestVote(t *testing.T) {
	r := newRig(t)
	voter := func(arguments ...any) *item {
		p := demo(nil, arguments...)
		p["vote"] = props{"path": "/vote"}
		return r.create(process, p)
	}
	idle, busy := voter(), voter("--busy")
	idle.do(idle.kind().Vote)
	r.refused(busy.kind().Vote(t.Context(), busy.Instance), "409", "still has work")
	busy.do(busy.kind().Suspend)
	busy.do(busy.kind().Vote)
}

func TestChangeOfBalancerIsInPlace(t *testing.T) {
	r := newRig(t)
	from, to := r.balancer(), r.balancer()
	it := r.demo(from)
	pid := it.pid()
	it.update(demo(to))
	r.equal("state", [3]int{it.pid(), r.members(from), r.members(to)}, [3]int{pid, 0, 1})

	p := demo(nil)
	p["load_balancer"] = "../" + to.ID
	r.refused(r.define(process, p).create(), "not the id of a Hearth::LoadBalancer")
}

func TestStopAndRestore(t *testing.T) {
	r := newRig(t)
	lb := r.balancer()
	member, url := r.demo(lb), lb.url()
	stopped, err := local.Stop(t.Context(), r.config.Data)
	r.must(err)
	r.equal("stopped", stopped, 2)
	r.equal("refused", strings.Contains(get(url), "refused"), true)
	r.restart()
	for _, it := range []*item{member, lb} { // in any order
		r.must(it.kind().Reserve(it.Instance))
		it.do(it.kind().Restore)
	}
	r.equal("answer", get(url), "200 v1 "+member.Path)
}

func TestCommandRunsOnceThroughInterruptions(t *testing.T) {
	r := newRig(t)
	runs, gate := filepath.Join(t.TempDir(), "runs"), filepath.Join(t.TempDir(), "gate")
	script := shell(fmt.Sprintf(`echo run >> %s; until [ -e %s ]; do sleep 0.05; done; echo done`, runs, gate))
	count := func() int { text, _ := os.ReadFile(runs); return strings.Count(string(text), "run") }
	interrupt := func(it *item) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(50*time.Millisecond, cancel)
		r.refused(it.kind().Create(ctx, it.Instance), "canceled")
	}

	lost := r.define("Hearth::Command", script)
	interrupt(lost)
	r.eventually("ran", func() bool { return count() == 1 })
	r.kill(lost.keeper())
	r.refused(lost.create(), "cut off")

	it := r.define("Hearth::Command", script)
	interrupt(it)
	interrupt(it)
	r.must(os.WriteFile(gate, nil, 0o600))
	r.must(it.create())
	r.must(it.create())
	r.equal("runs", count(), 2)
	r.equal("output", it.Attributes.Get("output"), "done\n")
}

func TestCommandFailures(t *testing.T) {
	r := newRig(t)
	r.refused(r.define("Hearth::Command", shell("echo no such table >&2; exit 2")).create(), "status 2", "no such table")
	r.refused(r.define("Hearth::Command", props{"command": []any{"sleep", 600}, "timeout": 0.1}).create(), "timeout")
}

func TestBadPropertiesAreNamed(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct {
		kind       string
		properties props
		want       string
	}{
		{process, props{"command": []any{}}, "command"},
		{process, props{"command": []any{"a", []any{}}}, "command.1"},
		{process, props{"command": []any{"a"}, "env": props{"A=B": "c"}}, "env"},
		{process, props{"command": []any{"a"}, "env": props{"PORT": 80}}, "env.PORT"},
		{process, props{"command": []any{"a"}, "health_check": props{"path": "healthz"}}, "health_check.path"},
		{"Hearth::LoadBalancer", props{"listen": "8080"}, "listen"},
		{"Hearth::LoadBalancer", props{"key": "k"}, "needs a certificate"},
		{"Hearth::LoadBalancer", props{"key": "k", "certificate": "c"}, "cannot be used"},
		{"Hearth::PoolMember", props{"load_balancer": "a", "address": "http://a", "port": 80}, "address"},
		{"Hearth::Schedule", props{"policy": "p", "cron": "0 0 30 2 *"}, "never comes"},
		{"Hearth::Schedule", props{"policy": "p", "cron": "0 8"}, "cron"},
		{"Hearth::Schedule", props{"policy": "p", "cron": "@daily", "timezone": "Berlin"}, "timezone"},
	} {
		_, err := r.check(c.kind, c.properties)
		r.refused(err, c.want)
	}
}
