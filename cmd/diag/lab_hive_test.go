//go:build lab

package main

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"diag/analyzer"
	"diag/internal/report"
	"diag/internal/testkit"
)

func onOldHive() bool { return os.Getenv("LAB_STACK") != "3" }

// explained runs a diag command with --explain, through the lab's hive or beeline.
func explained(t *testing.T, client string, args ...string) analyzer.Diagnosis {
	program := filepath.Join(t.TempDir(), client)
	script := "#!/bin/sh\nexec '" + testkit.Path("lab", "lab") + "' " + client + ` "$@"`
	if err := os.WriteFile(program, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	args = append(args, "--explain", "--hive-client", program)
	if client == "beeline" && !slices.Contains(args, "--hive-url") {
		args = append(args, "--hive-url", "jdbc:hive2://")
	}
	d := decoded[analyzer.Diagnosis](t, args...)
	if !slices.ContainsFunc(d.Sources, func(s analyzer.Source) bool { return s.Name == "plan" && s.Status == "ok" }) {
		t.Fatalf("no sound plan: %+v", d.Sources)
	}
	return d
}

func pasteable(f analyzer.Finding) []string {
	fix, _, _ := strings.Cut(f.Fix, "\n\n")
	return strings.Split(fix, "\n")[1:]
}

func joinedRows(t *testing.T) []string {
	return slices.Sorted(strings.Lines(lab(t, "hadoop", "fs", "-cat", "/out/joined/*") + "\n"))
}

func TestLabSlowJoin(t *testing.T) {
	id, first := plant(t, "double-key")
	slow := explained(t, "hive", "job", id)
	wantFirst(t, slow, first)
	if !onOldHive() {
		return
	}
	for _, rule := range []string{"map-skew", "non-splittable-input", "slow-host"} {
		if !slices.ContainsFunc(slow.RuledOut, func(r analyzer.RuledOut) bool { return r.Rule == rule }) {
			t.Errorf("%s is not ruled out", rule)
		}
	}
	before, sql := joinedRows(t), slow.Query.SQL
	for _, condition := range pasteable(slow.Findings[0]) {
		column := regexp.MustCompile(`CAST\((\S+)`).FindStringSubmatch(condition)[1]
		sql = strings.Replace(sql, column+" = t1.exv", condition, 1)
	}
	lab(t, "hive", "-S", "-e", "SET mapreduce.input.fileinputformat.split.maxsize=550000; "+sql)
	if !slices.Equal(before, joinedRows(t)) {
		t.Error("the fix changed the rows")
	}
	fixed := decoded[report.JobList](t, "jobs").Jobs[0]
	saved, predicted := *slow.Job.FinishMS-*slow.Job.SubmitMS-*fixed.ElapsedMS, *slow.Findings[0].SavingAloneMS
	t.Logf("predicted %d ms, saved %d ms", predicted, saved)
	if !(math.Abs(math.Log2(float64(predicted)/float64(saved))) <= 1) {
		t.Error("the prediction is off by more than a factor of two")
	}
}

func TestLabWrongJoin(t *testing.T) {
	id, first := plant(t, "wrong-join")
	d := explained(t, "beeline", "query", decoded[analyzer.Diagnosis](t, "job", id).Query.ID, "--time-zone", "UTC")
	wantFirst(t, d, first)
	if len(d.Timeline) != 2 {
		t.Errorf("the query has two jobs, not %+v", d.Timeline)
	}
	if onOldHive() {
		if rows := lab(t, "hive", "-S", "-e", pasteable(d.Findings[0])[0]+d.Query.SQL); rows != "a\t1" {
			t.Errorf("with the fix the query returns %q", rows)
		}
	}
}
