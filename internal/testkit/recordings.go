// Package testkit holds what the tests of several packages share: recorded jobs, a server that replays them, and
// golden files.
package testkit

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

// Path returns a path below the project's root.
func Path(parts ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(file), "..", ".."}, parts...)...)
}

// Shared returns a path in the folder of public test data next to the project, and skips the test if it is absent.
func Shared(t testing.TB, parts ...string) string {
	t.Helper()
	path := Path(append([]string{"..", "shared"}, parts...)...)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("skipped: the public test data is not at %s", path)
	}
	return path
}

// Table reads a file of tab-separated values, with each row keyed by the header.
func Table(t testing.TB, path string) (rows []map[string]string) {
	t.Helper()
	lines := strings.Split(strings.TrimRight(string(Must(os.ReadFile(path))), "\n"), "\n")
	header := strings.Split(lines[0], "\t")
	for _, line := range lines[1:] {
		row := map[string]string{}
		for i, cell := range strings.Split(line, "\t") {
			row[header[i]] = cell
		}
		rows = append(rows, row)
	}
	return rows
}

// Must returns the value, and panics on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Recording is a job recorded on the lab, with its labels.
type Recording struct {
	Name, JobID, Folder string
	// First are the rules that may rank first, or "none", and Never those that would be a wrong cause.
	First, Never []string
	// Twin names the recording of the same job without the cause.
	Twin    string
	Seconds float64
}

// Recordings lists the recordings in a folder.
func Recordings(t testing.TB, root string) (all []Recording) {
	t.Helper()
	for _, row := range Table(t, filepath.Join(root, "LABELS.tsv")) {
		all = append(all, Recording{
			Name:    row["case"],
			JobID:   row["job"],
			Folder:  filepath.Join(root, row["case"]),
			First:   strings.Split(row["first"], "|"),
			Never:   strings.Fields(row["never"]),
			Twin:    row["twin"],
			Seconds: Must(strconv.ParseFloat(row["seconds"], 64)),
		})
	}
	return all
}

// Own returns one of the project's own recordings.
func Own(t testing.TB, name string) Recording {
	t.Helper()
	return recordingIn(t, Path("testdata", "recordings"), name)
}

func recordingIn(t testing.TB, root, name string) Recording {
	t.Helper()
	for _, r := range Recordings(t, root) {
		if r.Name == name {
			return r
		}
	}
	t.Fatalf("no recording %s", name)
	return Recording{}
}

// HistoryFile is the path of the job's .jhist, or empty if it left none.
func (r Recording) HistoryFile() string {
	if found := Must(filepath.Glob(filepath.Join(r.Folder, "*.jhist"))); len(found) > 0 {
		return found[0]
	}
	return ""
}

// Replies is what the servers answered, by path. An error's status is under "status " and the path.
type Replies map[string]string

// Replies loads the job's recorded replies. The NodeManagers' web addresses are removed, so that no test contacts them.
func (r Recording) Replies() Replies {
	return ReadReplies(filepath.Join(filepath.Dir(r.Folder), "rest", r.Name+".json.gz"))
}

// ReadReplies loads replies from a gzipped JSON object.
func ReadReplies(path string) Replies {
	file := Must(os.Open(path))
	defer file.Close()

	var raw map[string]any
	if err := json.NewDecoder(Must(gzip.NewReader(file))).Decode(&raw); err != nil {
		panic(err)
	}

	replies := Replies{}
	for path, body := range raw {
		if code, ok := body.(float64); ok {
			body = strconv.Itoa(int(code))
		}
		replies[path] = strings.ReplaceAll(body.(string), `"nodeHTTPAddress"`, `"removed"`)
	}
	return replies
}

// Gunzip unpacks all of a bundle or another gzipped file.
func Gunzip(packed []byte) []byte {
	return Must(io.ReadAll(Must(gzip.NewReader(bytes.NewReader(packed)))))
}

// ServeHTTP answers as the recorded servers did, and with 404 for the rest.
func (replies Replies) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, ok := replies[request.URL.Path]
	if !ok {
		http.NotFound(w, request)
		return
	}
	if status, ok := replies["status "+request.URL.Path]; ok {
		w.WriteHeader(Must(strconv.Atoi(status)))
	}
	_, _ = w.Write([]byte(body))
}

// Serve starts a server for the length of the test, and returns its URL.
func Serve(t testing.TB, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}
