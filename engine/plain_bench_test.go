package engine

import (
	"database/sql"
	"encoding/json/v2"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"hearth/engine/store"
	"hearth/engine/tree"
)

// plainRow is one statement with its arguments, ready to run.
type plainRow struct {
	statement string
	args      []any
}

func plainRecords[K int | int64, R any](table string, base int64, records map[K]*R) (rows []plainRow) {
	for _, key := range slices.Sorted(maps.Keys(records)) {
		if records[key] == nil {
			rows = append(rows, plainRow{"DELETE FROM " + table + " WHERE id = ?", []any{base + int64(key)}})
			continue
		}
		body, _ := json.Marshal(records[key])
		rows = append(rows, plainRow{"INSERT OR REPLACE INTO " + table + " VALUES (?,?)", []any{base + int64(key), string(body)}})
	}
	return rows
}

func plainRows(c *store.Changes) []plainRow {
	base := c.Tree << tree.KeyBits
	rows := slices.Concat(plainRecords("stacks", 0, c.Stacks), plainRecords("resources", 0, c.Resources),
		plainRecords("operations", base, c.Operations), plainRecords("revisions", base, c.Revisions))
	for _, carried := range c.Batches {
		body, _ := json.Marshal(carried.Batch)
		rows = append(rows, plainRow{"INSERT INTO batches (operation, path, body) VALUES (?,?,?)", []any{base + int64(carried.Operation), carried.Path, string(body)}})
	}
	for _, e := range c.Events {
		rows = append(rows, plainRow{"INSERT INTO events VALUES (?,?,?,?,?,?,?,?,?,?,?,?)", []any{
			e.Key, e.Time.UnixMicro(), e.StackID, e.StackName, e.StackPath, e.Resource, e.Type, e.PhysicalID, string(e.Action), string(e.State), e.Reason, e.Data,
		}})
	}
	return rows
}

// replay writes transactions that are already encoded, through prepared statements, and gives the time taken.
func (r *rig) replay(db *sql.DB, transactions []*store.Changes) (took time.Duration) {
	for _, changes := range transactions {
		rows, started := plainRows(changes), time.Now()
		tx, err := db.BeginTx(r.ctx, nil)
		r.must(err)
		prepared := map[string]*sql.Stmt{}
		for _, row := range rows {
			if prepared[row.statement] == nil {
				prepared[row.statement], err = tx.PrepareContext(r.ctx, row.statement)
				r.must(err)
			}
			if _, err = prepared[row.statement].ExecContext(r.ctx, row.args...); err != nil {
				r.must(err)
			}
		}
		r.must(tx.Commit())
		took += time.Since(started)
	}
	return took
}

// BenchmarkBesideSQLite times a create and a roll, and then a plain program that writes the same rows
// in the same transactions to a database with the same tables and durability.
func BenchmarkBesideSQLite(b *testing.B) {
	for _, shape := range []string{"flat", "nested"} {
		b.Run(shape, func(b *testing.B) {
			var ours, plain [2]time.Duration
			for b.Loop() {
				r, other := newRig(b), newRig(b)
				other.shutDown()
				db, err := sql.Open("sqlite3", filepath.Join(other.dir, store.FileName)+"?_synchronous=FULL")
				r.must(err)
				var transactions []*store.Changes
				r.owners.Commit = func(c *store.Changes) error {
					transactions = append(transactions, c)
					return r.commit(c)
				}
				for step := range ours {
					started := time.Now()
					r.apply(idle(shape == "nested", 10_000, 1000, fmt.Sprint("v", step)))
					ours[step] += time.Since(started)
					plain[step] += r.replay(db, transactions)
					transactions = nil
				}
				r.must(db.Close())
				other.open()
				other.end()
				r.end()
			}
			b.ReportMetric(0, "ns/op")
			for step, name := range []string{"create", "roll"} {
				b.ReportMetric(ours[step].Seconds()*1000/float64(b.N), name+"-ms")
				b.ReportMetric(plain[step].Seconds()*1000/float64(b.N), name+"-plain-ms")
			}
		})
	}
}
