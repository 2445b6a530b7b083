package browser_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"hearth/engine/hot"
	"hearth/examples"
	"hearth/web/webtest"
)

func example(t *testing.T, name string) string {
	t.Helper()
	for _, e := range examples.All() {
		if e.Name == name {
			return e.Source.Template
		}
	}
	t.Fatalf("there is no example %s", name)
	return ""
}

func TestARollIsHeldApprovedPausedCancelledAndRolledBackInEveryTab(t *testing.T) {
	server, p := start(t)
	slow := strings.Replace(pool, "pause_time: 0", "pause_time: 600", 1)
	stack := server.Create("app", webtest.Body{"template": slow, "parameters": webtest.Body{"size": 8, "approve": "first"}})
	p.open("/stacks/app")
	other := p.another("/stacks/app/resource?path=pool")

	patch(server, stack, webtest.Body{"version": "v2"})
	for _, tab := range []*tab{p, other} {
		tab.status("Waiting for approval")
		tab.see(".progress", "Batch 1 of 4")
		tab.seeCount(".picture .done .mark", "", 2)
		tab.seeCount(".picture .ahead .mark", "", 6)
		tab.seeCount(".tile", "r2", 2)
	}
	p.audit("held")
	p.press("Approve")
	other.see(".progress", "min left")
	other.press("Pause")
	p.status("Paused")
	p.press("Continue")
	other.status("Updating")
	p.press("Cancel")
	other.status("Cancelled")
	other.audit("cancelled")

	patch(server, stack, webtest.Body{"approve": "none"})
	p.status("Updating")
	p.press("Roll back")
	other.status("Rolling back")
}

func TestAFailureShowsItsRootCauseAndLeadsToTheTemplate(t *testing.T) {
	server, p := start(t)
	stack := server.Create("app", webtest.Body{"template": pool})
	p.open("/stacks/app")
	patch(server, stack, webtest.Body{"fail": true, "version": "v2"})
	p.see(".banner", "Root cause: pool/")
	p.see(".tile.failed", "Failed")
	p.audit("failed")
	p.click("#cause", "template:8:3")
	p.see(".cm-activeLine", "pool:")

	p.press("Retry")
	server.Until("a second attempt", func() bool { return len(server.Must(http.MethodGet, stack+"/operations", nil).List("operations")) == 3 })
	server.Await(stack, "UPDATE_FAILED")
	p.press("Overview")
	p.status("Update failed")
	p.press("Roll back")
	p.see(".banner", "Rolled back to revision 1")
	p.see(".banner", "Root cause")
	p.seeCount(".tile.healthy", "", 4)
	p.shoot("rolled-back")
}

func TestScalingShowsBoundsCooldownsWhoGoesAndVotes(t *testing.T) {
	server, p := start(t)
	template := strings.Replace(example(t, "scaling-policies"), "cooldown: 10", "cooldown: 600", 1)
	server.Create("shop", webtest.Body{"template": template, "parameters": webtest.Body{"busy": true}})
	p.open("/stacks/shop")
	p.see(".group header", "size 1 to 10")
	p.press("grow_by_half +50%")
	p.seeCount(".tile.healthy", "", 4)
	p.see(".scaler", "Policies cool down for 9 min")
	p.audit("policies")

	p.fill(".stepper input", "2")
	p.keys(kb.Enter)
	p.seeCount("dialog .tag", "", 2)
	going := p.text("dialog .tag")
	p.shoot("scale-in")
	p.press("Remove 2 members")
	p.see("dialog", "voted no")
	p.see("#events li", "Notice Refused to scale")
	p.audit("veto")
	p.seeCount(".tile", "", 4)
	p.press("Scale in anyway")
	p.seeCount(".tile", "", 2)
	p.seeNo(".tile", going)
}

func TestAMemberIsProtectedReplacedAndRemovedAndItsGroupRestarted(t *testing.T) {
	server, p := start(t)
	server.Create("app", webtest.Body{"template": pool})
	p.open("/stacks/app/resource?path=pool/3")
	p.press("Protect")
	p.see("button", "Stop protecting")
	id := p.text("#facts .value")
	p.press("Replace…")
	p.seeCount(".picture .mark", "replace", 1)
	p.apply()
	p.status("Updated")
	p.see(".scaler", "Next to go: member 2")
	p.click(".tile", "3")
	p.see("#facts .value", "")
	p.seeNo("#facts .value", id)

	p.open("/stacks/app/resource?path=pool/1")
	p.press("Remove…")
	p.press("Remove 1 member")
	p.see(".empty", "no such resource")
	p.click(".trail a", "pool")
	p.press("Restart…")
	p.see(".legend", "replace 3")
	p.apply()
	p.status("Updated")
	p.press("History")
	p.see("#operations", "A restart of pool")
}

