package browser

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"diag/internal/testkit"
)

func siteOfADay(t *testing.T) string {
	cluster := testkit.NewCluster(t)
	addFinished(t, cluster, "h2-exception", "Broken", time.Hour)
	addFinished(t, cluster, "h2-healthy-long", "日次売上集計", 2*time.Hour)
	addFinished(t, cluster, "h2-slow-host", "日次売上集計", 3*time.Hour)
	addFinished(t, cluster, "h2-double-key", "", 4*time.Hour)
	addFinished(t, cluster, "h2-double-key", "", 5*time.Hour) // of the same query
	return startAgent(t, cluster)
}

func TestTheFirstPageLeadsToWhatMatters(t *testing.T) {
	tab := NewTab(t)
	site := siteOfADay(t)
	for link, want := range map[string][2]string{
		"#failed p a":              {".entry", "task-exception"},
		"#worth-fixing p a":        {".entry", "slow-operator"},
		"#causes p a":              {"#ended tbody", "slow-operator"},
		`th a[href$="order=cost"]`: {"#ended tbody tr", "slow-operator"},
		`th a[href$="order=name"]`: {"#ended tbody tr", "Broken"},
	} {
		tab.Open(site)
		tab.Follow(link)
		tab.WantText(want[0], want[1])
	}

	tab.Open(site)
	tab.WantText("#ended h2", "5 in all")
	tab.WantCount("#ended tbody tr", 4)
	tab.Click("#ended summary")
	tab.WantDrawn("#ended details a")

	refresh := testkit.Must(chromedp.Run(tab.ctx, chromedp.NavigateResponse(site))).Headers["Refresh"]
	if refresh == nil {
		t.Error("the page does not load itself again")
	}
}

func TestTheFormOutlastsAMistakeAndBackResetsIt(t *testing.T) {
	tab := NewTab(t)
	site := siteOfADay(t)
	tab.Open(site)
	tab.Fill("[name=user]", "etl")
	tab.Fill("[name=since]", "yesterday")
	tab.Follow("form button")
	tab.WantText("#error", "since")
	tab.WantCount("[name=user][value=etl]", 1)

	tab.Back()
	tab.WantCount("#error", 0)
	if got := Evaluate[string](tab, element("[name=user]")+".value"); got != "" {
		t.Errorf("the list is of all users, and the form says %q", got)
	}

	for text, want := range map[string]int{"売上": 2, "aᦰb": 0} {
		tab.Open(site + "/?q=" + url.QueryEscape(text))
		tab.WantCount("#ended tbody tr", want)
	}
}

func TestAPhoneShowsEveryColumn(t *testing.T) {
	tab := NewTab(t)
	site := siteOfADay(t)
	series := testkit.GetJSON[struct{ Jobs []struct{ Series string } }](t, site+"/api/v1/jobs").Jobs[1].Series
	for _, path := range []string{"/", "/hosts", "/history/" + series} {
		tab.Open(site + path)
		tab.WantSeenOnAPhone("tbody td")
	}
	tab.WantCount("#trend rect", 2)
	tab.WantText("#fixed", "slow-host")
}

func TestAnOutageIsNotShownAsAQuietDay(t *testing.T) {
	tab := NewTab(t)
	down := testkit.NewCluster(t)
	down.URL = testkit.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusForbidden)
	}))
	site := startAgent(t, down)

	testkit.Eventually(t, "the outage is noticed", func() bool {
		tab.Load(site)
		return tab.Text("#held-up p") == "Not known."
	})
	for _, path := range []string{"/", "/recurring", "/hosts"} {
		tab.Open(site + path)
		tab.WantDrawn("#notes")
		tab.WantCount(".good", 0)
	}
}
