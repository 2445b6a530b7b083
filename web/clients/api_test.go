package clients

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"hearth/engine/access"
	"hearth/engine/hot"
	"hearth/web"
	"hearth/web/webtest"
)

const empty = "heat_template_version: 2021-04-16\n"

func start(t *testing.T, options ...func(*web.Config)) *webtest.Server {
	t.Helper()
	t.Parallel()
	return webtest.Start(t, options...)
}

func TestStacksAreFilteredSortedAndPaged(t *testing.T) {
	s, paths := start(t), map[string]string{}
	for _, stack := range [][2]string{{"c", "red,blue"}, {"a", "red"}, {"gone", ""}, {"b", ""}} {
		paths[stack[0]] = s.Create(stack[0], body{"template": empty, "tags": stack[1]})
	}
	s.Must("DELETE", paths["gone"], nil)
	s.Await(paths["gone"], "DELETE_COMPLETE")
	for query, want := range map[string]string{
		"": "b a c", "sort_dir=asc": "c a b", "sort_keys=stack_name": "a b c", "sort_keys=stack_name&sort_dir=desc": "c b a",
		"limit=2": "b a", "limit=0": "", "marker=" + filepath.Base(paths["a"]): "c", "marker=" + filepath.Base(paths["gone"]): "a c",
		"name=a&name=b": "b a", "stack_status=DELETE_COMPLETE&show_deleted=True": "gone", "status=FAILED": "", "username=admin": "b a c",
		"tags=red,blue": "c", "tags_any=red,blue": "a c", "not_tags=red,blue": "b a", "not_tags_any=red,blue": "b",
	} {
		equal(t, query, column(s.Must("GET", "/stacks?"+query, nil).List("stacks"), "stack_name"), want)
	}
	for _, query := range []string{"limit=-1", "sort_keys=colour", "sort_dir=up", "show_nested=maybe"} {
		equal(t, query, s.Call("GET", "/stacks?"+query, nil).Status, http.StatusBadRequest)
	}
}

func TestEventPagesAddUpToTheWhole(t *testing.T) {
	s := start(t)
	stack := s.Create("shop", request(t, nil))
	pair := nested(s.Client, stack+"/resources/pair")
	for list, want := range map[string]int{
		stack + "/events?": 10, stack + "/events?nested_depth=1": 20, stack + "/events?nested_depth=9": 28,
		stack + "/events?nested_depth=9&resource_name=server&resource_status=CREATE_COMPLETE": 2, stack + "/events?sort_keys=name": 10,
		pair + "/events?nested_depth=1": 14, pair + "/resources/1/events?": 2, nested(s.Client, pair+"/resources/1") + "/events?nested_depth=1": 4,
	} {
		for _, direction := range []string{"&sort_dir=asc", "&sort_dir=desc"} {
			whole, paged := s.Must("GET", list+direction, nil).List("events"), []any(nil)
			for marker := ""; len(paged) <= len(whole); {
				page := s.Must("GET", list+direction+"&limit=3&marker="+marker, nil)
				if paged, marker = append(paged, page.List("events")...), page.String("events", -1, "id"); marker == "" {
					break
				}
			}
			equal(t, list, len(whole), want)
			equal(t, list+direction, column(paged, "id"), column(whole, "id"))
		}
	}
}

func TestPatchKeepsWhatPutResets(t *testing.T) {
	s := start(t)
	stack := s.Create("shop", request(t, body{
		"parameters": body{"release": "v2", "delay": 0.001}, "environment": body{"parameters": body{"zones": "x"}}, "tags": "blue", "timeout_mins": 7,
	}))
	for _, step := range []struct {
		method string
		sent   body
		want   string
	}{
		{"PATCH", body{"template": nil, "files": body{}, "environment": body{}}, "v2 x ['blue'] 7"},
		{"PATCH", body{"parameters": body{"zones": "y"}}, "v2 y ['blue'] 7"},
		{"PATCH", body{"environment": "parameters: {release: v3}"}, "v3 y ['blue'] 7"},
		{"PATCH", body{"clear_parameters": []string{"zones"}, "tags": []string{"red"}}, "v3 a,b ['red'] 7"},
		{"PATCH", body{"revision": 1}, "v2 x ['red'] 7"},
		{"PUT", request(t, nil), "v1 a,b [] 7"},
	} {
		s.Must(step.method, stack, step.sent)
		s.Await(stack, "UPDATE_COMPLETE")
		shown := s.Must("GET", stack, nil)
		got := fmt.Sprint(shown.Get("stack", "parameters", "release"), " ", shown.Get("stack", "parameters", "zones"), " ",
			hot.Text(shown.Get("stack", "tags")), " ", shown.Get("stack", "timeout_mins"))
		equal(t, fmt.Sprintf("after %s %.80v", step.method, step.sent), got, step.want)
	}
	equal(t, "revisions", column(s.Must("GET", stack+"/revisions", nil).List("revisions")[:2], "current"), "True False")
}

