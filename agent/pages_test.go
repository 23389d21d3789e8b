package agent

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"diag/internal/testkit"
)

func (r *rig) wantPage(path string, wantStatus int, parts ...string) {
	r.Helper()
	status, page := testkit.Get(r, r.site+path)
	for _, part := range parts {
		at := strings.Index(page, part)
		if status != wantStatus || at < 0 {
			_, body, _ := strings.Cut(page, "<main>")
			r.Fatalf("%s answers %d, without %q in its place: %s", path, status, part, body)
		}
		page = page[at+len(part):]
	}
}

func TestTheFirstPageSumsUpSortsAndCounts(t *testing.T) {
	r := newRig(t)
	r.ended("h2-exception", time.Hour, named("Broken"))
	slow := r.ended("h2-slow-host", 2*time.Hour, named("Slow"))
	r.ended("h2-healthy-long", 3*time.Hour, named("Fine"))
	r.start()
	r.settle()

	r.wantPage("/", http.StatusOK, `id="failed"`, "Broken", `id="causes"`, "slow-host", `id="worth-fixing"`, "Slow",
		"3 in all")
	r.wantPage("/?order=name", http.StatusOK, `id="ended"`, "Broken", "Fine", "Slow")
	r.wantPage("/?sort=lost&since=1d", http.StatusOK, "not ranked by time lost", "Broken", `id="ended"`, "Slow")
	r.wantPage("/?since=yesterday&user=etl", http.StatusBadRequest, `value="etl"`, `id="error"`)

	host := r.diagnosis(slow).Findings[0].Subject.Hosts[0]
	r.wantPage("/hosts", http.StatusOK, `href="hosts/`+host)
	r.wantPage("/hosts/"+host, http.StatusOK, "It slowed 1 of", slow)
	r.wantPage("/hosts/elsewhere", http.StatusNotFound, "no job")
}

func TestAQuerysJobsAreOneRowAndAFixIsSetAgainstItsPrediction(t *testing.T) {
	r := newRig(t)
	first, second := r.ended("h2-double-key", time.Hour), r.ended("h2-double-key", 2*time.Hour) // of one query's id
	r.ended("h2-slow-host", 4*time.Hour, named("Daily"))
	r.ended("h2-healthy-long", 3*time.Hour, named("Daily"))
	r.start()
	r.settle()

	r.wantPage("/", http.StatusOK, `id="ended"`, first, "1 more of this query", second)
	r.wantPage("/history/"+r.list("q=daily").Jobs[0].Series, http.StatusOK, `id="trend"`, "no longer had slow-host",
		"predicted saving was ~50s")
}

func TestAJobThatWaitsToBeReadHasAPageAndAnOutageIsNotGreen(t *testing.T) {
	r := newRig(t)
	id := r.ended("h2-healthy-long", time.Second)
	r.HistoryDown.Store(true)
	r.start()
	r.await("it is listed", func() bool { return len(r.list("verdict=waiting").Jobs) == 1 })
	r.wantPage("/jobs/"+id, http.StatusAccepted, "Not diagnosed yet")
	r.stop()

	r.options.Clusters = []Cluster{clusterAt("main", testkit.Serve(t, http.HandlerFunc(
		func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })))}
	r.start()
	r.await("the outage is noticed", func() bool { return strings.Contains(fmt.Sprint(r.list("").Notes), "missing") })
	r.wantPage("/", http.StatusOK, `id="notes"`, `id="held-up"`, "Not known.")
	r.wantPage("/recurring", http.StatusOK, `id="notes"`, `class="verdict doubtful"><p>No stored job`)
}

func TestPartsOfIDsAndNamesAreFound(t *testing.T) {
	r := newRig(t)
	r.ended("h2-healthy-long", time.Hour, named("other"))
	id := r.ended("h2-healthy-long", time.Hour, named("日次売上集計"))
	r.start()
	r.settle()

	for text, want := range map[string]int{"売上": 1, id[len(id)-5:]: 1, "aᦰb": 0} {
		if jobs := r.list("q=" + url.QueryEscape(text)).Jobs; len(jobs) != want || want > 0 && jobs[0].ID != id {
			t.Errorf("%s finds %+v", text, jobs)
		}
	}
}
