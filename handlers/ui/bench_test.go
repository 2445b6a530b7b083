package ui_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gorilla/websocket"

	"hearth/web/webtest"
)

// BenchmarkWatchedRoll rolls 10,000 members in batches of 10 while tabs watch, the first of which never reads.
// The tabs run in this process, so their reading counts against the roll too.
func BenchmarkWatchedRoll(b *testing.B) {
	views := []string{"/stacks/app/resource?path=pool", "/stacks/app", "/stacks/app/events", "/"}
	for _, c := range []struct {
		name string
		tabs int
		page func(tab int) string
	}{
		{"tabs=0", 0, nil},
		{"tabs=200/views=1", 200, func(int) string { return views[0] }},
		{"tabs=200/views=4", 200, func(tab int) string { return views[tab%4] }},
		{"tabs=200/views=200", 200, func(tab int) string { return views[0] + "&page=" + strconv.Itoa(tab) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			server := webtest.Start(b)
			stack := server.Create("app", webtest.Body{"template": fleet, "parameters": webtest.Body{"size": 10000, "batch": 10}})
			var traffic traffic
			for tab := range c.tabs {
				traffic.watch(b, server, c.page(tab), tab == 0)
			}
			for version := 2; b.Loop(); version++ {
				server.Must(http.MethodPatch, stack, webtest.Body{"parameters": webtest.Body{"version": strconv.Itoa(version)}})
				server.Await(stack, "UPDATE_COMPLETE")
			}
			if updates := float64(traffic.updates.Load()); updates > 0 {
				b.ReportMetric(float64(traffic.bytes.Load())/updates, "B/update")
				b.ReportMetric(updates/float64(c.tabs-1)/b.Elapsed().Seconds(), "updates/tab/s")
			}
		})
	}
}

// BenchmarkUpdateSize measures what a tab on the group's page is sent while one member changes at a time.
func BenchmarkUpdateSize(b *testing.B) {
	for _, members := range []int{100, 10000} {
		b.Run(fmt.Sprint("members=", members), func(b *testing.B) {
			server := webtest.Start(b)
			template := strings.Replace(fleet, "rolling_update: {", "rolling_update: {pause_time: 0.2, ", 1)
			stack := server.Create("app", webtest.Body{"template": template, "parameters": webtest.Body{"size": members}})
			server.Must(http.MethodPatch, stack, webtest.Body{"parameters": webtest.Body{"version": "v2"}})
			server.Until("the roll", func() bool {
				return strings.Contains(server.Must(http.MethodGet, server.URL+"/stacks/app", nil).Text, "<progress")
			})
			var traffic traffic
			traffic.watch(b, server, "/stacks/app/resource?path=pool&page=999", false)
			for wanted := int64(1); b.Loop(); wanted++ {
				server.Until("an update", func() bool { return traffic.updates.Load() >= wanted })
			}
			b.ReportMetric(float64(traffic.bytes.Load())/float64(traffic.updates.Load()), "B/update")
		})
	}
}

// traffic counts the updates that tabs get after their snapshots.
type traffic struct{ updates, bytes atomic.Int64 }

func (t *traffic) watch(b *testing.B, server *webtest.Server, path string, stalled bool) {
	conn := subscribe(b, websocket.DefaultDialer, server, server.Token, path)
	if stalled {
		_ = conn.NetConn().(*net.TCPConn).SetReadBuffer(1)
		return
	}
	read := func() (n int64, err error) {
		_, message, err := conn.NextReader()
		if err != nil {
			return 0, err
		}
		return io.Copy(io.Discard, message)
	}
	for range 2 { // the receipt and the snapshot
		if _, err := read(); err != nil {
			b.Fatal(err)
		}
	}
	go func() {
		for n, err := read(); err == nil; n, err = read() {
			t.updates.Add(1)
			t.bytes.Add(n)
		}
	}()
}

func measurePage(b *testing.B, server *webtest.Server, path string) {
	size := 0
	for b.Loop() {
		size = len(server.Must(http.MethodGet, server.URL+path, nil).Text)
	}
	b.ReportMetric(float64(size), "B/page")
}

func BenchmarkStackList(b *testing.B) {
	server, created := webtest.Start(b), 0
	for _, stacks := range []int{100, 1000} {
		for ; created < stacks; created++ {
			server.Create("app-"+strconv.Itoa(created), webtest.Body{"template": fleet})
		}
		b.Run(fmt.Sprint("stacks=", stacks), func(b *testing.B) { measurePage(b, server, "/") })
	}
}

// BenchmarkPages times each page of a stack of 10,000 members, and the editor's calls.
func BenchmarkPages(b *testing.B) {
	server := webtest.Start(b)
	server.Create("app", webtest.Body{"template": fleet, "parameters": webtest.Body{"size": 10000, "batch": 10}})
	for _, page := range [][2]string{
		{"overview", ""}, {"group", "/resource?path=pool"}, {"member", "/resource?path=pool/5000"},
		{"graph", "/graph"}, {"events", "/events"}, {"search", "/events?q=pool/1234"}, {"history", "/history"},
	} {
		b.Run(page[0], func(b *testing.B) { measurePage(b, server, "/stacks/app"+page[1]) })
	}
	draft := draftOf(b, server, "app")
	draft["parameters"].(webtest.Body)["version"] = "v2"
	for _, step := range []string{"check", "preview"} {
		b.Run(step, func(b *testing.B) {
			for b.Loop() {
				send(server, step, draft, "")
			}
		})
	}
}
