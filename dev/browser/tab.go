// Package browser tests the agent's pages and the HTML report in headless Chromium. A test opens a tab and says what
// it expects:
//
//	tab := NewTab(t)
//	tab.Open(startAgent(t, cluster) + "/hosts") // or tab.OpenHTML(jobPage(t, result))
//	tab.WantText("tbody", "dn07")
//
// With SCREENSHOTS=FOLDER, the last page that each test opened is saved there.
package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"diag/internal/testkit"
)

const (
	desktopWidth   = 1200
	phoneWidth     = 360
	viewportHeight = 900
)

// Tab is one test's browser tab. It records the page's requests and console messages.
type Tab struct {
	t   *testing.T
	ctx context.Context

	mu       sync.Mutex
	requests []string
	messages []string
}

// NewTab opens a tab until the test ends. It skips the test where Chromium is not installed.
func NewTab(t *testing.T) *Tab {
	t.Helper()
	tab := &Tab{t: t}
	ctx, closeTab := chromedp.NewContext(chromiumContext(t), chromedp.WithListener(tab.record))
	t.Cleanup(closeTab)

	tab.ctx = ctx
	tab.Do(chromedp.Navigate("about:blank"))
	return tab
}

func (tab *Tab) record(event any) {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		tab.requests = append(tab.requests, e.Request.URL)
	case *log.EventEntryAdded:
		tab.messages = append(tab.messages, e.Entry.Text)
	case *runtime.EventConsoleAPICalled, *runtime.EventExceptionThrown:
		tab.messages = append(tab.messages, "a script ran")
	}
}

// Recorded returns the requests and console messages since the last Load.
func (tab *Tab) Recorded() (requests, messages []string) {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	return tab.requests, tab.messages
}

// Do fails the test unless the steps succeed.
func (tab *Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	if err := chromedp.Do(tab.ctx, steps...); err != nil {
		tab.t.Fatal(err)
	}
}

// Load shows a page without checking it.
func (tab *Tab) Load(url string) {
	tab.t.Helper()
	tab.mu.Lock()
	tab.requests = nil
	tab.messages = nil
	tab.mu.Unlock()

	tab.Do(chromedp.Navigate(url))
}

// Open shows a page, and checks what must hold for every page: it fits a phone and a desktop, its style is applied,
// it makes no further request, and the console stays empty.
func (tab *Tab) Open(url string) {
	tab.t.Helper()
	tab.Load(url)

	for _, width := range []int64{phoneWidth, desktopWidth} {
		tab.Do(chromedp.EmulateViewport(width, viewportHeight))
		overflow := Evaluate[int](tab, "document.documentElement.scrollWidth - document.documentElement.clientWidth")
		if overflow > 0 {
			tab.t.Errorf("at %d pixels the page is %d too wide", width, overflow)
		}
	}
	if Evaluate[string](tab, "getComputedStyle(document.body).margin") != "0px" {
		tab.t.Error("the page's own style was refused")
	}
	if requests, messages := tab.Recorded(); len(requests) != 1 || len(messages) > 0 {
		tab.t.Errorf("want one request and an empty console; got %q and %q", requests, messages)
	}

	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		tab.saveScreenshots(filepath.Join(folder, strings.ReplaceAll(tab.t.Name(), "/", "-")))
	}
}

// OpenHTML is Open for a page's text.
func (tab *Tab) OpenHTML(page string) {
	tab.t.Helper()
	tab.Open(Serve(tab.t, page))
}

// Serve serves a page until the test ends, and returns its URL.
func Serve(t *testing.T, page string) string {
	return testkit.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, page)
	}))
}

func (tab *Tab) saveScreenshots(prefix string) {
	for _, view := range []struct {
		name, colorScheme string
		width             int64
	}{
		{"narrow", "light", phoneWidth},
		{"dark", "dark", desktopWidth},
		{"light", "light", desktopWidth},
	} {
		testkit.Must(chromedp.Call(tab.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.colorScheme}},
		}))
		tab.Do(chromedp.EmulateViewport(view.width, viewportHeight))

		image := testkit.Must(chromedp.Run(tab.ctx, chromedp.FullScreenshot(100)))
		if err := os.WriteFile(prefix+"-"+view.name+".png", image, 0o644); err != nil {
			tab.t.Fatal(err)
		}
	}
}

