package rehearsal_test

import (
	"net/http"
	"strings"
	"testing"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/resource/openstack"
	"hearth/engine/resource/rehearsal"
	"hearth/engine/tree"
	"hearth/web"
	"hearth/web/webtest"
)

const template = `
heat_template_version: 2021-04-16
parameters:
  flavor: {type: string, default: small}
resources:
  done: {type: OS::Heat::WaitConditionHandle}
  wait: {type: OS::Heat::WaitCondition, properties: {handle: {get_resource: done}, timeout: 600}}
  process: {type: Hearth::Process, properties: {command: [/no/such/program]}}
  port: {type: OS::Neutron::Port, properties: {network: anywhere}}
  server:
    type: OS::Nova::Server
    properties:
      flavor: {get_param: flavor}
      flavor_update_policy: REPLACE
      networks: [{port: {get_resource: port}}]
      personality: {/etc/motd: hello}
  deployment: {type: OS::Heat::SoftwareDeployment, properties: {server: {get_resource: server}}}
  web:
    type: OS::Heat::ResourceGroup
    update_policy: {rolling_update: {max_batch_size: 1, pause_time: 600}}
    properties:
      count: 3
      resource_def:
        type: OS::Cinder::Volume
        properties:
          size: 1
          description: {list_join: [":", [{get_attr: [server, networks, private, 0]}, "80"]]}
outputs:
  status: {value: {get_attr: [server, show, status]}}
  address: {value: {get_attr: [server, networks, private, 0]}}
`

func start(t *testing.T, settings webtest.Body) (*webtest.Server, string) {
	s := webtest.Start(t, func(c *web.Config) { c.Types, _ = openstack.Types("") })
	return s, s.Start("trial", webtest.Body{"template": template, "rehearsal": settings})
}

func TestAnyTypeRehearsesAndAReplacementReachesWhatReadsIt(t *testing.T) {
	s, stack := start(t, webtest.Body{"max_pause": 0})
	s.Await(stack, "CREATE_COMPLETE")
	before := s.Output(stack, "address")
	if text, _ := before.(string); !strings.Contains(text, "networks.private.0") {
		t.Errorf("the placeholder is %v", before)
	}
	s.Restart()
	if text, _ := s.Output(stack, "status").(string); !strings.HasSuffix(text, ".show.status") {
		t.Errorf("the placeholder for show is %q", text)
	}
	if batches := s.Must(http.MethodPatch, stack+"/preview", webtest.Body{}).List("plan", "groups", 0, "batches"); len(batches) > 0 {
		t.Errorf("an update with no change has the batches %s", hot.JSON(batches))
	}
	s.Must(http.MethodPatch, stack, webtest.Body{"parameters": webtest.Body{"flavor": "large"}})
	s.Await(stack, "UPDATE_COMPLETE")
	if s.Output(stack, "address") == before {
		t.Error("the replacement has the old server's address")
	}
	if batches := s.Must(http.MethodGet, stack+"/operations", nil).List("operations", 0, "groups", 0, "batches"); len(batches) != 3 {
		t.Errorf("the group rolled in the batches %s, want 3", hot.JSON(batches))
	}
}

func TestAPatternFailsItsMembersOnly(t *testing.T) {
	s, stack := start(t, webtest.Body{"fail": []string{"web/[1]"}})
	s.Await(stack, "CREATE_FAILED")
	if reason := s.Must(http.MethodGet, stack, nil).String("stack", "stack_status_reason"); !strings.Contains(reason, `the rehearsal fails "web/[1]"`) {
		t.Errorf("the reason is %q", reason)
	}
	s.Must(http.MethodPatch, stack, webtest.Body{"rehearsal": webtest.Body{"max_pause": 0}})
	s.Await(stack, "UPDATE_COMPLETE")
}

func TestStandInsTakeTheirTimeAndReachNothing(t *testing.T) {
	settings := tree.Rehearsal{Seconds: 1.5, Fail: []string{"web/*"}}
	standIns := rehearsal.Types(resource.NewCatalog(openstack.Schemas()), func() tree.Rehearsal { return settings })
	if len(standIns) < len(openstack.Schemas()) {
		t.Fatalf("only %d types have a stand-in", len(standIns))
	}
	for _, kind := range standIns {
		if kind.Outside || kind.Privileged || kind.Prepare != nil || kind.Exists != nil || kind.Watch != nil || kind.Delete != nil {
			t.Errorf("%s can reach the cloud", kind.Name)
		}
		if kind.Wait(nil, "UPDATE").Seconds() != 1.5 || kind.Wait(nil, "DELETE") != 0 {
			t.Errorf("%s takes the wrong time", kind.Name)
		}
		for path, fails := range map[string]bool{"web/0": true, "web/0/server": true, "web": false, "website/0": false} {
			if err := kind.Create(t.Context(), &resource.Instance{Path: path}); (err != nil) != fails {
				t.Errorf("%s at %s: %v", kind.Name, path, err)
			}
		}
	}
}
