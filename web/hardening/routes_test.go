package hardening

import (
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"hearth/engine/access"
	"hearth/web/webtest"
)

// marker is in the fixture's description, its output and its members, and in no URL.
const marker = "only-this-project"

const fixture = head + `description: ` + marker + `
resources:
  web:
    type: OS::Heat::ResourceGroup
    properties: {count: 2, resource_def: {type: OS::Heat::TestResource, properties: {value: ` + marker + `}}}
outputs:
  out: {value: ` + marker + `}`

var (
	publicRoute = regexp.MustCompile(`^/(healthz|signin|static/.*|v1/signal/:key)$`)
	// A viewer may GET, and the rest takes an admin, but for these.
	adminReads    = regexp.MustCompile(`^GET (.*/(files|export|log|edit|plan|:command)|/new|/editor/.*)$`)
	forOperators  = regexp.MustCompile(`^(POST .*/(actions|scale|protect)|.*/signal|.*/(snapshots|software_\w+)(/\*)?|PATCH .*/:resource)$`)
	pathParameter = regexp.MustCompile(`:\w+|\*`)
)

// address fills in a route's parameters with what the fixture has.
func address(s *webtest.Server, route *echo.Route, stack string) string {
	id := path.Base(stack)
	values := map[string]string{":project": "admin", ":name": "shop", ":id": id, ":stack": id, ":resource": "web", ":command": "delete", ":key": "out", "*": "web"}
	return s.URL + pathParameter.ReplaceAllStringFunc(route.Path, func(name string) string {
		if value, known := values[name]; known {
			return value
		}
		return "1"
	})
}

func routes(s *webtest.Server) []*echo.Route {
	return slices.DeleteFunc(s.Routes(), func(r *echo.Route) bool { return r.Method == echo.RouteNotFound || publicRoute.MatchString(r.Path) })
}

func leastRole(route *echo.Route) access.Role {
	switch name := route.Method + " " + route.Path; {
	case route.Method == http.MethodGet && !adminReads.MatchString(name) && !strings.HasSuffix(name, "/signal"):
		return access.Viewer
	case forOperators.MatchString(name):
		return access.Operator
	}
	return access.Admin
}

func TestEveryRouteChecksTokenRoleAndProject(t *testing.T) {
	s := start(t)
	stack := s.Create("shop", body{"template": fixture})
	nobody, wrong, stranger := webtest.NewClient(t, "", ""), webtest.NewClient(t, "", "wrong-"+webtest.Token), s.As("other", access.Admin)
	clients := map[access.Role]*webtest.Client{access.Viewer: s.As("admin", access.Viewer), access.Operator: s.As("admin", access.Operator)}
	session := signedIn(t, s, access.Admin)

	for _, route := range routes(s) {
		name, url, isAPI := route.Method+" "+route.Path, address(s, route, stack), strings.HasPrefix(route.Path, "/v1/")
		var sent any
		if route.Method != http.MethodGet {
			sent = body{"protected": true}
			equal(t, name+" with a session but no CSRF token", slices.Contains([]int{401, 403}, session.send(route.Method, url, "").Status), true)
		}
		equal(t, name+" with no token", nobody.Call(route.Method, url, sent).Status, http.StatusUnauthorized)
		equal(t, name+" with a wrong one", slices.Contains([]int{401, 429}, wrong.Call(route.Method, url, sent).Status), true)
		if route.Path == "/signout" {
			continue
		}
		for _, tried := range []string{url, strings.Replace(url, "/v1/admin", "/v1/other", 1)} {
			reply := stranger.Call(route.Method, tried, sent)
			named := strings.Contains(route.Path, ":name") || strings.Contains(route.Path, ":stack") || (isAPI && tried == url)
			if strings.Contains(reply.Text, marker) || (named && reply.Status/100 != 4) {
				t.Errorf("%s %s with another project's token: %d %.200s", route.Method, tried, reply.Status, reply.Text)
			}
		}
		for role, client := range clients {
			status := client.Call(route.Method, url, sent).Status
			equal(t, name+" fails for the "+string(role), status >= http.StatusInternalServerError, false)
			equal(t, name+" is forbidden to the "+string(role), status == http.StatusForbidden, !access.Principal{Role: role}.Can(leastRole(route)))
		}
	}
	equal(t, "operations since the create", len(s.Must("GET", stack+"/operations", nil).List("operations")), 1)
	equal(t, "stacks", len(s.Must("GET", "/stacks", nil).List("stacks")), 1)
}

func TestAnOperatorSteersAndChangesNothingElse(t *testing.T) {
	s := start(t)
	stack, operator := s.Create("shop", body{"template": fixture}), s.As("admin", access.Operator)
	for action := range strings.FieldsSeq("suspend resume check retry cancel_update cancel_without_rollback pause continue") {
		forbidden := operator.Call("POST", stack+"/actions", body{action: nil}).Status == http.StatusForbidden
		equal(t, action+" is forbidden", forbidden, action != "pause" && action != "continue")
	}
	equal(t, "marking", operator.Call("PATCH", stack+"/resources/web", body{"mark_unhealthy": true}).Status, http.StatusForbidden)
	equal[any](t, "scaling", operator.Must("POST", stack+"/resources/web/scale", body{"size": 3}).Get("size"), int64(3))
}

func TestOnlyAllowedProjectsRunPrograms(t *testing.T) {
	s := start(t)
	stranger := s.As("other", access.Admin)
	reply := stranger.Call("POST", "/stacks", body{"stack_name": "shell", "template": head + `resources: {a: {type: Hearth::Process, properties: {command: ["true"]}}}`})
	if reply.Status/100 != 4 || !strings.Contains(reply.Text, "--allow-process") {
		t.Errorf("got %d %s", reply.Status, reply.Text)
	}
	s.Create("shop", body{"template": fixture})
	stranger.Create("shop", body{"template": head})
	equal(t, "its stacks", len(stranger.Must("GET", "/stacks?global_tenant=True&show_nested=True", nil).List("stacks")), 1)
}
