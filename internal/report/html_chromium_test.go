package report_test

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

// chromium is one tab, which notes whatever a page asks for or complains of.
type chromium struct {
	ctx context.Context

	mu                   sync.Mutex
	requests, complaints []string
}

func startChromium(t *testing.T) *chromium {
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
	c := &chromium{}
	c.ctx, _ = chromedp.NewContext(allocator, chromedp.WithListener(c.note))
	t.Cleanup(func() { _ = chromedp.Cancel(c.ctx) })
	c.do(t, chromedp.Navigate("about:blank"))
	return c
}

func (c *chromium) note(event any) {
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

// noted returns what was noted since its last call.
func (c *chromium) noted() (requests, complaints []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	requests, complaints, c.requests, c.complaints = c.requests, c.complaints, nil, nil
	return requests, complaints
}

func (c *chromium) do(t *testing.T, steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	if err := chromedp.Do(c.ctx, steps...); err != nil {
		t.Fatal(err)
	}
}

func evaluate[T any](t *testing.T, c *chromium, expression string) T {
	t.Helper()
	value, err := chromedp.Run(c.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func (c *chromium) wantCount(t *testing.T, selector string, want int) {
	t.Helper()
	if got := evaluate[int](t, c, "document.querySelectorAll(`"+selector+"`).length"); got != want {
		t.Errorf("%s: %d, want %d", selector, got, want)
	}
}

func (c *chromium) load(t *testing.T, page string) {
	t.Helper()
	c.noted()
	c.do(t, chromedp.Navigate(testkit.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) }))))
}

// open shows a page, and checks what holds of every page.
func (c *chromium) open(t *testing.T, page string) {
	t.Helper()
	c.load(t, page)
	for _, width := range []int64{narrow, wide} {
		c.do(t, chromedp.EmulateViewport(width, high))
		if over := evaluate[int](t, c, "document.documentElement.scrollWidth - document.documentElement.clientWidth"); over > 0 {
			t.Errorf("at %d pixels the page is %d too wide", width, over)
		}
	}
	if evaluate[string](t, c, "getComputedStyle(document.body).margin") != "0px" {
		t.Error("the page's own style was refused")
	}
	if requests, complaints := c.noted(); len(requests) != 1 || len(complaints) > 0 {
		t.Errorf("want one request and a silent console; got %q and %q", requests, complaints)
	}
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		c.save(t, filepath.Join(folder, filepath.Base(t.Name())), page)
	}
}

func (c *chromium) save(t *testing.T, path, page string) {
	files := map[string][]byte{".html": []byte(page)}
	for _, view := range []struct {
		name, scheme string
		width        int64
	}{{"narrow", "light", narrow}, {"dark", "dark", wide}, {"light", "light", wide}} {
		testkit.Must(chromedp.Call(c.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.scheme}},
		}))
		c.do(t, chromedp.EmulateViewport(view.width, high))
		files["-"+view.name+".png"] = testkit.Must(chromedp.Run(c.ctx, chromedp.FullScreenshot(100)))
	}
	for suffix, data := range files {
		if err := os.WriteFile(path+suffix, data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
