package browser_test

import (
	"strings"
	"testing"

	"hearth/web/webtest"
)

func TestTenThousandMembersRollInABoundedPage(t *testing.T) {
	if testing.Short() {
		t.Skip("too large for -short")
	}
	server, p := start(t)
	template := strings.Replace(pool, "max_batch_size: 2, min_in_service: 2, pause_time: 0", "max_batch_size: 250, min_in_service: 9000, pause_time: 0.05", 1)
	stack := server.Create("fleet", webtest.Body{"template": template, "parameters": webtest.Body{"size": 10000, "approve": "first"}})
	p.open("/stacks/fleet/edit")
	p.edit("v1", "v2")
	p.preview()
	p.see(".legend", "update 10,000")
	p.audit("large-plan")
	p.apply()
	p.status("Waiting for approval")

	p.click(".chips a", "r2 250")
	p.see("#member-pages", "Page 1 of 3")
	p.click(".overview a:last-child", "")
	p.see(".tile", "9999")
	p.fill("#search", "777")
	p.seeCount(".tile", "", 19)
	p.click(".chips a", "All")
	p.seeCount(".tile", "", 120)
	p.audit("large")

	p.until(`window.most = {elements: 0, task: 0};
		new MutationObserver(() => { most.elements = Math.max(most.elements, document.getElementsByTagName("*").length) })
			.observe(document.body, {childList: true, subtree: true});
		new PerformanceObserver((list) => { for (const task of list.getEntries()) most.task = Math.max(most.task, task.duration) })
			.observe({type: "longtask"});
		return true`)
	p.press("Approve")
	server.Await(stack, "UPDATE_COMPLETE")
	p.see(".chips a", "r2 10,000")
	p.seeCount(".tile", "r2", 120)
	most := eval[map[string]float64](p, "return most")
	t.Logf("at most %v elements; the longest task over 50 ms took %v ms", most["elements"], most["task"])
	if most["elements"] > 3000 {
		t.Errorf("the page grew to %v elements", most["elements"])
	}
}
