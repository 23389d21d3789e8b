package collectors_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"diag/collectors"
	"diag/internal/testkit"
	"diag/job"
)

const hiveConsole = `Logging initialized using configuration in jar:file:/lib/hive-common-1.1.0-cdh5.5.1.jar!/hive-log4j.properties
Starting to launch local task to process map join;	maximum memory = 954728448
Dump the side-table for tag: 1 with group count: 44482 into file: x
End of local task; Time Taken: 60,5 sec.
Starting Job = job_1484200000000_0007, Tracking URL = http://rm/proxy/application_1484200000000_0007/
Ended Job = job_1484200000000_0007
Starting Job = job_1484200000000_0009, Tracking URL = http://rm/proxy/application_1484200000000_0009/
`

func TestConsolesNameTheirJobs(t *testing.T) {
	prefixed := func(prefix string) string { return prefix + strings.ReplaceAll(hiveConsole, "\n", "\r\n"+prefix) }
	for name, text := range map[string]string{
		"hive":    hiveConsole,
		"beeline": prefixed("INFO  : "),
		"airflow": prefixed("[2026-01-02, 10:00:00 UTC] {hive.py:275} INFO - "),
		"pasted":  strings.ReplaceAll(hiveConsole, " ", "\u00a0"),
		"oozie":   "oozie.launcher.job.id=job_1484200000000_0006\n" + hiveConsole + "Hadoop Job IDs executed by Hive: job_1484200000000_0007,job_1484200000000_0009",
	} {
		jobs := testkit.Must(collectors.Read(strings.NewReader(text), name))
		want := job.Query{Version: "1.1.0-cdh5.5.1", Local: job.LocalTask{MS: 60_500, Rows: 44482, HeapBytes: 954728448}}
		if len(jobs) != 2 || *jobs[0].Query != want || jobs[1].ID != "job_1484200000000_0009" || jobs[1].Query.Local.MS != 0 || !collectors.Outline(jobs[1]) {
			t.Errorf("%s gives %d jobs, the first %+v", name, len(jobs), jobs[0].Query)
		}
	}
}

func TestALocalTaskThatRanOutOfMemory(t *testing.T) {
	const died = "Starting to launch local task to process map join;\tmaximum memory = 100\nExecution failed with exit status: 3\n"
	jobs := testkit.Must(collectors.Read(strings.NewReader(died), "console"))
	if len(jobs) != 1 || jobs[0].ID != "" || jobs[0].State != job.Failed {
		t.Errorf("got %+v", jobs[0])
	}
	// Hive went on with a shuffle join.
	jobs = testkit.Must(collectors.Read(strings.NewReader(died+"ATTEMPT: Execute BackupTask\nStarting Job = job_1484200000000_0007"), "console"))
	if len(jobs) != 1 || jobs[0].ID == "" {
		t.Errorf("got %+v", jobs[0])
	}
}

func TestConsolesWithNoJobSayWhy(t *testing.T) {
	for text, want := range map[string]string{
		"FAILED: SemanticException Table not found": "Hive said: SemanticException",
		"Ended Job = job_local123_0001":             "local mode",
		"STAGE PLANS:\n  Stage: Stage-0\n":          "diag plan",
	} {
		_, err := collectors.Read(strings.NewReader(text), "console")
		wantError(t, err, want)
	}
}

func TestAFailureOutsideTheJobsIsPassedOn(t *testing.T) {
	jobs := testkit.Must(collectors.Read(strings.NewReader(hiveConsole+"FAILED: ParseException line 1"), "console"))
	wantSource(t, jobs[1].Sources, job.SourceConsole, job.SourcePartial, "ParseException")
}

func FuzzConsole(f *testing.F) {
	f.Add(hiveConsole)
	f.Fuzz(func(t *testing.T, text string) {
		jobs, err := collectors.Read(strings.NewReader(text), "console")
		if (err == nil) != (len(jobs) > 0) {
			t.Errorf("%d jobs and the error %v", len(jobs), err)
		}
	})
}

func TestAQuerysJobsAreFoundAmongOthers(t *testing.T) {
	const id = "hive_20260102100000_0b5c3f0e-8f0d-4c1b-9f37-2d6f4e1a7c55"
	zone := time.FixedZone("east", 8*3600)
	replies, list := testkit.Replies{}, []string{}
	for i, query := range []string{"earlier", "beside", id, "beside", id, "denied", id} {
		submit := time.Date(2026, 1, 2, 9, 58+2*i, 0, 0, zone).UnixMilli()
		summary := fmt.Sprintf(`{"id":"job_1_000%d","user":"etl","name":"daily (Stage-%[1]d)","submitTime":%d,"finishTime":%d}`, i, submit, submit+1000)
		path := fmt.Sprint(jobsPath, "job_1_000", i)
		replies[path], list = `{"job":`+summary+`}`, append(list, summary)
		replies[path+"/conf"] = `{"conf":{"property":[{"name":"hive.query.id","value":"` + query + `"}]}}`
	}
	replies["status "+jobsPath+"job_1_0005/conf"] = "403"
	replies[strings.TrimSuffix(jobsPath, "/")] = `{"jobs":{"job":[` + strings.Join(list, ",") + `]}}`
	client := clientOf(t, replies)
	for _, given := range []string{id, "application_1_0004"} {
		if ids, err := client.QueryJobs(t.Context(), given, zone); strings.Join(ids, " ") != "job_1_0002 job_1_0004 job_1_0006" {
			t.Errorf("%s gives %v, %v", given, ids, err)
		}
	}
	_, err := client.QueryJobs(t.Context(), strings.Replace(id, "0b5c", "ffff", 1), zone)
	wantError(t, err, "none of the 7 jobs", "any of its job ids")
}
