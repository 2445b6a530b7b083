package clients

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hearth/engine/hot"
	"hearth/web/webtest"
)

var heat = flag.String("heat", "", "record testdata/heat_shapes.json again, from the Heat at this endpoint")

// differences matches each way in which hearth's answers may differ from Heat's.
// docs/coming-from-heat.md lists the same ones.
var differences = []string{
	// hearth's additions.
	`^preview.*: only hearth has plan$`, `^update: only hearth has operation$`, `^(pair|pool): only hearth has stack.group$`,
	// hearth knows more: a group's size, and the values that a preview can work out.
	`attributes.current_size is number, in Heat null$`, `^preview create: .*stack.outputs\[\].output_value`,
	// hearth's preview is exact. Heat's replaces the unchanged policy, and adds and deletes the members with random names.
	`^preview update: only (Heat has resource_changes.replaced|hearth has resource_changes.unchanged)\[\]$`,
	`^preview update nested: .*resource_changes.(added|deleted|unchanged|replaced)\[\]`,
	// In a preview, an id that does not exist yet is null, and so is nothing inside a map that was not given.
	`^preview create: .*properties.(auto_scaling_group_id|action_wait_secs)`,
	// Heat's own bookkeeping, which shows through.
	`only Heat has .*metadata.(cooldown_end|scaling_in_progress)$`, `environment: only Heat has resource_registry.(member.yaml|OS::Heat::ScaledResource)$`,
	`^(pair|pool)(/template)?: only Heat has (stack.outputs\[\]|outputs)$`, `^deleted/template: only hearth has resources\.`,
	// A type's attributes have no declared type, and its template names the resource after the type and not after a Python class.
	`^/resource_types/.*: only Heat has attributes.\w+.type$`, `^/resource_types/.*/template.*: only \w+ has [Rr]esources.(Auto)?ScalingPolicy$`,
}

func TestAnswersHaveHeatsFieldsAndTypes(t *testing.T) {
	t.Parallel()
	if *heat != "" {
		text := must(json.Marshal(play(t, webtest.NewClient(t, *heat, os.Getenv("OS_TOKEN"))), json.Deterministic(true), jsontext.WithIndent(" ")))(t)
		must(0, os.WriteFile("testdata/heat_shapes.json", append(text, '\n'), 0o600))(t)
	}
	var want map[string]shape
	must(0, json.Unmarshal([]byte(read(t, "heat_shapes.json")), &want))(t)
	got, used := play(t, webtest.Start(t).Client), map[string]bool{}
	equal(t, "calls", len(got), len(want))
	for _, call := range slices.Sorted(maps.Keys(want)) {
		for _, difference := range compare(want[call], got[call]) {
			difference = call + ": " + difference
			if i := slices.IndexFunc(differences, func(known string) bool { return regexp.MustCompile(known).MatchString(difference) }); i >= 0 {
				used[differences[i]] = true
			} else {
				t.Error(difference)
			}
		}
	}
	for _, known := range differences {
		if !used[known] {
			t.Errorf("no longer a difference: %s", known)
		}
	}
}

// shape gives the types found at each path of an answer, and its status and error type.
type shape map[string]string

var randomName = regexp.MustCompile(`^[a-z2-7]{12}$`)

func (s shape) add(path string, v any) {
	kind := strings.TrimPrefix(hot.KindOf(v), "a ")
	if kinds := strings.Split(s[path], "|"); !slices.Contains(kinds, kind) {
		s[path] = strings.Trim(strings.Join(slices.Sorted(slices.Values(append(kinds, kind))), "|"), "|")
	}
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			s.add(path+"[]", item)
		}
	case *hot.Map:
		for key, item := range v.All() {
			if strings.HasSuffix(path, "resources") && randomName.MatchString(key) {
				key = "*"
			}
			if key == "rel" {
				key += "=" + hot.Text(item)
			}
			s.add(strings.TrimPrefix(path+"."+key, "."), item)
		}
	}
}

func compare(heats, ours shape) (found []string) {
	both := maps.Clone(heats)
	maps.Copy(both, ours)
	below := "\x00"
	for _, path := range slices.Sorted(maps.Keys(both)) {
		switch {
		case heats[path] == ours[path] || strings.HasPrefix(path, below+".") || strings.HasPrefix(path, below+"["):
		case heats[path] == "":
			found, below = append(found, "only hearth has "+path), path
		case ours[path] == "":
			found, below = append(found, "only Heat has "+path), path
		default:
			found = append(found, fmt.Sprintf("%s is %s, in Heat %s", path, ours[path], heats[path]))
		}
	}
	return found
}

// player notes the shape of each answer.
type player struct {
	*webtest.Client

	shapes map[string]shape
}

func (p *player) note(name, method, path string, sent any) webtest.Reply {
	reply, s := p.Call(method, path, sent), shape{}
	s["(status)"] = fmt.Sprint(reply.Status, " ", reply.String("error", "type"))
	if reply.Header.Get("Location") != "" {
		s["(location)"] = "set"
	}
	s.add("", reply.Get())
	p.shapes[name] = s
	return reply
}

func play(t *testing.T, c *webtest.Client) map[string]shape {
	t.Helper()
	c.HTTP = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	p := &player{c, map[string]shape{}}
	sent := request(t, body{"stack_name": "parity", "tags": "a,b", "environment": read(t, "environment.yaml")})
	p.catalog(sent)
	p.note("preview create", "POST", "/stacks/preview", sent)
	stack := "/stacks/parity/" + p.note("create", "POST", "/stacks", sent).String("stack", "id")
	p.Await(stack, "CREATE_COMPLETE")
	p.reads(stack)
	p.refusals(stack, sent)
	p.changes(stack, sent)
	return p.shapes
}

