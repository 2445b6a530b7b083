package browser_test

import (
	"fmt"
	"strings"
	"testing"

	"hearth/engine/access"
	"hearth/web/webtest"
)

func TestEachRoleSeesOnlyTheButtonsItCanUse(t *testing.T) {
	server, _ := start(t)
	stack := server.Create("app", webtest.Body{"template": pool, "parameters": webtest.Body{"approve": "first"}})
	patch(server, stack, webtest.Body{"version": "v2"})
	const controls = `return all("#page button, #page .button, #page a[href*=edit], #page a[href*=plan]").map((e) => e.ariaLabel ?? e.innerText.trim())`
	for role, want := range map[access.Role]string{
		access.Viewer:   "[] [] [] []",
		access.Operator: "[] [Approve Remove one member from pool Add one member to pool] [Approve Protect Remove…] [Approve]",
	} {
		p := signIn(t, server, role)
		var got []any
		for _, path := range []string{"/", "/stacks/app", "/stacks/app/resource?path=pool/0", "/stacks/app/history"} {
			p.open(path)
			p.see("#page", "Waiting for approval")
			got = append(got, eval[[]string](p, controls))
		}
		if got := strings.TrimSpace(fmt.Sprintln(got...)); got != want {
			t.Errorf("a %s sees %s, want %s", role, got, want)
		}
		if role == access.Viewer {
			p.tolerate("403")
			p.open("/stacks/app/edit")
			p.see("#error-message", "admin role")
			p.audit("forbidden")
		}
	}
}

func TestMarkupInNamesValuesAndLogsStaysText(t *testing.T) {
	server, p := start(t)
	const markup = `<img src=x onerror="alert(1)"><b class=injected>&amp;`
	named := func(v any) webtest.Body { return webtest.Body{markup: v} }
	stack := server.Create("odd", webtest.Body{"tags": markup, "files": named(markup), "template": webtest.Body{
		"heat_template_version": "2021-04-16", "description": markup,
		"parameters": named(webtest.Body{"type": "string", "default": markup, "label": markup, "description": markup}),
		"resources": webtest.Body{markup + "s": webtest.Body{"type": "OS::Heat::ResourceGroup", "properties": webtest.Body{"count": 1, "resource_def": webtest.Body{
			"type": "Hearth::Process", "properties": webtest.Body{
				"command": []any{"sh", "-c", `echo "$TEXT</pre></script>"; printf '\377\n'; exec sleep 600`},
				"env":     webtest.Body{"TEXT": webtest.Body{"get_param": markup}},
			},
		}}}},
		"outputs": webtest.Body{markup: webtest.Body{"value": markup, "description": markup}, "link": webtest.Body{"value": "javascript:alert(1)"}},
	}})
	patch(server, stack, named(markup+"!"))
	server.Await(stack, "UPDATE_COMPLETE")
	isText := func(within string) {
		t.Helper()
		p.see(within, markup)
		if eval[bool](p, `return !!document.querySelector(".injected, #page img, a[href^=javascript]")`) {
			t.Errorf("%s took markup as markup", within)
		}
	}
	isText("#stacks")
	p.press("odd")
	isText("#outputs")
	p.click(".tile", "")
	isText("#log")
	isText("#properties")
	p.press("Remove…")
	isText("dialog")
	p.press("Not now")
	for page, within := range map[string]string{"Graph": ".node", "Events": "#events", "History": "#comparison"} {
		p.click(".tabs a", page)
		isText(within)
	}
	p.press("Editor")
	isText("[role=tablist]")
	isText(".field")
	p.fill("[data-parameter]", markup+"?")
	p.preview()
	isText(".reason")
}
