package analyzer

import "fmt"

// rules is the one list of rules, deepest cause first: the ledger grants their claims in this order.
var rules = []rule{
	masterFailure,
	containerMemoryLimit,
	outOfMemory,
	taskTimeout,
	taskException,
	queueWait,
	nonSplittableInput,
	mapSkew,
	reduceSkew,
	slowHost,
	taskStall,
	costlyRecords,
	taskRetries,
	smallTasks,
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
