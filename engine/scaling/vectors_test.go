package scaling

import (
	"encoding/json/v2"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// vector is one line of any file in testdata. The answers were recorded from Heat's own functions.
type vector struct {
	Policy

	Target        int                 `json:"target"`
	Current       int                 `json:"current"`
	Count         int                 `json:"count"`
	Size          int                 `json:"size"`
	Updates       int                 `json:"updates"`
	Members       [][3]any            `json:"members"`
	Failed        []string            `json:"failed"`
	Removed       []string            `json:"removed"`
	ByReplacement bool                `json:"by_replacement"`
	Batches       [][2]int            `json:"batches"`
	Result        map[string]string   `json:"result"`
	AfterEach     []map[string]string `json:"after_each_batch"`

	Type       string   `json:"type"`
	Adjustment float64  `json:"adjustment"`
	MinStep    int      `json:"min_step"`
	Min        int      `json:"min"`
	Max        int      `json:"max"`
	New        int      `json:"new"`
	Text       string   `json:"text"`
	Seconds    *float64 `json:"seconds"`
}

func eachVector(t *testing.T, file string, answer func(v vector) (got, want any)) {
	t.Helper()
	text, err := os.ReadFile("testdata/" + file + ".jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		var v vector
		if err := json.Unmarshal([]byte(line), &v); err != nil {
			t.Fatal(err)
		}
		if got, want := answer(v); !reflect.DeepEqual(got, want) {
			t.Errorf("%s got %v", line, got)
		}
	}
}

// group is a roster beside the definitions that its choices lead to.
type group struct {
	Roster

	definitions map[string]string
}

func (v vector) group(indexed bool) group {
	g := group{definitions: map[string]string{}}
	var members []Member
	for _, m := range v.Members {
		name, definition := m[0].(string), m[1].(string)
		g.definitions[name] = definition
		members = append(members, Member{name, int(m[2].(float64)), definition == "new", slices.Contains(v.Failed, name)})
	}
	if indexed {
		g.Roster = NewLadder(members, NewIndices(v.Removed), v.Count)
		return g
	}
	added := 0
	newName := func() string { added++; return "n" + strconv.Itoa(added) }
	g.Roster = NewQueue(members, newName, func(string) bool { return v.ByReplacement })
	return g
}

func (g group) after(step Step) map[string]string {
	choice := g.Take(step)
	for _, name := range choice.Remove {
		delete(g.definitions, name)
	}
	for _, name := range slices.Concat(choice.Add, choice.Update) {
		g.definitions[name] = "new"
	}
	return maps.Clone(g.definitions)
}

func TestBatchSequencesAreHeats(t *testing.T) {
	for file, indexed := range map[string]bool{"resource_group_batches": true, "instance_group_batches": false} {
		eachVector(t, file, func(v vector) (any, any) {
			batches := [][2]int{}
			for step := range v.Steps(v.Target, v.Current, 0, indexed) {
				batches = append(batches, [2]int{step.Size, step.Updates})
			}
			return batches, v.Batches
		})
	}
}

func TestMemberChoiceIsHeats(t *testing.T) {
	for file, indexed := range map[string]bool{"resource_group_member_choice": true, "member_definitions": false} {
		eachVector(t, file, func(v vector) (any, any) { return v.group(indexed).after(Step{v.Size, v.Updates}), v.Result })
	}
}

func TestWholeRollsAreHeats(t *testing.T) {
	for file, indexed := range map[string]bool{"resource_group_rolls": true, "instance_group_rolls": false} {
		eachVector(t, file, func(v vector) (any, any) {
			g, states := v.group(indexed), []map[string]string{}
			for step := range v.Steps(v.Target+v.Count, g.Len(), 0, indexed) {
				states = append(states, g.after(step))
			}
			return states, v.AfterEach
		})
	}
}

func TestNewCapacityIsHeats(t *testing.T) {
	eachVector(t, "new_capacity", func(v vector) (any, any) {
		return Adjustment{Kinds[v.Type], v.Adjustment, v.MinStep}.Apply(v.Current, v.Min, v.Max), v.New
	})
}

func TestPauseTimeIsReadAsHeatReadsIt(t *testing.T) {
	eachVector(t, "pause_time", func(v vector) (any, any) {
		seconds, err := ParsePause(v.Text)
		if err != nil {
			return (*float64)(nil), v.Seconds
		}
		return &seconds, v.Seconds
	})
}
