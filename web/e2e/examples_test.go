package e2e

import (
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"hearth/engine/resource/local/localtest"
	"hearth/examples"
)

func (s *server) example(name string, parameters body) stack {
	s.t.Helper()
	for _, example := range examples.All() {
		if source := example.Source; example.Name == name {
			request := body{"template": source.Template, "files": source.Files, "parameters": parameters}
			if source.Environment != "" {
				request["environment"] = source.Environment
				request["parameters"] = body{"port": s.freePort()}
			}
			return s.create(request)
		}
	}
	s.t.Fatalf("there is no example %s", name)
	return stack{}
}

func (s *server) freePort() int {
	listener, err := (&net.ListenConfig{}).Listen(s.t.Context(), "tcp", "127.0.0.1:0")
	s.must(err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func (s stack) signal(policy string) {
	s.t.Helper()
	s.Must(http.MethodPost, s.path+"/resources/"+policy+"/signal", nil)
}

func (s stack) rolls(floor, size int) {
	s.t.Helper()
	s.undisturbed(floor, s.traffic(), func() {
		s.update(body{"version": "v2"})
		s.await("UPDATE_COMPLETE")
	})
	s.settles(size, "v2")
}

// tours do what each example's description suggests.
var tours = map[string]struct {
	parameters body
	size       int
	follow     func(s stack)
}{
	"web-tier":       {nil, 4, func(s stack) { s.rolls(2, 4) }},
	"instance-group": {nil, 3, func(s stack) { s.rolls(2, 3) }},
	"aws-autoscaling": {nil, 3, func(s stack) {
		s.signal("grow")
		s.settles(4, "v1")
		s.rolls(2, 4)
		s.killMember(0)
		s.settles(4, "v2")
		s.stop()
		s.start()
		s.settles(4, "v2")
	}},
	"resource-group": {nil, 4, func(s stack) {
		s.rolls(3, 4)
		s.update(body{"count": 3, "remove": "1"})
		s.settles(3, "v2")
	}},
	"autoscaling": {body{"period": 0.3}, 1, func(s stack) {
		s.update(body{"clients": 4})
		s.settles(5, "v1")
		s.update(body{"clients": 0})
		s.settles(1, "v1")
	}},
	"canary": {nil, 3, func(s stack) {
		s.update(body{"version": "v2", "error_rate": 0.5})
		s.await("ROLLBACK_COMPLETE")
		s.settles(3, "v1")
	}},
	"migration": {nil, 2, func(s stack) {
		s.update(body{"version": "broken"})
		s.await("UPDATE_FAILED")
		s.must(s.serves(2, "v1"))
		s.rolls(2, 2)
		s.must(localtest.Want[any]("output", s.Output(s.path, "migration"), "migrating to v2\ndone\n"))
	}},
	"schedule": {body{"opens": "@yearly", "closes": "@yearly"}, 1, func(s stack) {
		s.update(body{"opens": "@every 1s"})
		s.settles(4, "v1")
	}},
	"scaling-policies": {nil, 2, func(s stack) {
		s.signal("remove_one")
		s.settles(1, "v1")
		s.Must(http.MethodPost, s.Output(s.path, "grow_url").(string), nil)
		s.settles(3, "v1")
		s.update(body{"busy": true})
		s.await("UPDATE_COMPLETE")
		if reply := s.Call(http.MethodPost, s.path+"/resources/web/scale", body{"change": -1}); reply.Status != http.StatusConflict ||
			!strings.Contains(reply.Text, "still has work") {
			s.t.Errorf("a scale-in of busy members gave %d %s", reply.Status, reply.Text)
		}
	}},
}

func TestExamplesWork(t *testing.T) {
	t.Parallel()
	for _, example := range examples.All() {
		if example.Name == "openstack" { // needs a cloud
			continue
		}
		t.Run(example.Name, func(t *testing.T) {
			tour, known := tours[example.Name]
			if !known || example.Title == "" || example.Summary == "" {
				t.Fatal("the example lacks a tour, a title or a summary")
			}
			s := serve(t).example(example.Name, tour.parameters)
			s.must(s.serves(tour.size, "v1"))
			s.Must(http.MethodGet, s.url(), nil)
			tour.follow(s)
			s.Must(http.MethodDelete, s.path, nil)
			s.await("DELETE_COMPLETE")
			s.awaitNothingRunning()
		})
	}
}

func TestOutsideLoadGrowsAndShrinksTheAutoscalingExample(t *testing.T) {
	s := serve(t).example("autoscaling", body{"period": 0.2})
	stop := localtest.Traffic{URL: s.url(), Clients: 4, Gap: 5 * time.Millisecond}.Start(t)
	s.settles(5, "v1")
	stop().Allow(t, 0)
	s.settles(1, "v1")
}
