package browser_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"hearth/engine/access"
	"hearth/web/webtest"
)

var project = fstest.MapFS{
	"shop/main.yaml": {Data: []byte("\uFEFFheat_template_version: 2021-04-16\r\nparameters:\r\n  colour: {type: string}\r\n" +
		"resources:\r\n  app:\r\n    type: parts/app.yaml\r\noutputs:\r\n  script: {value: {get_attr: [app, script]}}\r\n")},
	"shop/parts/app.yaml": {Data: []byte("heat_template_version: 2021-04-16\noutputs:\n  script: {value: {get_file: start.sh}}\n")},
	"shop/parts/start.sh": {Data: []byte("echo привет")},
	"shop/site.yaml":      {Data: []byte("parameters:\n  colour: teal\n")},
	"shop/logo.png":       {Data: []byte("\x89PNG\xff\xfe")},
}

// drop drags files and folders from the disk onto the page.
func (p *tab) drop(paths ...string) {
	p.t.Helper()
	p.see(".verdict", "problem")
	for _, kind := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}
		_, err := chromedp.Call(p.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: 400, Y: 500, Data: data})
		p.must(err)
	}
}

// download presses Download, and gives the path of the file.
func (p *tab) download(name string) string {
	p.t.Helper()
	folder := p.t.TempDir()
	_, err := chromedp.CallBrowser(p.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: "allow", DownloadPath: folder, BrowserContextID: chromedp.FromContext(p.ctx).BrowserContextID,
	})
	p.must(err)
	p.press("Download")
	path := filepath.Join(folder, name)
	p.server.Until("the download", func() bool {
		info, err := os.Stat(path)
		return err == nil && info.Size() > 0
	})
	return path
}

