package testkit

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// Get returns a status and a body.
func Get(t testing.TB, url string) (int, string) {
	t.Helper()
	reply, err := http.DefaultClient.Do(Must(http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)))
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	return reply.StatusCode, string(Must(io.ReadAll(reply.Body)))
}

// GetJSON insists on success.
func GetJSON[T any](t testing.TB, url string) (value T) {
	t.Helper()
	if status, body := Get(t, url); status != http.StatusOK || json.Unmarshal([]byte(body), &value) != nil {
		t.Fatalf("%s answered %d: %s", url, status, body)
	}
	return value
}

// Metric sums the samples at base/metrics that have the name and hold each of the labels, such as `rule="map-skew"`.
func Metric(t testing.TB, base, name string, labels ...string) (sum float64) {
	t.Helper()
	_, body := Get(t, base+"/metrics")
	for line := range strings.Lines(body) {
		matches := strings.HasPrefix(line, name+"{") || strings.HasPrefix(line, name+" ")
		for _, label := range labels {
			matches = matches && strings.Contains(line, label)
		}
		if matches {
			sum += Must(strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64))
		}
	}
	return sum
}

// Log gathers what an agent writes.
type Log struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

var listening = regexp.MustCompile(`address\W+(127\.0\.0\.1:\d+)`)

// Address waits for the agent to say where it listens.
func (l *Log) Address(t testing.TB) string {
	t.Helper()
	Eventually(t, "the agent listens", func() bool {
		if text := l.String(); strings.Contains(text, "diag: ") {
			t.Fatal(text)
		}
		return listening.MatchString(l.String())
	})
	return listening.FindStringSubmatch(l.String())[1]
}