func TestConcurrentPatchesAreAllKept(t *testing.T) {
	s, names := start(t), strings.Fields("a b c d e f")
	stack := s.Create("shop", body{"template": empty + "parameters:\n  " + strings.Join(names, ": {type: string, default: old}\n  ") + ": {type: string, default: old}"})
	var patches sync.WaitGroup
	for _, name := range names {
		patches.Go(func() {
			equal(t, name, s.Call("PATCH", stack, body{"parameters": body{name: "new"}}).Status, http.StatusAccepted)
		})
	}
	patches.Wait()
	s.Await(stack, "UPDATE_COMPLETE")
	for _, name := range names {
		equal(t, name, s.Must("GET", stack, nil).String("stack", "parameters", name), "new")
	}
}

func TestBadRequestsNameTheirFault(t *testing.T) {
	s := start(t)
	stack := s.Create("shop", request(t, nil))
	for _, c := range []struct {
		method, path string
		sent         any
		want         string
	}{
		{"POST", "/stacks", []byte("{"), "JSON object"},
		{"POST", "/stacks", []byte("[]"), "JSON object"},
		{"POST", "/stacks", body{"template": empty}, "stack_name"},
		{"POST", "/stacks", body{"stack_name": "a", "template": 7}, "template must be"},
		{"POST", "/stacks", body{"stack_name": "a", "template": empty, "rehearsl": true}, `did you mean "rehearsal"`},
		{"POST", "/stacks", body{"stack_name": "a", "template": empty, "parameters": []int{}}, "parameters must be"},
		{"POST", "/stacks", body{"stack_name": "a", "template": empty, "files_container": "x"}, "files_container"},
		{"POST", "/stacks", body{"stack_name": "a", "adopt_stack_data": "[]"}, "adopt_stack_data"},
		{"POST", "/stacks", body{"stack_name": "a", "template_url": s.URL + "/healthz"}, "--allow-fetch"},
		{"POST", "/stacks", body{"stack_name": "a", "template_name": "a.yaml", "template": empty + "resources:\n  a: {type: No::Such}"}, "a.yaml:3:"},
		{"PUT", stack, body{}, "template"},
		{"PUT", stack + "?plan=", request(t, nil), "plan is empty"},
		{"PATCH", stack, body{"parameters": body{"relaese": "v2"}}, `did you mean "release"`},
		{"PATCH", stack, body{"clear_parameters": []string{"relaese"}}, `did you mean "release"`},
		{"PATCH", stack, body{"converge": true}, "converge"},
		{"PATCH", stack, body{"restart": body{"group": "nothing"}}, "nothing"},
		{"PATCH", nested(s.Client, stack+"/resources/pair"), body{}, "nested in shop"},
		{"POST", stack + "/actions", body{"pause": nil, "check": nil}, "exactly one"},
		{"POST", stack + "/resources/pool/scale", body{"size": 1.5}, "whole number"},
		{"POST", stack + "/resources/pool/scale", body{"size": 5}, "4"},
		{"POST", stack + "/resources/pool/scale", body{"sise": 2}, "sise"},
		{"POST", stack + "/resources/grow/signal", []byte("fire"), "JSON"},
	} {
		reply := s.Call(c.method, c.path, c.sent)
		equal(t, c.want, reply.Status/100, 4)
		contains(t, reply.String("error", "message"), c.want)
	}
	equal(t, "operations", len(s.Must("GET", stack+"/operations", nil).List("operations")), 1)
}

func TestAPlanIsAppliedAsPreviewedOrRefused(t *testing.T) {
	s := start(t)
	stack, change := s.Create("shop", request(t, nil)), request(t, body{"parameters": body{"release": "v2"}})
	stale := s.Must("PUT", stack+"/preview", change).String("plan", "id")
	operator := s.As("admin", access.Operator)
	equal[any](t, "size", operator.Must("POST", stack+"/resources/pool/scale", body{"change": 2}).Get("size"), int64(3))
	s.Await(nested(s.Client, stack+"/resources/pool"), "UPDATE_COMPLETE")
	equal(t, "stale", s.Call("PUT", stack+"?plan="+stale, change).Status, http.StatusConflict)

	preview := s.Must("PUT", stack+"/preview", change)
	s.As("admin", access.Admin).Must("PUT", stack+"?plan="+preview.String("plan", "id"), change)
	s.Await(stack, "UPDATE_COMPLETE")
	operations := s.Must("GET", stack+"/operations", nil)
	equal(t, "operations", column(operations.List("operations"), "status"), "UPDATE_COMPLETE CREATE_COMPLETE")
	for _, planned := range preview.List("plan", "groups") {
		contains(t, string(hot.JSON(operations.Get("operations", 0, "groups"))), string(hot.JSON(hot.Select(planned, []any{"batches"}))))
	}
}

