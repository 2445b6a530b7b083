package engine

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"hearth/engine/hot"
	"hearth/engine/tree"
)

func template(resources string) hot.Source {
	return hot.Source{Template: "heat_template_version: 2021-04-16\nresources:\n  " + resources}
}

func TestScaleOutDuringABatchDoesNotWaitForIt(t *testing.T) {
	simulate(t, func(r *rig) {
		s := shape{Kind: "autoscaling", Size: 4, Batch: 1, Min: 3, Version: "v1"}
		r.run(s.source(), "CREATE_COMPLETE")
		r.start(r.request(s.at("v2").source()))
		r.pass(machineTime / 10)
		r.equal("the outcome", r.signal("up"), "Signal accepted: scaling group to 5")
		r.pass(machineTime)
		r.serves(map[string]int{"v1": 3, "v2": 2})
		r.settle("UPDATE_COMPLETE")
		r.serves(map[string]int{"v2": 5})
		r.equal("the machines ever made", r.made, 9)
	})
}

func TestRepeatsOfAnAlarmDoNotPileUpBehindASlowScaleOut(t *testing.T) {
	simulate(t, func(r *rig) {
		s := four
		s.Cooldown = 60
		r.run(s.source(), "CREATE_COMPLETE")
		r.signal("up")
		r.equal("the outcome", r.signal("up"), "Signal ignored: the group is still scaling, and a cooldown follows")
		r.restart() // which leaves scaling neither locked nor lost
		r.pass(31 * time.Second)
		r.restart()
		r.equal("the outcome", r.signal("up"), "Signal ignored: the group's cooldown has 30 s left")
		r.must(r.scale(ScaleRequest{Change: new(1)})) // by hand it is ignored
		r.start(r.request(s.at("v2").source()))       // and by an update
		r.pass(20 * time.Second)
		r.serves(map[string]int{"v2": 6})
		r.pass(11 * time.Second)
		r.equal("the outcome", r.signal("down"), "Signal accepted: scaling group to 5")
	})
}

func TestConcurrentSignalsAreEachCountedOrRefused(t *testing.T) {
	simulate(t, func(r *rig) {
		r.run(four.source(), "CREATE_COMPLETE")
		var senders sync.WaitGroup
		var accepted atomic.Int32
		for range 30 {
			senders.Go(func() {
				if outcome, _ := r.Signal(r.ctx, r.stack(), "up", "tester", nil); strings.Contains(outcome, "accepted") {
					accepted.Add(1)
				}
			})
		}
		senders.Wait()
		r.settle("CREATE_COMPLETE")
		r.equal("the signals accepted", int(accepted.Load()), largest-4)
		r.serves(map[string]int{"v1": largest})
		r.equal("the scales ended", strings.Count(r.story(), "Scaled to"), largest-4)
	})
}

func TestTwoUpdatesEndAsOneOfThemAndDeleteWinsOverARoll(t *testing.T) {
	simulate(t, func(r *rig) {
		r.run(four.source(), "CREATE_COMPLETE")
		var senders sync.WaitGroup
		for _, version := range []string{"v2", "v3"} {
			senders.Go(func() { _, _ = r.Apply(r.ctx, r.request(four.at(version).source())) })
		}
		senders.Wait()
		r.settle("UPDATE_COMPLETE")
		last := "v2"
		if strings.Contains(r.stack().Tree.Current().Source.Template, "v3") {
			last = "v3"
		}
		r.serves(map[string]int{last: 4})
		r.start(r.request(four.at("v4").source()))
		r.pass(machineTime / 2)
		r.do(Delete)
		r.pass(machineTime)
		r.equal("the status", r.stack().Label(), "DELETE_COMPLETE")
		r.equal("the machines left", r.tokens(), []string(nil))
	})
}

func TestOneNoLeavesTheGroupAtItsSize(t *testing.T) {
	simulate(t, func(r *rig) {
		s := four
		s.Nested = true
		r.run(s.source(), "CREATE_COMPLETE")
		r.change(func() {
			for _, m := range r.machines {
				m.refuses = true
			}
		})
		veto := "member " + r.members()[0] + "/machine voted against scaling in: it is busy"
		r.refused(r.scale(ScaleRequest{Change: new(-1)}), veto)
		r.tells(veto)
		r.equal("the outcome", r.signal("down"), "Signal ignored: "+veto)
		s.Size = 3
		r.run(s.source(), "UPDATE_FAILED")
		r.equal("the size", r.group().Group.Size, 4)
		s.Size = 4
		r.run(s.at("v2").source(), "UPDATE_COMPLETE") // replacements and spares are not voted on
		r.must(r.scale(ScaleRequest{Change: new(-1), Force: true}))
		r.settle("UPDATE_COMPLETE")
		r.serves(map[string]int{"v2": 3})
	})
}

