package engine

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"hearth/engine/hot"
	"hearth/engine/store"
	"hearth/engine/tree"
)

// sql runs a statement on the rig's database, from outside the engine.
func (r *rig) sql(statement string, results ...any) {
	r.t.Helper()
	db, err := sql.Open("sqlite3", filepath.Join(r.dir, store.FileName))
	r.must(err)
	defer db.Close()
	if results == nil {
		_, err = db.ExecContext(r.ctx, statement)
	} else {
		err = db.QueryRowContext(r.ctx, statement).Scan(results...)
	}
	r.must(err)
}

func TestUnwritableStoreRefusesChangesAndRecovers(t *testing.T) {
	simulate(t, func(r *rig) {
		r.run(four.source(), "CREATE_COMPLETE")
		r.start(r.request(four.at("v2").source()))
		r.pass(machineTime / 2)
		r.sql("CREATE TRIGGER full BEFORE INSERT ON events BEGIN SELECT RAISE(ABORT, 'database or disk is full'); END")
		r.mark()
		r.refused(r.scale(ScaleRequest{Size: new(9)}), "disk is full")
		other := r.request(four.source())
		other.Stack, other.Name = "", "other"
		_, err := r.Apply(r.ctx, other)
		r.refused(err, "disk is full")
		r.settle("UPDATE_IN_PROGRESS")
		r.refused(r.Health(), "disk is full")
		r.sql("DROP TRIGGER full")
		r.settle("UPDATE_COMPLETE")
		r.must(r.Health())
		r.serves(map[string]int{"v2": 4})
		r.keptFloor(4)
		r.accountsForEveryMachine()
		_, err = r.Apply(r.ctx, other)
		r.must(err)
	})
}

func TestAbandonedStackIsAdoptedWithItsMembers(t *testing.T) {
	for _, kind := range groupKinds {
		simulate(t, func(r *rig) {
			s := shape{Kind: kind, Size: 3, Batch: 1, Version: "v1", Nested: true}
			r.run(s.source(), "CREATE_COMPLETE")
			r.must(r.scale(ScaleRequest{Remove: r.members()[1:2]}))
			r.settle("CREATE_COMPLETE")
			names, machines := r.members(), r.tokens()
			adopt := r.request(s.source())
			adopt.Stack, adopt.Name, adopt.Adopt = "", "heir", hot.Reveal(r.Export(r.stack())).(*hot.Map)
			_, err := r.Apply(r.ctx, adopt)
			r.refused(err, "abandon that one first")
			r.do(Abandon)
			r.settle("DELETE_COMPLETE")
			r.start(adopt)
			r.settle("ADOPT_COMPLETE")
			r.run(s.source(), "UPDATE_COMPLETE")
			r.equal("the members", r.members(), names)
			r.equal("the machines", r.tokens(), machines)
			r.signal("up")
			r.settle("UPDATE_COMPLETE")
			r.serves(map[string]int{"v1": 3})
			r.do(Delete)
			r.settle("DELETE_COMPLETE")
			r.equal("the machines left", r.tokens(), []string(nil))
		})
	}
}

func TestRehearsingAPlanTouchesNothingReal(t *testing.T) {
	simulate(t, func(r *rig) {
		s := four
		s.Nested = true
		r.run(s.source(), "CREATE_COMPLETE")
		machines, request := r.tokens(), r.request(s.at("v2").source())
		preview, err := r.Plan(r.ctx, request)
		r.must(err)
		request.Name, request.Rehearsal = "trial", &tree.Rehearsal{Seconds: 5}
		copied, err := r.Rehearse(r.ctx, request)
		r.must(err)
		r.id = copied.ID
		r.pass(7 * time.Second)
		r.restart()
		r.settle("UPDATE_COMPLETE")
		records, err := r.Operations(r.ctx, r.stack(), 1, true)
		r.must(err)
		r.equal("the batches", records[0].Groups[0].Batches, preview.Groups[0].Batches)
		r.do(Delete)
		r.settle("DELETE_COMPLETE")
		r.equal("the machines", r.tokens(), machines)
	})
}

func TestProjectsWithoutLeaveCannotReachAPrivilegedTypeAtRunTime(t *testing.T) {
	simulate(t, func(r *rig) {
		request := r.request(template("m: {type: Test::Machine}"))
		request.Project = "guest"
		_, err := r.Apply(r.ctx, request)
		r.refused(err, "--allow-process")
		request.Source = template("name: {type: OS::Heat::Value, properties: {value: Test::Machine}}\n" +
			"  group: {type: OS::Heat::ResourceGroup, properties: {resource_def: {type: {get_attr: [name, value]}}}}")
		s, err := r.Apply(r.ctx, request)
		r.must(err)
		r.pass(time.Minute)
		s, _ = r.Find("guest", s.ID)
		r.equal("refused by name", strings.Contains(s.Reason, "--allow-process"), true)
		r.equal("the machines", r.tokens(), []string(nil))
		_, err = r.Find("admin", s.ID)
		r.refused(err, "no stack")
	})
}