func (p *player) catalog(sent body) {
	for _, path := range []string{
		"/build_info", "/services", "/template_versions", "/template_versions/heat_template_version.pike/functions",
		"/template_versions/none/functions", "/resource_types", "/resource_types?name=OS::Heat::Value&with_description=true",
		"/resource_types/OS::Heat::ScalingPolicy", "/resource_types/OS::Heat::ScalingPolicy/template",
		"/resource_types/OS::Heat::ScalingPolicy/template?template_type=hot", "/resource_types/No::Such",
	} {
		p.note(path, "GET", path, nil)
	}
	p.note("validate", "POST", "/validate", sent)
	p.note("validate nested", "POST", "/validate?show_nested=true", sent)
}

func (p *player) reads(stack string) {
	id := stack[strings.LastIndex(stack, "/")+1:]
	p.note("look-up", "GET", "/stacks/parity", nil)
	p.note("look-up of resources", "GET", "/stacks/"+id+"/resources", nil)
	p.note("list", "GET", "/stacks?name=parity&with_count=true", nil)
	p.note("list a page", "GET", "/stacks?name=parity&limit=1", nil)
	p.note("list nested", "GET", "/stacks?show_nested=true&owner_id="+id, nil)
	for _, path := range []string{
		"", "?resolve_outputs=false", "/template", "/environment", "/files", "/outputs", "/outputs/releases", "/outputs/none",
		"/resources", "/resources?nested_depth=3", "/resources?with_detail=true&name=single", "/resources?colour=red",
		"/resources/single", "/resources/pair", "/resources/pool", "/resources/none", "/resources/single/metadata",
		"/events", "/events?nested_depth=3", "/events?limit=x", "/resources/single/events", "/resources/none/events",
	} {
		p.note("stack"+path, "GET", stack+path, nil)
	}
	event := p.Must("GET", stack+"/resources/single/events?limit=1", nil).String("events", 0, "id")
	p.note("event", "GET", stack+"/resources/single/events/"+event, nil)
	pair := nested(p.Client, stack+"/resources/pair")
	for name, inner := range map[string]string{"pair": pair, "pool": nested(p.Client, stack+"/resources/pool"), "member": nested(p.Client, pair+"/resources/0")} {
		for _, path := range []string{"", "/template", "/environment", "/resources", "/events"} {
			p.note(name+path, "GET", inner+path, nil)
		}
	}
}

func (p *player) refusals(stack string, sent body) {
	with := func(key string, value any) body {
		changed := maps.Clone(sent)
		changed["stack_name"], changed[key] = "parity-refused", value
		return changed
	}
	const head = "heat_template_version: 2018-08-31\n"
	for name, refused := range map[string]body{
		"taken name": sent, "bad name": with("stack_name", "9 lives"), "no template": {"stack_name": "parity-refused"},
		"unknown parameter": with("parameters", body{"colour": "red"}), "broken constraint": with("parameters", body{"release": "V"}),
		"bad timeout": with("timeout_mins", "soon"), "bad version": with("template", "heat_template_version: 1999-01-01"),
		"bad YAML":          with("template", head+"resources: ["),
		"unknown type":      {"stack_name": "parity-refused", "template": head + "resources: {a: {type: No::Such}}"},
		"missing parameter": {"stack_name": "parity-refused", "template": head + "parameters: {a: {type: string}}"},
		"missing reference": {"stack_name": "parity-refused", "template": head + "resources: {a: {type: OS::Heat::None, depends_on: b}}"},
	} {
		p.note(name, "POST", "/stacks", refused)
	}
	p.note("unknown stack", "GET", "/stacks/parity-none", nil)
	p.note("unknown action", "POST", stack+"/actions", body{"dance": nil})
	p.note("cancel at rest", "POST", stack+"/actions", body{"cancel_update": nil})
	p.note("bad mark", "PATCH", stack+"/resources/single", body{"colour": "red"})
	p.note("signal to nothing", "POST", stack+"/resources/none/signal", nil)
}

func (p *player) changes(stack string, sent body) {
	sent = maps.Clone(sent)
	sent["parameters"] = body{"release": "v2"}
	p.note("preview update", "PUT", stack+"/preview", sent)
	p.note("preview update nested", "PUT", stack+"/preview?show_nested=true", sent)
	p.note("update", "PUT", stack, sent)
	p.Until("the update", func() bool { return p.Must("GET", stack, nil).String("stack", "stack_status") == "UPDATE_COMPLETE" })
	p.note("stack, updated", "GET", stack, nil)
	p.note("signal", "POST", stack+"/resources/grow/signal", nil)
	p.Until("the scale", func() bool { return p.Output(stack, "size") == int64(2) })
	p.note("check", "POST", stack+"/actions", body{"check": nil})
	p.Until("the check", func() bool { return p.Must("GET", stack, nil).String("stack", "stack_status") == "CHECK_COMPLETE" })
	p.note("mark", "PATCH", stack+"/resources/single", body{"mark_unhealthy": true})
	p.note("delete", "DELETE", stack, nil)
	p.Until("the delete", func() bool { return p.Must("GET", stack, nil).String("stack", "deletion_time") != "" })
	for _, path := range []string{"", "/resources", "/events?limit=1", "/template"} {
		p.note("deleted"+path, "GET", stack+path, nil)
	}
	p.note("look-up of a deleted name", "GET", "/stacks/parity", nil)
	p.note("delete again", "DELETE", stack, nil)
}
