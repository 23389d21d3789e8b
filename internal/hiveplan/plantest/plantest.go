// Package plantest gives tests their plans: small ones put together in code,
// and recorded ones from the folder "shared" beside the repository.
package plantest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"diag/internal/hiveplan"
)

// Shared returns a path within the shared folder, or skips the test without it.
func Shared(tb testing.TB, elements ...string) string {
	tb.Helper()
	root, err := os.Getwd()
	if err != nil {
		tb.Fatal(err)
	}
	for !Exists(filepath.Join(root, "go.mod")) && root != filepath.Dir(root) {
		root = filepath.Dir(root)
	}
	path := filepath.Join(append([]string{root, "..", "shared"}, elements...)...)
	if !Exists(path) {
		tb.Skipf("skipped: %s is absent", path)
	}
	return path
}

// Exists tells whether there is a file or folder at path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Read returns a file's text.
func Read(tb testing.TB, elements ...string) string {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join(elements...))
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

// Rows returns the rows of a tab-separated file, keyed by its first line.
func Rows(tb testing.TB, elements ...string) []map[string]string {
	tb.Helper()
	lines := strings.Split(strings.TrimRight(Read(tb, elements...), "\n"), "\n")
	header := strings.Split(lines[0], "\t")
	var rows []map[string]string
	for _, line := range lines[1:] {
		row := map[string]string{}
		for i, cell := range strings.Split(line, "\t") {
			row[header[i]] = cell
		}
		rows = append(rows, row)
	}
	return rows
}

// Parse returns the plan in text, which must have one.
func Parse(tb testing.TB, text string) *hiveplan.Plan {
	tb.Helper()
	plan, err := hiveplan.Parse(text)
	if err != nil {
		tb.Fatal(err)
	}
	return plan
}
