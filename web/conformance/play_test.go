package conformance

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"hearth/engine/hot"
)

// play is one scenario's stack, and the step at which each physical resource was first seen.
type play struct {
	client
	track     bool
	stacks    int
	path      string
	request   *hot.Map
	firstSeen map[string]int
}

// step gives what a step came to, in the form of expect, and the refusal's or the status's text.
func (p *play) step(number int, step *hot.Map) (seen *hot.Map, message string) {
	verb := step.Without("expect", "mentions").Keys()[0]
	if refused := p.do(verb, step.Get(verb)); refused != nil {
		return hot.NewMap("refused", refused.status), refused.body
	}
	stack := p.show(true)
	status := text(stack, "stack_status")
	seen = hot.NewMap("status", status)
	outputs := hot.NewMap()
	for _, output := range maps(stack, "outputs") {
		if outputs.Set(text(output, "output_key"), output.Get("output_value")); text(output, "output_error") != "" {
			outputs.Set(text(output, "output_key"), "<error>")
		}
	}
	if strings.HasSuffix(status, "COMPLETE") && outputs.Len() > 0 {
		seen.Set("outputs", outputs)
	}
	if p.track {
		seen.Set("resources", p.resources(number))
	}
	return seen, text(stack, "stack_status_reason")
}

func (p *play) do(verb string, argument any) (refused *refusal) {
	fields, _ := argument.(*hot.Map)
	switch verb {
	case "create":
		return p.create(fields)
	case "update":
		request := p.request.Merge(fields)
		if refused = p.operate(http.MethodPut, p.path, request); refused == nil {
			p.request = request
		}
	case "action":
		return p.operate(http.MethodPost, p.path+"/actions", hot.NewMap(argument, nil))
	case "signal":
		_, refused = p.try(http.MethodPost, p.path+"/resources/"+url.PathEscape(text(fields, "resource"))+"/signal", fields.Get("body"))
		p.settle()
	case "mark_unhealthy":
		return p.markUnhealthy(argument.(string))
	case "sleep":
		pause, _ := time.ParseDuration(fmt.Sprint(argument, "s"))
		time.Sleep(pause)
	default:
		p.t.Fatalf("unknown verb %q", verb)
	}
	return refused
}

func (p *play) create(request *hot.Map) *refusal {
	p.stacks++
	name := fmt.Sprint("scenario", p.stacks)
	answer, refused := p.try(http.MethodPost, "/stacks", request.With("stack_name", name))
	if refused == nil {
		p.path, p.request = "/stacks/"+name+"/"+text(answer.Get("stack").(*hot.Map), "id"), request
		p.until("the create to end", p.idle)
	}
	return refused
}

// operate starts an operation. It has ended once a new event is followed by a status that is not in progress.
func (p *play) operate(method, path string, body any) *refusal {
	lastEvent := func() string { return text(maps(p.get(p.path+"/events?limit=1&sort_dir=desc"), "events")[0], "id") }
	before := lastEvent()
	_, refused := p.try(method, path, body)
	if refused == nil {
		p.until("the operation to end", func() bool { return lastEvent() != before && p.idle() })
		p.settle()
	}
	return refused
}

func (p *play) markUnhealthy(member string) *refusal {
	wanted := regexp.MustCompile("^" + strings.ReplaceAll(member, "*", "[^/]+") + "$")
	for where, r := range p.walk(p.path) {
		if wanted.MatchString(where) {
			_, refused := p.try(http.MethodPatch, link(r, "self"), hot.NewMap("mark_unhealthy", true))
			return refused
		}
	}
	p.t.Fatalf("no resource is at %s", member)
	return nil
}

func (p *play) delete() {
	if p.path == "" {
		return
	}
	if _, refused := p.try(http.MethodDelete, p.path, nil); refused != nil {
		p.t.Fatalf("the delete was refused: %d %s", refused.status, refused.body)
	}
	p.until("the delete to end", p.idle)
	if stack := p.show(false); text(stack, "stack_status") != "DELETE_COMPLETE" {
		p.t.Errorf("the delete came to %s: %s", stack.Get("stack_status"), stack.Get("stack_status_reason"))
	}
}

func (p *play) show(outputs bool) *hot.Map {
	return p.get(fmt.Sprint(p.path, "?resolve_outputs=", outputs)).Get("stack").(*hot.Map)
}

func (p *play) idle() bool {
	return !strings.HasSuffix(text(p.show(false), "stack_status"), "IN_PROGRESS")
}

// settle waits until nothing has been busy, or changed, for a while, since a signal has no status of its own.
func (p *play) settle() {
	snapshot := func() string {
		rows := []string{text(p.show(false), "stack_status")}
		for _, r := range p.walk(p.path) {
			rows = append(rows, text(r, "physical_resource_id")+text(r, "resource_status"))
		}
		slices.Sort(rows)
		return strings.Join(rows, " ")
	}
	p.until("the stack to settle", func() bool {
		before := snapshot()
		time.Sleep(500 * time.Millisecond)
		return !strings.Contains(before, "IN_PROGRESS") && before == snapshot()
	})
}

func (p *play) resources(number int) *hot.Map {
	states := map[string][]string{}
	for where, r := range p.walk(p.path) {
		status, physical := text(r, "resource_status"), text(r, "physical_resource_id")
		state := "ok"
		switch {
		case strings.HasPrefix(status, "INIT"):
			continue
		case strings.HasSuffix(status, "FAILED"):
			state = "failed"
		case strings.HasPrefix(status, "SUSPEND"):
			state = "suspended"
		}
		if physical != "" {
			if p.firstSeen[physical] == 0 {
				p.firstSeen[physical] = number
			}
			state += fmt.Sprint(" since ", p.firstSeen[physical])
		}
		states[where] = append(states[where], state)
	}
	rows := hot.NewMap()
	for where, found := range states {
		if rows.Set(where, found[0]); strings.Contains(where, "*") {
			rows.Set(where, slices.Sorted(slices.Values(found)))
		}
	}
	return rows
}
