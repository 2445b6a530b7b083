package metrics

import (
	"context"
	"fmt"
	"io"
	"strings"

	prometheus "github.com/VictoriaMetrics/metrics"

	"hearth/engine"
	"hearth/engine/resource"
)

func init() { prometheus.ExposeMetadata(true) }

// WritePrometheus writes the metrics of a project's stacks, groups and balancers, and those of this process,
// in Prometheus's text format. A group's are as of its last sample.
func (s *Sampler) WritePrometheus(ctx context.Context, w io.Writer, project string) {
	set := series{prometheus.NewSet()}
	statuses := map[string]int{}
	for _, stack := range s.source.List(project, false) {
		statuses[stack.Label()]++
		s.addBalancers(ctx, set, stack)
	}
	for status, n := range statuses {
		set.gauge("hearth_stacks"+labels("project", project, "status", status), float64(n))
	}
	s.addGroups(set, project)
	set.WritePrometheus(w)
	prometheus.WriteProcessMetrics(w)
	prometheus.WriteFDMetrics(w)
}

func (s *Sampler) addGroups(set series, project string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, g := range s.groups {
		if g.project != project {
			continue
		}
		last, of := g.history[len(g.history)-1], labels("project", project, "stack", g.stack, "group", g.path)
		set.gauge("hearth_group_size"+of, float64(last.Size))
		set.gauge("hearth_group_in_service"+of, float64(last.InService))
		if last.Counted {
			usage := g.total
			usage.InFlight = last.InFlight
			set.traffic("hearth_group", of, usage)
			set.counter("hearth_group_cpu_seconds_total"+of, usage.CPU.Seconds())
			set.gauge("hearth_group_memory_bytes"+of, float64(last.Memory))
		}
	}
}

// addBalancers reads the balancers that the last survey found.
func (s *Sampler) addBalancers(ctx context.Context, set series, stack engine.Stack) {
	s.mu.Lock()
	found := s.roots[stack.ID]
	s.mu.Unlock()
	if found == nil {
		return
	}
	for _, place := range found.balancers {
		if r := stack.Tree.Resource(place.Stack, place.Name); r != nil {
			if usage, ok := s.source.Usage(ctx, stack, r); ok {
				set.traffic("hearth_balancer", labels("project", stack.Root.Project, "stack", stack.Name, "balancer", stack.Tree.Path(r)), usage)
			}
		}
	}
}

type series struct{ *prometheus.Set }

func (s series) gauge(name string, value float64)   { s.GetOrCreateGauge(name, nil).Set(value) }
func (s series) counter(name string, value float64) { s.GetOrCreateFloatCounter(name).Set(value) }

func (s series) traffic(prefix, of string, usage resource.Usage) {
	s.counter(prefix+"_requests_total"+of, float64(usage.Requests))
	s.counter(prefix+"_errors_total"+of, float64(usage.Errors))
	s.counter(prefix+"_request_seconds_total"+of, usage.Latency.Seconds())
	s.gauge(prefix+"_in_flight"+of, float64(usage.InFlight))
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func labels(pairs ...string) string {
	var parts []string
	for i := 0; i < len(pairs); i += 2 {
		parts = append(parts, fmt.Sprintf(`%s="%s"`, pairs[i], labelEscapes.Replace(pairs[i+1])))
	}
	return "{" + strings.Join(parts, ",") + "}"
}
