package testkit

import (
	"testing"
	"time"
)

// Eventually fails the test unless the condition comes to hold. Its limit only ends a test that hangs.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	Within(t, time.Minute, what, holds)
}

// Within is Eventually for what takes longer, and is asked about less often.
func Within(t testing.TB, limit time.Duration, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(limit); !holds(); time.Sleep(limit / 2000) {
		if time.Now().After(end) {
			t.Fatalf("never happened: %s", what)
		}
	}
}
