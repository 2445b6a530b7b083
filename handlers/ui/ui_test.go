package ui_test

import (
	"encoding/json/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"hearth/engine/access"
	"hearth/engine/hot"
	"hearth/examples"
	"hearth/web/webtest"
)

const fleet = `heat_template_version: 2021-04-16
# a comment that only admins read
parameters:
  version: {type: string, default: v1}
  size: {type: number, default: 2}
  batch: {type: number, default: 1}
  password: {type: string, hidden: true, default: ""}
  ports: {type: comma_delimited_list, default: ""}
resources:
  pool:
    type: OS::Heat::ResourceGroup
    update_policy:
      rolling_update: {max_batch_size: {get_param: batch}}
    properties:
      count: {get_param: size}
      resource_def:
        type: OS::Heat::TestResource
        properties:
          value: {list_join: ["", [{get_param: version}, {get_param: password}]]}
outputs:
  first: {value: {get_attr: [pool, resource.0.output]}}
`

// subscribe opens a live page as a tab does.
func subscribe(t testing.TB, dialer *websocket.Dialer, server *webtest.Server, token, path string) *websocket.Conn {
	t.Helper()
	conn, response, err := dialer.Dial("ws://"+server.Address()+"/live", http.Header{"X-Auth-Token": {token}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = conn.Close(), response.Body.Close() })
	if err := conn.WriteJSON(map[string]any{"url": path, "number": 1}); err != nil {
		t.Fatal(err)
	}
	return conn
}

// pushed gives the markup that the socket sends first for a page.
func pushed(t *testing.T, server *webtest.Server, token, path string) string {
	t.Helper()
	conn := subscribe(t, websocket.DefaultDialer, server, token, path)
	_ = conn.SetReadDeadline(time.Now().Add(time.Minute))
	for {
		_, text, err := conn.ReadMessage()
		if err != nil {
			t.Fatal(err)
		}
		if !strings.HasPrefix(string(text), "{") {
			return string(text)
		}
	}
}

// draftOf fetches a stack's draft, and send posts one to a step of the editor.
func draftOf(t testing.TB, server *webtest.Server, name string) (draft webtest.Body) {
	t.Helper()
	if err := json.Unmarshal([]byte(server.Must(http.MethodGet, server.URL+"/editor/draft?stack="+name, nil).Text), &draft); err != nil {
		t.Fatal(err)
	}
	return draft
}

func send(server *webtest.Server, step string, draft webtest.Body, plan string) webtest.Reply {
	return server.Must(http.MethodPost, server.URL+"/editor/"+step, webtest.Body{"draft": draft, "plan": plan})
}

func previewAndApply(t *testing.T, server *webtest.Server, draft webtest.Body) {
	t.Helper()
	preview := send(server, "preview", draft, "")
	_, rest, _ := strings.Cut(preview.String("html"), `data-plan="`)
	plan, _, _ := strings.Cut(rest, `"`)
	if applied := send(server, "apply", draft, plan); applied.String("location") == "" {
		t.Fatalf("not applied: %s, after the preview %s", applied.Text, preview.Text)
	}
}

func TestNoPageHoldsAHiddenValueAndOnlyAdminsReadFiles(t *testing.T) {
	server := webtest.Start(t)
	stack := server.Create("app", webtest.Body{"template": fleet, "parameters": webtest.Body{"password": "hush-one"}})
	server.Must(http.MethodPut, stack, webtest.Body{"template": strings.Replace(fleet, "read", "read!", 1), "parameters": webtest.Body{"password": "hush-two"}})
	server.Await(stack, "UPDATE_COMPLETE")

	for _, role := range []access.Role{access.Admin, access.Operator, access.Viewer} {
		client := server.As(access.DefaultProject, role)
		for _, page := range []string{"", "/resource?path=pool", "/resource?path=pool/0", "/graph", "/events", "/history", "/edit", "/plan"} {
			for _, text := range []string{client.Call(http.MethodGet, server.URL+"/stacks/app"+page, nil).Text, pushed(t, server, client.Token, "/stacks/app"+page)} {
				if strings.Contains(text, "hush-") {
					t.Errorf("%s shows a %s a hidden value", page, role)
				}
				if files := strings.Contains(text, "only admins read"); files != (role == access.Admin && page == "/history") {
					t.Errorf("%s for a %s: shows files is %v", page, role, files)
				}
			}
		}
		if shown := strings.Contains(client.Must(http.MethodGet, server.URL+"/stacks/app/value?output=first", nil).Text, "hush-two"); shown != (role == access.Admin) {
			t.Errorf("for a %s, reveals the output is %v", role, shown)
		}
	}

	draft := draftOf(t, server, "app")
	draft["parameters"], draft["typed"], draft["base"] = webtest.Body{"password": "hush-three"}, []string{"password"}, 1
	conflict := send(server, "preview", draft, "").Text
	draft["base"] = 2
	for _, text := range []string{conflict, send(server, "check", draft, "").Text, send(server, "preview", draft, "").Text, string(hot.JSON(hot.ValueOf(draftOf(t, server, "app"))))} {
		if strings.Contains(text, "hush-") {
			t.Errorf("the editor is sent a hidden value: %s", text)
		}
	}
}

