package job_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"diag/internal/testkit"
	"diag/job"
)

// everything is a job with every field set that the first release saved.
func everything() *job.Job {
	var measures job.Measures
	for which := job.InputRows; which <= job.HeapBytes; which++ {
		measures.Set(which, int64(which))
	}
	place, rows := job.Place{
		Host:      "dn1",
		Port:      8041,
		Container: "container_1",
	}, []job.OperatorRows{
		{Name: "FS[2]", Rows: 11},
	}
	return &job.Job{
		ID:          "job_1_0001",
		Name:        "daily",
		User:        "etl",
		Queue:       "dw",
		Engine:      job.MapReduce,
		State:       job.Failed,
		Diagnostics: "Task failed",
		SubmitMS:    1,
		AdmitMS:     2,
		LaunchMS:    3,
		FinishMS:    4,
		Uber:        true,
		ClusterMB:   5,
		Masters:     []job.Master{{Place: place, StartMS: 6}},
		Stages: []job.Stage{{Name: job.ReduceStage, Parents: []string{job.MapStage}, Planned: 7, Tasks: []job.Task{{
			ID: "task_1", State: job.Killed, Attempts: []job.Attempt{
				{
					ID:           "attempt_1",
					Place:        place,
					State:        job.Succeeded,
					Diagnostics:  "why",
					StartMS:      8,
					FinishMS:     9,
					FetchedMS:    10,
					Locality:     "NODE_LOCAL",
					Measures:     measures,
					SliceMS:      []int64{12},
					OperatorRows: rows,
				},
			},
		}}}},
		Conf: map[string]string{"key": "value"},
		Query: &job.Query{
			ID: "query", SQL: "SELECT 1", Database: "db", Stage: "Stage-1", Version: "1.2.1", Plan: "STAGE PLANS:",
			Local: job.LocalTask{MS: 13, Rows: 14, HeapBytes: 15, OutOfMemory: true},
		},
		Logs: map[string]job.Log{"container_1": {
			FirstMS:     16,
			WorkMS:      17,
			DoneMS:      18,
			Inputs:      []job.Input{{Path: "/a", Offset: 19, Length: 20}},
			InputFormat: "Text",
			Trace:       "at A.b",
			Operators: []job.Operator{
				{Name: "FS[2]", Parent: "TS[0]"},
			},
			ReadyMS:      21,
			HiveVersion:  "1.2.0",
			OperatorRows: rows,
			HashTableMS:  22,
			HotKey:       "[null]",
			HotKeyRows:   23,
			Stacks:       []job.Stack{{Operators: "TS FS", Function: "F", InHashTable: true, Samples: 24}},
		}},
		Hosts: map[string]job.Host{"dn1": {
			Source:    "sar",
			Cores:     25,
			HugePages: "enabled=never",
			Series: []job.Series{
				{
					Metric: job.DiskBusy,
					Device: "sda",
					Points: []job.Point{{FromMS: 1_700_000_000_026, ToMS: 1_700_000_000_027, Value: 0.28}},
				},
			},
			Users: []job.Usage{
				{
					FromMS:      29,
					ToMS:        30,
					Name:        "java",
					User:        "yarn",
					Container:   "container_2",
					Cores:       3.1,
					DiskBytes:   32,
					MemoryBytes: 33,
				},
			},
		}},
		Nodes:   map[string]job.Node{"dn1": {State: "LOST", Health: "disks", Blacklisted: true}},
		Sources: []job.Source{{Name: job.SourceLogs, Status: job.SourcePartial, Detail: "some"}},
	}
}

func packed(text string) io.Reader {
	var data bytes.Buffer
	w := gzip.NewWriter(&data)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return &data
}

// The file is what the first release wrote. Never change it: add a file for a new version.
func TestVersion1OpensWhole(t *testing.T) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, testkit.Must(os.ReadFile("testdata/bundle-v1.json"))); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(everything(), testkit.Must(job.ReadBundle(packed(compact.String()))),
		cmp.AllowUnexported(job.Measures{})); diff != "" {
		t.Error(diff)
	}
}

