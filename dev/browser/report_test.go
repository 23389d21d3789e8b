package browser

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"diag/analyzer"
	"diag/internal/diagnose"
	"diag/internal/report"
	"diag/internal/testkit"
	"diag/internal/testkit/results"
	"diag/job"
)

func TestRecordingsAreDrawn(t *testing.T) {
	for name, marks := range map[string][]string{
		"h3-gzip-and-slow-host":    {".lane.named", ".lane g.badge", "#scatters g.badge"},
		"h2-double-key-dumps":      {".operator.named .share", "pre mark"},
		"h3-slow-host-speculation": {".lane .killed", `.lane [href="#diamond"]`},
		"h2-exception":             {".lane .failed", `.lane [href="#cross"]`},
		"h2-reduce-skew":           {".lane .shuffle", ".lane .critical", "figure + figure g.badge"},
	} {
		t.Run(name, func(t *testing.T) {
			tab := NewTab(t)
			r := results.Recorded(t, name)
			results.AddSamples(r.Evidence)

			hosts := map[string]bool{}
			attempts := 0
			for a := range r.Evidence.Attempts {
				if a.Ran() {
					hosts[a.Host] = true
					attempts++
				}
			}

			tab.OpenHTML(jobPage(t, r))
			tab.WantCount(".lane", len(hosts))
			tab.WantCount(".lane .gauge", 3*len(hosts))
			tab.WantCount(".lane rect > title", attempts)
			tab.WantCount(".entry", len(r.Diagnosis.Findings))
			for _, mark := range marks {
				tab.WantDrawn(mark)
			}
		})
	}
}

func TestHostileTextStaysText(t *testing.T) {
	const markup = `"'></title></svg><img src=/x><script>console.log(1)</script>`
	hostile := markup + "\u202e\x1b\x00" + strings.Repeat("W", 300)

	tab := NewTab(t)
	r := results.Recorded(t, "h2-double-key-dumps")
	d := &r.Diagnosis
	fields := []*string{
		&d.Job.ID, &d.Job.Name, &d.Query.SQL, &d.Plan.Tree[0], &d.Sources[0].Name,
		&d.Findings[0].Summary, &d.Findings[0].Rule,
		&d.Operators[0].Name, &d.Operators[0].Does, &d.Operators[0].Stage,
	}
	for a := range r.Evidence.Attempts {
		fields = append(fields, &a.Host, &a.ID, &a.Diagnostics)
	}
	for _, field := range fields {
		*field = hostile
	}
	d.Findings[0].Fix = "Run:\n" + hostile
	r.Evidence.Stages[0].Tasks[0].Attempts[0].State = job.Failed
	results.AddSamples(r.Evidence)

	tab.OpenHTML(jobPage(t, r))
	tab.WantCount("img, main script", 0)
	for _, selector := range []string{
		"title", "h1", ".title p", ".entry h2", "pre.code", ".lane b", ".lane title", "figure title", ".operator code",
	} {
		tab.WantText(selector, markup+`\u202e\u001b`)
	}
}

// This test also shows that the tab records console messages, on which the checks in Open rely.
func TestThePolicyStopsInjectedMarkup(t *testing.T) {
	const injected = `<img src="/x"><script>document.title = "ran"</script>`

	tab := NewTab(t)
	page := jobPage(t, results.Recorded(t, "h2-exception"))
	tab.Load(Serve(t, strings.Replace(page, "<main>", "<main>"+injected, 1)))

	if tab.Text("title") == "ran" {
		t.Error("the script ran")
	}
	if _, messages := tab.Recorded(); !strings.Contains(strings.Join(messages, ""), "/x") {
		t.Errorf("the image was not refused: %q", messages)
	}
}

func TestTenThousandTasksRender(t *testing.T) {
	tab := NewTab(t)
	r := results.Inflated(t, 10_000)

	tab.OpenHTML(jobPage(t, r))
	t.Logf("loaded in %.0f ms", Evaluate[float64](tab, `performance.getEntriesByType("navigation")[0].duration`))
	tab.WantCount(".lane", len(r.Diagnosis.Job.Hosts))
	tab.WantCount(".lane rect > title", int(*r.Diagnosis.Job.Attempts))
	tab.WantCount(".lanes > .lane g.badge", 1) // the straggler is not folded away

	t.Logf("unfolded in %.0f ms", Evaluate[float64](tab, `new Promise(done => {
		const start = performance.now()
		document.querySelector("details").open = true
		requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)))
	})`))
	tab.WantDrawn("details .lane:last-child rect")
}

func TestCrowdedLanesAreMerged(t *testing.T) {
	tab := NewTab(t)
	r := results.Inflated(t, 600)
	hosts := []string{"dn07.rack2.example.com", "dn12.rack3.example.com"}
	for i, task := range r.Evidence.Stages[0].Tasks {
		task.Attempts[0].Host = hosts[i%2]
	}
	results.AddSamples(r.Evidence)

	tab.OpenHTML(jobPage(t, r))
	tab.WantCount(".lane .running", 2)
	tab.WantCount(".lane g.badge", 1)
}

