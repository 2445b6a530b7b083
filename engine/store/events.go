package store

import (
	"context"
	"database/sql"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"uuid"

	"gorm.io/gorm"

	"hearth/engine/tree"
)

// EventQuery chooses events. Each list matches any of its items, and an empty one matches all.
type EventQuery struct {
	// Depth is how many levels of nested stacks to include.
	Depth int
	// ID chooses one event.
	ID string
	// Marker is the id of the event to start after. One that is not this stack's is ignored, as in Heat.
	Marker                                         string
	Descending                                     bool
	Limit                                          int // 0 for none
	Resources, Types, PhysicalIDs, Actions, States []string
	// Search is text to find in the path, the status or the reason, in either case.
	Search string
}

type eventRow struct {
	ID, Time                      int64
	StackID, StackName, StackPath string
	Resource, Type, PhysicalID    string
	Action, State, Reason, Data   string
}

// EventID shapes an event's key like a UUID, since clients expect one. Its first half is the root stack's.
func EventID(root string, key int64) string {
	id, _ := uuid.Parse(root) // a stack's id is always a UUID
	binary.BigEndian.PutUint64(id[8:], uint64(key)|1<<63)
	return id.String()
}

func eventKey(root, id string) (int64, bool) {
	parsed, err := uuid.Parse(id)
	key := int64(binary.BigEndian.Uint64(parsed[8:]) &^ (1 << 63))
	return key, err == nil && EventID(root, key) == id
}

// inSegments lets a query use the index events_by_resource, by listing the segments that a range of keys has.
const inSegments = `id >> 13 IN (WITH RECURSIVE segments(n) AS (
	SELECT min(id) >> 13 FROM events WHERE id BETWEEN @first AND @last
	UNION ALL SELECT n + 1 FROM segments WHERE n < (SELECT max(id) >> 13 FROM events WHERE id BETWEEN @first AND @last)
) SELECT n FROM segments)`

// Events gives the events of one stack of a tree.
func (s *Store) Events(ctx context.Context, t *tree.Tree, of *tree.Stack, q EventQuery) ([]tree.Event, error) {
	root := t.Root().ID
	db, order := q.filter(q.stacks(s.read.WithContext(ctx).Table("events"), t, of)), "id"
	if q.Descending {
		order = "id DESC"
	}
	// SQLite seeks by one bound on each side, and tests any other row by row.
	first, last := q.keys(t)
	db = db.Where("id BETWEEN ? AND ?", first, last)
	if len(q.Resources) > 0 && q.Depth == 0 {
		db = db.Table("events INDEXED BY events_by_resource").Where(inSegments, sql.Named("first", first), sql.Named("last", last))
	}
	if q.Limit > 0 {
		db = db.Limit(q.Limit)
	}
	var rows []eventRow
	if err := db.Order(order).Find(&rows).Error; err != nil {
		return nil, err
	}
	events := make([]tree.Event, len(rows))
	for i, row := range rows {
		events[i] = tree.Event{
			Action: tree.Action(row.Action), State: tree.State(row.State), Reason: row.Reason,
			Key: row.ID, ID: EventID(root, row.ID), Time: time.UnixMicro(row.Time).UTC(),
			StackID: row.StackID, StackName: row.StackName, StackPath: row.StackPath,
			Resource: row.Resource, Type: row.Type, PhysicalID: row.PhysicalID, Data: row.Data,
		}
	}
	return events, nil
}

// keys gives the range of keys that the query's id and marker leave.
func (q EventQuery) keys(t *tree.Tree) (first, last int64) {
	root := t.Root().ID
	first, last = t.Number<<tree.KeyBits, (t.Number+1)<<tree.KeyBits-1
	if key, valid := eventKey(root, q.Marker); valid && q.Descending {
		last = min(last, key-1)
	} else if valid {
		first = max(first, min(key, last)+1)
	}
	if key, valid := eventKey(root, q.ID); valid {
		return max(first, key), min(last, key)
	} else if q.ID != "" {
		return first, first - 1
	}
	return first, last
}

func (q EventQuery) stacks(db *gorm.DB, t *tree.Tree, of *tree.Stack) *gorm.DB {
	if q.Depth == 0 {
		return db.Where("stack_id = ?", of.ID)
	}
	// One member's events are few among its tree's, so they are looked up by the stacks that it has now.
	if t.MemberOf(t.Holder(of)) != nil {
		if ids, few := stacksWithin(t, of, q.Depth); few {
			return db.Where("stack_id IN ?", ids)
		}
	}
	db = db.Where("length(stack_path) - length(replace(stack_path, '/', '')) < ?", of.Depth()+min(q.Depth, 1000))
	if of.Path != "" {
		db = db.Where("instr(stack_path || '/', ?) = 1", of.Path+"/")
	}
	return db
}

// stacksWithin lists a stack and those nested in it down to a depth, unless they hold many resources.
func stacksWithin(t *tree.Tree, of *tree.Stack, depth int) (ids []string, few bool) {
	const many = 200
	ids, deepest, seen := []string{of.ID}, of.Depth()+min(depth, 1000), 0
	for i := 0; i < len(ids); i++ {
		for r := range t.From(ids[i], "") {
			if seen++; seen > many {
				return nil, false
			}
			if nested := t.Stack(r.Nested); nested != nil && nested.Depth() <= deepest {
				ids = append(ids, nested.ID)
			}
		}
	}
	return ids, true
}

func (q EventQuery) filter(db *gorm.DB) *gorm.DB {
	columns := []string{"resource", "type", "physical_id", "action", "state"}
	for i, values := range slices.All([][]string{q.Resources, q.Types, q.PhysicalIDs, q.Actions, q.States}) {
		if len(values) > 0 {
			db = db.Where(columns[i]+" IN ?", values)
		}
	}
	if q.Search != "" {
		db = db.Where("stack_path || '/' || resource || ' ' || action || '_' || state || ' ' || reason GLOB ?", containing(q.Search))
	}
	return db
}

// containing makes the GLOB pattern that finds text in either case: "é?" gives "*[éÉ][?]*". SQLite's own
// lower and LIKE know the cases of ASCII only. It limits a pattern's length, so only the text's start counts.
func containing(text string) string {
	const most = 2000
	pattern := []rune{'*'}
	for _, r := range fmt.Sprintf("%.*s", most, text) {
		cases := []rune{r}
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			cases = append(cases, other)
		}
		if len(cases) > 1 || strings.ContainsRune("*?[", r) {
			cases = slices.Concat([]rune{'['}, cases, []rune{']'})
		}
		pattern = append(pattern, cases...)
	}
	return string(pattern) + "*"
}

func inTree(db *gorm.DB, number int64) *gorm.DB {
	return db.Where("id >= ? AND id < ?", number<<tree.KeyBits, (number+1)<<tree.KeyBits)
}