func TestTheSocketShowsOnlyWhatItsUserMaySee(t *testing.T) {
	server := webtest.Start(t)
	stack := server.Create("app", webtest.Body{"template": fleet})
	id := stack[strings.LastIndex(stack, "/")+1:]
	stranger := server.As("other", access.Admin).Token
	for _, path := range []string{"/", "/stacks/app", "/stacks/" + id, "/stacks/app/export", "nonsense"} {
		pushed(t, server, server.Token, path) // the owner's rendering of the same address is there to be shared
		if text := pushed(t, server, stranger, path); strings.Contains(text, "pool") || strings.Contains(text, "Created") {
			t.Errorf("another project sees at %s: %s", path, text)
		}
	}
}

func TestAnUntouchedDraftChangesNothingAndKeepsStoredValues(t *testing.T) {
	server := webtest.Start(t)
	template, _ := hot.ParseYAML("", fleet)
	given := webtest.Body{"password": "hush", "ports": []any{"80,81", "443"}, "size": 3}
	stack := server.Create("app", webtest.Body{"template": string(hot.JSON(template)), "parameters": given, "tags": "a,b", "timeout_mins": 7})
	show := func() string {
		reply := server.Must(http.MethodGet, stack, nil)
		return string(hot.JSON([]any{reply.Get("stack", "parameters"), reply.Get("stack", "outputs"), reply.Get("stack", "tags"), reply.Get("stack", "timeout_mins")}))
	}
	before, draft := show(), draftOf(t, server, "app")
	if html := send(server, "preview", draft, "").String("html"); !strings.Contains(html, "No resource changes") || !strings.Contains(html, "are the same") {
		t.Errorf("the plan is %s", html)
	}
	previewAndApply(t, server, draft)
	server.Await(stack, "UPDATE_COMPLETE")
	if after := show(); after != before {
		t.Errorf("the stack went from %s to %s", before, after)
	}

	draft = draftOf(t, server, "app")
	draft["cleared"] = []string{"password"}
	previewAndApply(t, server, draft)
	server.Await(stack, "UPDATE_COMPLETE")
	if got := server.Output(stack, "first"); got != "v1" {
		t.Errorf("with the password forgotten, the output is %v", got)
	}
}

func TestProblemsPointIntoTheTextThatTheEditorShows(t *testing.T) {
	server := webtest.Start(t)
	const member = "file:///home/me/member.yaml"
	server.Create("app", webtest.Body{
		"template": `{"heat_template_version": "2021-04-16", "resources": {"m": {"type": "` + member + `", "properties": {"n": 1}}}}`,
		"files":    webtest.Body{member: `{"heat_template_version": "2021-04-16", "parameters": {"n": {"type": "number"}}}`},
	})
	draft := draftOf(t, server, "app")
	draft["files"].([]any)[1].(webtest.Body)["text"] = "heat_template_version: 2021-04-16\n"
	for _, step := range []string{"check", "preview"} {
		reply := send(server, step, draft, "")
		if reply.String("problems", 0, "file") != "template.yaml" || reply.Get("problems", 0, "line") != int64(6) {
			t.Errorf("%s: %v", step, reply.Get("problems"))
		}
	}
}

func TestDeleteNeedsTheNameAndRefusalsAreMessages(t *testing.T) {
	server := webtest.Start(t)
	stack := server.Create("app", webtest.Body{"template": fleet})
	for path, want := range map[string]string{
		"/commands/delete?name=other": "not the stack&#39;s name",
		"/commands/abandon":           "not the stack&#39;s name",
		"/scale?path=pool&size=many":  "whole number",
		"/scale?path=pool&size=-1":    "toast bad",
		"/commands/pause":             "toast bad",
	} {
		if text := server.Must(http.MethodPost, server.URL+"/stacks/app"+path, nil).Text; !strings.Contains(text, want) {
			t.Errorf("%s answers %s", path, text)
		}
	}
	operator := server.As(access.DefaultProject, access.Operator)
	if status := operator.Call(http.MethodPost, server.URL+"/stacks/app/commands/delete?name=app", nil).Status; status != http.StatusForbidden {
		t.Errorf("an operator's delete answers %d", status)
	}
	server.Await(stack, "CREATE_COMPLETE")
}

func TestPagesTakeAnyQuery(t *testing.T) {
	server := webtest.Start(t)
	server.Create("app", webtest.Body{"template": fleet})
	for _, page := range []string{"/?", "/stacks/app?", "/stacks/app/resource?path=pool&", "/stacks/app/resource?", "/stacks/app/events?", "/stacks/app/history?"} {
		for _, value := range []string{"-1", "0", "9223372036854775807", "99999999999999999999", "%00%ff"} {
			query := strings.ReplaceAll("page=X&revision=X&state=X&q=X&after=X&operation=X&from=X", "X", value)
			server.Must(http.MethodGet, server.URL+page+query, nil)
		}
	}
}

func TestEveryExampleOpensWithNoProblemAndPlansAsARehearsal(t *testing.T) {
	server := webtest.Start(t)
	for _, example := range examples.All() {
		draft := draftOf(t, server, "&example="+example.Name)
		draft["settings"].(webtest.Body)["rehearsal"] = "on"
		for _, step := range []string{"check", "preview"} {
			if reply := send(server, step, draft, ""); len(reply.List("problems")) > 0 || reply.String("html") == "" {
				t.Errorf("%s, %s: %v", example.Name, step, reply.Get("problems"))
			}
		}
	}
}
