package engine

import (
	"flag"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"hearth/engine/tree"
)

// TestMain makes the property tests repeatable. The flags -rapid.seed and -rapid.checks try other cases, and more.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "60", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func drawShape(t *rapid.T, kind string) shape {
	return shape{
		Kind: kind, Nested: rapid.Bool().Draw(t, "nested"), Version: "v1",
		Size: rapid.IntRange(0, 7).Draw(t, "size"), Batch: rapid.IntRange(1, 4).Draw(t, "batch"),
		Min: rapid.IntRange(0, 8).Draw(t, "min"), Pause: rapid.IntRange(0, 2).Draw(t, "pause"),
	}
}

func eachKind(t *testing.T, test func(t *rapid.T, r *rig, s shape)) {
	t.Helper()
	for _, kind := range groupKinds {
		t.Run(kind, rapid.MakeCheck(func(t *rapid.T) {
			rapid.SyncTest(t, func(t *rapid.T) {
				r, s := newRig(t), drawShape(t, kind)
				defer r.end()
				r.run(s.source(), "CREATE_COMPLETE")
				test(t, r, s)
			})
		}))
	}
}

func serving(s shape, size int) map[string]int {
	if size == 0 {
		return map[string]int{}
	}
	return map[string]int{s.Version + s.Config: size}
}

// followsPreview previews a change, applies that plan, and expects the batches carried out to be those previewed.
func (r *rig) followsPreview(s shape, meanwhile func()) (batches []tree.Batch) {
	request := r.request(s.source())
	preview, err := r.Plan(r.ctx, request)
	r.must(err)
	request.Plan = preview.ID
	r.start(request)
	meanwhile()
	r.settle("UPDATE_COMPLETE")
	records, err := r.Operations(r.ctx, r.stack(), 1, true)
	r.must(err)
	r.equal("the groups carried out", len(records[0].Groups), len(preview.Groups))
	for i, group := range preview.Groups {
		r.equal("the batches carried out", records[0].Groups[i].Batches, group.Batches)
		batches = append(batches, group.Batches...)
	}
	return batches
}

func TestBatchesCarriedOutAreThosePreviewed(t *testing.T) {
	eachKind(t, func(t *rapid.T, r *rig, s shape) {
		next := s
		if next.Size = rapid.IntRange(0, 8).Draw(t, "new size"); rapid.Bool().Draw(t, "in place") {
			next.Config = "c2"
		} else {
			next.Version = "v2"
		}
		r.mark()
		batches := r.followsPreview(next, func() {
			if crash := rapid.IntRange(0, 40).Draw(t, "crash at"); crash > 0 {
				r.pass(time.Duration(crash) * 230 * time.Millisecond)
				r.restart()
			}
		})
		r.serves(serving(next, next.Size))
		r.accountsForEveryMachine()
		fewest, most := r.mark()
		promised, peak := s.Size, s.Size
		for _, batch := range batches {
			promised, peak = min(promised, batch.InService), max(peak, batch.Peak)
			if changed := len(batch.Update) + len(batch.Replace); changed > s.Batch {
				t.Fatalf("a batch changes %d members: %+v", changed, batch)
			}
		}
		r.equal("the fewest in service", fewest, promised)
		if floor := min(s.Min, s.Size, next.Size); fewest < floor || (most > peak && !s.Nested) {
			t.Fatalf("from %d to %d machines, with a floor of %d and a planned peak of %d\n%s", fewest, most, floor, peak, r.story())
		}
	})
}

// accountsForEveryMachine expects no machine that the stack does not know of, and none missing that it counts on.
func (r *rig) accountsForEveryMachine() {
	r.t.Helper()
	known, tokens := map[string]bool{}, r.tokens()
	for resource := range r.stack().Tree.All() {
		if known[resource.Token] = true; resource.Kind == "Test::Machine" && resource.Sound() && !slices.Contains(tokens, resource.Token) {
			r.t.Fatalf("%s is %s, and has no machine\n%s", resource.Name, resource.Label(), r.story())
		}
	}
	for _, token := range tokens {
		if !known[token] {
			r.t.Fatalf("the machine of %s is leaked\n%s", r.machines[token].path, r.story())
		}
	}
}

