package browser_test

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"hearth/engine/access"
	"hearth/web"
	"hearth/web/webtest"
)

// patience is how long a test waits for a page. It is long, for loaded machines.
const patience = 60 * time.Second

// A tab is a browser tab. Its methods wait for the page, and fail the test when that is in vain.
// Any error or warning in its console fails the test too, unless it is tolerated.
type tab struct {
	t      *testing.T
	ctx    context.Context
	server *webtest.Server

	mu        sync.Mutex
	console   []string
	tolerated []string
}

// start starts a server, and signs an admin in.
func start(t *testing.T, options ...func(*web.Config)) (*webtest.Server, *tab) {
	t.Helper()
	chromium(t)
	server := webtest.Start(t, options...)
	return server, signIn(t, server, access.Admin)
}

func signIn(t *testing.T, server *webtest.Server, role access.Role) *tab {
	t.Helper()
	p := openTab(t, chromium(t), server, chromedp.WithNewBrowserContext())
	p.do(chromedp.Navigate(server.Link(role)))
	p.see("body[data-connection=live]", "")
	return p
}

// another opens a second tab of the same session.
func (p *tab) another(path string) *tab {
	p.t.Helper()
	other := openTab(p.t, p.ctx, p.server)
	other.open(path)
	return other
}

func openTab(t *testing.T, parent context.Context, server *webtest.Server, options ...chromedp.ContextOption) *tab { //nolint:revive // t comes first
	t.Helper()
	ctx, cancel := chromedp.NewContext(parent, append(options, chromedp.WithNewWindow(true))...)
	p := &tab{t: t, ctx: ctx, server: server}
	messages := chromedp.Console(ctx)
	var listening sync.WaitGroup
	listening.Go(func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			if m.IsException() || m.Type == "error" || m.Type == "warning" {
				p.mu.Lock()
				p.console = append(p.console, m.Text+" "+m.URL)
				p.mu.Unlock()
			}
		}
	})
	t.Cleanup(func() {
		cancel()
		listening.Wait()
		for _, text := range p.console {
			if !slices.ContainsFunc(p.tolerated, func(part string) bool { return strings.Contains(text, part) }) {
				t.Errorf("in the console: %s", text)
			}
		}
	})
	p.do(chromedp.EmulateViewport(desktop.width, desktop.height))
	p.theme("light") // which stills the spinners too: with no GPU they take a core
	return p
}

// tolerate allows the console messages that Chromium itself writes for a request that a test makes fail.
func (p *tab) tolerate(parts ...string) { p.tolerated = append(p.tolerated, parts...) }

func (p *tab) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	p.must(chromedp.Do(p.ctx, steps...))
}

// open loads a page of the server.
func (p *tab) open(path string) {
	p.t.Helper()
	p.do(chromedp.Navigate(p.server.URL + path))
	p.see("body[data-connection=live]", "")
}

// prelude gives scripts `all(selector, text)`: the elements on show that match and hold the text, the editor's too.
const prelude = `const all = (selector, text = "") =>
	[document, document.querySelector(".code")?.shadowRoot].flatMap((root) => [...(root?.querySelectorAll(selector) ?? [])])
		.filter((e) => e.checkVisibility() && (e.innerText ?? e.textContent).replace(/\s+/g, " ").includes(text));`

// script fills a format's %s with its arguments as JSON.
func script(format string, args ...any) string {
	quoted := make([]any, len(args))
	for i, arg := range args {
		quoted[i], _ = json.Marshal(arg)
	}
	return "(async () => {" + prelude + fmt.Sprintf(format, quoted...) + "})()"
}

// eval runs the body of a function in the page.
func eval[T any](p *tab, format string, args ...any) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](script(format, args...), chromedp.EvalAwaitPromise))
	p.must(err)
	return value
}

// until runs the body of a function until it returns something true.
func (p *tab) until(format string, args ...any) {
	p.t.Helper()
	text := script(format, args...)
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		done, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool](text+".then(Boolean)", chromedp.EvalAwaitPromise))
		if done {
			return
		}
		if time.Now().After(deadline) {
			p.shoot("failed-" + p.t.Name())
			p.t.Fatalf("gave up waiting for %q (%v); the page says:\n%s", args, err, eval[string](p, "return location.href + document.body.innerText"))
		}
	}
}

func (p *tab) see(selector, text string) {
	p.t.Helper()
	p.until("return all(%s, %s).length", selector, text)
}

