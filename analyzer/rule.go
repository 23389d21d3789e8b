package analyzer

import (
	"cmp"
	"fmt"
	"slices"

	"diag/internal/hiveplan/risk"
)

// rules is the one list of rules, deepest cause first: the ledger grants their claims in this order.
var rules = []rule{
	masterFailure,
	containerMemoryLimit,
	outOfMemory,
	diskFull,
	taskTimeout,
	nodeLost,
	fetchFailure,
	taskException,
	hive10996,
	joinPrecisionLoss,
	knownHiveBug,
	unsafeRetry,
	queueWait,
	preemption,
	containerWait,
	slowCommit,
	tooManyOutputFiles,
	mapJoinDoubleKey,
	crossJoin,
	nonSplittableInput,
	mapSkew,
	reduceSkew,
	gcPressure,
	excessSpill,
	poorLocality,
	slowHost,
	missedMapJoin,
	slowShuffle,
	taskStall,
	slowOperator,
	costlyRecords,
	countDistinctOneReducer,
	globalOrderBy,
	tooFewReducers,
	taskRetries,
	smallTasks,
	tooManyReducers,
	fullPartitionScan,
	regression,
	oversizedContainers,
	idleReducers,
	wastedSpeculation,
	largeDistributedCache,
}

// Rule describes one cause that Analyze looks for.
type Rule struct {
	ID    string `json:"id"`
	Kind  Kind   `json:"kind"`
	Title string `json:"title"`
	// Detects says what the cause is, Method how it is told from its rivals, and Remedy what to do about it.
	Detects string `json:"detects"`
	Method  string `json:"method"`
	Remedy  string `json:"remedy"`
}

// Rules lists every rule.
func Rules() []Rule {
	described := make([]Rule, len(rules))
	for i, r := range rules {
		described[i] = r.Rule
	}
	return described
}

type rule struct {
	Rule
	// readsTasks marks a rule that can say nothing without the job's tasks.
	readsTasks bool
	// optional marks one whose evidence only some sites keep, so that a job can be healthy without it.
	optional bool
	// settings are the keys of the conf that only this rule reads.
	settings []string
	check    func(*study) outcome
	// checkRest takes check's place for a rule that judges what the other causes leave, once those are priced.
	checkRest func(s *study, others []*cause) outcome
	// checkPlan is set for a rule that can also judge a plan alone.
	checkPlan func(risk.Input) risk.Result
}

// decide runs a check unless the rule is turned off, and marks the causes as the rule's.
func (r rule) decide(off []string, check func() outcome) outcome {
	if slices.Contains(off, r.ID) {
		return needs("to be taken out of disable-rules")
	}
	result := check()
	for _, c := range result.causes {
		c.Rule, c.Kind = r.ID, cmp.Or(c.Kind, r.Kind)
	}
	return result
}

// outcome is what a rule concluded. It is empty when the rule does not apply to the job.
type outcome struct {
	causes []*cause
	// needs names missing evidence. It is reported unless one of the causes becomes a finding.
	needs    string
	ruledOut string
}

func found(causes ...*cause) outcome { return outcome{causes: causes} }

func needs(format string, args ...any) outcome { return outcome{needs: fmt.Sprintf(format, args...)} }

func ruledOut(format string, args ...any) outcome {
	return outcome{ruledOut: fmt.Sprintf(format, args...)}
}