func zipOf(t *testing.T, name string, content []byte) string {
	t.Helper()
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	entry, _ := w.Create(name)
	_, _ = entry.Write(content)
	_ = w.Close()
	path := filepath.Join(t.TempDir(), "files.zip")
	if err := os.WriteFile(path, archive.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFoldersAndZipsComeInAsTabsAndGoOutAgain(t *testing.T) {
	_, p := start(t)
	folder := t.TempDir()
	p.must(os.CopyFS(folder, project))

	p.press("Your own template")
	p.drop(filepath.Join(folder, "shop"))
	p.seeCount("[role=tab]", "", 4)
	p.see("[role=tab][aria-selected=true]", "main.yaml")
	p.see(".toast", "logo.png")
	p.see("[data-parameter=colour][placeholder=teal]", "")
	p.click("[role=tab]", "parts/start.sh")
	p.see(".cm-line", "echo привет")
	p.audit("files")
	p.preview()
	p.apply()
	p.see("#outputs", "echo привет")

	p.press("Editor")
	p.seeCount("[role=tab]", "", 4)
	saved := p.download("stack.zip")
	archive, err := zip.OpenReader(saved)
	p.must(err)
	script, err := fs.ReadFile(archive, "parts/start.sh")
	p.must(archive.Close())
	if err != nil || string(script) != "echo привет" {
		t.Errorf("the download holds %q, %v", script, err)
	}

	p.open("/new/edit")
	p.drop(zipOf(t, "../../escape.yaml", []byte("x")))
	p.see(".toast", "leads outside")
	p.drop(zipOf(t, "bomb.yaml", make([]byte, 20<<20)))
	p.see(".toast", "limit of 12 MiB")
	p.drop(saved)
	p.seeCount("[role=tab]", "", 4)
	p.see(".verdict", "No problems")
}

func TestTheEditorUnderlinesCompletesAndExplains(t *testing.T) {
	_, p := start(t)
	p.press("Web tier")
	p.edit("max_size", "max_sise")
	p.see(".cm-lintRange-error", "max_sise")
	p.see(".problems li", `did you mean "max_size"`)
	p.audit("problems")
	p.keys(kb.Enter, chromedp.ModifierCtrl)
	p.see(".problems li", "template.yaml:25:7")
	p.see(".cm-activeLine", "properties:") // the cursor has gone to the first problem
	p.at("/new/edit?example=web-tier")

	complete := func(old, typed, want string) {
		t.Helper()
		p.edit(old, typed)
		p.keys(" ", chromedp.ModifierCtrl)
		p.until(`const option = all(".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled) li", %s)[0];
			option?.dispatchEvent(new MouseEvent("mousedown", {bubbles: true}));
			return all(".cm-line", %[1]s).length`, want)
		p.keys(kb.Escape)
	}
	complete("max_sise: 12", "max_s", "max_size")
	p.insert("12")
	complete("Hearth::Process", "Hearth::Proc", "Hearth::Process")
	complete("get_resource", "get_res", "get_resource")
	p.hover("rolling_updates")
	p.see(".cm-tooltip .help", "How members are changed")
	p.shoot("hover")
	p.see(".verdict", "No problems")
	p.seeNo("[data-part=discard]", "") // every completion gave back the example's own text
}

const guarded = `heat_template_version: 2021-04-16
parameter_groups:
  - {label: Sizing, parameters: [workers, tier]}
parameters:
  workers:
    type: number
    label: Workers
    default: 2
    constraints: [{range: {min: 1, max: 8}}]
  tier:
    type: string
    default: small
    constraints: [{allowed_values: [small, large]}]
  password: {type: string, hidden: true, description: For the database.}
resources:
  login:
    type: OS::Heat::Value
    properties: {value: {get_param: password}}
outputs:
  login: {value: {get_attr: [login, value]}}
`

func TestTheParameterFormSetsOnlyWhatIsTypedAndKeepsHiddenValues(t *testing.T) {
	server, p := start(t)
	stack := server.Create("db", webtest.Body{"template": guarded, "parameters": webtest.Body{"password": "hunter2"}})
	p.open("/stacks/db/edit")
	p.see("legend", "Sizing")
	p.fill("[data-parameter=workers]", "9")
	p.see(".field .bad", "8")
	p.audit("parameters")
	p.fill("[data-parameter=workers]", "")
	p.choose("[data-parameter=tier]", "large")
	p.keys(kb.Enter, chromedp.ModifierCtrl)
	p.see(".properties", "parameters.tier not set large")
	p.seeNo(".properties", "workers")
	p.keys(kb.Enter, chromedp.ModifierCtrl, chromedp.ModifierShift)
	p.status("Updated")
	p.see("#outputs", "******")
	p.press("Show")
	p.see("dialog pre", "hunter2")
	p.press("Close")

	p.press("Editor")
	p.fill("[data-parameter=password]", "swordfish")
	p.preview()
	if kept := eval[string](p, "return JSON.stringify(localStorage) + document.body.innerHTML"); strings.Contains(kept, "swordfish") || strings.Contains(kept, "hunter2") {
		t.Error("a hidden value is in the page or in the browser's storage")
	}
	p.apply()
	server.Await(stack, "UPDATE_COMPLETE")
	if got := server.Output(stack, "login"); got != "swordfish" {
		t.Errorf("the password is %v", got)
	}
}

func TestADraftSurvivesAReloadAnOutageAndAnEndedSession(t *testing.T) {
	server, p := start(t)
	p.tolerate("ERR_CONNECTION", "ERR_EMPTY_RESPONSE", "401", "503", "WebSocket")
	stack := server.Create("app", webtest.Body{"template": pool})
	p.open("/stacks/app/edit")
	p.edit("v1", "v2")
	p.see("[data-part=discard]", "")
	p.open("/stacks/app/edit")
	p.see(".cm-line", "default: v2")

	server.Stop()
	p.see(".connection", "Connection lost")
	p.edit("v2", "v3")
	p.see(".verdict", "cannot be reached")
	p.audit("lost")
	server.Restart()
	p.seeNo(".connection", "Connection lost")

	other := p.another("/stacks/app/edit")
	other.tolerate(p.tolerated...)
	other.see(".cm-line", "default: v3")
	other.press("Sign out")
	other.see("h1", "Sign in")
	other.audit("sign-in")
	p.see(".connection", "session has ended")
	other.fill("[name=token]", server.Link(access.Admin))
	other.keys(kb.Enter)
	other.see("#stacks", "app")

	p.see("body[data-connection=live]", "")
	p.preview()
	p.apply()
	p.status("Updated")
	if got := server.Must(http.MethodGet, stack, nil).String("stack", "parameters", "version"); got != "v3" {
		t.Errorf("the version is %q", got)
	}
}

func TestSomeoneElsesChangeIsShownBesideMineAndNeverOverwritten(t *testing.T) {
	server, p := start(t)
	stack := server.Create("app", webtest.Body{"template": pool})
	theirs := func(template string) {
		server.Must(http.MethodPut, stack, webtest.Body{"template": template})
		server.Await(stack, "UPDATE_COMPLETE")
	}
	p.open("/stacks/app/edit")
	p.edit("v1", "mine")
	p.preview()
	theirs(strings.Replace(pool, "max_batch_size: 2", "max_batch_size: 1", 1))
	p.click("#apply", "")
	p.see("#theirs .add", "max_batch_size: 1")
	p.see("#mine .add", "default: mine")
	p.audit("conflict")
	p.press("Keep both")
	p.see(".stats", "Batches 4")
	p.see(".reason", "v1 mine")

	theirs(strings.Replace(pool, "v1", "theirs", 1))
	p.click("#apply", "")
	p.see(".notice", "cannot be merged")
	p.seeNo("button", "Keep both")
	p.press("Keep mine")
	p.see(".reason", "theirs mine")
}

func TestAStackFromTheOpenstackCommandIsEditedAsYAML(t *testing.T) {
	server, p := start(t)
	const app, script = "file:///home/me/shop/parts/app.yaml", "file:///home/me/shop/start.sh"
	server.Create("shop", webtest.Body{
		"template": webtest.Body{"heat_template_version": "2021-04-16", "resources": webtest.Body{"app": webtest.Body{"type": app}}},
		"files": webtest.Body{script: "echo hello\n", app: `{"heat_template_version": "2021-04-16", "resources": {"start": ` +
			`{"type": "OS::Heat::Value", "properties": {"value": {"get_file": "` + script + `"}}}, "mode": {"type": "OS::Heat::Value", "properties": {"value": "yes"}}}}`},
		"environment": webtest.Body{},
	})
	p.open("/stacks/shop/resource?path=app/mode")
	p.click("#facts a", "app.yaml")
	p.see(".cm-activeLine", "mode:")
	p.click("[role=tab]", "template.yaml")
	p.see(".cm-line", "type: "+app)
	p.seeCount("[role=tab]", "", 3)
	p.click("[role=tab]", "parts/app.yaml")
	p.edit(`"yes"`, `"no"`)
	p.shoot("openstack")
	p.preview()
	p.see(".steps", "app/mode")
	p.seeNo(".steps", "app/start")
	p.seeCount(".lines .add", "", 1)
}
