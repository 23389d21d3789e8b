package main

import (
	"runtime"
	"strings"
	"testing"
)

func TestVersion(t *testing.T) {
	if got := output(t, "version"); !strings.HasPrefix(got, "diag dev (go") {
		t.Errorf("diag version prints %q", got)
	}
	if got := decoded[map[string]string](t, "version"); got["version"] != "dev" || got["go"] != runtime.Version() {
		t.Errorf("as JSON it is %v", got)
	}
}
