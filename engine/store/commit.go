package store

import (
	"context"
	"database/sql"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"hearth/engine/tree"
)

// Changes is what one tree commits at once. A nil record deletes the one with that key.
type Changes struct {
	Tree       int64
	Stacks     map[int64]*tree.Stack
	Resources  map[int64]*tree.Resource
	Operations map[int]*tree.Operation
	Revisions  map[int]*tree.Revision
	Batches    []tree.Carried
	Events     []tree.Event
	// Dropped holds the ids of the stacks that are deleted.
	Dropped []string
	// Expired is the history that is no longer kept.
	Expired Expired
}

// Expired gives the event key, operation number and revision number below which history goes.
type Expired struct {
	Events                int64
	Operations, Revisions int
	// InUse holds the revisions that stay, however old.
	InUse []int
}

// NewChanges makes an empty set of changes for a tree.
func NewChanges(number int64) *Changes {
	return &Changes{
		Tree: number, Stacks: map[int64]*tree.Stack{}, Resources: map[int64]*tree.Resource{},
		Operations: map[int]*tree.Operation{}, Revisions: map[int]*tree.Revision{},
	}
}

// Len counts the rows.
func (c *Changes) Len() int {
	return len(c.Stacks) + len(c.Resources) + len(c.Operations) + len(c.Revisions) + len(c.Batches) + len(c.Events)
}

// statement is SQL with the arguments of all its rows.
type statement struct {
	// The text is head, then row once for each row with commas between, then tail.
	head, row, tail string
	args            []any
}

// committer lets the trees that are ready at the same time share one transaction, and so one sync.
type committer struct {
	writing sync.Mutex
	mu      sync.Mutex
	next    *transaction
}

type transaction struct {
	statements []statement
	done       bool
	err        error
}

// Commit writes all of the changes or none, and returns once they would survive a power cut.
func (s *Store) Commit(changes *Changes) error {
	statements, err := changes.statements()
	if err != nil {
		return err
	}
	c := &s.commits
	c.mu.Lock()
	if c.next == nil {
		c.next = &transaction{}
	}
	shared := c.next
	shared.statements = append(shared.statements, statements...)
	c.mu.Unlock()

	c.writing.Lock()
	defer c.writing.Unlock()
	if !shared.done {
		c.mu.Lock()
		c.next = nil
		c.mu.Unlock()
		shared.err, shared.done = s.transact(shared.statements), true
	}
	return shared.err
}

func (c *Changes) statements() ([]statement, error) {
	base := c.Tree << tree.KeyBits
	var list []statement
	err := errors.Join(
		addRecords(&list, "stacks", 0, c.Stacks), addRecords(&list, "resources", 0, c.Resources),
		addRecords(&list, "operations", base, c.Operations), addRecords(&list, "revisions", base, c.Revisions),
	)
	batches := statement{head: "INSERT INTO batches (operation, path, body) VALUES ", row: "(?,?,?)"}
	for _, carried := range c.Batches {
		body, failure := encode(carried.Batch)
		err = errors.Join(err, failure)
		batches.args = append(batches.args, base+int64(carried.Operation), carried.Path, body)
	}
	events := statement{head: "INSERT OR REPLACE INTO events VALUES ", row: "(?,?,?,?,?,?,?,?,?,?,?,?)", args: make([]any, 0, 12*len(c.Events))}
	for _, e := range c.Events {
		events.args = append(events.args, e.Key, e.Time.UnixMicro(), e.StackID, e.StackName, e.StackPath,
			e.Resource, e.Type, e.PhysicalID, string(e.Action), string(e.State), e.Reason, e.Data)
	}
	return slices.Concat(list, []statement{batches, events}, c.Expired.statements(base)), err
}

func (e Expired) statements(base int64) (list []statement) {
	below := func(head string, end int64) {
		if end > base {
			list = append(list, statement{head: head, row: "BETWEEN ? AND ?", args: []any{base, end - 1}})
		}
	}
	below("DELETE FROM events WHERE id ", e.Events)
	below("DELETE FROM operations WHERE id ", base+int64(e.Operations))
	below("DELETE FROM batches WHERE operation ", base+int64(e.Operations))
	if e.Revisions > 0 {
		inUse, _ := encode(e.InUse) // a list of numbers always encodes
		list = append(list, statement{
			head: "DELETE FROM revisions WHERE id ", row: "BETWEEN ? AND ? AND id - ? NOT IN (SELECT value FROM json_each(?))",
			args: []any{base, base + int64(e.Revisions) - 1, base, inUse},
		})
	}
	return list
}

func addRecords[K int | int64, R any](list *[]statement, table string, base int64, records map[K]*R) error {
	put := statement{head: "INSERT OR REPLACE INTO " + table + " VALUES ", row: "(?,?)"}
	drop := statement{head: "DELETE FROM " + table + " WHERE id IN (", row: "?", tail: ")"}
	keys := make([]K, 0, len(records))
	for key := range records {
		keys = append(keys, key)
	}
	slices.Sort(keys) // SQLite appends far faster than it inserts
	for _, key := range keys {
		if records[key] == nil {
			drop.args = append(drop.args, base+int64(key))
			continue
		}
		body, err := encode(records[key])
		if err != nil {
			return fmt.Errorf("%s %d: %w", table, key, err)
		}
		put.args = append(put.args, base+int64(key), body)
	}
	*list = append(*list, put, drop)
	return nil
}

// encode lets invalid UTF-8 through, as U+FFFD: a reason may quote any program's log.
func encode(record any) (string, error) {
	body, err := json.Marshal(record, jsontext.AllowInvalidUTF8(true))
	return string(body), err
}

// rowsAtOnce is how many rows share a statement. More save little, as the driver binds arguments one by one.
const rowsAtOnce = 16

// transact goes past GORM to its connection: these are the rows written for every member,
// and prepared statements write them several times faster than reflection does.
func (s *Store) transact(statements []statement) error {
	type call struct {
		prepared *sql.Stmt
		args     []any
	}
	ctx := context.Background()
	pool, err := s.write.DB()
	if err != nil {
		return err
	}
	var calls []call
	for _, st := range statements {
		args, width := st.args, strings.Count(st.row, "?")
		for _, rows := range []int{rowsAtOnce, 1} {
			if len(args) < rows*width {
				continue
			}
			// The pool's one connection is the transaction's, so preparing comes first.
			prepared, err := s.prepare(ctx, pool, st.head+strings.Repeat(st.row+",", rows-1)+st.row+st.tail)
			if err != nil {
				return err
			}
			for ; len(args) >= rows*width; args = args[rows*width:] {
				calls = append(calls, call{prepared, args[:rows*width]})
			}
		}
	}
	tx, err := pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	for _, c := range calls {
		if _, err := tx.StmtContext(ctx, c.prepared).ExecContext(ctx, c.args...); err != nil {
			_ = tx.Rollback() // SQLite has already rolled back after some errors, such as a full disk
			return err
		}
	}
	return tx.Commit()
}

func (s *Store) prepare(ctx context.Context, pool *sql.DB, text string) (*sql.Stmt, error) {
	if prepared, found := s.statements.Load(text); found {
		return prepared.(*sql.Stmt), nil
	}
	prepared, err := pool.PrepareContext(ctx, text)
	if err == nil {
		s.statements.Store(text, prepared)
	}
	return prepared, err
}
