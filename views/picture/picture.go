// Package picture lays a group's batches out as a grid: members down, batches across.
// Large rolls are drawn with ranges of members and of batches, so the grid's size is bounded.
package picture

import (
	"math"
	"slices"

	"hearth/engine/plan"
	"hearth/engine/tree"
)

// The most rows and columns that a picture has.
const (
	MaxRows    = 24
	MaxColumns = 12
)

// Actions are what a batch can do to a member, in the order of a Cell's Counts.
var Actions = [4]plan.Action{plan.Create, plan.Update, plan.Replace, plan.Delete}

const created, deleted = 0, 3

func lists(b *tree.Batch) [4][]string { return [4][]string{b.Create, b.Update, b.Replace, b.Delete} }

// Progress is how far a column has come.
type Progress string

// The stages of a column. All of a plan's columns are Planned.
const (
	Planned Progress = "planned"
	Done    Progress = "done"
	Current Progress = "current"
	Ahead   Progress = "ahead"
)

// Life is what a row's members are when a column begins.
type Life string

// The lives of a member.
const (
	Absent Life = "absent"
	Old    Life = "old"
	New    Life = "new"
)

// Picture is a grid, and the figures of the chart below it.
type Picture struct {
	Columns []Column
	Rows    []Row
	// Floor is the fewest members that may be in service, Least the fewest that are, and Peak the most that exist.
	Floor, Least, Peak int
	// Totals counts the members for each of Actions.
	Totals [4]int
	// Uncertain is true when the batches depend on values that are not known yet.
	Uncertain bool
}

// Column is a batch, or the batches First to Last, counting from 1.
type Column struct {
	First, Last     int
	InService, Peak int
	Pause           float64
	Progress        Progress
}

// Row is a member, or Size members from First to Last.
type Row struct {
	First, Last string
	Size        int
	Cells       []Cell
}

// Cell counts what a column does to a row, for each of Actions.
type Cell struct {
	Counts [4]int
	Life   Life
}

// Idle reports whether the column leaves the row alone.
func (c Cell) Idle() bool { return c.Counts == [4]int{} }

// Draw lays out batches. members names the group's members; those that no batch touches come last, as kept.
// Where members are too many for a row each, those that one column is first to touch share a row.
func Draw(batches []tree.Batch, members []string, floor int) *Picture {
	p := &Picture{Floor: floor}
	wide := max(1, (len(batches)+MaxColumns-1)/MaxColumns)
	p.addColumns(batches, wide)

	first := make(map[string]int, len(members)) // the column that first touches each member
	var touched []string
	for i := range batches {
		for _, names := range lists(&batches[i]) {
			for _, name := range names {
				if _, seen := first[name]; !seen {
					first[name], touched = i/wide, append(touched, name)
				}
			}
		}
	}
	kept := slices.DeleteFunc(slices.Clone(members), func(name string) bool { _, seen := first[name]; return seen })
	crowded := len(touched)+len(kept) > MaxRows
	rows := make(map[string]int, len(touched))
	for i, name := range touched {
		rows[name] = p.addMember(name, crowded && len(touched) >= MaxRows && i > 0 && first[name] == first[touched[i-1]])
	}
	for i, name := range kept {
		p.addMember(name, crowded && i > 0)
	}
	p.fill(batches, wide, rows)
	return p
}

func (p *Picture) fill(batches []tree.Batch, wide int, rows map[string]int) {
	for i := range batches {
		for action, names := range lists(&batches[i]) {
			p.Totals[action] += len(names)
			for _, name := range names {
				p.Rows[rows[name]].Cells[i/wide].Counts[action]++
			}
		}
	}
	for i := range p.Rows {
		p.Rows[i].trace()
	}
}

func (p *Picture) addColumns(batches []tree.Batch, wide int) {
	for some := range slices.Chunk(batches, wide) {
		first := len(p.Columns)*wide + 1
		c := Column{First: first, Last: first + len(some) - 1, InService: some[0].InService, Progress: Planned}
		for i := range some {
			c.InService, c.Peak, c.Pause = min(c.InService, some[i].InService), max(c.Peak, some[i].Peak), c.Pause+some[i].Pause
		}
		if first == 1 {
			p.Least = c.InService
		}
		p.Columns, p.Least, p.Peak = append(p.Columns, c), min(p.Least, c.InService), max(p.Peak, c.Peak)
	}
}

// addMember puts a member in the last row if it is to share that, or else in a new one, and gives the row.
func (p *Picture) addMember(name string, shares bool) int {
	if !shares {
		p.Rows = append(p.Rows, Row{First: name, Cells: make([]Cell, len(p.Columns))})
	}
	last := len(p.Rows) - 1
	p.Rows[last].Last = name
	p.Rows[last].Size++
	return last
}

// trace works out each cell's Life from what happens before it.
func (r *Row) trace() {
	exist, life := r.Size, Old
	for _, cell := range r.Cells {
		exist -= cell.Counts[created]
	}
	for i, cell := range r.Cells {
		if r.Cells[i].Life = life; exist <= 0 {
			r.Cells[i].Life = Absent
		}
		if exist += cell.Counts[created] - cell.Counts[deleted]; !cell.Idle() {
			life = New
		}
	}
}

// At marks the picture as a running roll's, with so many batches done, and the next one under way or not.
func (p *Picture) At(done int, working bool) *Picture {
	for i, c := range p.Columns {
		switch {
		case c.Last <= done:
			p.Columns[i].Progress = Done
		case c.First <= done || (working && c.First == done+1):
			p.Columns[i].Progress = Current
		default:
			p.Columns[i].Progress = Ahead
		}
	}
	return p
}

// Seconds estimates how long batches take: each one's own time, and their pauses as a rehearsal may shorten them.
func Seconds(batches []tree.Batch, each float64, rehearsal *tree.Rehearsal) float64 {
	longest := math.Inf(1)
	if rehearsal != nil && rehearsal.MaxPause != nil {
		longest = *rehearsal.MaxPause
	}
	seconds := each * float64(len(batches))
	for i := range batches {
		seconds += min(batches[i].Pause, longest)
	}
	return seconds
}
