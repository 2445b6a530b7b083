package hardening

import (
	"bytes"
	"html"
	"log/slog"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hearth/engine/access"
	"hearth/web"
	"hearth/web/webtest"
)

// Every secret but the generated ones has this in it.
const hunted = "s3cr3t"

const secretive = head + `
parameters:
  given: {type: string, hidden: true, constraints: [{length: {max: 30}}]}
  in_environment: {type: json, hidden: true}
  by_default: {type: string, hidden: true, default: ` + hunted + `-default}
  number: {type: string, hidden: true, default: "1"}
resources:
  generated: {type: OS::Heat::RandomString}
  joined:
    type: OS::Heat::Value
    metadata: {note: {get_param: given}}
    properties:
      value: {list_join: ["-", [{get_param: given}, {get_param: [in_environment, key]}, {get_param: by_default}, {get_attr: [generated, value]}]]}
  counted: {type: OS::Heat::TestResource, properties: {wait_secs: {str_replace: {template: 0.00N, params: {N: {get_param: number}}}}}}
  web:
    type: OS::Heat::AutoScalingGroup
    properties: {min_size: 1, max_size: 2, resource: {type: member.yaml, properties: {open: {get_attr: [joined, value]}}}}
  grow:
    type: OS::Heat::ScalingPolicy
    properties: {auto_scaling_group_id: {get_resource: web}, adjustment_type: change_in_capacity, scaling_adjustment: 1}
outputs:
  out: {value: {get_attr: [joined, value]}}
  generated: {value: {get_resource: generated}}
  signed: {value: {get_attr: [grow, alarm_url]}}
  broken: {value: {str_split: [",", {get_attr: [joined, value]}, 9]}}`

const secretiveMember = head + `
parameters:
  open: {type: string}
  inherited: {type: string, hidden: true}
resources:
  server: {type: OS::Heat::TestResource, properties: {value: {list_join: [" ", [{get_param: open}, {get_param: inherited}]]}}}
outputs:
  out: {value: {get_attr: [server, output]}}`

func secretiveRequest(parameters body) body {
	return body{"stack_name": "shop", "template": secretive, "parameters": parameters, "environment_files": []string{"env.yaml"}, "files": body{
		"member.yaml": secretiveMember,
		"env.yaml":    "parameters: {in_environment: {key: " + hunted + "-json}}\nparameter_defaults: {inherited: " + hunted + "-inherited}",
	}}
}

// adminSees matches the answers in which an admin may see secrets. A template is one of the stack's files.
var adminSees = regexp.MustCompile(`/stacks/[^/]+(/[-0-9a-f]{36})?(/files|/template|/export|/outputs/\w+|/resources/\w+|/resources\?with_detail.*)?$`)

func TestSecretsAppearInNoAnswer(t *testing.T) {
	var log bytes.Buffer
	s := start(t, func(c *web.Config) {
		c.Logger = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	})
	stack := s.Create("shop", secretiveRequest(body{"given": hunted + "-first"}))
	generated, _ := s.Output(stack, "generated").(string)
	signed, _ := s.Output(stack, "signed").(string)
	out, _ := s.Output(stack, "out").(string)
	equal(t, "what an admin sees", strings.Count(out, hunted), 3)
	hunt := func(where, text string) {
		t.Helper()
		for _, secret := range []string{hunted, generated, path.Base(signed)} {
			if at := strings.Index(text, secret); at >= 0 {
				t.Errorf("%s: …%s", where, text[max(0, at-120):at+len(secret)])
			}
		}
	}
	for _, parameters := range []body{{"given": strings.Repeat(hunted, 9)}, {"given": []string{hunted}, "in_environment": hunted}, {"given": "a", "number": hunted}, {"given": hunted + "-second"}} {
		for _, call := range []string{"POST /validate?show_nested=true", "POST /stacks/preview", "PUT " + stack + "/preview?show_nested=true", "PUT " + stack} {
			method, url, _ := strings.Cut(call, " ")
			sent := secretiveRequest(parameters)
			sent["stack_name"] = "another"
			hunt(call, s.Call(method, url, sent).Text)
		}
	}
	s.Await(stack, "UPDATE_COMPLETE")
	for _, role := range []access.Role{access.Viewer, access.Operator, access.Admin} {
		client := s.As("admin", role)
		for _, url := range readable(s, stack) {
			isAPI := strings.Contains(url, "/v1/")
			if role != access.Admin || (isAPI && !adminSees.MatchString(url)) {
				hunt(string(role)+" "+url, client.Call("GET", url, nil).Text)
			}
		}
	}
	pages := crawl(signedIn(t, s, access.Operator), hunt)
	equal(t, "the crawl found the stack's pages", pages > 10, true)
	s.Stop()
	hunt("the log", log.String())
}

var pageLink = regexp.MustCompile(`(?:href|hx-get)="(/(?:stacks[^"]*)?)"`)

// crawl follows the dashboard's links, and counts its pages.
func crawl(b *browser, visit func(where, text string)) int {
	const most = 150
	queue := []string{"/"}
	for i := range most {
		if i == len(queue) {
			break
		}
		text := b.open(queue[i]).Text
		visit(queue[i], text)
		for _, match := range pageLink.FindAllStringSubmatch(text, -1) {
			if link := html.UnescapeString(match[1]); !slices.Contains(queue, link) {
				queue = append(queue, link)
			}
		}
	}
	return len(queue)
}

// readable lists every route that takes a GET, and every nested stack, resource and event.
func readable(s *webtest.Server, stack string) (urls []string) {
	for _, route := range routes(s) {
		if route.Method == http.MethodGet {
			urls = append(urls, address(s, route, stack))
		}
	}
	links := func(url, key string) (hrefs []string) {
		reply := s.Must("GET", url, nil)
		for i := range reply.List(key) {
			hrefs = append(hrefs, reply.String(key, i, "links", 0, "href"))
		}
		return hrefs
	}
	for _, self := range links("/stacks?show_nested=true", "stacks") {
		for _, part := range []string{"", "?resolve_outputs=false", "/template", "/environment", "/files", "/outputs/out", "/resources", "/resources?with_detail=true", "/events"} {
			urls = append(urls, self+part)
		}
		for _, resource := range links(self+"/resources", "resources") {
			urls = append(urls, resource, resource+"/metadata")
		}
		urls = append(urls, links(self+"/events", "events")...)
	}
	return urls
}