func TestHistoryIsBounded(t *testing.T) {
	simulate(t, func(r *rig) {
		const group = "group: {type: OS::Heat::ResourceGroup, properties: {count: 25, resource_def: {type: OS::Heat::Value, properties: {value: %d}}}}"
		for i := range 150 {
			r.start(r.request(template(fmt.Sprintf(group, i))))
			r.pass(time.Second)
		}
		var events, operations, revisions, batches int
		r.sql("SELECT (SELECT count(*) FROM events), (SELECT count(*) FROM operations), (SELECT count(*) FROM revisions), (SELECT count(*) FROM batches)",
			&events, &operations, &revisions, &batches)
		r.equal("operations, revisions and batches", []int{operations, revisions, batches}, []int{100, 100, 100})
		r.equal("events are bounded", events > 5000 && events < 6500, true)
		for i := range deletedKept + 5 {
			r.do(Delete)
			r.pass(time.Second)
			r.id = ""
			r.start(r.request(template(fmt.Sprintf("v%d: {type: OS::Heat::None}", i))))
		}
		r.pass(time.Second)
		r.restart()
		r.equal("the stacks remembered", len(r.List("", true)), deletedKept+1)
	})
}

func TestWatcherIsToldWhatChanged(t *testing.T) {
	simulate(t, func(r *rig) {
		r.run(four.of("resource").source(), "CREATE_COMPLETE")
		before := r.stack()
		r.must(r.scale(ScaleRequest{Change: new(1)}))
		r.settle("CREATE_COMPLETE")
		update, err := r.Watch(r.ctx, before)
		r.must(err)
		r.equal("the places", slices.Compact(update.Changed), []tree.Place{{Stack: r.group().ID, Name: "4"}})
		r.equal("the old snapshot is as it was", before.Tree.At("group/4") == nil, true)
	})
}

func TestEventSearchIgnoresCaseInAnyScriptAndHasNoWildcards(t *testing.T) {
	simulate(t, func(r *rig) {
		r.run(template(`{Сервер: {type: OS::Heat::None}, "a[*]^?": {type: OS::Heat::None}}`), "CREATE_COMPLETE")
		for search, want := range map[string]int{
			"сЕРВЕР": 2, "сервер create_complete": 1, "A[*]^?": 2, "*": 2, "a?": 0, "%": 0, strings.Repeat("я", 60_000): 0,
		} {
			events, err := r.Events(r.ctx, r.stack(), store.EventQuery{Search: search})
			r.must(err)
			r.equal(fmt.Sprintf("the events with %.30q", search), len(events), want)
		}
	})
}

func TestRehearsalSaysWhenASizeIsAPlaceholder(t *testing.T) {
	simulate(t, func(r *rig) {
		request := r.request(template("m: {type: Test::Machine}\n" +
			"  group: {type: OS::Heat::ResourceGroup, properties: {count: {get_attr: [m, PublicIp]}, resource_def: {type: OS::Heat::None}}}"))
		request.Rehearsal = &tree.Rehearsal{}
		r.start(request)
		r.settle("CREATE_COMPLETE")
		r.equal("an event says so", strings.Contains(r.story(), "only a placeholder for count, and goes on without it: the size is 0"), true)
	})
}

// setClock restarts the engine as if the wall clock had jumped, by moving every stored time from 2000, where simulated time starts.
func (r *rig) setClock(storedYear string) {
	r.shutDown()
	for _, table := range []string{"stacks", "resources", "operations"} {
		r.sql(fmt.Sprintf(`UPDATE %s SET body = replace(body, '"2000-01-01T', '"%s-01-01T')`, table, storedYear))
	}
	r.open()
}

func TestClockSetBackLengthensNoCooldownOrPause(t *testing.T) {
	simulate(t, func(r *rig) {
		s := four
		s.Cooldown, s.Pause = 3600, 100
		r.run(s.source(), "CREATE_COMPLETE")
		r.start(r.request(s.at("v2").source()))
		r.pass(50 * time.Second)
		r.setClock("2001")
		r.settle("UPDATE_COMPLETE")
		r.signal("up")
		r.settle("UPDATE_COMPLETE")
		r.serves(map[string]int{"v2": 4})
		r.pass(time.Hour)
		r.signal("up")
		r.settle("UPDATE_COMPLETE")
		r.serves(map[string]int{"v2": 5})
	})
}

func TestClockSetForwardTimesNothingOut(t *testing.T) {
	simulate(t, func(r *rig) {
		s := four
		s.Pause = 100
		r.run(s.source(), "CREATE_COMPLETE")
		r.start(r.request(s.at("v2").source()))
		r.pass(50 * time.Second)
		r.setClock("1999")
		r.settle("UPDATE_COMPLETE")
		r.serves(map[string]int{"v2": 4})
	})
}

func TestEventsOfOneMemberAreFoundAmongMany(t *testing.T) {
	simulate(t, func(r *rig) {
		r.run(idle(false, 3000, 1000, "v1"), "CREATE_COMPLETE")
		r.run(idle(false, 3000, 1000, "v2"), "UPDATE_COMPLETE")
		group, _ := r.stack().Nested(r.group().ID)
		all, err := r.Events(r.ctx, group, store.EventQuery{})
		r.must(err)
		want := slices.DeleteFunc(all, func(e tree.Event) bool { return e.Resource != "7" })
		r.equal("they lie in several segments of the index", len(want) == 6 && want[5].Key-want[0].Key > 8192, true)
		got, err := r.Events(r.ctx, group, store.EventQuery{Resources: []string{"7"}})
		r.must(err)
		r.equal("the events", got, want)
		got, err = r.Events(r.ctx, group, store.EventQuery{Resources: []string{"7"}, Descending: true, Marker: want[3].ID, Limit: 2})
		r.must(err)
		r.equal("a page of them", got, []tree.Event{want[2], want[1]})
	})
}
