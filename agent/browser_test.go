package agent

import (
	"strings"
	"testing"

	"diag/internal/testkit"
	"diag/internal/testkit/browser"
)

func TestPagesInChromium(t *testing.T) {
	r, slow := busyRig(t)
	tab := browser.Start(t)
	text := func(selector string) string {
		return browser.Evaluate[string](t, tab, "document.querySelector(`"+selector+"`)?.textContent ?? ''")
	}
	for name, page := range map[string]struct{ path, selector, want string }{
		"jobs":      {"/", "#running tbody", "1 straggler"},
		"no-match":  {"/?q=%22%3E%3Cimg+src%3Dx%3Enothing", "#notes", "No job matches"},
		"report":    {"/jobs/" + slow, ".entry", "slow-host"},
		"running":   {"/jobs/job_1700000000000_0001", "h1", "RUNNING"},
		"history":   {"/history/" + r.list("").Jobs[0].Series, "h1 + p", `<script>console.log(1)</script> "'><img src=x> \u001b[2J \u202e`},
		"hosts":     {"/hosts", "tbody", "kept pace"},
		"recurring": {"/recurring", "tbody", "slow-host"},
		"state":     {"/state", "dl", "it lists jobs"},
	} {
		t.Run(name, func(t *testing.T) {
			tab.Open(t, r.site+page.path)
			tab.WantCount(t, "img, script", 0)
			if got := text(page.selector); !strings.Contains(got, page.want) {
				t.Errorf("%s reads %q", page.selector, got)
			}
			for _, link := range browser.Evaluate[[]string](t, tab, "[...document.links].map(a => a.href)") {
				if status, _ := testkit.Get(t, link); status != 200 {
					t.Errorf("the link to %s answers %d", link, status)
				}
			}
		})
	}
	tab.Load(t, r.site)
	browser.Evaluate[bool](t, tab, "document.forms[0].q.value = 'orders'; document.forms[0].state.value = 'FAILED'; true")
	tab.Click(t, "button")
	tab.WantCount(t, "tbody tr", 1)
	tab.WantCount(t, "option[selected]", 1)
	if tab.Click(t, "tbody a"); !strings.Contains(text(".entry"), "task-exception") {
		t.Errorf("the row leads to %q", text("h1"))
	}
}
