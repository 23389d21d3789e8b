package analyzer

import (
	"cmp"
	"fmt"
	"slices"

	"diag/internal/human"
	"diag/job"
)

// admissionMS is what a free queue takes to start a master: a scheduler heartbeat and a JVM.
const admissionMS = 2000

var queueWait = rule{
	Rule: Rule{
		ID: "queue-wait", Kind: Slowness, Title: "The job waited in its queue",
		Detects: "Ten seconds or more between submission and the start of the application master.",
		Method: "While the job waits, its master's request is set against the workers and each limit of its queue; a launcher is " +
			"judged by its waiting child. From Hadoop 2.10 and 3.2 the ResourceManager records when it launched the master, which confirms the wait. " +
			"Otherwise the master's own start time is used, which includes fetching its files.",
		Remedy: "Run in a queue with room or at a quieter time, or raise the queue's capacity or its share for masters.",
	},
	check: checkQueueWait,
}

func checkQueueWait(s *study) outcome {
	j := s.job
	if j.Live() {
		if result, waiting := s.waitingForMaster(); waiting {
			return result
		}
	}
	left, confidence := s.masterStartMS(), Likely
	neverStarted := j.Masters != nil && len(j.Masters) == 0 && j.Stages == nil && j.State != job.Succeeded && !j.Live()
	switch {
	case j.AdmitMS > 0:
		confidence = Confirmed
	case neverStarted:
		left = j.FinishMS
	case left == 0: // the job's launch comes after all of its master's start-up
		left, confidence = j.LaunchMS, Possible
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
	if neverStarted {
		c.note("It ended without ever getting a container for its master.")
	} else if j.FinishMS > left {
		c.note("Its master started %s after submission; the rest of the job took %s.", human.Duration(waitMS), human.Duration(j.FinishMS-left))
	}
	if j.AdmitMS == 0 && !neverStarted {
		s.allowForCache(c)
	}
	c.Fix = s.queueAdvice()
	return found(c)
}

// allowForCache doubts a wait that the master's copying of large files could fill, on a link or disk a fifth as fast as usual.
func (s *study) allowForCache(c *cause) {
	const slowCopy = 5
	files, _ := s.conf.cachedFiles()
	if bytes := cachedBytes(files); bytes >= largeCacheBytes {
		c.note("That includes copying %s of cached files.", human.Bytes(bytes))
		if c.waitMS < slowCopy*bytes*copyByteMS {
			c.Confidence = Possible
		}
		c.waitMS = max(c.waitMS-bytes*copyByteMS, 0)
	}
}

func (s *study) queueAdvice() string {
	return fmt.Sprintf("Nothing in the job is at fault. Submit to a queue with room (%s) or at a quieter time. If %s had free "+
		"memory, its limit for masters was reached: maximum-am-resource-percent (Capacity Scheduler) or maxAMShare (Fair Scheduler).",
		s.conf.set(queueKey, "NAME"), s.job.Queue)
}

// waitingForMaster judges a job that has no master now, or a launcher whose child has none.
func (s *study) waitingForMaster() (result outcome, waiting bool) {
	j := s.job
	room := cmp.Or(j.Room, &job.Room{})
	app, waitMS, who := room.Own, j.AsOfMS-cmp.Or(room.AskedMS, j.SubmitMS), "The job"
	child := slices.IndexFunc(room.Apps, func(a job.App) bool {
		return job.LaunchedBy(j.Name, a.Name) && a.Containers == 0 && a.ElapsedMS >= minQueueWaitMS
	})
	switch {
	case child >= 0:
		app = room.Apps[child]
		waitMS, who = app.ElapsedMS, "The launcher's child, "+app.ID+","
	case j.State == job.Running, j.AdmitMS > 0 && room.AskedMS == 0:
		return outcome{}, false
	case app.Containers > 0:
		return ruledOut("the job has a container for its master, which is starting"), true
	case waitMS < minQueueWaitMS || j.SubmitMS == 0:
		return ruledOut("the job has waited only %s for a master", human.Duration(max(waitMS, 0))), true
	}
	c := &cause{Finding: Finding{Confidence: Confirmed, Fix: s.queueAdvice()}, waitMS: float64(waitMS - admissionMS), blocking: true}
	c.Summary = fmt.Sprintf("%s has been waiting for %s to start", who, human.Duration(waitMS))
	if j.State != job.Accepted && child < 0 {
		c.note("It is still %s: the ResourceManager has not handed it to the scheduler.", j.State)
		c.Fix = "Have the administrator look at the ResourceManager's log. It stores the job and renews its tokens first, and either can hang."
	} else if m := s.newJam(app, nil); !m.explain(c) {
		m.unexplained(c)
	}
	return found(c), true
}
