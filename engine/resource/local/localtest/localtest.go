// Package localtest helps tests that run real members: it sends them traffic, and finds what was left running.
package localtest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"hearth/engine/resource/keeper"
)

// Eventually waits until check gives no error. Its deadline is long, for the sake of a loaded machine.
func Eventually(tb testing.TB, check func() error) {
	tb.Helper()
	for deadline := time.Now().Add(90 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		err := check()
		if err == nil {
			return
		} else if time.Now().After(deadline) {
			tb.Fatal(err)
		}
	}
}

// Want is nil when got equals want.
func Want[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s: got %v, want %v", what, got, want)
	}
	return nil
}

// Traffic describes steady load on kept connections.
type Traffic struct {
	URL     string
	Clients int
	// Body makes the requests POSTs.
	Body string
	// Gap is each client's pause between two requests.
	Gap time.Duration
}

// Tally is the outcome of some Traffic.
type Tally struct {
	Answered int
	Failures []string
	// Versions counts the answers by their X-Version header.
	Versions map[string]int
}

// Start sends the traffic until stop is called, or the test ends.
func (t Traffic) Start(tb testing.TB) (stop func() Tally) {
	ctx, cancel := context.WithCancel(context.Background())
	var mu sync.Mutex
	var clients sync.WaitGroup
	tally := Tally{Versions: map[string]int{}}
	for range t.Clients {
		clients.Go(func() {
			transport := &http.Transport{}
			defer transport.CloseIdleConnections()
			for ; ctx.Err() == nil; time.Sleep(t.Gap) {
				version, err := t.send(&http.Client{Transport: transport, Timeout: time.Minute})
				mu.Lock()
				if err != nil {
					tally.Failures = append(tally.Failures, time.Now().Format(time.StampMilli)+" "+err.Error())
				} else {
					tally.Answered++
					tally.Versions[version]++
				}
				mu.Unlock()
			}
		})
	}
	stop = func() Tally {
		cancel()
		clients.Wait()
		return tally
	}
	tb.Cleanup(func() { stop() })
	return stop
}

func (t Traffic) send(client *http.Client) (version string, err error) {
	method := http.MethodGet
	if t.Body != "" {
		method = http.MethodPost
	}
	// Not the traffic's context: a request that has begun is seen through.
	request, err := http.NewRequestWithContext(context.Background(), method, t.URL, strings.NewReader(t.Body))
	if err != nil {
		return "", err
	}
	request.GetBody = nil // so that the client hides no failure by sending a POST again
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, body)
	}
	return response.Header.Get("X-Version"), err
}

// Allow fails the test if nothing was answered, or more than a number of requests failed.
func (t Tally) Allow(tb testing.TB, failures int) {
	tb.Helper()
	tb.Logf("%d requests answered, %d failed", t.Answered, len(t.Failures))
	if t.Answered == 0 || len(t.Failures) > failures {
		tb.Errorf("want at most %d failures; the first were %q", failures, t.Failures[:min(5, len(t.Failures))])
	}
}

// Keepers gives the pid of each keeper that runs from a data folder, by its resource's id.
// It reads the system's list of processes, and none of hearth's records.
func Keepers(tb testing.TB, data string) map[string][]int {
	tb.Helper()
	processes, err := process.Processes()
	if err != nil {
		tb.Fatal(err)
	}
	keepers := map[string][]int{}
	for _, p := range processes {
		words, _ := p.CmdlineSlice()
		if len(words) == 3 && words[1] == keeper.Mode && strings.HasPrefix(words[2], data+"/") {
			id := keeper.Folder(words[2]).ID()
			keepers[id] = append(keepers[id], int(p.Pid))
		}
	}
	return keepers
}

// Alive reports whether a process exists and is no zombie.
func Alive(pid int) bool {
	status, err := (&process.Process{Pid: int32(pid)}).Status()
	return err == nil && !slices.Contains(status, process.Zombie)
}
