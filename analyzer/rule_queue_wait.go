package analyzer

import (
	"cmp"
	"fmt"

	"diag/internal/human"
	"diag/job"
)

const (
	// admissionMS is what a free queue takes to start a master: a scheduler heartbeat and a JVM.
	admissionMS = 2000
	// minQueueWaitMS is the shortest wait that a slow launch of the master does not explain as well.
	minQueueWaitMS = 10_000
)

var queueWait = rule{
	Rule: Rule{
		ID: "queue-wait", Kind: Slowness, Title: "The job waited in its queue",
		Detects: "Ten seconds or more between submission and the start of the application master.",
		Method: "From Hadoop 2.10 and 3.2 the ResourceManager records when it launched the master, which confirms the wait. " +
			"Otherwise the master's own start time is used, which includes fetching its files.",
		Remedy: "Run in a queue with room or at a quieter time, or raise the queue's capacity or its share for masters.",
	},
	check: checkQueueWait,
}

func checkQueueWait(s *study) outcome {
	j := s.job
	left, confidence := s.masterStartMS(), Likely
	neverStarted := j.Masters != nil && len(j.Masters) == 0 && j.Stages == nil && j.State != job.Succeeded && !j.Live()
	switch {
	case j.AdmitMS > 0:
		confidence = Confirmed
	case j.Live() && j.State != job.Running:
		left, confidence = j.AsOfMS, Confirmed
	case neverStarted:
		left = j.FinishMS
	default:
		left = cmp.Or(left, j.LaunchMS)
	}
	if j.SubmitMS == 0 || left == 0 {
		return needs("the time at which the master started, which this ResourceManager does not record")
	}
	waitMS := max(left-j.SubmitMS, 0)
	if waitMS < minQueueWaitMS {
		return ruledOut("the job left the queue after %s", human.Duration(waitMS))
	}
	c := &cause{Finding: Finding{Confidence: confidence}, waitMS: float64(waitMS - admissionMS)}
	c.Summary = fmt.Sprintf("The job waited %s in queue %s", human.Duration(waitMS), j.Queue)
	if left == j.AsOfMS {
		c.Summary = fmt.Sprintf("The job has been waiting for %s in queue %s", human.Duration(waitMS), j.Queue)
	} else if neverStarted {
		c.note("It ended without ever getting a container for its master.")
	} else if j.FinishMS > left {
		c.note("Its master started %s after submission; the rest of the job took %s.", human.Duration(waitMS), human.Duration(j.FinishMS-left))
	}
	c.Fix = fmt.Sprintf("Nothing in the job is at fault. Submit to a queue with room (%s) or at a quieter time. If %s had free "+
		"memory, its limit for masters was reached: maximum-am-resource-percent (Capacity Scheduler) or maxAMShare (Fair Scheduler).",
		s.conf.set("mapreduce.job.queuename", "NAME"), j.Queue)
	return found(c)
}
