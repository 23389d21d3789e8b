package analyzer

import "fmt"

var containerMemoryLimit = rule{
	Rule: Rule{
		ID: containerMemoryLimitID, Kind: Failure, Title: "YARN killed a task for passing its container's memory",
		Detects: "Attempts that the NodeManager killed for using more physical or virtual memory than their container has.",
		Method: "Only the NodeManager's own message counts, since some clusters let a container pass its limit and live. The " +
			"heap's size tells a heap too near the limit from memory used outside the heap, and the message a virtual limit from both.",
		Remedy: "Enlarge the container, not the heap. For a virtual limit, turn that check off or raise its ratio.",
	},
	readsTasks: true,
	check: func(s *study) outcome {
		return s.explainFailures(containerMemoryLimitID, func(c *cause, f failure) {
			o, _ := parseOverrun(f.attempt.Diagnostics)
			why, fix := o.explain(s.conf, f.stage.memory())
			c.Summary, c.Fix = fmt.Sprintf("YARN killed a %s for using %s", f.stage.noun(), o), fix
			c.note("%s", why)
		})
	},
}