func TestGraphEventsAndHistoryHaveAddressesAndLeadBack(t *testing.T) {
	server, p := start(t)
	template := strings.Replace(pool, "outputs:", `  report:
    type: OS::Heat::Value
    properties: {value: {get_attr: [pool, refs]}}
outputs:`, 1)
	stack := server.Create("app", webtest.Body{"template": template})
	p.open("/stacks/app")
	p.click("[aria-label^='Add one']", "")
	p.see("#out-of-date", "report")
	p.audit("out-of-date")

	p.press("Graph")
	p.see(".node", "× 5")
	p.seeCount(".graph > svg > path", "", 1)
	p.audit("graph")
	patch(server, stack, webtest.Body{"version": "v2", "size": 6})
	p.see(".node", "× 6")
	server.Await(stack, "UPDATE_COMPLETE")

	p.press("Events")
	p.see("#events li", "pool/2")
	p.audit("events")
	p.fill("#search", "report")
	p.at("/stacks/app/events?q=report&state=")
	p.seeNo("#events li", "pool/2")

	p.press("History")
	p.see("#comparison", "parameters.version not set v2")
	p.see("#operations", "Updated")
	p.audit("history")
	p.until("history.back(); return true")
	p.see("#events li", "report")
	p.seeNo("#events li", "pool/2")
	p.until("history.forward(); return true")
	p.press("Batches")
	p.see("#carried .picture", "update")
	p.press("Go back to this")
	p.see(".reason", "v2 v1")
	p.apply()
	p.see("#parameters", "version v1")
}

func TestACrashLoopAndAHookAreShownWhereTheyAre(t *testing.T) {
	server, p := start(t)
	server.Start("hooked", webtest.Body{"template": pool, "environment": "resource_registry: {resources: {pool: {hooks: pre-create}}}"})
	p.open("/stacks/hooked")
	p.see("#resources", "At a hook")
	p.click("#resources a", "pool")
	p.press("Clear the hook")
	p.status("Created")

	mark := t.TempDir() + "/broken"
	stack := server.Create("worker", webtest.Body{"template": `{heat_template_version: 2021-04-16, resources: {jobs: {type: OS::Heat::ResourceGroup,
  properties: {count: 1, resource_def: {type: Hearth::Process, properties: {command: [sh, -c,
  'while [ ! -e "$0" ]; do sleep 0.1; done; echo out of memory; exit 1', ` + string(hot.JSON(mark)) + `]}}}}}}`})
	p.open("/stacks/worker")
	p.must(os.WriteFile(mark, nil, 0o600))
	p.click(".tile.looping", "Crash loop")
	p.status("Degraded")
	p.see("#trouble", "in a row")
	p.see("#trouble", "out of memory")
	p.shoot("crash-loop")
	server.Await(stack, "CREATE_COMPLETE")
}

func TestAStackIsSuspendedAbandonedAndAdoptedByKeyboardAndMenu(t *testing.T) {
	server, p := start(t)
	stack := server.Create("app", webtest.Body{"template": pool, "parameters": webtest.Body{"version": "kept"}})
	p.open("/stacks/app")
	p.keys(kb.Tab + kb.Enter + kb.Tab + kb.Tab + kb.Enter) // the skip link, past the way back, to the menu
	p.press("Suspend…")
	p.click("dialog .primary", "")
	p.seeCount(".tile", "Suspended", 4)
	p.click("#theme", "")
	p.until(`return getComputedStyle(document.documentElement).colorScheme === "dark"`)
	p.click("[aria-label='More actions']", "")
	p.see(".menu", "Resume")
	p.shoot("menu")
	p.press("Resume")
	p.status("Resumed")

	exported := filepath.Join(t.TempDir(), "app.json")
	p.must(os.WriteFile(exported, []byte(server.Must(http.MethodGet, server.URL+"/stacks/app/export", nil).Text), 0o600))
	member := server.Must(http.MethodGet, stack+"/resources?nested_depth=1&name=0", nil).String("resources", 0, "physical_resource_id")
	p.click("[aria-label='More actions']", "")
	p.press("Abandon…")
	p.fill("dialog input", "app")
	p.keys(kb.Enter)
	p.press("Your own template")
	p.drop(exported)
	p.see(".cm-line", "pool:")
	p.preview()
	p.apply()
	p.status("Adopted")
	p.see("#parameters", "kept")
	p.click(".tile", "0")
	p.see("#facts", member)
}
