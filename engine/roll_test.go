package engine

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"hearth/engine/fault"
	"hearth/engine/tree"
)

var four = shape{Kind: "autoscaling", Size: 4, Batch: 2, Min: 4, Version: "v1"}

func (s shape) with(setting string) shape {
	s.Setting = setting
	return s
}

func (s shape) of(kind string) shape {
	s.Kind = kind
	return s
}

func (r *rig) keptFloor(floor int) {
	r.t.Helper()
	if fewest, _ := r.mark(); fewest < floor {
		r.t.Fatalf("%d machines in service, below the floor of %d\n%s", fewest, floor, r.story())
	}
}

func (r *rig) tells(words string) {
	r.t.Helper()
	if story := r.story(); !strings.Contains(story, words) {
		r.t.Fatalf("no event says %q\n%s", words, story)
	}
}

func TestHeldRollSurvivesARestartAndTakesAScaleOut(t *testing.T) {
	simulate(t, func(r *rig) {
		s := four.with("approve: first")
		r.run(s.source(), "CREATE_COMPLETE")
		r.start(r.request(s.at("v2").source()))
		r.pass(3 * time.Hour) // time held does not count toward the timeout
		r.restart()
		r.must(r.scale(ScaleRequest{Change: new(1)}))
		r.settle("UPDATE_IN_PROGRESS")
		r.equal("the phase", r.group().Group.Roll.Phase, tree.Held)
		r.serves(map[string]int{"v1": 5, "v2": 2})
		replaced := 0
		for _, batch := range r.group().Group.Roll.Ahead {
			replaced += len(batch.Replace) + len(batch.Delete)
		}
		r.equal("the old members in the plan shown", replaced, 5)
		r.do(Continue)
		r.settle("UPDATE_COMPLETE")
		r.serves(map[string]int{"v2": 5})
	})
}

func TestApproveEachHoldsAfterEveryBatchButTheLast(t *testing.T) {
	simulate(t, func(r *rig) {
		s := shape{Kind: "resource", Size: 3, Batch: 1, Version: "v1", Setting: "approve: each"}
		r.run(s.source(), "CREATE_COMPLETE")
		r.run(s.at("v2").source(), "UPDATE_IN_PROGRESS")
		r.do(Continue)
		r.settle("UPDATE_IN_PROGRESS")
		r.serves(map[string]int{"v1": 1, "v2": 2})
		r.do(Continue)
		r.settle("UPDATE_COMPLETE")
	})
}

func TestPauseStopsBetweenBatchesAndStopsTheClock(t *testing.T) {
	simulate(t, func(r *rig) {
		r.run(four.source(), "CREATE_COMPLETE")
		r.start(r.request(four.at("v2").source()))
		r.pass(machineTime / 2)
		r.do(Pause)
		r.pass(2 * time.Hour)
		r.serves(map[string]int{"v1": 4, "v2": 2})
		r.do(Continue)
		r.settle("UPDATE_COMPLETE")
	})
}

func TestFailedRollKeepsServingAndScalesAndHealsOnTheLastGoodVersion(t *testing.T) {
	for _, kind := range groupKinds {
		simulate(t, func(r *rig) {
			s := shape{Kind: kind, Size: 4, Batch: 1, Min: 3, Version: "v1"}
			r.run(s.source(), "CREATE_COMPLETE")
			r.run(s.at("bad").source(), "UPDATE_FAILED")
			r.serves(map[string]int{"v1": 4})
			r.equal("the cause", r.stack().Tree.Operation.Cause.Message, "it did not come up")
			r.equal("its line", r.stack().Tree.Operation.Cause.At.Line, 4)
			r.must(r.scale(ScaleRequest{Size: new(5)}))
			r.settle("UPDATE_FAILED")
			r.kill(0)
			r.settle("UPDATE_FAILED")
			r.serves(map[string]int{"v1": 5})
		})
	}
}

func TestGuardRollsBackAfterOneBatch(t *testing.T) {
	simulate(t, func(r *rig) {
		s := four.with("guard: {max_error_rate: 0.02, watch: 30}")
		r.run(s.source(), "CREATE_COMPLETE")
		r.mark()
		r.run(s.at("flaky").source(), "ROLLBACK_COMPLETE")
		r.serves(map[string]int{"v1": 4})
		r.equal("the machines ever made", r.made, 6)
		r.keptFloor(4)
		r.run(s.at("v2").source(), "UPDATE_COMPLETE")
	})
}

func TestCancelWithRollbackInterruptsAPauseAndKeepsTheFloor(t *testing.T) {
	simulate(t, func(r *rig) {
		s := shape{Kind: "resource", Size: 4, Batch: 1, Min: 3, Pause: 100, Version: "v1"}
		r.run(s.source(), "CREATE_COMPLETE")
		r.mark()
		s.Config = "c2"
		r.start(r.request(s.source()))
		r.pass(150 * time.Second)
		r.do(RollBack)
		r.pass(time.Millisecond)
		r.equal("the status", r.stack().Label(), "ROLLBACK_IN_PROGRESS")
		r.settle("ROLLBACK_COMPLETE")
		r.serves(map[string]int{"v1": 4})
		r.keptFloor(3)
	})
}

