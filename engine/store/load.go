package store

import (
	"context"
	"encoding/json/v2"
	"fmt"

	"gorm.io/gorm"

	"hearth/engine/tree"
)

// scan decodes the records that a query finds, one at a time.
func scan[R any](query *gorm.DB, each func(key int64, record *R)) error {
	rows, err := query.Rows()
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var key int64
		var body []byte
		record := new(R)
		if err := rows.Scan(&key, &body); err != nil {
			return err
		}
		if err := json.Unmarshal(body, record); err != nil {
			return fmt.Errorf("%s %d: %w", query.Statement.Table, key, err)
		}
		each(key, record)
	}
	return rows.Err()
}

func (s *Store) records(ctx context.Context, table string, number int64) *gorm.DB {
	return inTree(s.read.WithContext(ctx).Table(table), number).Select("id", "body")
}

// Trees lists the numbers of the stored trees, ascending.
func (s *Store) Trees(ctx context.Context) (numbers []int64, err error) {
	err = s.read.WithContext(ctx).Table("operations").Order("1").Pluck(fmt.Sprint("DISTINCT id >> ", tree.KeyBits), &numbers).Error
	return numbers, err
}

// Load fills an empty tree with its stacks, its resources and its newest operation, and gives its last event's key.
func (s *Store) Load(ctx context.Context, t *tree.Tree) (lastEvent int64, err error) {
	operations, err := s.Operations(ctx, t.Number, 1)
	if err != nil {
		return 0, err
	}
	t.Operation = &operations[0]
	if renew := t.Operation.Renew; renew != nil {
		t.SkipKeys(renew.Before)
	}
	var rolling []*tree.Stack
	err = scan(s.records(ctx, "stacks", t.Number), func(key int64, stack *tree.Stack) {
		stack.Key = key
		if t.PutStack(stack); stack.Group != nil && stack.Group.Roll != nil {
			rolling = append(rolling, stack)
		}
	})
	if err == nil {
		err = s.loadResources(ctx, t)
	}
	if err == nil && rolling != nil {
		err = s.loadDone(ctx, t, rolling)
	}
	if err == nil {
		err = inTree(s.read.WithContext(ctx).Table("events"), t.Number).Select("coalesce(max(id), 0)").Scan(&lastEvent).Error
	}
	return lastEvent, err
}

func (s *Store) loadResources(ctx context.Context, t *tree.Tree) error {
	last := &tree.Resource{}
	return scan(s.records(ctx, "resources", t.Number), func(key int64, r *tree.Resource) {
		r.Key = key
		r.ShareWith(last)
		t.Put(r)
		last = r
	})
}

// loadDone gives the rolls that are under way the batches that they have finished.
func (s *Store) loadDone(ctx context.Context, t *tree.Tree, rolling []*tree.Stack) error {
	carried, err := s.Carried(ctx, t.Number, t.Operation.Number)
	done := map[string][]tree.Batch{}
	for _, c := range carried {
		done[c.Path] = append(done[c.Path], c.Batch)
	}
	for _, stack := range rolling {
		stack.Group.Roll.Done = done[stack.Path]
	}
	return err
}

// Operations gives a tree's newest operations, newest first.
func (s *Store) Operations(ctx context.Context, number int64, limit int) (operations []tree.Operation, err error) {
	query := s.records(ctx, "operations", number).Order("id DESC")
	if limit > 0 {
		query = query.Limit(limit)
	}
	err = scan(query, func(_ int64, op *tree.Operation) { operations = append(operations, *op) })
	return operations, err
}

// Carried gives the batches that an operation has carried out, in order.
func (s *Store) Carried(ctx context.Context, number int64, operation int) ([]tree.Carried, error) {
	var rows []struct{ Path, Body string }
	err := s.read.WithContext(ctx).Table("batches").Where("operation = ?", number<<tree.KeyBits+int64(operation)).Order("id").Find(&rows).Error
	carried := make([]tree.Carried, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		carried[i] = tree.Carried{Operation: operation, Path: rows[i].Path}
		err = json.Unmarshal([]byte(rows[i].Body), &carried[i].Batch)
	}
	return carried, err
}

// Revision gives one revision of a tree, or nil.
func (s *Store) Revision(ctx context.Context, number int64, revision int) (found *tree.Revision, err error) {
	query := s.records(ctx, "revisions", number).Where("id = ?", number<<tree.KeyBits+int64(revision))
	err = scan(query, func(_ int64, r *tree.Revision) { found = r })
	return found, err
}

// Revisions lists a tree's revisions without their sources, newest first.
func (s *Store) Revisions(ctx context.Context, number int64) (revisions []tree.Revision, err error) {
	query := s.records(ctx, "revisions", number).Select("id, json_remove(body, '$.source', '$.adopt')").Order("id DESC")
	err = scan(query, func(_ int64, r *tree.Revision) { revisions = append(revisions, *r) })
	return revisions, err
}

// Purge removes every trace of a tree.
func (s *Store) Purge(number int64) error {
	return s.write.Transaction(func(tx *gorm.DB) error {
		first, last := number<<tree.KeyBits, (number+1)<<tree.KeyBits-1
		for _, rows := range []string{
			"stacks WHERE id", "resources WHERE id", "operations WHERE id", "revisions WHERE id", "events WHERE id", "batches WHERE operation",
		} {
			if err := tx.Exec("DELETE FROM "+rows+" BETWEEN ? AND ?", first, last).Error; err != nil {
				return err
			}
		}
		return nil
	})
}
