package report_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"diag/analyzer"
	"diag/internal/diagnose"
	"diag/internal/report"
	"diag/internal/testkit"
	"diag/internal/testkit/browser"
	"diag/job"
)

func TestInChromium(t *testing.T) {
	c := browser.Start(t)
	for name, marks := range map[string][]string{
		"h3-gzip-and-slow-host":    {".lane.named", ".lane g.badge", "#scatters g.badge"},
		"h2-double-key-dumps":      {".operator.named .share", "pre mark"},
		"h3-slow-host-speculation": {".lane .killed", `.lane [href="#diamond"]`},
		"h2-exception":             {".lane .failed", `.lane [href="#cross"]`},
		"h2-reduce-skew":           {".lane .shuffle", ".lane .critical", "figure + figure g.badge"},
	} {
		t.Run(name, func(t *testing.T) { recordingIsDrawn(t, c, judged(t, name), marks) })
	}
	for name, test := range map[string]func(*testing.T, *browser.Tab){
		"hostile": hostileTextStaysText, "large": tenThousandTasksRender, "crowded": crowdedLanesAreMerged, "nonsense": nonsenseIsSound,
		"plan": planIsAPage, "jobs": listIsAPage, "policy": policyStopsInjectedMarkup,
	} {
		t.Run(name, func(t *testing.T) { test(t, c) })
	}
}

func recordingIsDrawn(t *testing.T, c *browser.Tab, r diagnose.Result, marks []string) {
	addSamples(r.Evidence)
	c.Open(t, browser.Serve(t, writtenJob(t, report.HTML, r)))
	hosts, attempts := map[string]bool{}, 0
	for a := range r.Evidence.Attempts {
		if a.Ran() {
			hosts[a.Host] = true
			attempts++
		}
	}
	c.WantCount(t, ".lane", len(hosts))
	c.WantCount(t, ".lane .gauge", 3*len(hosts))
	c.WantCount(t, ".lane rect > title", attempts)
	c.WantCount(t, ".entry", len(r.Diagnosis.Findings))
	for _, mark := range marks {
		if !browser.Evaluate[bool](t, c, "document.querySelector(`"+mark+"`)?.getBoundingClientRect().width > 0") {
			t.Errorf("no %s is drawn", mark)
		}
	}
}

func hostileTextStaysText(t *testing.T, c *browser.Tab) {
	const markup = `"'></title></svg><img src=/x><script>console.log(1)</script>`
	hostile := markup + "\u202e\x1b\x00" + strings.Repeat("W", 300)
	r := judged(t, "h2-double-key-dumps")
	for a := range r.Evidence.Attempts {
		a.Host, a.ID, a.Diagnostics = hostile, hostile, hostile
	}
	r.Evidence.Stages[0].Tasks[0].Attempts[0].State = job.Failed
	d := &r.Diagnosis
	d.Job.ID, d.Job.Name, d.Query.SQL, d.Plan.Tree[0], d.Sources[0].Name = hostile, hostile, hostile, hostile, hostile
	d.Findings[0].Summary, d.Findings[0].Rule, d.Findings[0].Fix = hostile, hostile, "Run:\n"+hostile
	d.Operators[0].Name, d.Operators[0].Does, d.Operators[0].Stage = hostile, hostile, hostile
	addSamples(r.Evidence)
	c.Open(t, browser.Serve(t, writtenJob(t, report.HTML, r)))
	c.WantCount(t, "img, script", 0)
	for _, place := range []string{"title", "h1", ".title p", ".entry h2", "pre.code", ".lane b", ".lane title", "figure title", ".operator code"} {
		if text := browser.Evaluate[string](t, c, "document.querySelector(`"+place+"`).textContent"); !strings.Contains(text, markup+`\u202e\u001b`) {
			t.Errorf("%s reads %q", place, text)
		}
	}
}

