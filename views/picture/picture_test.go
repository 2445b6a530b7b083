package picture

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hearth/engine/tree"
)

// sketch writes a row as a character for each cell: the action's initial, or its life.
func sketch(row Row) string {
	text := row.First + " "
	for _, cell := range row.Cells {
		if cell.Idle() {
			text += map[Life]string{Absent: " ", Old: "-", New: "="}[cell.Life]
		} else {
			text += strings.ToUpper(string(Actions[slices.Index(cell.Counts[:], 1)][:1]))
		}
	}
	return text
}

func TestARowFollowsItsMemberThroughTheBatches(t *testing.T) {
	p := Draw([]tree.Batch{
		{Create: []string{"spare"}, Update: []string{"a"}, InService: 3, Peak: 4},
		{Replace: []string{"b"}, InService: 2, Peak: 5},
		{Delete: []string{"spare"}, InService: 3, Peak: 4},
		{Create: []string{"late"}, InService: 3, Peak: 4},
	}, []string{"a", "b", "kept"}, 2).At(1, true)

	var rows []string
	for _, row := range p.Rows {
		rows = append(rows, sketch(row))
	}
	if want := []string{"spare C=D ", "a U===", "b -R==", "late    C", "kept ----"}; !slices.Equal(rows, want) {
		t.Errorf("got %q, want %q", rows, want)
	}
	if p.Least != 2 || p.Peak != 5 || p.Columns[0].Progress != Done || p.Columns[1].Progress != Current || p.Columns[2].Progress != Ahead {
		t.Errorf("got %+v", p)
	}
}

func TestAnyRollFitsTheGridAndLosesNoMember(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		members := make([]string, rapid.IntRange(0, 3000).Draw(t, "members"))
		for i := range members {
			members[i] = strconv.Itoa(i)
		}
		changing := rapid.IntRange(0, len(members)).Draw(t, "changing")
		var batches []tree.Batch
		for some := range slices.Chunk(members[:changing], rapid.IntRange(1, 100).Draw(t, "batch")) {
			batches = append(batches, tree.Batch{Replace: some})
		}
		p := Draw(batches, members, 0)
		listed, replaced := 0, 0
		for _, row := range p.Rows {
			listed += row.Size
			for _, cell := range row.Cells {
				replaced += cell.Counts[2]
			}
		}
		if len(p.Rows) > MaxRows || len(p.Columns) > MaxColumns || listed != len(members) || replaced != changing {
			t.Fatalf("%d rows and %d columns list %d members and replace %d", len(p.Rows), len(p.Columns), listed, replaced)
		}
	})
}

func TestTheEstimateAddsPausesAsARehearsalShortensThem(t *testing.T) {
	batches := []tree.Batch{{Pause: 60}, {Pause: 60}, {}}
	if got := Seconds(batches, 5, nil); got != 135 {
		t.Errorf("got %v", got)
	}
	if got := Seconds(batches, 5, &tree.Rehearsal{MaxPause: new(1.0)}); got != 17 {
		t.Errorf("in a rehearsal, got %v", got)
	}
}