func TestCancelLetsTheBatchFinishAndRetryGoesOnFromThere(t *testing.T) {
	simulate(t, func(r *rig) {
		s := shape{Kind: "resource", Size: 4, Batch: 1, Version: "v1"}
		r.run(s.source(), "CREATE_COMPLETE")
		r.start(r.request(s.at("v2").source()))
		r.pass(machineTime / 2)
		r.do(Cancel)
		r.settle("UPDATE_FAILED")
		r.serves(map[string]int{"v1": 3, "v2": 1})
		r.do(Retry)
		r.settle("UPDATE_COMPLETE")
		r.equal("the machines ever made", r.made, 8)
	})
}

func TestTimeoutFailsTheOperationAndNamesTheResource(t *testing.T) {
	simulate(t, func(r *rig) {
		request := r.request(template("slow: {type: OS::Heat::TestResource, properties: {wait_secs: -1}}"))
		request.Options.TimeoutMinutes = 1
		r.start(request)
		r.pass(time.Second)
		r.shutDown()
		r.pass(time.Hour) // time with hearth down does not count
		r.open()
		r.pass(30 * time.Second)
		r.equal("the status", r.stack().Label(), "CREATE_IN_PROGRESS")
		r.settle("CREATE_FAILED")
		r.equal("the reason", r.stack().Reason, "Timed out: resources.slow: timed out")
	})
}

func TestStalePlanIsRefused(t *testing.T) {
	simulate(t, func(r *rig) {
		r.run(four.source(), "CREATE_COMPLETE")
		request := r.request(four.at("v2").source())
		preview, err := r.Plan(r.ctx, request)
		r.must(err)
		r.signal("up")
		r.settle("CREATE_COMPLETE")
		request.Plan = preview.ID
		_, err = r.Apply(r.ctx, request)
		refusal, _ := errors.AsType[*fault.Error](err)
		r.equal("the kind of refusal", refusal.Kind, fault.StalePlan)
		r.serves(map[string]int{"v1": 5})
	})
}

func TestRestartReplacesEveryMemberOrTheOneNamed(t *testing.T) {
	simulate(t, func(r *rig) {
		s := shape{Kind: "resource", Size: 3, Batch: 1, Min: 2, Version: "v1", Nested: true}
		r.run(s.source(), "CREATE_COMPLETE")
		for members, made := range map[string]int{"": 3, "1": 1} {
			before, request := r.made, r.request(s.source())
			request.Renew = &tree.Renew{Group: "group", Members: strings.Fields(members)}
			r.start(request)
			r.pass(1700 * time.Millisecond)
			r.restart()
			r.settle("UPDATE_COMPLETE")
			r.equal("the machines made", r.made-before, made)
			r.equal("the machines", len(r.tokens()), 3)
		}
	})
}

func TestOneFailedMemberIsReplacedAlone(t *testing.T) {
	for _, kind := range groupKinds {
		simulate(t, func(r *rig) {
			s := four.of(kind).with("heal: false")
			r.run(s.source(), "CREATE_COMPLETE")
			r.kill(1)
			r.settle("CREATE_COMPLETE")
			r.serves(map[string]int{"v1": 3})
			r.run(s.source(), "UPDATE_COMPLETE")
			r.equal("the machines ever made", r.made, 5)
		})
	}
}

func TestMembersAboutToBeDeletedAreNotUpdated(t *testing.T) {
	for _, kind := range groupKinds {
		simulate(t, func(r *rig) {
			s := shape{Kind: kind, Size: 6, Batch: 1, Min: 2, Version: "v1"}
			r.run(s.source(), "CREATE_COMPLETE")
			s.Size = 2
			r.run(s.at("v2").source(), "UPDATE_COMPLETE")
			r.equal("the machines ever made", r.made, 8)
		})
	}
}

func TestChangeToAScriptAloneGoesThroughTheBatchPolicy(t *testing.T) {
	simulate(t, func(r *rig) {
		source := shape{Kind: "resource", Size: 3, Batch: 1, Min: 2, Nested: true}.source()
		source.Files["member.yaml"] = strings.Replace(source.Files["member.yaml"], "{get_attr: [image, value]}", "{get_file: boot.sh}", 1)
		source.Files["boot.sh"] = "v1"
		r.run(source, "CREATE_COMPLETE")
		source.Files["boot.sh"] = "v2"
		r.start(r.request(source))
		r.pass(machineTime + time.Millisecond)
		r.serves(map[string]int{"v1": 2, "v2": 1})
		r.settle("UPDATE_COMPLETE")
	})
}

