package analyzer

import (
	"fmt"
	"slices"
	"strings"

	"diag/analyzer/internal/stats"
	"diag/internal/hiveplan"
	"diag/internal/human"
	"diag/job"
)

const (
	// multiplying is how many rows out for each row in make a join's own output its cost.
	multiplying    = 10
	maxDescription = 160
)

var slowOperator = rule{
	Rule: Rule{
		ID: "slow-operator", Kind: Slowness, Title: "A Hive operator takes the tasks' time",
		Detects: "An operator or UDF that rows crawl through, a hash table that is slow to load or build, or a join that multiplies rows.",
		Method: "It needs no peers, so it works when all tasks are equally slow. Thread dumps name the operator and UDF when " +
			"rows pass at under 20,000 a second. Without dumps it takes under 5,000 a second, spent on the CPU and not in " +
			"garbage collection, and the plan narrows the suspects.",
		Remedy: "Cheapen the expression or run it on fewer rows. Where several joins are suspects, time each alone.",
	},
	check: checkSlowOperator,
}

func checkSlowOperator(s *study) (result outcome) {
	h := s.hive
	if h == nil {
		return outcome{}
	}
	result = ruledOut("rows passed through the operators at an ordinary pace")
	if len(h.profiles) == 0 && s.job.Stages == nil || s.cutOff() {
		result = needs("the job's tasks, from the history server or its .jhist")
	}
	var load *cause
	for _, p := range h.profiles {
		if c := p.slowLoadCause(h); c != nil {
			load, result.causes = c, append(result.causes, c)
		}
		if c := p.slowRowsCause(h); c != nil {
			result.causes = append(result.causes, c)
		} else if !known(stats.Median(p.stage.samples, func(t *sample) float64 { return t.rows })) {
			result.needs = "the " + p.stage.noun() + "s' row counters"
		} else if len(p.slowRows(func(r rowTime) bool { return r.slowerThan(slowPace) })) > 0 && p.inOperators < minSamples {
			result.needs = "thread dumps of the slow " + p.stage.noun() + "s (kill -QUIT on the worker, a few times while they run)"
		}
	}
	if load == nil && h.localExcessMS() > 0 {
		load = &cause{Finding: Finding{Confidence: Confirmed, Summary: "A map join's hash table was slow to build", Fix: h.hashTableFix()}}
		result.causes = append(result.causes, load)
	}
	if load != nil {
		h.noteLocalTask(load)
	}
	return result
}

func (p *profile) slowLoadCause(h *hiveStudy) *cause {
	normalMS := p.normalLoadMS(h.ran)
	if p.loadMS < 2*normalMS {
		return nil
	}
	c := &cause{Finding: Finding{Confidence: Confirmed, Fix: h.hashTableFix()}}
	c.Summary = "The map join's hash table took " + human.Duration(p.loadMS) + " to load"
	c.blame(h, p.ofKind(string(hiveplan.MapJoin)))
	p.claimLoad(c, normalMS)
	return c
}

func (h *hiveStudy) hashTableFix() string {
	const large = "If the table is large, select fewer of its rows and columns, or use larger splits so that fewer tasks load it."
	if h.input.Plan == nil {
		return "A small table loads in under a second unless its keys collide, as when a string is joined to a number. " +
			"To confirm that, add --explain or --plan FILE. " + large
	}
	return large
}

func (p *profile) slowRowsCause(h *hiveStudy) *cause {
	if c := p.multiplyingCause(h); c != nil {
		return c
	}
	if p.inOperators >= minSamples {
		return p.sampledCause(h)
	}
	slow := p.slowRows(func(r rowTime) bool { return r.slowerThan(crawlingPace) })
	if 2*len(slow) <= len(p.stage.samples) {
		return nil // against peers, such tasks are costly records
	}
	return p.unsampledCause(h, slow)
}

func (p *profile) sampledCause(h *hiveStudy) *cause {
	slow, top := p.slowRows(func(r rowTime) bool { return r.slowerThan(slowPace) }), p.sites[0]
	share := float64(top.samples) / float64(p.inOperators)
	if len(slow) == 0 || share < 1.0/3 {
		return nil
	}
	c := &cause{Finding: Finding{Confidence: Possible}}
	if share > 0.5 && top.samples >= 2*minSamples {
		c.Confidence = Confirmed
	} else if share > 0.5 {
		c.Confidence = Likely
	}
	c.Summary = fmt.Sprintf("%s takes %s of the %ss' time in operators", top, human.Percent(share), p.stage.noun())
	c.claimRows(slow, share)
	where := ""
	if function, samples := top.function(); function != "" {
		c.Summary += ", in " + function
		where = fmt.Sprintf(", %d of them in %s", samples, function)
	} else if 2*top.inHashTable > top.samples {
		where = fmt.Sprintf(", %d of them searching its hash table", top.inHashTable)
	}
	c.note("%d of the %d stack samples in operators are in %s%s.", top.samples, p.inOperators, top, where)
	c.blame(h, top.operators)
	c.Fix = h.operatorFix(top)
	return c
}