func TestScaleInTakesTheFailedThenTheGroupsOrderAndNeverTheProtected(t *testing.T) {
	for _, c := range []struct {
		shape shape
		stays []int
	}{
		{four, []int{0, 3}},
		{four.with("scale_in: newest"), []int{0, 2}},
		{four.of("resource"), []int{0, 2}},
	} {
		simulate(t, func(r *rig) {
			r.run(c.shape.source(), "CREATE_COMPLETE")
			names := r.members()
			group, _ := r.stack().Nested(r.group().ID)
			r.must(r.Protect(r.ctx, group, names[0], "tester", true))
			r.must(r.Mark(r.ctx, group, names[1], true, ""))
			for _, size := range []int{3, 2} {
				r.must(r.scale(ScaleRequest{Change: new(-1)}))
				r.settle("CREATE_COMPLETE")
				r.equal("the size", len(r.members()), size)
			}
			r.refused(r.scale(ScaleRequest{Size: new(0)}), "protected")
			r.run(c.shape.source(), "UPDATE_COMPLETE")
			r.equal("the members", r.members(), []string{names[c.stays[0]], names[c.stays[1]]})
		})
	}
}

func TestNameRemovedByHandStaysRemoved(t *testing.T) {
	simulate(t, func(r *rig) {
		s := four.of("resource")
		r.run(s.source(), "CREATE_COMPLETE")
		r.refused(r.scale(ScaleRequest{Remove: []string{"9"}}), `no member "9"`)
		r.refused(r.scale(ScaleRequest{Size: new(1), Change: new(1)}), "one of")
		r.refused(r.scale(ScaleRequest{Size: new(1_000_000_000)}), "limit")
		r.must(r.scale(ScaleRequest{Remove: []string{"1", "3"}}))
		r.must(r.scale(ScaleRequest{Change: new(1)}))
		r.settle("CREATE_COMPLETE")
		r.equal("the members", r.members(), []string{"0", "2", "4"})
		s.Size = 5
		r.run(s.source(), "UPDATE_COMPLETE")
		r.equal("the members", r.members(), []string{"0", "2", "4", "5", "6"})
	})
}

func TestGroupShrinksAfterAFailedGrowth(t *testing.T) {
	simulate(t, func(r *rig) {
		s := shape{Kind: "autoscaling", Batch: 1, Version: "bad"}
		r.run(s.source(), "CREATE_COMPLETE")
		for _, size := range []int{3, 1, 0} {
			r.must(r.scale(ScaleRequest{Size: &size}))
			r.settle("CREATE_COMPLETE")
			r.equal("the members", len(r.members()), size)
		}
		r.tells("Scaling failed")
		r.equal("the group's status", r.group().Label(), "UPDATE_COMPLETE")
	})
}

func TestDeadMemberIsHealedAtOnceAndThenWithBackOff(t *testing.T) {
	for _, nested := range []bool{false, true} {
		simulate(t, func(r *rig) {
			r.run(shape{Kind: "resource", Size: 1, Batch: 1, Version: "v1", Nested: nested}.source(), "CREATE_COMPLETE")
			for attempt, backOff := range []time.Duration{0, time.Second, 2 * time.Second, 4 * time.Second} {
				r.kill(0)
				r.pass(backOff + machineTime - time.Millisecond)
				r.serves(map[string]int{})
				r.equal("crash-looping", r.stack().Tree.At("group/0").CrashLooping(), attempt >= 2)
				r.pass(machineTime)
				r.serves(map[string]int{"v1": 1})
			}
			r.settle("CREATE_COMPLETE")
			r.kill(0)
			r.pass(machineTime)
			r.serves(map[string]int{"v1": 1})
		})
	}
}

func TestSuspendStopsMembersAndRefusesScales(t *testing.T) {
	simulate(t, func(r *rig) {
		r.run(four.source(), "CREATE_COMPLETE")
		r.signal("up")
		r.do(Suspend)
		r.settle("SUSPEND_COMPLETE")
		r.restart()
		r.serves(map[string]int{})
		r.refused(r.scale(ScaleRequest{Change: new(1)}), "suspended")
		r.do(Resume)
		r.settle("RESUME_COMPLETE")
		r.serves(map[string]int{"v1": 5})
	})
}