func TestMembersArePagedProtectedAndRestarted(t *testing.T) {
	s := start(t)
	stack := s.Create("shop", request(t, nil))
	pair := nested(s.Client, stack+"/resources/pair")
	s.Must("POST", stack+"/resources/pair/scale", body{"size": 12})
	s.Await(pair, "UPDATE_COMPLETE")
	list := func(query, field string) string {
		return column(s.Must("GET", pair+"/resources?"+query, nil).List("resources"), field)
	}
	equal(t, "a page", list("marker=8&limit=2", "resource_name"), "9 10")
	equal(t, "by name", list("name=11", "parent_resource"), "pair")
	s.Must("PATCH", pair+"/resources/11", body{"protected": true})
	equal(t, "protected", list("marker=9", "protected"), "None True")

	kept, replaced := list("name=0", "physical_resource_id"), list("name=1", "physical_resource_id")
	s.Must("PATCH", stack, body{"restart": body{"group": "pair", "members": []string{"1"}}})
	s.Await(stack, "UPDATE_COMPLETE")
	equal(t, "member 0 kept", list("name=0", "physical_resource_id"), kept)
	equal(t, "member 1 kept", list("name=1", "physical_resource_id") == replaced, false)
}

func TestOddNamesWorkInPathsAndLinks(t *testing.T) {
	const name = "naïve 100% a+b?"
	s := start(t)
	stack := s.Create("shop", body{"template": "\ufeff" + empty + "resources: {'" + name + "': {type: OS::Heat::None}}\r\noutputs: {'a/" + name + "': {value: 1}}"})
	self := s.Must("GET", "/stacks/shop/resources", nil).String("resources", 0, "links", 0, "href")
	equal(t, "by its link", s.Must("GET", self, nil).String("resource", "resource_name"), name)
	equal[any](t, "output", s.Output(stack, url.PathEscape("a/"+name)), int64(1))
	arn := url.PathEscape("arn:openstack:heat::admin:" + stack[1:])
	equal(t, "by ARN", s.Must("GET", "/stacks/"+arn, nil).String("stack", "stack_name"), "shop")
}

func TestASignedURLSignalsWithoutAToken(t *testing.T) {
	s := start(t)
	stack := s.Create("shop", request(t, nil))
	signed, anyone := s.Must("GET", stack+"/resources/grow", nil).String("resource", "attributes", "alarm_url"), webtest.NewClient(t, "", "")
	equal(t, "a changed key", anyone.Call("POST", signed[:len(signed)-4]+"AAAA", nil).Status/100, 4)
	equal(t, "a GET", anyone.Call("GET", signed, nil).Status/100, 4)
	anyone.Must("POST", signed, body{"why": "load"})
	s.Until("the scale", func() bool { return s.Output(stack, "size") == int64(2) })
	event := s.Must("GET", stack+"/resources/grow/events?resource_action=SIGNAL&sort_dir=asc", nil).String("events", 0, "links", 0, "href")
	equal(t, "the body in its event", s.Must("GET", event, nil).String("event", "data", "why"), "load")
}

func TestRehearsalsAreLabelled(t *testing.T) {
	s := start(t)
	cloud := s.Create("cloud", body{"rehearsal": true, "template": empty + "resources: {a: {type: OS::Nova::Server, properties: {flavor: big, image: any}}}"})
	equal(t, "shown", s.Must("GET", cloud, nil).Get("stack", "rehearsal") != nil, true)
	live := s.Create("shop", request(t, nil))
	id := s.Must("POST", live+"/rehearse", request(t, body{"stack_name": "trial", "parameters": body{"release": "v2"}})).String("stack", "id")
	s.Await("/stacks/trial/"+id, "UPDATE_COMPLETE")
	equal(t, "labels", column(s.Must("GET", "/stacks?sort_dir=asc&limit=2", nil).List("stacks"), "rehearsal"), "{} None")
	equal(t, "the copy's", s.Must("GET", "/stacks/trial", nil).String("stack", "rehearsal", "of", "name"), "shop")
	equal(t, "the live stack", hot.Text(s.Output(live, "releases")), "['v1', 'v1']")
}

func TestTemplatesComeFromAllowedURLsAndTheGlobalEnvironment(t *testing.T) {
	files := httptest.NewServer(http.FileServer(http.Dir("testdata")))
	t.Cleanup(files.Close)
	folder := t.TempDir()
	must(0, os.WriteFile(filepath.Join(folder, "site.yaml"), []byte("parameter_defaults: {release: site}"), 0o600))(t)
	s := start(t, func(c *web.Config) { c.AllowFetch, c.EnvironmentDir = []string{files.URL + "/"}, folder })
	stack := s.Create("shop", body{"template_url": files.URL + "/stack.yaml"})
	equal(t, "releases", hot.Text(s.Output(stack, "releases")), "['site', 'site']")
}
