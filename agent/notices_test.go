package agent

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"diag/internal/testkit"
)

// receiver is a webhook that can be down.
type receiver struct {
	testkit.Log
	down    atomic.Bool
	refused atomic.Int64
}

func (h *receiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if h.down.Load() {
		h.refused.Add(1)
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	_, _ = io.Copy(h, io.MultiReader(r.Body, strings.NewReader("\n")))
}

func (h *receiver) posts() int { return strings.Count(h.String(), "\n") }

func (r *rig) notify(config string) {
	r.options.Notify = filepath.Join(r.TempDir(), "notify.yaml")
	if err := os.WriteFile(r.options.Notify, []byte("link: http://edge1:9748\n"+config), 0o600); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) webhook(more string) *receiver {
	h := &receiver{}
	r.notify(fmt.Sprintf("receivers:\n- webhook: %s/secret\n%s", testkit.Serve(r, h), more))
	return h
}

func TestAFailureIsToldOnceThroughAnOutageAndARestart(t *testing.T) {
	r := newRig(t)
	hook := r.webhook("")
	old := r.ended("h2-exception", 5*time.Minute)
	hook.down.Store(true)
	r.start()
	r.settle()

	id := r.ended("h2-exception", 0, named("<!channel> @here [a](http://b.example)"))
	r.ended("h2-healthy-long", 0)
	r.await("the receiver refuses it", func() bool { return hook.refused.Load() > 1 })
	if _, state := testkit.Get(t, r.site+"/api/v1/state"); !strings.Contains(state, "503") ||
		strings.Contains(state, "/secret") {
		t.Errorf("the state is %s", state)
	}

	r.stop()
	hook.down.Store(false)
	r.start()
	r.await("it is told", func() bool { return hook.posts() > 0 })
	r.settle()

	const fixLabel = "Fix: "
	said := hook.String()
	for part, want := range map[string]bool{
		"http://edge1:9748/jobs/" + id: true, "task-exception": true, fixLabel: true,
		old: false, "c!channel": false, "@here": false, "http://b.example": false,
	} {
		if strings.Contains(said, part) != want || hook.posts() != 1 {
			t.Errorf("want one post, and %q in it to be %v: %s", part, want, said)
		}
	}
}

func TestRepeatsAreGroupedAndOthersJobsAreLeftOut(t *testing.T) {
	r := newRig(t)
	hook := r.webhook("  name: ^orders\n")
	r.start()
	r.settle()

	r.ended("h2-exception", 0, named("Orders"))
	r.await("the first is told", func() bool { return hook.posts() == 1 })
	for _, name := range []string{"Orders", "Orders", "Orders", "Users"} {
		r.ended("h2-exception", 0, named(name))
	}
	r.settle()
	if hook.posts() != 1 {
		t.Fatalf("repeats were told at once: %s", hook)
	}

	r.setClock(31 * time.Minute)
	r.await("the repeats are told", func() bool { return hook.posts() == 2 })
	if said := hook.String(); !strings.Contains(said, "and 2 more jobs like it") || strings.Contains(said, "Users") {
		t.Errorf("got %s", said)
	}
}

func TestAlertmanagerTakesANotice(t *testing.T) {
	program, err := exec.LookPath("prometheus-alertmanager")
	if err != nil {
		t.Skip("skipped: prometheus-alertmanager is not installed")
	}
	r := newRig(t)

	listener := testkit.Must(net.Listen("tcp", "127.0.0.1:0"))
	address, config := listener.Addr().String(), filepath.Join(t.TempDir(), "config.yaml")
	_ = listener.Close()
	if err := os.WriteFile(config, []byte("route: {receiver: nobody}\nreceivers: [{name: nobody}]"),
		0o600); err != nil {
		t.Fatal(err)
	}

	// It starts only after the notice is due.
	r.notify("receivers:\n- alertmanager: http://" + address)
	r.start()
	r.settle()
	id := r.ended("h2-exception", 0)
	r.diagnosis(id)

	server := exec.CommandContext(t.Context(), program, "--config.file", config, "--storage.path", t.TempDir(),
		"--web.listen-address", address, "--cluster.listen-address=")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })

	r.await("Alertmanager lists the alert", func() bool {
		connection, err := net.Dial("tcp", address)
		if err != nil {
			return false
		}
		defer connection.Close()

		_, alerts := testkit.Get(t, "http://"+address+"/api/v2/alerts")
		return strings.Contains(alerts, `"alertname":"DiagJobFailed"`) && strings.Contains(alerts, "/jobs/"+id)
	})
}

func TestANoticeFileThatCannotWorkIsRefused(t *testing.T) {
	r := newRig(t)
	for config, want := range map[string]string{
		"receivers: [{webhook: slack}]":                      "one http or https URL",
		"receivers: [{webhook: 'http://a', events: [fail]}]": "none of the events",
		"receivers: [{webhook: 'http://a', user: etl}]":      "field user not found",
	} {
		r.notify(config)
		if err := r.options.Validate(); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gives %v", config, err)
		}
	}
}

func TestAJobThatIsStuckOrHasRegressedIsTold(t *testing.T) {
	r := newRig(t)
	hook := r.webhook("")
	waiting := testkit.RunningJob(0, false)
	for path, reply := range waiting.Replies {
		waiting.Replies[path] = strings.ReplaceAll(reply, "RUNNING", "ACCEPTED")
	}
	stuck := r.Add(testkit.Copy{Template: waiting})
	r.start()
	r.await("the stuck job is told", func() bool { return strings.Contains(hook.String(), stuck) })

	r.inTurn("h2-uber", "load 2026-01-01", "load 2026-01-02", "load 2026-01-03")
	slower := r.inTurn("h2-healthy-long", "load 2026-01-04").Job.ID
	r.await("the slower run is told", func() bool { return strings.Contains(hook.String(), slower) })
	if said := hook.String(); hook.posts() != 2 || !strings.Contains(said, "stuck") {
		t.Errorf("got %s", said)
	}
}