func TestSignedURLSignalsItsPolicyAndNothingElse(t *testing.T) {
	simulate(t, func(r *rig) {
		r.run(four.source(), "CREATE_COMPLETE")
		keyOf := func(policy string) string {
			url := r.stack().Tree.At(policy).Attributes.Get("alarm_url").(hot.Secret)
			return strings.TrimPrefix(url.Value.(string), "http://hearth.test"+SignalPath)
		}
		place, _, _ := strings.Cut(keyOf("down"), ".")
		_, signature, _ := strings.Cut(keyOf("up"), ".")
		_, err := r.SignalSigned(r.ctx, place+"."+signature, nil)
		r.refused(err, "signed URL")
		for _, c := range []struct {
			body string
			size int
		}{
			{`{"current": "ok"}`, 5},
			{`{"status": "resolved", "alerts": [{"status": "resolved"}]}`, 5},
			{`{"status": "firing", "alerts": [{"status": "resolved"}, {"status": "firing"}]}`, 6},
			{`{"ruleId": 1, "state": "ok"}`, 6},
		} {
			body, _ := hot.ParseJSON([]byte(c.body))
			_, err := r.SignalSigned(r.ctx, keyOf("up"), body)
			r.must(err)
			r.equal("the size after "+c.body, r.group().Group.Size, c.size)
		}
	})
}

func TestOutputsFollowAScaleAndPropertiesAreShownOutOfDate(t *testing.T) {
	simulate(t, func(r *rig) {
		source := four.source()
		source.Template += "\n  reader: {type: OS::Heat::Value, properties: {value: {get_attr: [group, current_size]}}, metadata: {size: {get_attr: [group, current_size]}}}"
		r.run(source, "CREATE_COMPLETE")
		r.equal("the resources out of date", len(r.OutOfDate(r.stack())), 0)
		r.signal("up")
		r.settle("CREATE_COMPLETE")
		s := r.stack()
		r.equal("the metadata", s.Tree.Metadata(s.Tree.At("reader")).Get("size"), any(int64(5)))
		r.equal("the resource out of date", r.OutOfDate(s)[0].Path, "reader")
		r.run(source, "UPDATE_COMPLETE")
		r.equal("the resources out of date", len(r.OutOfDate(r.stack())), 0)
		r.equal("the group's action", r.stack().Tree.At("group").Action, tree.Create)
	})
}

func TestScaleThatNeverEndsFailsAtTheStacksTimeout(t *testing.T) {
	simulate(t, func(r *rig) {
		r.run(template("group: {type: OS::Heat::ResourceGroup, properties: {count: 0, resource_def: "+
			"{type: OS::Heat::TestResource, properties: {action_wait_secs: {create: -1}}}}}"), "CREATE_COMPLETE")
		r.must(r.scale(ScaleRequest{Size: new(1)}))
		r.pass(61 * time.Minute)
		r.tells("Scaling failed (size 1 by tester): resources.0: timed out")
	})
}

func TestLargeDefinitionTimesALargeCountIsRefused(t *testing.T) {
	simulate(t, func(r *rig) {
		source := func(count string) hot.Source {
			return template("group: {type: OS::Heat::ResourceGroup, properties: {count: " + count +
				", resource_def: {type: OS::Heat::Value, properties: {value: " + strings.Repeat("x", 100_000) + "}}}}")
		}
		_, err := r.Apply(r.ctx, r.request(source("100000")))
		r.refused(err, "256 MiB")
		r.run(source("1"), "CREATE_COMPLETE")
		r.refused(r.scale(ScaleRequest{Size: new(100_000)}), "256 MiB")
	})
}

func TestShrinkAfterAnInterruptedBatchWaitsForTheMemberThatStays(t *testing.T) {
	for name, shrink := range map[string]func(r *rig, s *shape){
		"by an update, with a scale-out under way": func(r *rig, s *shape) {
			r.signal("up")
			r.pass(machineTime / 3)
			s.Size = 1
			r.start(r.request(s.source()))
			r.pass(machineTime / 2)
		},
		"by a scale during the batch": func(r *rig, s *shape) {
			r.start(r.request(s.source()))
			r.pass(machineTime * 3 / 2)
			r.must(r.scale(ScaleRequest{Size: new(1)}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(r *rig) {
				s := shape{Kind: "resource", Size: 4, Batch: 2, Min: 2, Version: "v1"}
				r.run(s.source(), "CREATE_COMPLETE")
				r.mark()
				s.Config = "c2"
				shrink(r, &s)
				r.run(s.at("v3").source(), "UPDATE_COMPLETE")
				r.keptFloor(1)
				r.serves(map[string]int{"v3c2": 1})
			})
		})
	}
}
