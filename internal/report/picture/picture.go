// Package picture works out where a job's attempts, samples and operators go in its pictures. It writes no markup.
//
// Sizes across are percentages and sizes down are pixels, so a picture fits any window without distorting its text.
package picture

import (
	"math"
	"strconv"

	"diag/analyzer"
	"diag/job"
)

// maxName is the most that is shown of a name that a user or a bundle chose.
const maxName = 80

// Set is the pictures of one job. One for which there is no evidence is nil.
type Set struct {
	Timeline  *Timeline
	Scatters  []Scatter
	Operators []OperatorTree
}

// Draw lays out the pictures of a job and its diagnosis.
func Draw(d analyzer.Diagnosis, j *job.Job) *Set {
	marks := marksOf(d)
	set := &Set{Operators: operatorTrees(d.Operators, marks)}
	if d.Job != nil && j != nil {
		set.Timeline, set.Scatters = timeline(j, d.Job.Time, marks), scatters(j, marks)
	}
	return set
}

// Percent is a place or a size as a part of its picture.
type Percent float64

func (p Percent) String() string {
	return strconv.FormatFloat(math.Round(float64(p)*100)/100, 'f', -1, 64) + "%"
}

// marks is what a diagnosis points at. The numbers are those of the first finding to name each.
type marks struct {
	hosts, tasks, operators map[string]int
	critical                map[string]bool
}

func marksOf(d analyzer.Diagnosis) marks {
	m := marks{map[string]int{}, map[string]int{}, map[string]int{}, map[string]bool{}}
	for i, f := range d.Findings {
		name := func(numbers map[string]int, names ...string) {
			for _, name := range names {
				if name != "" && numbers[name] == 0 {
					numbers[name] = i + 1
				}
			}
		}
		name(m.hosts, f.Subject.Hosts...)
		name(m.tasks, f.Subject.Tasks...)
		name(m.operators, f.Subject.Operator)
	}
	if d.Job != nil {
		for _, task := range d.Job.CriticalPath {
			m.critical[task] = true
		}
	}
	return m
}