// everythingInVersion2 adds every field that version 1 lacks.
func everythingInVersion2() *job.Job {
	j := everything()
	j.Excerpt = true
	j.Stages[0].Reads, j.Stages[0].Broadcasts = job.ReadsShuffle, []string{"Map 2"}
	j.Jobs = []*job.Job{{ID: "dag_1_0001_1", State: job.Succeeded}}
	j.Logs["container_2"] = job.Log{Stderr: "KeyError", Stdout: "Could not reserve enough space"}
	j.Console = &job.Console{
		Client:        job.ClientBeeline,
		Submission:    job.Started,
		Error:         "FAILED: Execution Error",
		CrossProducts: []string{"JOIN[6] is a cross product"},
		SubmittedMS:   34,
		LastMS:        35,
		Progress:      []job.Progress{{AtMS: 36, Map: 37, Reduce: 38, CPUMS: 39}},
	}
	return j
}

func written(t *testing.T, j *job.Job) string {
	t.Helper()
	var bundle, indented bytes.Buffer
	if err := job.WriteBundle(&bundle, j); err != nil {
		t.Fatal(err)
	}
	if err := json.Indent(&indented, testkit.Gunzip(bundle.Bytes()), "", " "); err != nil {
		t.Fatal(err)
	}
	return indented.String()
}

// Once version 2 is released, its file must never change either.
func TestVersion2IsWrittenAndOpensWhole(t *testing.T) {
	const path = "testdata/bundle-v2.json"
	testkit.Golden(t, path, written(t, everythingInVersion2()))

	var compact bytes.Buffer
	if err := json.Compact(&compact, testkit.Must(os.ReadFile(path))); err != nil {
		t.Fatal(err)
	}
	opened := testkit.Must(job.ReadBundle(packed(compact.String())))
	if diff := cmp.Diff(everythingInVersion2(), opened, cmp.AllowUnexported(job.Measures{})); diff != "" {
		t.Error(diff)
	}
}

func TestVersion2IsWrittenOnlyWhenNeeded(t *testing.T) {
	if !strings.Contains(written(t, everything()), `"version": 1,`) {
		t.Error("a job that version 1 can hold is not written as version 1")
	}
	for name, j := range map[string]*job.Job{
		"jobs":    {Jobs: []*job.Job{{}}},
		"reads":   {Stages: []job.Stage{{Reads: job.ReadsBroadcast}}},
		"excerpt": {Excerpt: true},
		"console": {Console: &job.Console{}},
		"stderr":  {Logs: map[string]job.Log{"container_1": {Stderr: "KeyError"}}},
		"stdout":  {Logs: map[string]job.Log{"container_1": {Stdout: "Error occurred"}}},
	} {
		if !strings.Contains(written(t, j), `"version": 2,`) {
			t.Errorf("a job with %s is not written as version 2", name)
		}
	}
}

// fill gives every field a value of its own.
func fill(v reflect.Value, next *int64) {
	switch *next++; v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), next)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), next)
	case reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(key, next)
		fill(value, next)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case reflect.Struct:
		if measures, ok := v.Addr().Interface().(*job.Measures); ok {
			for which := range job.MeasureCount {
				measures.Set(which, int64(which))
			}
			return
		}
		for about, field := range v.Fields() {
			if about.Name != "Jobs" { // they would nest without end
				fill(field, next)
			}
		}
	case reflect.String:
		v.SetString(fmt.Sprint("text", *next))
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(*next).Convert(v.Type()))
	}
}

func TestEveryFieldIsSaved(t *testing.T) {
	var j, part job.Job
	fill(reflect.ValueOf(&j).Elem(), new(int64))
	fill(reflect.ValueOf(&part).Elem(), new(int64(1000)))
	j.Jobs = []*job.Job{&part}
	var bundle bytes.Buffer
	if err := job.WriteBundle(&bundle, &j); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(&j, testkit.Must(job.ReadBundle(&bundle)), cmp.AllowUnexported(job.Measures{})); diff != "" {
		t.Error(diff)
	}
}

func TestBadBundlesSayWhy(t *testing.T) {
	whole := testkit.Must(io.ReadAll(packed(`{"format":"diag-bundle","version":1,"job":{"id":"job_1_0001"}}`)))
	for want, r := range map[string]io.Reader{
		"upgrade diag": packed(`{"format":"diag-bundle","version":3,"job":[]}`),
		"damaged":      packed(`{"format":"diag-bundle","version":1,"job":[]}`),
		"cut off":      bytes.NewReader(whole[:len(whole)-5]),
	} {
		if _, err := job.ReadBundle(r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want one with %q", err, want)
		}
	}
	if _, err := job.ReadBundle(packed(`{"some other":"JSON, of some length"}`)); !errors.Is(err, job.ErrNotBundle) {
		t.Errorf("the error is %v", err)
	}
}