// Evaluate returns the value of a JavaScript expression, or of the promise that it gives.
func Evaluate[T any](tab *Tab, expression string) T {
	tab.t.Helper()
	value, err := chromedp.Run(tab.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		tab.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// quote writes text as a JavaScript string.
func quote(text string) string { return string(testkit.Must(json.Marshal(text))) }

// element is JavaScript for the first element that a CSS selector matches.
func element(selector string) string { return "document.querySelector(" + quote(selector) + ")" }

// Text returns the text of the first element that matches, and fails the test if none does.
func (tab *Tab) Text(selector string) string {
	tab.t.Helper()
	return Evaluate[string](tab, element(selector)+".textContent")
}

// WantText checks that the first element that matches contains the text.
func (tab *Tab) WantText(selector, want string) {
	tab.t.Helper()
	if got := tab.Text(selector); !strings.Contains(got, want) {
		tab.t.Errorf("%s reads %q, want %q in it", selector, got, want)
	}
}

// WantCount checks how many elements match.
func (tab *Tab) WantCount(selector string, want int) {
	tab.t.Helper()
	if got := Evaluate[int](tab, "document.querySelectorAll("+quote(selector)+").length"); got != want {
		tab.t.Errorf("%s: %d, want %d", selector, got, want)
	}
}

// WantDrawn checks that the first element that matches takes up space on the page.
func (tab *Tab) WantDrawn(selector string) {
	tab.t.Helper()
	if !Evaluate[bool](tab, element(selector)+"?.getBoundingClientRect().width > 0") {
		tab.t.Errorf("no %s is drawn", selector)
	}
}

// WantSeenOnAPhone checks that every element that matches and has text is in view without scrolling sideways.
func (tab *Tab) WantSeenOnAPhone(selector string) {
	tab.t.Helper()
	tab.Do(chromedp.EmulateViewport(phoneWidth, viewportHeight))
	tab.WantDrawn(selector)
	hidden := Evaluate[[]string](tab, "[...document.querySelectorAll("+quote(selector)+`)].filter(e => {
		const box = e.getBoundingClientRect()
		return e.textContent && (box.width == 0 || box.right > innerWidth)
	}).map(e => e.textContent)`)
	if len(hidden) > 0 {
		tab.t.Errorf("a phone hides %q", hidden)
	}
}

// WantLinksToWork requests every link of the page to its own site.
func (tab *Tab) WantLinksToWork() {
	tab.t.Helper()
	for _, link := range Evaluate[[]string](tab,
		"[...document.links].filter(a => a.origin == origin).map(a => a.href)") {
		if status, _ := testkit.Get(tab.t, link); status != http.StatusOK {
			tab.t.Errorf("the link to %s answers %d", link, status)
		}
	}
}

// Fill sets the value of a text field or a select.
func (tab *Tab) Fill(selector, value string) {
	tab.t.Helper()
	Evaluate[string](tab, fmt.Sprintf("%s.value = %s", element(selector), quote(value)))
}

// Click presses an element that stays on the page, such as a summary.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	Evaluate[bool](tab, element(selector)+".click(); true")
}

// Follow presses a link or a button, and waits for the next page.
func (tab *Tab) Follow(selector string) {
	tab.t.Helper()
	tab.leave(element(selector) + ".click()")
}

// Back presses the browser's button.
func (tab *Tab) Back() {
	tab.t.Helper()
	tab.leave("history.back()")
}

func (tab *Tab) leave(script string) {
	tab.t.Helper()
	left := Evaluate[float64](tab, script+"; performance.timeOrigin")

	isLoaded := fmt.Sprintf("performance.timeOrigin != %v && document.readyState == 'complete'", left)
	testkit.Eventually(tab.t, "the next page loads", func() bool {
		loaded, _ := chromedp.Run(tab.ctx, chromedp.Evaluate[bool](isLoaded)) // it fails between pages
		return loaded
	})
}
