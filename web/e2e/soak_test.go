package e2e

import (
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

var soak = flag.Duration("soak", 0, "how long the soak test runs; by default it is skipped")

var goroutines = regexp.MustCompile(`(?m)^go_goroutines (\d+)`)

// footprint measures what a leak would grow.
func (t *trial) footprint() map[string]int {
	sizes := map[string]int{}
	for name, pid := range map[string]int{"server": t.process.Process.Pid, "balancer": t.pid(t.balancer())} {
		p := &process.Process{Pid: int32(pid)}
		memory, err := p.MemoryInfo()
		t.must(err)
		files, err := p.NumFDs()
		t.must(err)
		sizes[name+" KiB"], sizes[name+" files"] = int(memory.RSS>>10), int(files)
	}
	metrics := t.Must(http.MethodGet, strings.TrimSuffix(t.Endpoint, "/v1/admin")+"/metrics", nil).Text
	count, err := strconv.Atoi(goroutines.FindStringSubmatch(metrics)[1])
	t.must(err)
	sizes["server goroutines"] = count
	databases, _ := filepath.Glob(filepath.Join(t.data, "*.db*"))
	for _, path := range databases {
		info, err := os.Stat(path)
		t.must(err)
		sizes["database KiB"] += int(info.Size() >> 10)
	}
	return sizes
}

// TestSoakStaysFlat rolls, scales and kills the members of one stack on one server. It compares the third
// quarter of the run with the last, since histories grow until they reach their bounds.
func TestSoakStaysFlat(t *testing.T) {
	if *soak == 0 {
		t.Skip("run it with -soak 30m")
	}
	trial := newTrial(t)
	trial.create()
	samples := map[string][]int{}
	rounds := 0
	for end := time.Now().Add(*soak); time.Now().Before(end); rounds++ {
		trial.resize()
		trial.roll()
		trial.heal()
		trial.rollBack()
		for name, size := range trial.footprint() {
			samples[name] = append(samples[name], size)
		}
	}
	trial.delete()
	t.Logf("%d rounds, %d requests answered", rounds, trial.answered)
	for name, sizes := range samples {
		var quarters [4]int
		for i := range quarters {
			quarter := slices.Sorted(slices.Values(sizes[i*rounds/4 : (i+1)*rounds/4]))
			quarters[i] = quarter[len(quarter)/2]
		}
		t.Logf("%-18s medians by quarter: %v", name, quarters)
		if quarters[3] > quarters[2]*11/10+8 {
			t.Errorf("%s keeps growing", name)
		}
	}
}
