package analyzer_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"diag/analyzer"
	"diag/job"
)

func firstEstablished(d analyzer.Diagnosis) analyzer.Finding {
	for _, f := range d.Findings {
		if f.Confidence != analyzer.Possible && f.Kind != analyzer.Waste {
			return f
		}
	}
	return analyzer.Finding{Rule: "none"}
}

func TestAVerdictSurvivesScaleNamesOrderAndNoise(t *testing.T) {
	plants := map[string]task{
		"none": {}, "slow-host": {}, "map-skew": {input: 12}, "non-splittable-input": {input: 15, file: ".gz"},
		"costly-records": {cost: 12}, "task-stall": {stallMS: 700_000},
	}
	noise := rapid.Float64Range(0.9, 1.1)
	rapid.Check(t, func(t *rapid.T) {
		rule := rapid.SampledFrom(slices.Sorted(maps.Keys(plants))).Draw(t, "rule")
		c, scale := cluster{hosts: rapid.IntRange(5, 15).Draw(t, "hosts")}, rapid.SampledFrom([]float64{1, 10, 100, 1000}).Draw(t, "scale")
		slowHost := rapid.IntRange(0, c.hosts-1).Draw(t, "slow host")
		if rule == "slow-host" {
			c.slow = map[int]float64{slowHost: 8}
		}
		all := rapid.Permutation(tasks(c.hosts*rapid.IntRange(1, 3).Draw(t, "waves"), map[int]task{0: plants[rule]})).Draw(t, "order")
		for i := range all {
			spec := &all[i]
			spec.input, spec.cost = scale*one(spec.input)*noise.Draw(t, "input"), one(spec.cost)*noise.Draw(t, "cost")
			spec.slowdown, spec.stallMS = 0.1+noise.Draw(t, "slowdown"), int64(scale)*spec.stallMS
		}
		j, names := c.run(all), map[string]string{}
		for n, place := range rapid.Permutation([]rune("abcdefghijklmno")).Draw(t, "names") {
			names[fmt.Sprint("host", n)] = fmt.Sprintf("%c.rack%d.example", place, n%3)
		}
		for a := range j.Attempts {
			a.Host = names[a.Host]
		}
		j.Stages[0].Tasks = rapid.Permutation(j.Stages[0].Tasks).Draw(t, "listing")
		d := analyzer.Analyze(j)
		first := firstEstablished(d)
		if first.Rule != rule || rule == "slow-host" && !slices.Equal(first.Subject.Hosts, []string{names[fmt.Sprint("host", slowHost)]}) {
			t.Fatalf("got %q, about %v", findings(d), first.Subject.Hosts)
		}
	})
}

// fleet is 2,000 hosts of three generations, the oldest of which needs 2.2 times the CPU time of the newest.
type fleet struct {
	*rand.Rand
	hardware []float64
}

func newFleet() fleet {
	f := fleet{Rand: rand.New(rand.NewPCG(1, 2))}
	for range 2000 {
		f.hardware = append(f.hardware, []float64{1, 1, 1, 1.4, 1.4, 2.2}[f.IntN(6)])
	}
	return f
}

func (f fleet) noise(spread float64) float64 { return math.Exp(spread * f.NormFloat64()) }

// run gives a job some of the hosts, each as busy with other jobs as chance has it.
func (f fleet) run(all []task) *job.Job {
	c := cluster{hosts: min(len(all)/(1+f.IntN(4))+3, len(f.hardware)), hardware: map[int]float64{}, slow: map[int]float64{}, noLogs: f.IntN(2) == 0}
	for host, of := range f.Perm(len(f.hardware))[:c.hosts] {
		c.hardware[host], c.slow[host] = f.hardware[of], max(f.noise(0.12), 1)
	}
	for i := range all {
		all[i].input, all[i].cost, all[i].slowdown = one(all[i].input)*f.noise(0.15), f.noise(0.1), max(f.noise(0.1), 1)
	}
	return c.run(all)
}

func TestMixedHardwareConvictsNoHost(t *testing.T) {
	const jobs = 1000
	f, first, convicting := newFleet(), map[string]int{}, 0
	for range jobs {
		d := analyzer.Analyze(f.run(make([]task, int(5*math.Pow(200, f.Float64())))))
		if first[firstEstablished(d).Rule]++; slices.ContainsFunc(d.Findings, func(f analyzer.Finding) bool { return f.Confidence != analyzer.Possible && len(f.Subject.Hosts) > 0 }) {
			convicting++
		}
	}
	if t.Logf("%d convict a host; the first causes are %v", convicting, first); convicting > jobs/200 {
		t.Errorf("%d of %d healthy jobs convict a host", convicting, jobs)
	}
}

func TestOneStragglerAmongTenThousand(t *testing.T) {
	f := newFleet()
	for rule, odd := range map[string]task{"map-skew": {input: 25}, "task-stall": {stallMS: 1_500_000}} {
		first := firstEstablished(analyzer.Analyze(f.run(tasks(10_000, map[int]task{4711: odd}))))
		if first.Rule != rule || first.Subject.Tasks[0] != "task_1_0001_m_004711" {
			t.Errorf("want %s of that task, got %s of %v", rule, first.Rule, first.Subject.Tasks)
		}
	}
}
