package browser

import (
	"testing"
	"time"

	"diag/internal/testkit"
)

const (
	hostileName      = "<script>console.log(1)</script> \"'><img src=x> \x1b[2J \u202e weekly"
	hostileNameShown = `<script>console.log(1)</script> "'><img src=x> \u001b[2J \u202e`
)

func TestAgentPages(t *testing.T) {
	chromiumContext(t) // skips before the agent starts

	cluster := testkit.NewCluster(t)
	running := cluster.Add(testkit.Copy{Template: testkit.RunningJob(8, true), Name: hostileName})
	addFinished(t, cluster, "h2-slow-host", hostileName, 3*time.Minute)
	slow := addFinished(t, cluster, "h2-slow-host", hostileName, time.Minute)
	addFinished(t, cluster, "h2-double-key", "", 2*time.Minute)
	addFinished(t, cluster, "h2-exception", "Clean_Orders", 2*time.Hour)
	addFinished(t, cluster, "h2-healthy-long", "", 48*time.Hour)

	site := startAgent(t, cluster)
	testkit.Eventually(t, "the straggler is found", func() bool {
		return testkit.Metric(t, site, "diag_running_stragglers") == 1
	})
	list := testkit.GetJSON[struct{ Jobs []struct{ Series string } }](t, site+"/api/v1/jobs")

	for name, page := range map[string]struct{ path, selector, want string }{
		"jobs":      {"/", "#running tbody", "1 straggler"},
		"no-match":  {"/?q=%22%3E%3Cimg+src%3Dx%3Enothing", "#notes", "No job matches"},
		"report":    {"/jobs/" + slow, ".entry", "slow-host"},
		"running":   {"/jobs/" + running, "h1", "RUNNING"},
		"history":   {"/history/" + list.Jobs[0].Series, "h1 + p", hostileNameShown},
		"hosts":     {"/hosts", "tbody", "kept pace"},
		"host":      {"/hosts/127.0.0.12", "tbody", "slow-host"},
		"summary":   {"/", "#causes", "slow-host"},
		"recurring": {"/recurring", "tbody", "slow-host"},
		"state":     {"/state", "dl", "it lists jobs"},
	} {
		t.Run(name, func(t *testing.T) {
			tab := NewTab(t)
			tab.Open(site + page.path)
			tab.WantCount("img, main script", 0)
			tab.WantText(page.selector, page.want)
			tab.WantLinksToWork()
		})
	}
}

func TestSearchLeadsToAReport(t *testing.T) {
	tab := NewTab(t)
	cluster := testkit.NewCluster(t)
	addFinished(t, cluster, "h2-exception", "Clean_Orders", time.Hour)
	addFinished(t, cluster, "h2-exception", "Clean_Users", time.Hour)
	addFinished(t, cluster, "h2-healthy-long", "Count_Orders", time.Hour)

	tab.Open(startAgent(t, cluster))
	tab.WantCount("tbody tr", 3)

	tab.Fill("[name=q]", "orders")
	tab.Fill("[name=state]", "FAILED")
	tab.Follow("button")
	tab.WantCount("tbody tr", 1)
	tab.WantCount("option[selected]", 1)

	tab.Follow("tbody a")
	tab.WantText(".entry", "task-exception")
}
