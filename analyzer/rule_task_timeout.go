package analyzer

import (
	"cmp"
	"fmt"
	"strconv"

	"diag/internal/human"
)

var taskTimeout = rule{
	Rule: Rule{
		ID: taskTimeoutID, Kind: Failure, Title: "A task reported no progress for too long",
		Detects: "Attempts that the master ended because they read, wrote and reported nothing for mapreduce.task.timeout.",
		Method:  "The master's message gives the limit. The same task timing out on several hosts points at its input or its code.",
		Remedy:  "Find where it hangs. If one row really takes that long, report progress meanwhile or raise the limit.",
	},
	readsTasks: true,
	check: func(s *study) outcome {
		return s.explainFailures(taskTimeoutID, func(c *cause, f failure) {
			match := timeoutMessage.FindStringSubmatch(f.attempt.Diagnostics)
			if neverStarted := match[3] == "false"; neverStarted {
				c.Summary = fmt.Sprintf("A %s's container never reported to the master", f.stage.noun())
				c.Fix = fmt.Sprintf("The task's own code did not start. Ask the administrator to check the NodeManager on %s.", f.attempt.Host)
				return
			}
			seconds, _ := strconv.Atoi(cmp.Or(match[1], match[2])) // an absurd number reads as 0
			c.Summary = fmt.Sprintf("A %s made no progress for %s and was ended", f.stage.noun(), human.Duration(seconds*1000))
			c.Fix = fmt.Sprintf("If one row really takes that long, call context.progress() meanwhile, or allow more time (%s). "+
				"If it hangs, more time will not help. Its log shows where it stopped, with a thread dump from Hadoop 2.8 on:\n%s",
				s.conf.set(timeoutKey, 3*seconds*1000), s.logCommand(f.attempt.Place))
		})
	},
}
