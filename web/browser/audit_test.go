package browser_test

import (
	_ "embed"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

//go:embed testdata/axe.min.js
var axe string

var (
	desktop = struct{ width, height int64 }{1280, 860}
	phone   = struct{ width, height int64 }{390, 800}
)

// audit holds the page as it is to axe in both themes, and to the width of a phone.
// The theme changes nothing but colours, so the second pass runs only the rules about those. -short skips it all.
func (p *tab) audit(name string) {
	p.t.Helper()
	if testing.Short() {
		return
	}
	if !eval[bool](p, `return "axe" in window`) {
		p.do(chromedp.Evaluate[chromedp.Void](axe))
	}
	for theme, rules := range map[string]string{"light": "undefined", "dark": `["color-contrast", "link-in-text-block"]`} {
		p.theme(theme)
		violations := eval[[]string](p, `const {violations} = await axe.run({preload: false, resultTypes: ["violations"], runOnly: `+rules+`});
			return violations.filter((v) => ["serious", "critical"].includes(v.impact))
				.map((v) => v.id + ": " + v.nodes.slice(0, 3).map((n) => n.html + " " + n.failureSummary).join("\n"))`)
		for _, violation := range violations {
			p.t.Errorf("%s, %s: %s", name, theme, violation)
		}
		p.shoot(name + "-desktop-" + theme)
	}
	p.do(chromedp.EmulateViewport(phone.width, phone.height))
	if width := eval[int64](p, "return document.documentElement.scrollWidth"); width > phone.width {
		p.t.Errorf("%s is %d pixels wide on a phone of %d", name, width, phone.width)
	}
	for _, theme := range []string{"dark", "light"} {
		p.theme(theme)
		p.shoot(name + "-phone-" + theme)
	}
	p.do(chromedp.EmulateViewport(desktop.width, desktop.height))
}

func (p *tab) theme(name string) {
	p.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: name}, {Name: "prefers-reduced-motion", Value: "reduce"}}
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
	p.must(err)
}

// shoot saves the whole page, if pictures are asked for.
func (p *tab) shoot(name string) {
	p.t.Helper()
	folder := os.Getenv("HEARTH_SCREENSHOTS")
	if folder == "" {
		return
	}
	size := eval[[3]int64](p, "return [innerWidth, innerHeight, document.documentElement.scrollHeight]")
	if !eval[bool](p, `return all(".code, dialog").length > 0`) { // those two follow the window's height
		p.do(chromedp.EmulateViewport(size[0], size[2]))
	}
	picture, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
	p.must(err)
	p.do(chromedp.EmulateViewport(size[0], size[1]))
	p.must(os.WriteFile(filepath.Join(folder, strings.ReplaceAll(name, "/", "-")+".png"), picture, 0o600)) //nolint:gosec // the folder is the developer's choice
}
