// Package plantest gives tests their plans: small ones put together in code,
// and recorded ones from the folder "shared" beside the repository.
package plantest

import (
	"os"
	"path/filepath"
	"testing"

	"diag/internal/hiveplan"
)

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

// Parse returns the plan in text, which must have one.
func Parse(tb testing.TB, text string) *hiveplan.Plan {
	tb.Helper()
	plan, err := hiveplan.Parse(text)
	if err != nil {
		tb.Fatal(err)
	}
	return plan
}
