package engine

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"hearth/engine/hot"
	"hearth/engine/store"
)

var record = flag.String("record-format", "", "write a database of the present format to this file, as SQL (needs sqlite3)")

// storedShape has most of what a database can hold: nesting, secrets, a scaled size, a cooldown and a held roll.
func storedShape(version string) hot.Source {
	source := shape{Kind: "autoscaling", Nested: true, Size: 2, Batch: 1, Min: 2, Version: version, Setting: "approve: first", Cooldown: 5}.source()
	source.Template += "\n  password: {type: OS::Heat::RandomString}\noutputs: {password: {value: {get_attr: [password, value]}}}"
	return source
}

func TestRecordFormat(t *testing.T) {
	if *record == "" {
		t.Skip("records a fixture for a new format version when given -record-format FILE")
	}
	simulate(t, func(r *rig) {
		r.run(storedShape("v1"), "CREATE_COMPLETE")
		r.signal("up")
		r.pass(time.Minute)
		r.run(storedShape("v2"), "UPDATE_IN_PROGRESS")
		dump, err := exec.CommandContext(r.ctx, "sqlite3", filepath.Join(r.dir, store.FileName), ".dump",
			"SELECT 'PRAGMA user_version=' || user_version || ';' FROM pragma_user_version").Output()
		r.must(err)
		r.must(os.WriteFile(*record, dump, 0o600))
	})
}

func TestEveryStoredFormatOpensWholeAndFinishesItsRoll(t *testing.T) {
	fixtures, _ := filepath.Glob("testdata/format-*.sql")
	if versions, _ := os.ReadDir("store/migrations"); len(fixtures) != len(versions) {
		t.Fatalf("%d fixtures for %d format versions; see TestRecordFormat", len(fixtures), len(versions))
	}
	for _, fixture := range fixtures {
		simulate(t, func(r *rig) {
			dump, err := os.ReadFile(fixture)
			r.must(err)
			r.shutDown()
			r.must(os.Remove(filepath.Join(r.dir, store.FileName)))
			r.sql(string(dump))
			r.populate()
			r.open()
			r.id = "s"
			password, _ := r.stack().Tree.Output(r.stack().Stack, "password")
			r.equal("the length of the secret", len(password.Value.(hot.Secret).Value.(string)), 32)
			r.tells("Scaled to 3")
			r.settle("UPDATE_IN_PROGRESS")
			r.do(Continue)
			r.settle("UPDATE_COMPLETE")
			r.serves(map[string]int{"v2": 3})
			records, err := r.Operations(r.ctx, r.stack(), 0, true)
			r.must(err)
			r.equal("the operations and the last one's batches", []int{len(records), len(records[0].Groups[0].Batches)}, []int{2, 3})
		})
	}
}

// populate gives the world the machines that the database has.
func (r *rig) populate() {
	var list string
	r.sql("SELECT json_group_object(body ->> 'token', body ->> '$.properties.ImageId') FROM resources WHERE body ->> 'kind' = 'Test::Machine'", &list)
	machines, err := hot.ParseJSON([]byte(list))
	r.must(err)
	for token, version := range machines.(*hot.Map).All() {
		r.machines[token] = &machine{version: version.(string), serving: true, died: make(chan struct{})}
	}
}

func TestNewerFormatIsRefusedUntouched(t *testing.T) {
	simulate(t, func(r *rig) {
		r.shutDown()
		r.sql("PRAGMA user_version=999")
		file := filepath.Join(r.dir, store.FileName)
		before, _ := os.ReadFile(file)
		_, err := store.Serve(r.dir)
		r.refused(err, "use a newer hearth")
		after, _ := os.ReadFile(file)
		r.equal("the file is as it was", string(after) == string(before), true)
		r.must(os.Remove(file))
		r.open()
	})
}
