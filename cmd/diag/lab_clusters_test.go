//go:build lab

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"diag/analyzer"
	"diag/internal/diagnose"
	"diag/internal/testkit"
	"diag/job"
)

// These tests need stack 3 with the modes "ifile labels acls", or with "absolute".

// sleeper submits a job as that user, whose one map sleeps, and kills it when the test ends.
func sleeper(t *testing.T, user string, settings ...string) string {
	conf := lab(t, "conf")
	t.Setenv("HADOOP_CONF_DIR", conf)
	t.Setenv("HADOOP_USER_NAME", "etl")
	input := filepath.Join(t.TempDir(), "rows")
	if err := os.WriteFile(input, []byte(strings.Repeat("u00001\tpage\t8601f95235b5\n", 10_000)), 0o600); err != nil {
		t.Fatal(err)
	}
	lab(t, "hadoop", "fs", "-put", "-f", input, "/data/sleeper")

	t.Setenv("HADOOP_USER_NAME", user)
	id := lab(t, slices.Concat(
		[]string{"hadoop", "jar", filepath.Join(conf, "..", "..", "workload.jar")},
		[]string{"-Dw.fault=stall", "-Dw.fault.all=true", "-Dw.stall.seconds=600", "-Dmapreduce.job.reduces=0"},
		settings, []string{"/data/sleeper", fmt.Sprint("/out/", time.Now().UnixNano())})...)
	t.Cleanup(func() {
		kill := exec.Command(testkit.Path("lab", "lab"), "yarn", "application", "-kill", job.ApplicationID(id))
		kill.Env = append(os.Environ(), "HADOOP_USER_NAME=hdfs")
		if out, err := kill.CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, out)
		}
	})
	return id
}

// awaitFinding returns the text of the first finding, once the job has waited long enough to have one.
func awaitFinding(t *testing.T, id string) string {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(2 * time.Second) {
		if found := decoded[analyzer.Diagnosis](t, "job", id, "--hadoop-user", "etl").Findings; len(found) > 0 {
			return fmt.Sprintln(found[0].Confidence, found[0].Summary, found[0].Evidence, found[0].Fix)
		}
	}
	t.Fatalf("%s has no finding", id)
	return ""
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	t.Log(text)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in that", part)
		}
	}
}

func TestLabIFileLogsAreRead(t *testing.T) {
	needModes(t, "ifile")
	id, first := plant(t, "gzip")
	wantFirst(t, decoded[analyzer.Diagnosis](t, "job", id), first)

	logs := filepath.Join(t.TempDir(), "logs.txt")
	id, _ = plant(t, "heap")
	if err := os.WriteFile(logs, []byte(lab(t, "yarn", "logs", "-applicationId", job.ApplicationID(id))),
		0o600); err != nil {
		t.Fatal(err)
	}
	for _, target := range []string{id, logs} {
		f := decoded[analyzer.Diagnosis](t, "job", target).Findings[0]
		wantParts(t, fmt.Sprint(f.Evidence), "The input was")
	}
}

func TestLabTheShuffleLogIsRead(t *testing.T) {
	needModes(t, "ifile")
	id, _ := plant(t, "fetch-failure")
	bundle := filepath.Join(t.TempDir(), "job.diag")
	decoded[analyzer.Diagnosis](t, "job", id, "--save", bundle)

	for _, log := range testkit.Must(diagnose.Load(bundle, time.UTC))[0].Logs {
		if len(log.FailedServers)+len(log.UnfetchedMaps) > 0 {
			return
		}
	}
	t.Error("no log names a fetch that failed")
}

func TestLabAnotherUsersJobHoldsAPartition(t *testing.T) {
	needModes(t, "labels", "acls")
	running := sleeper(t, "hdfs")
	waiting := sleeper(t, "etl")
	wantParts(t, awaitFinding(t, waiting),
		"confirmed", "AM resource limit", "ACLs hide", "accessible-node-labels.CORE.maximum-am-resource-percent")

	// Its map borrows a node of the label, for which it did not ask.
	if d := decoded[analyzer.Diagnosis](t, "job", running, "--hadoop-user", "hdfs"); len(d.Findings) > 0 &&
		d.Findings[0].Rule == "container-wait" {
		t.Errorf("got %+v", d.Findings[0])
	}
}

func TestLabAnApplicationMasterBorrowsNoNode(t *testing.T) {
	needModes(t, "labels")
	id := sleeper(t, "etl", "-Dmapreduce.job.am.node-label-expression=")
	wantParts(t, awaitFinding(t, id), "every healthy node has a label")
}

func TestLabQueuesOfAbsoluteResources(t *testing.T) {
	needModes(t, "absolute")
	sleeper(t, "etl", "-Dmapreduce.job.queuename=small")
	time.Sleep(10 * time.Second) // for its map to fill the queue
	full := sleeper(t, "etl", "-Dmapreduce.job.queuename=small")
	wantParts(t, awaitFinding(t, full), "root.small.maximum-capacity=[memory=2048,")

	sleeper(t, "etl", "-Dmapreduce.job.queuename=serial")
	wantParts(t, awaitFinding(t, sleeper(t, "etl", "-Dmapreduce.job.queuename=serial")), "max-parallel-apps")
}