func TestCorruptNumbersStillGiveAPage(t *testing.T) {
	tab := NewTab(t)
	r := results.Recorded(t, "h2-reduce-skew")
	results.AddSamples(r.Evidence)
	results.Corrupt(r, 1)

	tab.OpenHTML(jobPage(t, r))
	tab.WantCount("#timeline", 1)
}

func TestABarLeadsToItsTaskAndAFixCanBeCopied(t *testing.T) {
	evidence := testkit.Must(diagnose.Load(testkit.Own(t, "h2-double-key").Folder, time.UTC))[0]
	tab := NewTab(t)
	tab.OpenHTML(jobPage(t, diagnose.Judge(evidence, diagnose.Options{})))
	tab.WantText(".source mark", "t1.exv")
	tab.WantCount("details[open]", 0)

	tab.Click(".entry .paste button")
	if got := Evaluate[string](tab, "getSelection().toString()"); !strings.Contains(got, "CAST(") {
		t.Errorf("the button selected %q", got)
	}

	Evaluate[string](tab, `location.hash = document.querySelector(".lane a").getAttribute("href")`)
	tab.WantText("tr:target", "attempt_")
}

func TestADAGAndAnApplicationAreDrawn(t *testing.T) {
	for selector, r := range map[string]testkit.Recording{
		".vertex.blamed": testkit.OwnTez(t, "h3-tez-hot-key"),
		"#steps rect":    testkit.OwnSpark(t, "h3-spark-busy-driver"),
	} {
		t.Run(r.Name, func(t *testing.T) {
			tab := NewTab(t)
			evidence := testkit.Must(diagnose.Load(r.Folder, time.UTC))[0]
			tab.OpenHTML(jobPage(t, diagnose.Judge(evidence, diagnose.Options{})))
			tab.WantDrawn(selector)
		})
	}
}

func TestAComparisonShowsBothRunsOnAPhone(t *testing.T) {
	tab := NewTab(t)
	c := analyzer.Compare(results.Recorded(t, "h2-slow-host").Evidence, results.Recorded(t, "h2-uber").Evidence)
	tab.OpenHTML(htmlPage(t, func(w report.Writer) error { return w.Comparison(c) }))
	tab.WantText("h1", "faster")
	tab.WantSeenOnAPhone("td")
}

func TestPrintingUnfoldsAllAndKeepsAChartWithItsAxis(t *testing.T) {
	tab := NewTab(t)
	r := results.Recorded(t, "h3-gzip-and-slow-host")
	results.AddSamples(r.Evidence)
	tab.OpenHTML(jobPage(t, r))

	pdf := testkit.Must(chromedp.Run(tab.ctx, chromedp.PrintToPDF()))
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		if err := os.WriteFile(filepath.Join(folder, t.Name()+".pdf"), pdf, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	tab.WantCount("details:not([open])", 0)

	testkit.Must(chromedp.Call(tab.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"}))
	const paperWidth = 700
	tab.Do(chromedp.EmulateViewport(paperWidth, viewportHeight))
	if Evaluate[bool](tab, `[...document.querySelectorAll(".table")].some(e => e.scrollWidth > e.clientWidth)`) {
		t.Error("a table is wider than the paper")
	}
	if got := Evaluate[string](tab, "getComputedStyle("+element(".chart:has(.axis)")+").breakInside"); got != "avoid" {
		t.Errorf("a page may end inside the chart: %q", got)
	}
}

func TestPlanPage(t *testing.T) {
	tab := NewTab(t)
	plan := testkit.Must(os.ReadFile(filepath.Join(testkit.Own(t, "h2-double-key-dumps").Folder, "explain.txt")))
	d := testkit.Must(diagnose.JudgePlan(job.Query{Plan: string(plan)}, diagnose.Options{}))

	tab.OpenHTML(htmlPage(t, func(w report.Writer) error { return w.Diagnosis(d) }))
	tab.WantCount(".entry", len(d.Findings))
	tab.WantCount("h1", 1)
	tab.WantCount("svg", 0)
}

func TestJobListPage(t *testing.T) {
	tab := NewTab(t)
	list := report.JobList{Sources: []analyzer.Source{}}
	for _, name := range []string{"h2-exception", "h2-reduce-skew"} {
		j := results.Recorded(t, name).Diagnosis.Job
		list.Jobs = append(list.Jobs, report.ListedJob{
			ID:        j.ID,
			Name:      j.Name,
			User:      j.User,
			State:     j.State,
			SubmitMS:  j.SubmitMS,
			ElapsedMS: j.Time.TasksMS,
		})
	}

	tab.OpenHTML(htmlPage(t, func(w report.Writer) error { return w.Jobs(list) }))
	tab.WantCount("tbody tr", len(list.Jobs))
}
