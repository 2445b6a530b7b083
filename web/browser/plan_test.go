package browser_test

import (
	"net/http"
	"strings"
	"testing"

	"hearth/web/webtest"
)

func TestAPolicyIsTriedBesideThePictureAndWrittenIntoTheTemplate(t *testing.T) {
	server, p := start(t)
	server.Create("app", webtest.Body{"template": pool})
	p.open("/stacks/app/edit")
	p.edit("v1", "v2")
	p.preview()
	p.see(".stats", "Batches 2")

	p.fill("[name=floor]", "0")
	p.fill("[name=batch]", "4")
	p.see(".stats", "Batches 1")
	p.see("[data-warning=downtime]", "")
	p.press("Reset")
	p.see(".stats", "Batches 2")
	p.until(`return all("[name=batch]")[0].value === "2"`)

	p.fill("[name=pause]", "99999")
	p.see(".refused, [data-warning=timeout]", "timeout")
	p.fill("[name=pause]", "30")
	p.fill("[name=floor]", "3")
	p.see(".picture .mark", "create")
	p.see(".picture .mark", "delete")
	p.see(".picture tfoot", "30 s")
	p.audit("tuning")
	p.press("Write into the template")
	p.see(".toast", "Written")
	p.press("Back to the editor")
	p.see(".cm-line", "{max_batch_size: 2, min_in_service: 3, pause_time: 30} # keep half")
}

func TestThePlanWarnsOfAGroupWithNoPolicyAndExplainsThroughNestedTemplates(t *testing.T) {
	server, p := start(t)
	server.Create("app", webtest.Body{
		"template": `heat_template_version: 2021-04-16
resources:
  pool:
    type: OS::Heat::ResourceGroup
    properties:
      count: 3
      resource_def: {type: member.yaml}
`,
		"files": webtest.Body{"start.sh": "cd /srv\nexec app --old\n", "member.yaml": `heat_template_version: 2021-04-16
resources:
  server:
    type: OS::Heat::TestResource
    properties: {update_replace_value: {get_file: start.sh}}
`},
	})
	p.open("/stacks/app/edit")
	p.click("[role=tab]", "start.sh")
	p.edit("--old", "--new")
	p.preview()
	p.see("[data-warning=all_at_once]", "")
	p.see(".reason", "replace server")
	p.see(".reason .add", "exec app --new")
	p.audit("warnings")
	p.fill("[name=batch]", "1")
	p.see(".stats", "Batches 3")
	p.seeNo("[data-warning=all_at_once]", "")
	p.apply()
	p.status("Updated")
	p.press("History")
	p.see("#comparison .add", "max_batch_size: 1")
}

func TestAStalePlanIsRefusedAndRecomputed(t *testing.T) {
	server, p := start(t)
	stack := server.Create("app", webtest.Body{"template": pool})
	p.open("/stacks/app/edit")
	p.edit("v1", "v2")
	p.preview()
	server.Must(http.MethodPost, stack+"/resources/pool/scale", webtest.Body{"size": 6})
	server.Until("the scale", func() bool { return len(server.Output(stack, "values").([]any)) == 6 })
	p.click("#apply", "")
	p.see(".notice", "was not applied")
	p.see(".stats", "Batches 3")
	server.Await(stack, "CREATE_COMPLETE")
	p.apply()
	p.seeCount(".tile.healthy", "r2", 6)
}

func TestRehearsalsAreLabelledAndTouchNothingReal(t *testing.T) {
	server, p := start(t)
	p.press("Web tier")
	p.click("[data-setting=rehearsal]", "")
	p.fill("[data-setting=max_pause]", "0")
	p.preview()
	p.see(".notice", "Rehearsal")
	p.apply()
	p.seeCount(".tile.healthy", "", 4)
	p.seeNo("#outputs a", "")
	p.audit("rehearsal")
	for _, page := range []string{"Graph", "Events", "History", "Editor"} {
		p.click(".tabs a", page)
		p.see(".tabs [aria-current]", page)
		p.see("#head .notice", "Rehearsal")
	}
	p.edit("v1", "v2")
	p.fill("[data-setting=fail]", "web/*")
	p.preview()
	p.apply()
	p.status("Update failed")

	live := server.Create("app", webtest.Body{"template": pool})
	p.open("/stacks/app/edit")
	p.edit("v1", "v2")
	p.preview()
	p.press("Rehearse this plan")
	p.see("#rehearse", "")
	p.audit("rehearse")
	p.press("Start the rehearsal")
	p.at("/stacks/app-rehearsal")
	p.seeCount(".tile.healthy", "r2", 4)
	if values := server.Must(http.MethodGet, live, nil).Text; strings.Contains(values, "v2") {
		t.Errorf("the live stack changed: %s", values)
	}
	p.press("Stacks")
	p.seeCount("#stacks .badge", "Rehearsal", 2)
	p.audit("list")
	p.fill("#search", "web")
	p.seeCount("#stacks tbody tr", "", 1)
	p.press("New stack")
	p.see(".gallery", "Web tier")
}