func TestGroupThatReadsAReplacedResourceIsUncertain(t *testing.T) {
	simulate(t, func(r *rig) {
		const group = "\n  group: {type: OS::Heat::ResourceGroup, properties: {count: 2, resource_def: {type: Test::Machine, properties: {ImageId: {get_resource: image}}}}}"
		r.run(template("image: {type: OS::Heat::RandomString, properties: {salt: a}}"+group), "CREATE_COMPLETE")
		preview, err := r.Plan(r.ctx, r.request(template("image: {type: OS::Heat::RandomString, properties: {salt: b}}"+group)))
		r.must(err)
		r.equal("certain", preview.Groups[0].Certain, false)
		r.equal("the members that may be replaced", preview.Groups[0].Batches[0].Replace, []string{"1", "0"})
		r.equal("the warning", preview.Groups[0].Warnings[0].Kind, "all_at_once")
	})
}

func TestResourceThatHoldsAPortGivesItUpAndGetsItBack(t *testing.T) {
	simulate(t, func(r *rig) {
		machine := func(version string) string {
			return "m: {type: Test::Machine, properties: {port: '80', ImageId: " + version + "}}"
		}
		r.run(template(machine("v1")), "CREATE_COMPLETE")
		first := r.tokens()
		r.run(template(machine("bad")), "UPDATE_FAILED")
		r.serves(map[string]int{"v1": 1})
		request := r.request(template(machine("v2") + "\n  later: {type: OS::Heat::TestResource, depends_on: m, properties: {fail: true}}"))
		request.Options.Rollback = true
		r.start(request)
		r.settle("ROLLBACK_COMPLETE")
		r.serves(map[string]int{"v1": 1})
		r.equal("the machines", r.tokens(), first)
	})
}

func TestBalancerLosesAMemberBeforeItChangesAndGetsItBack(t *testing.T) {
	simulate(t, func(r *rig) {
		build := func(config string) Request {
			source := shape{Kind: "instance", Size: 3, Batch: 1, Min: 2, Version: "v1", Config: config}.source()
			source.Template = strings.Replace(source.Template, "Size: 3", "Size: 3, LoadBalancerNames: [lb]", 1) + "\n  lb: {type: lb.yaml}"
			source.Files["lb.yaml"] = "{heat_template_version: 2021-04-16, parameters: {members: {type: comma_delimited_list, default: []}}, " +
				"outputs: {members: {value: {get_param: members}}}}"
			return r.request(source)
		}
		behind := func() []any {
			s := r.stack()
			members, err := s.Tree.View(s.Tree.At("lb")).Attribute("members", nil)
			r.must(err)
			return members.([]any)
		}
		r.start(build(""))
		r.settle("CREATE_COMPLETE")
		all := behind()
		r.equal("the members behind the balancer", len(all), 3)
		r.start(build("c2"))
		r.pass(machineTime / 2)
		r.equal("the members in mid-batch", behind(), all[1:])
		r.settle("UPDATE_COMPLETE")
		r.equal("the members after the roll", behind(), all)
		r.must(r.scale(ScaleRequest{Change: new(-1)}))
		r.pass(time.Millisecond)
		r.equal("the first member is behind it while it is deleted", slices.Contains(behind(), all[0]), false)
	})
}

// Heat ends this roll with one member on the old definition. It is the example in docs/rollouts.md.
func TestFourMembersInBatchesOfTwoAboveThree(t *testing.T) {
	simulate(t, func(r *rig) {
		s := shape{Kind: "autoscaling", Size: 4, Batch: 2, Min: 3, Version: "v1"}
		r.run(s.source(), "CREATE_COMPLETE")
		var figures [][5]int
		for _, b := range r.followsPreview(s.at("v2"), func() {}) {
			figures = append(figures, [5]int{len(b.Create), len(b.Replace), len(b.Delete), b.InService, b.Peak})
		}
		r.equal("create, replace, delete, in service and peak", figures, [][5]int{{1, 1, 0, 4, 6}, {0, 2, 0, 5, 7}, {0, 0, 1, 4, 5}})
		r.serves(map[string]int{"v2": 4})
	})
}

func TestRollThatWasCancelledBeforeACrashHoldsNothingUp(t *testing.T) {
	simulate(t, func(r *rig) {
		s := shape{Kind: "resource", Size: 4, Batch: 1, Min: 1, Version: "v1"}
		r.run(s.source(), "CREATE_COMPLETE")
		r.start(r.request(s.at("v2").source()))
		r.pass(machineTime / 2)
		r.must(r.scale(ScaleRequest{Size: new(3)}))
		r.do(Cancel)
		r.restart()
		r.settle("UPDATE_FAILED")
		r.serves(map[string]int{"v1": 3})
		r.followsPreview(s.at("v3"), func() {})
		r.serves(map[string]int{"v3": 3})
	})
}
