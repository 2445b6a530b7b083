package browser_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"hearth/web"
	"hearth/web/webtest"
)

func TestNewcomerCreatesRollsScalesAndDeletesWithoutAReload(t *testing.T) {
	server, p := start(t, func(c *web.Config) { c.SampleInterval = 300 * time.Millisecond })
	p.until("return window.sameDocument = true")
	p.audit("empty")

	p.press("Web tier")
	p.see(".cm-line", "default: v1")
	p.preview()
	p.see(".legend", "create 4")
	p.audit("plan-create")
	p.apply()
	p.status("Created")
	p.seeCount(".tile.healthy", "r1", 4)
	site := webtest.NewClient(t, p.text("#outputs a"), "")
	answers := func(version string) {
		t.Helper()
		for range 8 {
			if page := site.Must(http.MethodGet, "/", nil).Text; !strings.Contains(page, version) {
				t.Fatalf("the balancer's answer lacks %s: %s", version, page)
			}
		}
	}
	answers("v1")

	p.press("Editor")
	p.edit("v1", "v2")
	p.see(".verdict", "No problems")
	p.audit("editor")
	p.preview()
	p.see(".stats", "Batches 2")
	p.seeCount(".picture .mark", "replace", 4)
	p.see(".picture tfoot", "Then pause 2 s")
	p.see(".reason", "env.VERSION v1 v2")
	p.see(".lines .add", "default: v2")
	p.audit("plan")
	p.apply()
	p.see(".progress", "of 2")
	p.until(`return all(".tile", "r1").length && all(".tile", "r2").length`)
	p.status("Updated")
	p.seeCount(".tile.healthy", "r2", 4)
	answers("v2")

	p.click("[aria-label^='Add one']", "")
	p.seeCount(".tile.healthy", "", 5)
	p.see(".scaler", "Next to go")
	next := p.text(".scaler small .mono")
	p.click("[aria-label^='Remove one']", "")
	p.seeCount(".tile", "", 4)
	p.seeNo(".tile", next)
	p.audit("overview")

	p.click(".group h2 a", "web")
	p.seeCount(".charts figure", "", 5)
	p.see(".charts .operation", "")
	answers("v2")
	p.until(`return /L\d+ \d\d?[LH]/.test(all(".charts figure", "Requests")[0].querySelector(".line").getAttribute("d"))`) // a point above zero
	p.audit("group")
	p.click(".tile", "")
	p.see("#properties", "health_check")
	p.see("#traffic", "Requests")
	p.see("#log", "")
	p.see("#events li", "Deleted (old)")
	p.audit("member")

	p.click("[aria-label='More actions']", "")
	p.press("Delete…")
	p.fill("dialog input", "web")
	p.click("dialog .primary", "")
	p.see("dialog input:invalid", "")
	p.audit("delete")
	server.Await("/stacks/web-tier", "UPDATE_COMPLETE")
	p.fill("dialog input", "web-tier")
	p.click("dialog .primary", "")
	p.see("h1", "No stacks yet")

	if !eval[bool](p, "return window.sameDocument === true") {
		t.Error("the page was reloaded")
	}
	foreign := eval[[]string](p, `return performance.getEntriesByType("resource").map((r) => r.name).filter((url) => !url.startsWith(origin))`)
	if len(foreign) > 0 {
		t.Errorf("the pages loaded %v", foreign)
	}
}
