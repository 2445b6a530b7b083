package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"hearth/engine/resource/keeper"
	"hearth/engine/resource/local/localtest"
)

var (
	kills = flag.Int("kills", 12, "how many times the crash test kills hearth")
	seed  = flag.Uint64("seed", 1, "the seed of the crash and soak tests")
)

// trial does operations on a stack under traffic, and knows what each must come to.
type trial struct {
	stack
	random *rand.Rand
	// interrupt runs once an operation has been acknowledged.
	interrupt func(operation string)

	size, revision int
	stopTraffic    func() localtest.Tally
	answered       int
}

func newTrial(t *testing.T) *trial {
	return &trial{server: serve(t), random: rand.New(rand.NewPCG(*seed, 0)), interrupt: func(string) {}}
}

func (t *trial) version() string { return fmt.Sprint("v", t.revision) }

// pauseTraffic fails the test if any request has failed.
func (t *trial) pauseTraffic() {
	tally := t.stopTraffic()
	if t.answered += tally.Answered; len(tally.Failures) > 0 {
		log, _ := t.balancer().Log(2000)
		t.t.Fatalf("%d requests failed, first: %s\nthe balancer's log ends:\n%s", len(tally.Failures), tally.Failures[0], log)
	}
}

func (t *trial) create() {
	t.size = 4
	t.path = t.Start("test", t.tier(body{"version": t.version()}))
	t.interrupt("create")
	t.await("CREATE_COMPLETE")
	t.complete()
	t.stopTraffic = t.traffic()
}

// complete checks, with no waiting, that an operation which says it is complete is.
func (t *trial) complete() {
	t.t.Helper()
	t.must(t.serves(t.size, t.version()))
	t.must(t.accounted())
}

func (t *trial) rollTo(version, operation, status string) {
	fewest := t.watchFloor()
	t.Must(http.MethodPatch, t.path, body{"parameters": body{"version": version}, "disable_rollback": false})
	t.interrupt(operation)
	t.await(status)
	if got := fewest(); got < 3 {
		t.t.Fatalf("%d members were in service, below the floor", got)
	}
	t.complete()
}

func (t *trial) roll() {
	t.revision++
	t.rollTo(t.version(), "roll", "UPDATE_COMPLETE")
}

func (t *trial) rollBack() { t.rollTo("rejected", "rollback", "ROLLBACK_COMPLETE") }

func (t *trial) resize() {
	t.size = 3 + (t.size-3+1+t.random.IntN(3))%4 // another size, from 3 to 6
	t.scale(t.size)
	t.interrupt("scale")
	t.settles(t.size, t.version())
}

// heal kills a member while no request is in flight, since those would rightly fail.
func (t *trial) heal() {
	t.pauseTraffic()
	t.killMember(t.random.Int() >> 1)
	t.stopTraffic = t.traffic()
	t.interrupt("heal")
	t.settles(t.size, t.version())
}

func (t *trial) delete() {
	t.pauseTraffic()
	t.Must(http.MethodDelete, t.path, nil)
	t.interrupt("delete")
	t.await("DELETE_COMPLETE")
	t.awaitNothingRunning()
	if left, _ := keeper.Root(filepath.Join(t.data, "local")).Folders(); len(left) > 0 {
		t.t.Fatalf("folders are left: %v", left)
	}
}

// round does each operation once, those between create and delete in a random order.
func (t *trial) round() {
	t.create()
	operations := []func(){t.roll, t.rollBack, t.resize, t.heal}
	for _, i := range t.random.Perm(len(operations)) {
		operations[i]()
	}
	t.delete()
}

func (t *trial) checkNoCommandRanTwice() {
	text, err := os.ReadFile(filepath.Join(filepath.Dir(t.log), "runs"))
	t.must(err)
	runs := slices.Sorted(strings.FieldsSeq(string(text)))
	t.must(localtest.Want("distinct runs of commands", len(slices.Compact(slices.Clone(runs))), len(runs)))
}

// spans is about how long each operation takes on an idle machine. Kills are spread over it.
var spans = map[string]time.Duration{
	"create": 150 * time.Millisecond, "roll": 250 * time.Millisecond, "rollback": 500 * time.Millisecond,
	"scale": 50 * time.Millisecond, "heal": 50 * time.Millisecond, "delete": 50 * time.Millisecond,
}

func TestCrashAtAnyMomentLosesNothing(t *testing.T) {
	trial := newTrial(t)
	killed := map[string]int{}
	var history []string
	trial.interrupt = func(operation string) {
		// One time in four, the recovery is killed too.
		for again := true; again; again = trial.random.IntN(4) == 0 {
			delay := time.Duration(trial.random.Int64N(int64(spans[operation])))
			history = append(history, fmt.Sprintf("%s: %v into a %s", time.Now().Format(time.StampMilli), delay, operation))
			time.Sleep(delay)
			trial.crash()
			killed[operation]++
		}
	}
	defer func() {
		t.Logf("seed %d: %d kills %v; %d requests answered", *seed, len(history), killed, trial.answered)
		if t.Failed() {
			t.Logf("the last kills:\n%s", strings.Join(history[max(0, len(history)-8):], "\n"))
		}
	}()
	for len(history) < *kills {
		trial.round()
	}
	trial.checkNoCommandRanTwice()
}
