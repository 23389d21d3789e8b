package backfill

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"diag/analyzer"
	"diag/internal/human"
	"diag/internal/report"
	"diag/internal/store"
	"diag/job"
)

const (
	worstShown = 10
	maxName    = 100
)

// Tally sums up what the jobs cost. Its zero value is empty.
type Tally struct {
	mu                    sync.Mutex
	seen                  map[string]bool
	total                 report.Backfill
	causes, users, series costs
}

type costs map[string]*cost

type cost struct {
	report.Cost
	worstMS int64
}

func (t *Tally) has(id string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.seen[id]
}

// claim succeeds once for a job, since archives hold some twice.
func (t *Tally) claim(id string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.seen == nil {
		t.seen, t.causes, t.users, t.series = map[string]bool{}, costs{}, costs{}, costs{}
	}
	first := !t.seen[id]
	t.seen[id] = true
	return first
}

func (t *Tally) skip() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.total.Skipped++
}

// add counts a claimed job.
func (t *Tally) add(d *analyzer.Diagnosis, series string, earlier bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	j := d.Job
	t.total.Jobs++
	if earlier {
		t.total.Earlier++
	}
	if j.State != job.Succeeded {
		t.total.Unsuccessful++
	}
	if j.SubmitMS != nil && j.FinishMS != nil {
		t.total.ElapsedMS += max(*j.FinishMS-*j.SubmitMS, 0)
	}

	byRule := map[string]report.Cost{}
	var whole report.Cost
	for _, f := range d.Findings {
		if f.Confidence == analyzer.Possible {
			continue
		}
		found := report.Cost{LostMS: store.LostMS(f)}
		if f.WastedGBHours != nil {
			found.WastedGBHours = *f.WastedGBHours
		}
		byRule[f.Rule] = plus(byRule[f.Rule], found)
		whole = plus(whole, found)
	}

	for rule, c := range byRule {
		t.causes.add(rule, rule, j.ID, c)
	}
	t.total.LostMS += whole.LostMS
	if whole.LostMS > 0 {
		t.users.add(j.User, j.User, j.ID, whole)
		t.series.add(cmp.Or(series, j.ID), j.Name, j.ID, whole)
	}
}

// plus adds the time lost and the waste of more to a sum.
func plus(sum, more report.Cost) report.Cost {
	sum.LostMS += more.LostMS
	sum.WastedGBHours += more.WastedGBHours
	return sum
}

func (all costs) add(key, name, id string, more report.Cost) {
	if all[key] == nil {
		all[key] = &cost{worstMS: -1}
	}
	c := all[key]
	c.Cost = plus(c.Cost, more)
	c.Jobs++
	if more.LostMS > c.worstMS || more.LostMS == c.worstMS && id > c.Worst {
		c.Name, c.Worst, c.worstMS = human.Clip(name, maxName), id, more.LostMS
	}
}

func (all costs) ranked(limit int) []report.Cost {
	ranked := []report.Cost{}
	for c := range maps.Values(all) {
		ranked = append(ranked, c.Cost)
	}
	slices.SortFunc(ranked, func(a, b report.Cost) int {
		return cmp.Or(
			cmp.Compare(b.LostMS, a.LostMS),
			cmp.Compare(b.Jobs, a.Jobs),
			cmp.Compare(a.Name, b.Name),
			cmp.Compare(a.Worst, b.Worst),
		)
	})
	return ranked[:min(len(ranked), limit)]
}

// Summary is the tally so far.
func (t *Tally) Summary() report.Backfill {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.total
	s.Schema = schema
	s.Causes = t.causes.ranked(len(t.causes))
	s.Users = t.users.ranked(worstShown)
	s.Series = t.series.ranked(worstShown)
	return s
}
