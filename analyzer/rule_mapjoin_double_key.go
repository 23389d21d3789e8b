package analyzer

import (
	"cmp"
	"slices"
	"strings"

	"diag/internal/hiveplan"
	"diag/internal/hiveplan/risk"
	"diag/internal/human"
)

var mapJoinDoubleKey = planRule(Rule{
	ID: "mapjoin-double-key", Kind: Slowness, Title: "A map join's keys are doubles, whose hash codes collide",
	Detects: "A map join on double keys, as when a string meets a number, on Hive 0.14 to 1.2.2. Every row then searches " +
		"the whole hash table.",
	Method: "Large keys collide less, so the plan shows only a risk. A run confirms it by thread dumps inside the hash " +
		"table, or by both a slow load of that table and slow rows. A version with the fix rules it out.",
	Remedy: "Cast one side to the other's type in the ON clause.",
}, risk.MapJoinDoubleKey, measureDoubleKeys)

// loadByteMS is a generous cost of loading a hash table, for each byte that Hive estimates: 1 MB a second.
const loadByteMS = 0.001

func measureDoubleKeys(h *hiveStudy, p *profile, risks []risk.Risk) *cause {
	if p == nil {
		if h.localExcessMS() == 0 {
			return nil
		}
		c := riskCause(risks[0])
		h.noteLocalTask(c)
		return c
	}
	normalLoadMS := p.normalLoadMS(h.ran)
	slowLoad := p.loadMS >= 2*normalLoadMS
	inHashTable, inJoin := p.joinSamples(&risks)
	sampled := p.inOperators >= minSamples
	slow := p.slowRows(func(r rowTime) bool {
		return r.slowerThan(slowPace) || r.cost >= stragglerRatio && r.lags(r.byInputMS, laggingRatio) || sampled && r.slowerThan(2)
	})
	if sampled && 5*inJoin < p.inOperators {
		slow = nil // the rows are slow somewhere else
	}
	slowBuild := slowLoad || h.localExcessMS() > 0
	if !slowBuild && (len(slow) == 0 || sampled && 5*inHashTable < p.inOperators) {
		return nil
	}
	c := p.measured(risks[0], func(c *cause) {
		if len(slow) > 0 {
			c.claimRows(slow, 1)
		}
		if slowLoad {
			p.claimLoad(c, normalLoadMS)
		}
		if inHashTable > 0 {
			c.note("%d of the %d stack samples in operators are inside the join's hash table.", inHashTable, p.inOperators)
		}
		h.noteLocalTask(c)
	})
	rivals := slices.DeleteFunc(p.suspects(h.ran), func(op *hiveplan.Operator) bool { return op.Join != nil })
	switch {
	case sampled && 2*inHashTable > p.inOperators:
		c.Confidence = Confirmed
	case !sampled && len(slow) > 0 && len(rivals) > 0:
		c.note("The rows may be slow in another operator instead: %s.", human.Clip(rivals[0].Describe(), maxDescription))
		if !slowBuild {
			c.Confidence = Possible
		}
	case slowBuild && len(slow) > 0:
		c.Confidence = map[Confidence]Confidence{Possible: Likely, Likely: Confirmed}[c.Confidence]
	}
	if len(risks) > 1 {
		h.fixSeveralJoins(c, risks)
	}
	return c
}

// normalLoadMS is what the stage's hash tables should take to load.
func (p *profile) normalLoadMS(stage *hiveplan.Stage) float64 {
	ms := float64(plainLoadMS)
	if stage == nil {
		return ms
	}
	for _, op := range p.plannedIn(stage) {
		for _, hashed := range op.Hashed() {
			if scan := hashed.Source(); scan != nil {
				hashed = scan
			}
			ms += float64(max(hashed.Bytes, 0)) * loadByteMS
		}
	}
	return ms
}

func (p *profile) claimLoad(c *cause, normalMS float64) {
	for _, r := range p.rowTimes() {
		c.claims = append(c.claims, r.slowLoad(normalMS))
	}
	// The client built the same table before the job.
	c.beforeMS = p.loadMS - normalMS
	c.note("Each %s took about %s to load the hash table.", p.stage.noun(), human.Duration(p.loadMS))
}

// joinSamples counts the samples in the joins at risk, and keeps only one risk if that has nearly all of them.
func (p *profile) joinSamples(risks *[]risk.Risk) (inHashTable, inJoin int) {
	atRisk := func(op *operator) int {
		return slices.IndexFunc(*risks, func(r risk.Risk) bool { return op.planned == r.Operator || op.planned == nil })
	}
	var most *site
	placed := 0
	for _, s := range p.sites {
		if s.kind == string(hiveplan.MapJoin) && (len(s.operators) == 0 || slices.ContainsFunc(s.operators, func(op *operator) bool { return atRisk(op) >= 0 })) {
			inHashTable, inJoin = inHashTable+s.inHashTable, inJoin+s.samples
			if len(s.operators) == 1 && s.operators[0].planned != nil {
				most, placed = cmp.Or(most, s), placed+s.samples
			}
		}
	}
	if most != nil && most.samples >= minSamples && 10*most.samples >= 9*placed {
		i := atRisk(most.operators[0])
		*risks = (*risks)[i : i+1]
	}
	return inHashTable, inJoin
}

func (h *hiveStudy) fixSeveralJoins(c *cause, risks []risk.Risk) {
	var casts []string
	for _, r := range risks {
		casts, c.marked = append(casts, r.Fix.SQL), append(c.marked, r.Operator)
	}
	c.note("%d map joins have double keys, and the evidence does not separate them.", len(risks))
	c.Fix = fixText(risks[0].Fix.Advice, strings.Join(append(casts, h.bisection()), "\n"), risks[0].Fix.Caveat)
}