// model drives a group through random events, and knows what must hold whatever they are.
type model struct {
	*rig

	shape shape
	// floor is the fewest machines that may be in service until the group is next seen whole.
	floor int
}

func (m *model) lowerFloor(to int) { m.floor = max(0, min(m.floor, to)) }

func (m *model) update(t *rapid.T) {
	m.shape.Version = rapid.SampledFrom([]string{"v1", "v2", "v3", "bad"}).Draw(t, "version")
	m.shape.Config = rapid.SampledFrom([]string{"", "", "c2"}).Draw(t, "config")
	if rapid.Bool().Draw(t, "resize") {
		m.shape.Size = rapid.IntRange(0, 7).Draw(t, "size")
	}
	m.lowerFloor(m.shape.Size)
	request := m.request(m.shape.source())
	request.Options.Rollback = rapid.Bool().Draw(t, "rollback")
	m.start(request)
}

func (m *model) resize(t *rapid.T) {
	if rapid.Bool().Draw(t, "by signal") {
		m.signal(rapid.SampledFrom([]string{"up", "down"}).Draw(t, "policy"))
	} else {
		m.must(m.scale(ScaleRequest{Size: new(rapid.IntRange(0, 8).Draw(t, "size"))}))
	}
	m.lowerFloor(m.group().Group.Size)
}

func (m *model) command(t *rapid.T) {
	command := rapid.SampledFrom([]Command{Cancel, RollBack, Pause, Continue, Retry}).Draw(t, "command")
	_ = m.Do(m.ctx, m.stack(), "tester", command) // most are refused in most states
}

func (m *model) check(t *rapid.T) {
	m.pass(time.Duration(rapid.IntRange(0, 12).Draw(t, "wait")) * 330 * time.Millisecond)
	m.accountsForEveryMachine()
	m.lowerFloor(m.group().Group.Size)
	if fewest, _ := m.mark(); fewest < m.floor {
		t.Fatalf("%d machines in service, below the floor of %d\n%s", fewest, m.floor, m.story())
	}
}

// converge ends a run of events with a good definition, which every member must then have.
func (m *model) converge(*rapid.T) {
	_ = m.Do(m.ctx, m.stack(), "tester", Continue)
	m.pass(20 * time.Minute)
	if status := m.stack(); status.State == tree.InProgress || len(m.group().Group.Scaling) > 0 {
		m.t.Fatalf("the stack is still %s, or scaling\n%s", status.Label(), m.story())
	}
	m.shape.Version += "'"
	m.lowerFloor(m.shape.Size)
	m.followsPreview(m.shape, func() {})
	size := m.group().Group.Size
	m.serves(serving(m.shape, size))
	m.equal("the machines", len(m.tokens()), size)
	m.equal("the members", len(m.members()), size)
	if fewest, _ := m.mark(); fewest < m.floor {
		m.t.Fatalf("%d machines in service, below the floor of %d\n%s", fewest, m.floor, m.story())
	}
	m.floor = min(m.shape.Min, size)
}

func TestRandomEventsKeepTheFloorAndLeakNothing(t *testing.T) {
	eachKind(t, func(t *rapid.T, r *rig, s shape) {
		m := &model{r, s, min(s.Min, s.Size)}
		r.mark()
		events := map[string]func(*rapid.T){
			"update": m.update, "resize": m.resize, "command": m.command, "converge": m.converge,
			"restart": func(*rapid.T) { m.restart() },
			"kill": func(t *rapid.T) {
				if m.kill(rapid.IntRange(0, 9).Draw(t, "machine")) {
					m.lowerFloor(m.floor - 1)
				}
			},
		}
		names := []string{"update", "update", "resize", "resize", "command", "restart", "kill", "converge"}
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 1, 14).Draw(t, "events") {
			events[name](t)
			m.check(t)
		}
		m.converge(t)
		m.do(Delete)
		m.settle("DELETE_COMPLETE")
		m.equal("the machines left", m.tokens(), []string(nil))
	})
}