func (p *profile) unsampledCause(h *hiveStudy, slow []rowTime) *cause {
	worst := slow[0]
	c := &cause{Finding: Finding{Confidence: Likely}}
	c.Summary = fmt.Sprintf("Rows crawl through the %ss' operators", p.stage.noun())
	c.claimRows(slow, 1)
	gcMS, _ := worst.attempt.Measures.Get(job.GCMS)
	switch {
	case float64(gcMS) >= gcHeavyShare*worst.lengthMS():
		c.Confidence = Possible
		c.note("%s went to garbage collection, so the heap may be too small.", human.Duration(gcMS))
	case !(3*worst.cpuMS >= worst.lengthMS()):
		c.Confidence = Possible
		c.note("The time was not seen on the CPU, so the tasks may have waited for their input, a service or their hosts.")
	default:
		c.note("%s used %s of CPU, so it was computing, not waiting.", capitalized(worst.name()), human.Duration(worst.cpuMS))
	}
	c.Fix = "Run it again, send a slow task kill -QUIT on its worker about ten times, and diagnose that job: the thread dumps name the operator."
	switch suspects := p.suspects(h.ran); {
	case h.input.Plan == nil:
		c.Fix = "Add --explain or --plan FILE to see which operators are suspects. Or: " + c.Fix
	case len(suspects) == 1:
		c.Summary += "; the suspect is the " + kindWords[string(suspects[0].Kind)]
		fallthrough
	default:
		for _, op := range suspects[:min(len(suspects), 3)] {
			c.note("Suspect: %s", human.Clip(op.Describe(), maxDescription))
		}
		c.marked = suspects
		if bisection := h.bisection(); bisection != "" {
			c.Fix = fixText(c.Fix+" Or time the joins one by one:", bisection, "")
		}
	}
	return c
}

func (p *profile) multiplyingCause(h *hiveStudy) *cause {
	joins := p.ofKind(string(hiveplan.CommonJoin), string(hiveplan.MapJoin))
	// Before Hive 3 only the sinks count rows, which a table function or a second sink multiplies too.
	onlyJoins := len(p.ofKind("UDTF", "SCR")) == 0 && len(p.ofKind(string(hiveplan.FileSink), string(hiveplan.ReduceSink))) < multiplying
	joined := func(t *sample) float64 {
		rows := stats.Quantile(joins, 1, t.operatorRows)
		if len(joins) > 0 && onlyJoins {
			rows = or(rows, t.measure(job.OutputRows))
		}
		return rows
	}
	slow := p.slowRows(func(r rowTime) bool { return r.slowForItsInput() && joined(r.sample) >= multiplying*max(r.rows, 1) })
	if len(slow) == 0 {
		return nil
	}
	worst := slow[0].sample
	c := &cause{Finding: Finding{Confidence: Confirmed}}
	c.Summary = fmt.Sprintf("A join multiplies its rows %s", human.Times(joined(worst)/max(worst.rows, 1)))
	c.claimRows(slow, 1)
	c.note("In %s, %s went in and %s came out.", worst.name(), human.Plural(worst.rows, "row"), human.Count(joined(worst)))
	c.blame(h, joins)
	c.Fix = "Keys repeat on both sides. Unless that is meant, add the missing key column to the ON clause, or keep one row for each key on one side."
	c.Fix = h.withHotKeyQueries(c.Fix, c.marked)
	return c
}

// blame names the operators as the finding's subject.
func (c *cause) blame(h *hiveStudy, operators []*operator) {
	var names []string
	for _, op := range operators {
		if names = append(names, op.name); op.planned != nil {
			c.marked = append(c.marked, op.planned)
			c.note("%s is: %s", op.name, human.Clip(op.describe(), maxDescription))
			if scan := op.planned.Source(); scan != nil {
				c.Subject.Tables = append(c.Subject.Tables, scan.TableName())
			}
		}
	}
	c.Subject.Stage, c.Subject.Operator = h.Stage, strings.Join(names, " or ")
}

func (h *hiveStudy) operatorFix(top *site) string {
	function, _ := top.function()
	switch isJoin := slices.Contains([]hiveplan.Kind{hiveplan.MapJoin, hiveplan.CommonJoin}, hiveplan.Kind(top.kind)); {
	case strings.Contains(strings.ToLower(function), "regexp"):
		return "The pattern probably backtracks. Anchor it, remove repeats that overlap or nest, or put a cheap LIKE or instr() test before it."
	case function != "":
		return fmt.Sprintf("Make %s cheaper, call it once in a subquery instead of in several places, or filter rows before it.", function)
	case 2*top.inHashTable > top.samples && h.input.Plan == nil:
		return "Its keys' hash codes collide, as doubles' do when a string is joined to a number. To confirm that, add --explain or --plan FILE."
	case isJoin && h.bisection() != "":
		return fixText("Time the joins one by one:", h.bisection(), "")
	case 2*top.inHashTable > top.samples:
		return "Its keys' hash codes collide. Cast the keys to string or bigint."
	case top.kind == string(hiveplan.TableScan):
		return "Reading and parsing the input takes the time. Store the table as ORC or Parquet, or use a cheaper SerDe."
	case top.kind == string(hiveplan.FileSink):
		return "Writing takes the time. Use a faster codec, or write fewer partitions from each task."
	}
	return "Filter rows before that operator, or spread them over more tasks."
}
