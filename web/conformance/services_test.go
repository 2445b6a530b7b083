package conformance

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hearth/engine/hot"
)

// These types need services that the recorded Heat ran without, so they have no scenarios.

const version = "heat_template_version: 2021-04-16\n"

// begin starts a create, and lets it run until it waits for something.
func begin(t *testing.T, request *hot.Map) *play {
	p := &play{client: newClient(t)}
	answer, refused := p.try(http.MethodPost, "/stacks", request.With("stack_name", "it"))
	if refused != nil {
		t.Fatal(refused.body)
	}
	p.path, p.request = "/stacks/it/"+text(answer.Get("stack").(*hot.Map), "id"), request
	time.Sleep(time.Second)
	return p
}

// await waits for the stack to come to rest, and gives its reason and outputs.
func (p *play) await(status string) (reason string, outputs *hot.Map) {
	p.t.Helper()
	p.until("the stack to come to rest", p.idle)
	seen, reason := p.step(0, hot.NewMap("sleep", 0))
	if seen.Get("status") != status {
		p.t.Fatalf("the stack is %s, not %s: %s", seen.Get("status"), status, reason)
	}
	outputs, _ = seen.Get("outputs").(*hot.Map)
	return reason, outputs
}

// call sends a body to the signed URL that the resource "url" holds, with no token.
func (p *play) call(method, body string) int {
	url, _ := hot.Select(p.get(p.path+"/resources/url"), []any{"resource", "attributes", "value"}).(string)
	if !strings.HasPrefix(url, p.server.URL) {
		p.t.Fatalf("the signed URL is %q", url)
	}
	response := httptest.NewRecorder()
	p.server.ServeHTTP(response, httptest.NewRequestWithContext(p.t.Context(), method, url, strings.NewReader(body)))
	time.Sleep(time.Second)
	return response.Code
}

const waitTemplate = version + `resources:
  handle: {type: OS::Heat::WaitConditionHandle}
  url: {type: OS::Heat::Value, properties: {value: {get_attr: [handle, endpoint]}}}
  wait: {type: OS::Heat::WaitCondition, properties: {handle: {get_resource: handle}, timeout: 60, count: 2}}
outputs:
  data: {value: {get_attr: [wait, data]}}
`

func TestWaitConditionEndsAtItsLastSignal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := begin(t, hot.NewMap("template", waitTemplate))
		if first, bad := p.call(http.MethodPost, ""), p.call(http.MethodPost, `{"status": "fine"}`); first != http.StatusOK || bad != http.StatusBadRequest || p.idle() {
			t.Fatalf("a signal got %d and a bad one %d; at rest: %v", first, bad, p.idle())
		}
		p.call(http.MethodPost, `{"id": "web", "data": "ready"}`)
		if _, outputs := p.await("CREATE_COMPLETE"); outputs.Get("data") != `{"1": null, "web": "ready"}` {
			t.Errorf("got %v", outputs)
		}
		p.delete()
	})
}

func TestWaitConditionFails(t *testing.T) {
	for body, want := range map[string]string{`{"status": "FAILURE", "reason": "disk full"}`: "disk full", `{}`: "1 of 2"} {
		synctest.Test(t, func(t *testing.T) {
			p := begin(t, hot.NewMap("template", waitTemplate))
			p.call(http.MethodPost, body)
			if reason, _ := p.await("CREATE_FAILED"); !strings.Contains(reason, want) {
				t.Errorf("the reason %q lacks %q", reason, want)
			}
		})
	}
}

func TestAWSWaitConditionTakesAPut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := begin(t, hot.NewMap("template", version+`resources:
  handle: {type: AWS::CloudFormation::WaitConditionHandle}
  url: {type: OS::Heat::Value, properties: {value: {get_resource: handle}}}
  wait: {type: AWS::CloudFormation::WaitCondition, properties: {Handle: {get_resource: handle}, Timeout: "60"}}
outputs:
  data: {value: {get_attr: [wait, Data]}}`))
		p.call(http.MethodPut, `{"Status": "SUCCESS", "Reason": "done", "UniqueId": "00000", "Data": "ready"}`)
		if _, outputs := p.await("CREATE_COMPLETE"); outputs.Get("data") != `{"00000": "ready"}` {
			t.Errorf("got %v", outputs)
		}
	})
}

func TestMultipartMimeFollowsItsConfigs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := begin(t, hot.NewMap("template", version+`parameters: {word: {type: string, default: one}}
resources:
  script: {type: OS::Heat::SoftwareConfig, properties: {config: {list_join: [" ", [echo, {get_param: word}]]}}}
  cloud: {type: OS::Heat::CloudConfig, properties: {cloud_config: {packages: [curl]}}}
  all: {type: OS::Heat::MultipartMime, properties: {parts: [{config: {get_resource: script}}, {config: {get_resource: cloud}}]}}
outputs:
  all: {value: {get_attr: [all, config]}}`))
		p.await("CREATE_COMPLETE")
		p.do("update", hot.NewMap("parameters", hot.NewMap("word", "two")))
		_, outputs := p.await("UPDATE_COMPLETE")
		if message := text(outputs, "all"); !strings.Contains(message, "\n\necho two\n") || !strings.Contains(message, "\n\n#cloud-config\npackages:\n- curl\n") {
			t.Errorf("got:\n%s", message)
		}
	})
}

func TestCloudFormationStackHasItsOwnParametersAndTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := begin(t, hot.NewMap("template", `HeatTemplateFormatVersion: "2012-12-12"
Parameters: {Wait: {Type: Number, Default: 0}}
Resources:
  Inner: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: inner.json, TimeoutInMinutes: 1, Parameters: {wait: {Ref: Wait}}}}
Outputs:
  Ref: {Value: {Ref: Inner}}
  Seen: {Value: {"Fn::GetAtt": [Inner, Outputs.seen]}}`, "files", hot.NewMap("inner.json", version+`parameters: {wait: {type: string}}
resources: {probe: {type: OS::Heat::TestResource, properties: {value: {get_param: wait}, wait_secs: {get_param: wait}}}}
outputs: {seen: {value: {get_attr: [probe, output]}}}`)))
		if _, outputs := p.await("CREATE_COMPLETE"); outputs.Get("Seen") != "0" || !strings.HasPrefix(text(outputs, "Ref"), "arn:openstack:heat::admin:stacks/it-Inner-") {
			t.Errorf("got %v", outputs)
		}
		p.do("update", hot.NewMap("parameters", hot.NewMap("Wait", 90)))
		p.await("UPDATE_FAILED")
	})
}
