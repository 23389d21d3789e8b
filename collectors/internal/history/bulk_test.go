package history

import (
	"maps"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"diag/collectors/internal/transport"
	"diag/internal/testkit"
	"diag/job"
)

func serverAt(t *testing.T, url string) Server {
	client := transport.New(transport.Options{Timeout: time.Minute, Concurrency: 4})
	t.Cleanup(client.Close)
	return Server{Service: client.Service("the history server", "--jhs", []string{url})}
}

// compareWithREST returns how many tasks were read in bulk, and how many were left.
func compareWithREST(t *testing.T, s Server, id string) (read, left int) {
	tasks := testkit.Must(s.bulk(t.Context(), testkit.Must(s.Summary(t.Context(), id)), 1))
	for _, task := range tasks {
		want := testkit.Must(s.Attempts(t.Context(), id, task.ID))
		if task.Attempts == nil && len(want) > 1 {
			left++
			continue
		}
		got := slices.Clone(task.Attempts)
		if read++; len(got) == 1 && got[0].Port > 0 {
			got[0].Port = 0 // which REST lacks
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("the pages have %+v, and REST %+v", got, want)
		}
	}
	return read, left
}

func recorded(t *testing.T, name string) (testkit.Replies, string) {
	return testkit.ReadReplies(filepath.Join("testdata", name+".json.gz")), testkit.Own(t, name).JobID
}

// The files in testdata are what the history server of each stack answered for a recording's history file.
func TestThePagesGiveWhatRESTGives(t *testing.T) {
	for name, retried := range map[string]bool{"h2-retries": true, "h2-double-key": false, "h3-slow-host-speculation": true, "h3-regex-filter": false} {
		t.Run(name, func(t *testing.T) {
			replies, id := recorded(t, name)
			if read, left := compareWithREST(t, serverAt(t, testkit.Serve(t, replies)), id); read < 3 || (left > 0) != retried {
				t.Errorf("%d tasks were read in bulk, and %d left", read, left)
			}
		})
	}
}

func TestPagesOfAnotherFormAreRefused(t *testing.T) {
	replies, id := recorded(t, "h2-retries")
	for name, change := range map[string]struct{ path, pattern, with string }{
		"a new column":       {"m/SUCCESSFUL", `logs</a>","(\d+)`, `logs</a>","$1","$1`},
		"no links":           {"r/SUCCESSFUL", `logslink`, `link`},
		"a missing row":      {"m/SUCCESSFUL", `\["2.*`, ``},
		"no failed attempts": {"m/FAILED", `\[".*`, ``},
		"rounded values":     {"CPU_MILLISECONDS", `title="(\d)\d+`, `title="$1`},
		"a login page":       {"MAP_INPUT_RECORDS", `(?s).*`, `<html>Sign in</html>`},
	} {
		changed := maps.Clone(replies)
		for path, body := range changed {
			if strings.HasSuffix(path, change.path) {
				changed[path] = regexp.MustCompile(change.pattern).ReplaceAllString(body, change.with)
			}
		}
		s := serverAt(t, testkit.Serve(t, changed))
		if tasks, err := s.bulk(t.Context(), testkit.Must(s.Summary(t.Context(), id)), 1); err == nil {
			t.Errorf("with %s it read %+v", name, tasks)
		}
	}
}

func TestWithoutPagesEveryTaskIsAskedFor(t *testing.T) {
	r := testkit.Own(t, "h2-retries")
	s := serverAt(t, testkit.Serve(t, r.Replies()))
	summary := testkit.Must(s.Summary(t.Context(), r.JobID))
	summary.MapsTotal = minBulkTasks
	stages := testkit.Must(s.Stages(t.Context(), summary, 2, func(int) {}))
	if tasks := stages[0].Tasks; len(tasks) != 3 || len(tasks[1].Attempts) != 4 || tasks[1].State != job.Succeeded {
		t.Errorf("the maps are %+v", tasks)
	}
}
