package analyzer_test

import (
	"math"
	"slices"
	"testing"

	"diag/analyzer"
	"diag/job"
)

// sample drops the counters that the analyzer does not ask for, and returns how many are left.
func sample(j *job.Job) int {
	measures := map[string]job.Measures{}
	for a := range j.Attempts {
		measures[a.ID], a.Measures, a.Unread = a.Measures, job.Measures{}, true
	}
	wanted := analyzer.Wanted(j).Counters
	for a := range j.Attempts {
		if slices.Contains(wanted, a.ID) {
			a.Measures, a.Unread = measures[a.ID], false
		}
	}
	return len(wanted)
}

func TestSampledCountersGiveTheSameDiagnosis(t *testing.T) {
	every := func(step int, odd task) map[int]task {
		all := map[int]task{}
		for i := 7; i < 10_000; i += step {
			all[i] = odd
		}
		return all
	}
	f := newFleet()
	for name, odd := range map[string]map[int]task{
		"healthy":       nil,
		"one large map": {4711: {input: 25}},
		"one stall":     {4711: {stallMS: 1_500_000}},
		"many large":    every(20, task{input: 12}),
		"many tiny":     every(3, task{input: 0.01}),
	} {
		t.Run(name, func(t *testing.T) {
			j := f.run(tasks(10_000, odd))
			whole := analyzer.Analyze(j)
			wholeRun := analyzer.RecordOf(j, whole).Run
			read := sample(j)
			t.Logf("%d counters are read", read)
			sampled := analyzer.Analyze(j)
			wantFindings(t, sampled, findings(whole)...)
			for i, found := range sampled.Findings {
				if want := whole.Findings[i]; found.Subject.Tasks[0] != want.Subject.Tasks[0] || !near(*found.SavingMS, *want.SavingMS) {
					t.Errorf("sampled, it finds %+v, and otherwise %+v", found, want)
				}
			}
			if run := analyzer.RecordOf(j, sampled).Run; !near(run.InputRows, wholeRun.InputRows) || read > 4000 {
				t.Errorf("%d counters give %d rows, of %d", read, run.InputRows, wholeRun.InputRows)
			}
		})
	}
}

func near(got, want int64) bool { return math.Abs(float64(got-want)) <= 0.05*float64(want) }

func TestASmallStageIsReadWhole(t *testing.T) {
	if read := sample(cluster{hosts: 20}.run(tasks(499, nil))); read != 499 {
		t.Errorf("%d counters are wanted", read)
	}
}

func TestAnUnreadStragglerIsBlamedOnNothing(t *testing.T) {
	j := cluster{hosts: 20}.run(tasks(100, map[int]task{7: {input: 25}}))
	large := &j.Stages[0].Tasks[7].Attempts[0]
	large.Measures, large.Unread = job.Measures{}, true
	if d := analyzer.Analyze(j); firstEstablished(d).Rule != "none" || d.Verdict == analyzer.Healthy {
		t.Errorf("the verdict is %s, with %q", d.Verdict, findings(d))
	}
}