// policyStopsInjectedMarkup also shows that the checks of requests and of the console can fail.
func policyStopsInjectedMarkup(t *testing.T, c *browser.Tab) {
	page := writtenJob(t, report.HTML, judged(t, "h2-exception"))
	c.Load(t, browser.Serve(t, strings.Replace(page, "<main>", `<main><img src="/x"><script>document.title = "ran"</script>`, 1)))
	if browser.Evaluate[string](t, c, "document.title") == "ran" {
		t.Error("the script ran")
	}
	if _, complaints := c.Noted(); !strings.Contains(strings.Join(complaints, ""), "/x") {
		t.Errorf("the image was not refused: %q", complaints)
	}
}

func tenThousandTasksRender(t *testing.T, c *browser.Tab) {
	r := inflated(t, 10_000)
	c.Open(t, browser.Serve(t, writtenJob(t, report.HTML, r)))
	t.Logf("loaded in %.0f ms", browser.Evaluate[float64](t, c, `performance.getEntriesByType("navigation")[0].duration`))
	c.WantCount(t, ".lane", len(r.Diagnosis.Job.Hosts))
	c.WantCount(t, ".lane rect > title", int(*r.Diagnosis.Job.Attempts))
	c.WantCount(t, ".lanes > .lane g.badge", 1) // the straggler is not folded away
	t.Logf("unfolded in %.0f ms", browser.Evaluate[float64](t, c, `new Promise(done => {
		const start = performance.now()
		document.querySelector("details").open = true
		requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)))
	})`))
	if !browser.Evaluate[bool](t, c, `document.querySelector("details .lane:last-child rect").getBoundingClientRect().width > 0`) {
		t.Error("the last lane is not drawn")
	}
}

func crowdedLanesAreMerged(t *testing.T, c *browser.Tab) {
	r := inflated(t, 600)
	for i, task := range r.Evidence.Stages[0].Tasks {
		task.Attempts[0].Host = []string{"dn07.rack2.example.com", "dn12.rack3.example.com"}[i%2]
	}
	addSamples(r.Evidence)
	c.Open(t, browser.Serve(t, writtenJob(t, report.HTML, r)))
	c.WantCount(t, ".lane .running", 2)
	c.WantCount(t, ".lane g.badge", 1)
}

func nonsenseIsSound(t *testing.T, c *browser.Tab) {
	r := judged(t, "h2-reduce-skew")
	addSamples(r.Evidence)
	scramble(r, 1)
	c.Open(t, browser.Serve(t, writtenJob(t, report.HTML, r)))
	c.WantCount(t, "#timeline", 1)
}

func planIsAPage(t *testing.T, c *browser.Tab) {
	plan := testkit.Must(os.ReadFile(filepath.Join(testkit.Own(t, "h2-double-key-dumps").Folder, "explain.txt")))
	d := testkit.Must(diagnose.JudgePlan(job.Query{Plan: string(plan)}, diagnose.Options{}))
	c.Open(t, browser.Serve(t, written(t, report.Writer{Format: report.HTML}, d)))
	c.WantCount(t, ".entry", len(d.Findings))
	c.WantCount(t, "h1", 1)
	c.WantCount(t, "svg", 0)
}

func listIsAPage(t *testing.T, c *browser.Tab) {
	list := report.JobList{Sources: []analyzer.Source{}}
	for _, name := range []string{"h2-exception", "h2-reduce-skew"} {
		j := judged(t, name).Diagnosis.Job
		list.Jobs = append(list.Jobs, report.ListedJob{ID: j.ID, Name: j.Name, User: j.User, State: j.State, SubmitMS: j.SubmitMS, ElapsedMS: j.Time.TasksMS})
	}
	var page strings.Builder
	if err := (report.Writer{Out: &page, Format: report.HTML}).Jobs(list); err != nil {
		t.Fatal(err)
	}
	c.Open(t, browser.Serve(t, page.String()))
	c.WantCount(t, "tbody tr", len(list.Jobs))
}
