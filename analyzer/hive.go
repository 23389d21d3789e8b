package analyzer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"diag/internal/hiveplan"
	"diag/internal/hiveplan/risk"
	"diag/internal/human"
	"diag/job"
)

// hiveStudy is a Hive job's query, with its plan set against what ran.
type hiveStudy struct {
	*job.Query
	input risk.Input
	// version is as the evidence spells it.
	version string
	// ran is the plan's stage that the job ran, or nil.
	ran *hiveplan.Stage
	// foreign says that the plan has no stage like the job, and so may be another query's.
	foreign bool
	// warnings say what is wrong with the plan.
	warnings []string
	profiles []*profile
}

func newHiveStudy(s *study) *hiveStudy {
	q := s.job.Query
	if q == nil {
		return nil
	}
	h := &hiveStudy{Query: q, version: q.Version, input: risk.Input{SQL: q.SQL, Settings: s.conf}}
	for _, container := range slices.Sorted(maps.Keys(s.job.Logs)) {
		h.version = cmp.Or(h.version, s.job.Logs[container].HiveVersion)
	}
	h.input.Version, _ = hiveplan.ParseVersion(h.version) // one that cannot be read is unknown
	for _, st := range s.stages {
		if len(st.samples) > 0 {
			h.profiles = append(h.profiles, newProfile(st))
		}
	}
	if q.Plan == "" {
		return h
	}
	plan, err := hiveplan.Parse(q.Plan)
	if err != nil {
		h.warnings = []string{err.Error()}
		return h
	}
	h.input.Plan, h.warnings = plan, slices.Clip(plan.Warnings)
	if len(h.profiles) > 0 {
		h.findStage()
	}
	return h
}

// findStage goes by name, and then by shape: the SELECT of a CREATE TABLE AS numbers its stages differently.
func (h *hiveStudy) findStage() {
	named := h.input.Plan.Stage(h.Stage)
	fitting := slices.DeleteFunc(slices.Clone(h.input.Plan.Stages), func(stage *hiveplan.Stage) bool {
		return slices.ContainsFunc(h.profiles, func(p *profile) bool { return !p.fits(stage) })
	})
	switch {
	case slices.Contains(fitting, named):
		h.ran = named
	case len(fitting) == 1:
		if h.ran = fitting[0]; h.Stage != "" && h.ran.Name != "" {
			h.warn("its stages differ from those that ran: the job is %s, and was matched to %s by its operators", h.Stage, h.ran.Name)
		}
	case len(fitting) > 1:
		h.warn("its stages differ from those that ran: %d of them could be this job", len(fitting))
	default:
		h.foreign = true
		h.warn("its stages differ from those that ran: none has this job's operators. It may be of another query, or of other settings or tables")
	}
	if h.ran != nil {
		for _, p := range h.profiles {
			p.pair(h.ran)
		}
	}
}

func (h *hiveStudy) warn(format string, args ...any) {
	h.warnings = append(h.warnings, fmt.Sprintf(format, args...))
}

// profileOf returns the profile of the tasks that ran a planned operator, or nil.
func (h *hiveStudy) profileOf(op *hiveplan.Operator) *profile {
	for _, p := range h.profiles {
		if op != nil && op.Vertex.Stage == h.ran && p.runs(op.Vertex) {
			return p
		}
	}
	return nil
}

// getPlan words how to get what is missing.
const getPlan = "the query's plan: add --explain, or --plan FILE"

// localExcessMS is how much longer the client took to build the hash tables than their rows need.
func (h *hiveStudy) localExcessMS() float64 {
	const startMS = 3000
	if normal := startMS + 2*plainRowMS*float64(h.Local.Rows); h.Local.Rows > 0 && float64(h.Local.MS) >= max(2*normal, normal+floorMS) {
		return float64(h.Local.MS) - normal
	}
	return 0
}

func (h *hiveStudy) noteLocalTask(c *cause) {
	if excess := h.localExcessMS(); excess > 0 {
		c.beforeMS = excess
		c.note("Before the job, Hive's local task took %s to build a hash table of %s.", human.Duration(h.Local.MS), human.Plural(h.Local.Rows, "key"))
	}
}
