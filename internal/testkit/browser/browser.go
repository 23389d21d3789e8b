// Package browser drives Chromium for tests.
package browser

import (
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"diag/internal/testkit"
)

const wide, narrow, high = 1200, 360, 900

// Tab is one that notes whatever a page asks for or complains of.
type Tab struct {
	ctx context.Context

	mu                   sync.Mutex
	requests, complaints []string
}

// Start skips the test where there is no Chromium.
func Start(t *testing.T) *Tab {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("skipped: chromium is not on PATH")
	}
	// Without a user-data-dir, chromedp makes a new one and removes it afterwards.
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(path), chromedp.Flag("no-sandbox", os.Geteuid() == 0)}
	for _, flag := range []string{"headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-component-update", "disable-sync", "hide-scrollbars"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	c := &Tab{}
	c.ctx, _ = chromedp.NewContext(allocator, chromedp.WithListener(c.note))
	t.Cleanup(func() { _ = chromedp.Cancel(c.ctx) })
	c.Do(t, chromedp.Navigate("about:blank"))
	return c
}

func (c *Tab) note(event any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		c.requests = append(c.requests, e.Request.URL)
	case *log.EventEntryAdded:
		c.complaints = append(c.complaints, e.Entry.Text)
	case *runtime.EventConsoleAPICalled, *runtime.EventExceptionThrown:
		c.complaints = append(c.complaints, "a script ran")
	}
}

// Noted returns what was noted since its last call.
func (c *Tab) Noted() (requests, complaints []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	requests, complaints, c.requests, c.complaints = c.requests, c.complaints, nil, nil
	return requests, complaints
}

// Do fails the test unless the steps succeed.
func (c *Tab) Do(t *testing.T, steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	if err := chromedp.Do(c.ctx, steps...); err != nil {
		t.Fatal(err)
	}
}

// Evaluate returns the value of JavaScript.
func Evaluate[T any](t *testing.T, c *Tab, expression string) T {
	t.Helper()
	value, err := chromedp.Run(c.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// WantCount checks how many elements match.
func (c *Tab) WantCount(t *testing.T, selector string, want int) {
	t.Helper()
	if got := Evaluate[int](t, c, "document.querySelectorAll(`"+selector+"`).length"); got != want {
		t.Errorf("%s: %d, want %d", selector, got, want)
	}
}

// Serve returns the URL of a page.
func Serve(t *testing.T, page string) string {
	return testkit.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) }))
}

// Load shows a page.
func (c *Tab) Load(t *testing.T, url string) {
	t.Helper()
	c.Noted()
	c.Do(t, chromedp.Navigate(url))
}

// Open shows a page, and checks what holds of every page. It saves screenshots when SCREENSHOTS names a folder.
func (c *Tab) Open(t *testing.T, url string) {
	t.Helper()
	c.Load(t, url)
	for _, width := range []int64{narrow, wide} {
		c.Do(t, chromedp.EmulateViewport(width, high))
		if over := Evaluate[int](t, c, "document.documentElement.scrollWidth - document.documentElement.clientWidth"); over > 0 {
			t.Errorf("at %d pixels the page is %d too wide", width, over)
		}
	}
	if Evaluate[string](t, c, "getComputedStyle(document.body).margin") != "0px" {
		t.Error("the page's own style was refused")
	}
	if requests, complaints := c.Noted(); len(requests) != 1 || len(complaints) > 0 {
		t.Errorf("want one request and a silent console; got %q and %q", requests, complaints)
	}
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		c.save(t, filepath.Join(folder, filepath.Base(t.Name())))
	}
}

func (c *Tab) save(t *testing.T, path string) {
	files := map[string][]byte{}
	for _, view := range []struct {
		name, scheme string
		width        int64
	}{{"narrow", "light", narrow}, {"dark", "dark", wide}, {"light", "light", wide}} {
		testkit.Must(chromedp.Call(c.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.scheme}},
		}))
		c.Do(t, chromedp.EmulateViewport(view.width, high))
		files["-"+view.name+".png"] = testkit.Must(chromedp.Run(c.ctx, chromedp.FullScreenshot(100)))
	}
	for suffix, data := range files {
		if err := os.WriteFile(path+suffix, data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// Click presses a link or a button, and waits for the next page.
func (c *Tab) Click(t *testing.T, selector string) {
	t.Helper()
	Evaluate[bool](t, c, "window.left = true; document.querySelector(`"+selector+"`).click(); true")
	testkit.Eventually(t, "the next page", func() bool {
		arrived, _ := chromedp.Run(c.ctx, chromedp.Evaluate[bool]("!window.left && document.readyState == 'complete'")) // it fails between pages
		return arrived
	})
}
