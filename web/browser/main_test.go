// Package browser_test uses the dashboard in Chromium, against a whole server.
//
// With HEARTH_SCREENSHOTS set to a folder, each page that a test audits is also saved there as a picture,
// light and dark, at desktop and phone width.
package browser_test

import (
	"context"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"hearth/engine/resource/local"
)

var closeChromium = func() {}

func TestMain(m *testing.M) {
	local.Main()
	code := m.Run()
	closeChromium()
	os.Exit(code)
}

func findChromium() string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

// startChromium starts the one browser that all tests share, each with cookies and storage of its own.
var startChromium = sync.OnceValues(func() (context.Context, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(findChromium()), chromedp.DisableGPU, chromedp.StartTimeout(patience),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("hide-scrollbars", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	browser, _ := chromedp.NewContext(allocator)
	closeChromium = func() {
		ctx, cancel := context.WithTimeout(browser, 10*time.Second)
		defer cancel()
		_ = chromedp.Cancel(ctx) // stop ends it by force if this does not
		stop()
	}
	return browser, chromedp.Do(browser)
})

func chromium(t *testing.T) context.Context {
	t.Helper()
	if findChromium() == "" {
		if os.Getenv("CI") == "true" {
			t.Fatal("Chromium is not on PATH")
		}
		t.Skip("Chromium is not on PATH")
	}
	browser, err := startChromium()
	if err != nil {
		t.Fatal(err)
	}
	return browser
}
