package hive

import (
	"fmt"
	"strings"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/hiveprofile"
	"diag/analyzer/internal/lists"
	"diag/internal/hiveplan"
	"diag/internal/human"
)

// causeFromDumps names the operator with the most thread dumps, or is nil if none stands out.
func causeFromDumps(q *hiveprofile.Query, profile *hiveprofile.Profile) *cause.Cause {
	slow, top := profile.SlowerThan(hiveprofile.SlowPace), profile.Sites[0]
	share := float64(top.Dumps) / float64(profile.InOperators)
	if len(slow) == 0 || share < 1.0/3 {
		return nil
	}

	c := cause.New(cause.Possible)
	switch {
	case share > 0.5 && top.Dumps >= 2*hiveprofile.MinDumps:
		c.Confidence = cause.Confirmed
	case share > 0.5:
		c.Confidence = cause.Likely
	}
	c.Summarize("%s takes %s of the %ss' time in operators", top, human.Percent(share), profile.Stage.Noun)
	hiveprofile.ClaimRows(c, slow, share)

	detail := ""
	if function, dumps := top.Function(); function != "" {
		c.Summary += ", in " + function
		detail = fmt.Sprintf(", %d of them in %s", dumps, function)
	} else if top.MostlyInHashTable() {
		detail = fmt.Sprintf(", %d of them searching its hash table", top.InHashTable)
	}
	c.Note("%d of the %d thread dumps in operators are in %s%s.", top.Dumps, profile.InOperators, top, detail)
	q.Blame(c, top.Operators)
	c.Fix = operatorFix(q, top)
	return c
}

func operatorFix(q *hiveprofile.Query, top *hiveprofile.Site) advice.Fix {
	function, _ := top.Function()
	isJoin := top.Kind == hiveplan.MapJoin || top.Kind == hiveplan.CommonJoin || top.Kind == hiveplan.MergeJoin
	switch {
	case strings.Contains(strings.ToLower(function), "regexp"):
		return advice.Say("The pattern probably backtracks. Anchor it, remove repeats that overlap or nest, or put a " +
			"cheap LIKE or instr() test before it.")
	case function != "":
		return advice.Say("Make %s cheaper, call it once in a subquery instead of in several places, or filter rows "+
			"before it.", function)
	case top.MostlyInHashTable() && q.Plan == nil:
		return advice.Say("Its keys' hash codes collide, as doubles' do when a string is joined to a number. To " +
			"confirm that, add --explain or --plan FILE.")
	case isJoin && q.Bisection() != nil:
		return advice.Say("Time the joins one by one:").Paste(q.Bisection()...)
	case top.MostlyInHashTable():
		return advice.Say("Its keys' hash codes collide. Cast the keys to string or bigint.")
	case top.Kind == hiveplan.TableScan:
		return advice.Say("Reading and parsing the input takes the time. Store the table as ORC or Parquet, or use a " +
			"cheaper SerDe.")
	case top.Kind == hiveplan.FileSink:
		return advice.Say("Writing takes the time. Use a faster codec, or write fewer partitions from each task.")
	}
	return advice.Say("Filter rows before that operator, or spread them over more tasks.")
}

func causeWithoutDumps(q *hiveprofile.Query, profile *hiveprofile.Profile, slow []hiveprofile.RowTime) *cause.Cause {
	worst := slow[0]
	c := cause.New(cause.Possible)
	c.Summarize("Rows pass very slowly through the %ss' operators", profile.Stage.Noun)
	hiveprofile.ClaimRows(c, slow, 1)

	switch gcMS, mayBeGC := worst.GCMayExplain(worst.LengthMS()); {
	case mayBeGC:
		c.Note("%s went to garbage collection, so the heap may be too small.", human.Duration(gcMS))
	case 3*worst.CPUMS >= worst.LengthMS():
		c.Confidence = cause.Likely
		c.Note("%s used %s of CPU, so it was computing, not waiting.", worst.Title(), human.Duration(worst.CPUMS))
	default:
		c.Note("The time was not seen on the CPU, so the tasks may have waited for their input, a service or their " +
			"hosts.")
	}

	c.Fix = advice.Say("Run it again, send a slow task kill -QUIT on its node about ten times, and diagnose that " +
		"job: the thread dumps name the operator.")
	if q.Plan == nil {
		c.Fix = advice.Say("Add --explain or --plan FILE to see which operators are suspects. Or:").Then(c.Fix)
		return c
	}

	const shown = 3
	c.Operators = profile.Suspects(q.Ran)
	if len(c.Operators) == 1 {
		c.Summary += "; the suspect is the " + hiveprofile.KindInWords(c.Operators[0].Kind)
	}
	for _, op := range lists.First(c.Operators, shown) {
		c.Note("Suspect: %s", human.Clip(op.Describe(), human.MaxDescription))
	}
	if bisection := q.Bisection(); bisection != nil {
		c.Fix = c.Fix.Say("Or time the joins one by one:").Paste(bisection...)
	}
	return c
}