func (p *tab) seeCount(selector, text string, n int) {
	p.t.Helper()
	p.until("return all(%s, %s).length === %s", selector, text, n)
}

func (p *tab) seeNo(selector, text string) {
	p.t.Helper()
	p.seeCount(selector, text, 0)
}

func (p *tab) at(path string) {
	p.t.Helper()
	p.until("return location.pathname + location.search === %s", path)
}

func (p *tab) text(selector string) string {
	p.t.Helper()
	p.see(selector, "")
	return eval[string](p, "return all(%s)[0].innerText.trim()", selector)
}

// click presses the first match that is enabled and that nothing covers. It is one
// step in the page, so that a live update cannot move the element in between.
func (p *tab) click(selector, text string) {
	p.t.Helper()
	p.until(`const e = all(%s, %s).find((e) => !e.disabled && e.ariaBusy !== "true");
		if (!e) return false;
		e.scrollIntoView({block: "center"});
		const box = e.getClientRects()[0];
		if (!e.contains(e.getRootNode().elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))) return false;
		e.focus();
		e.click();
		return true`, selector, text)
}

// press clicks the button or the link that has a text.
func (p *tab) press(text string) {
	p.t.Helper()
	p.click("button, a, summary", text)
}

// fill types over a field's value.
func (p *tab) fill(selector, text string) {
	p.t.Helper()
	p.until("const e = all(%s)[0]; e?.focus(); e?.select(); return e && e === document.activeElement", selector)
	p.insert(text)
}

func (p *tab) choose(selector, value string) {
	p.t.Helper()
	p.until(`const e = all(%s).find((e) => !e.closest("[inert]"));
		if (e) e.value = %s;
		for (const name of ["input", "change"]) e?.dispatchEvent(new Event(name, {bubbles: true}));
		return e`, selector, value)
}

// insert puts text in at the cursor, as a paste does.
func (p *tab) insert(text string) {
	p.t.Helper()
	if text == "" {
		p.keys(kb.Backspace)
		return
	}
	_, err := chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text})
	p.must(err)
}

func (p *tab) keys(keys string, modifiers ...chromedp.Modifier) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

// findCode is a script's way to a range of the editor's text. It takes the text, and sets `range`.
const findCode = `const wanted = %s, line = all(".cm-line").find((line) => line.textContent.includes(wanted));
	if (!line) { // the editor draws only the lines near its window
		const scroller = all(".cm-scroller")[0], top = scroller?.scrollTop;
		scroller?.scrollBy(0, 200);
		if (scroller && scroller.scrollTop === top) scroller.scrollTo(0, 0);
		await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
		return false;
	}
	const range = new Range(), nodes = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
	for (let from = line.textContent.indexOf(wanted), to = from + wanted.length; to > 0 && nodes.nextNode(); ) {
		const node = nodes.currentNode;
		if (from >= 0 && from < node.length) range.setStart(node, from);
		if (to <= node.length) range.setEnd(node, to);
		from -= node.length, to -= node.length;
	}`

// edit selects text in the editor, and types over it.
func (p *tab) edit(old, text string) {
	p.t.Helper()
	p.until(findCode+`all(".cm-content")[0].focus();
		getSelection().setBaseAndExtent(range.startContainer, range.startOffset, range.endContainer, range.endOffset);
		await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
		return getSelection().toString() === wanted`, old)
	p.insert(text)
}

// hover rests the mouse on text in the editor, once the editor has finished scrolling to its cursor.
func (p *tab) hover(text string) {
	p.t.Helper()
	p.until(findCode+`const settle = () => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
		await settle();
		line.scrollIntoView({block: "center"});
		await settle();
		const box = range.getBoundingClientRect();
		window.hovered = [box.x + 9, box.y + box.height / 2];
		return line.contains(line.getRootNode().elementFromPoint(...hovered))`, text)
	at := eval[[2]float64](p, "return hovered")
	p.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at[0], at[1]))
}

// preview goes from the editor to the plan, and apply from there to the stack.
func (p *tab) preview() {
	p.t.Helper()
	p.see(".verdict", "No problems")
	p.press("Preview")
	p.see("#apply", "")
}

func (p *tab) apply() {
	p.t.Helper()
	p.click("#apply", "")
	p.see("#tab-", "")
}

func (p *tab) status(words string) {
	p.t.Helper()
	p.see("#status", words)
}
