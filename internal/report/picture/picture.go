// Package picture works out where a job's attempts, samples and operators go in its pictures. It writes no markup.
//
// Horizontal sizes are percentages and vertical ones are pixels, so a picture fits any window without distorting
// its text.
package picture

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"diag/analyzer"
	"diag/internal/human"
	"diag/job"
)

// maxName is the most characters shown of a name that a user or a bundle chose.
const maxName = 80

// Set is the pictures of one job. A picture for which there is no evidence is nil.
type Set struct {
	// Of names the one of an application's several jobs that is drawn.
	Of       string
	Steps    *Steps
	DAG      *DAG
	Timeline *Timeline
	Scatters []Scatter
	// ScattersLeftOut counts the stages of a large DAG that could have had a scatter plot too.
	ScattersLeftOut int
	Operators       []OperatorTree
}

// Draw lays out the pictures of a job and its diagnosis. The job may be nil.
func Draw(d analyzer.Diagnosis, j *job.Job) *Set {
	marks := marksOf(d, "")
	set := &Set{Steps: stepsOf(d.Timeline)}
	var phases analyzer.Phases
	if d.Job != nil {
		phases = d.Job.Time
	}
	if part := partToDraw(d, j); part != nil {
		if len(j.Jobs) > 1 {
			set.Of = human.Clip(part.ID, maxName)
		}
		j, marks, phases = part, marksOf(d, part.ID), analyzer.Phases{}
	}

	set.Operators = operatorTrees(d.Operators, j, marks)
	if d.Job != nil && j != nil {
		set.DAG = dagOf(j, marks)
		set.Timeline = timeline(j, phases, marks)
		set.Scatters, set.ScattersLeftOut = scatters(j, marks)
	}
	return set
}

// partToDraw is the job in an application that the first finding is about, or else its longest. It may be nil.
func partToDraw(d analyzer.Diagnosis, app *job.Job) *job.Job {
	if app == nil || app.Stages != nil || len(app.Jobs) == 0 {
		return nil
	}

	for _, f := range d.Findings {
		if i := slices.IndexFunc(app.Jobs, func(j *job.Job) bool { return j.ID == f.Subject.Job }); i >= 0 {
			return app.Jobs[i]
		}
	}
	return slices.MaxFunc(app.Jobs, func(a, b *job.Job) int {
		return cmp.Compare(a.FinishMS-a.SubmitMS, b.FinishMS-b.SubmitMS)
	})
}

// Class is the CSS class that colours a mark. It is never a stage's name, which could be anything.
type Class string

// A successful attempt has its stage's class, and any other attempt that of its outcome.
const (
	RootStage  Class = "root-stage"  // a stage without parents, such as the maps
	ChildStage Class = "child-stage" // a stage that reads the output of others, such as the reducers
	Failed     Class = "failed"
	FailedJob  Class = "failed-job"
	Killed     Class = "killed"
	Unfinished Class = "unfinished"
)

// stageClass takes nil for a stage of which nothing is known.
func stageClass(stage *job.Stage) Class {
	if stage != nil && len(stage.Parents) > 0 {
		return ChildStage
	}
	return RootStage
}

// Percent is a position or a size, as a share of its picture.
type Percent float64

func (p Percent) String() string {
	return strconv.FormatFloat(math.Round(float64(p)*100)/100, 'f', -1, 64) + "%"
}

// marks is what a diagnosis points at.
type marks struct {
	hosts, stages, tasks, operators findingNumbers
	// critical has the ids of the tasks on the critical path.
	critical map[string]bool
	// saturated has the resources that were, by host.
	saturated map[string][]analyzer.Resource
}

// findingNumbers has, for each name, the number of the first finding that is about it.
type findingNumbers map[string]int

func (f findingNumbers) add(number int, names ...string) {
	for _, name := range names {
		if name != "" && f[name] == 0 {
			f[name] = number
		}
	}
}

// marksOf takes the findings about one of an application's jobs or, with no id, all.
func marksOf(d analyzer.Diagnosis, id string) marks {
	m := marks{
		hosts:     findingNumbers{},
		stages:    findingNumbers{},
		tasks:     findingNumbers{},
		operators: findingNumbers{},
		critical:  map[string]bool{},
	}
	for i, f := range d.Findings {
		if id != "" && f.Subject.Job != id {
			continue
		}
		m.stages.add(i+1, f.Subject.Stage)
		m.hosts.add(i+1, f.Subject.Hosts...)
		m.tasks.add(i+1, f.Subject.Tasks...)
		m.operators.add(i+1, f.Subject.Operator)
	}
	m.saturated = map[string][]analyzer.Resource{}
	for _, h := range d.Hosts {
		m.saturated[h.Name] = h.Strains
	}
	if d.Job != nil {
		for _, task := range d.Job.CriticalPath {
			m.critical[task] = true
		}
	}
	return m
}
