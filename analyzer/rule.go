package analyzer

import (
	"cmp"
	"fmt"

	"diag/internal/hiveplan/risk"
)

// rules is the one list of rules, deepest cause first: the ledger grants their claims in this order.
var rules = []rule{
	masterFailure,
	containerMemoryLimit,
	outOfMemory,
	taskTimeout,
	taskException,
	hive10996,
	joinPrecisionLoss,
	knownHiveBug,
	queueWait,
	mapJoinDoubleKey,
	crossJoin,
	nonSplittableInput,
	mapSkew,
	reduceSkew,
	slowHost,
	taskStall,
	slowOperator,
	costlyRecords,
	countDistinctOneReducer,
	globalOrderBy,
	missedMapJoin,
	taskRetries,
	smallTasks,
	fullPartitionScan,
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
	check      func(*study) outcome
	// checkPlan is set for a rule that can also judge a plan alone.
	checkPlan func(risk.Input) risk.Result
}

// label marks the causes as the rule's.
func (r rule) label(result outcome) outcome {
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
