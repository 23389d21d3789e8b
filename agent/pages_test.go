package agent

import (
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
