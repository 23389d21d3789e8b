package taskstats

import (
	"regexp"
	"strings"

	"diag/job"
)

// What the ApplicationMaster says of an attempt that it gave up. Hadoop 2 first says how the container ended.
var (
	nodeLostMessage = regexp.MustCompile(
		`(?m)^(?:Container released on a \*lost\* node|TaskAttempt killed because it ran on unusable node)|` +
			`\AExecutorLostFailure.*(?:Container released on a \*lost\* node|[dD]ecommission)|` +
			`^Node with same host \S+ failed|^Node (?:failed|\S+ (?:is )?(?:blacklisted|unhealthy))|` +
			`\AContainer \S+ finished with diagnostics set to \[Container failed, exitCode=-100\.`)
	unfetchableMessage = regexp.MustCompile(
		`(?im)^Too many fetch.failures|^attempt_\S+ being failed for too many output errors`,
	)
)

// Threw reports whether the attempt's message is an exception's text, which may quote anything.
func Threw(a *job.Attempt) bool { return strings.HasPrefix(a.Diagnostics, "Error: ") }

func endedWith(message *regexp.Regexp, a *job.Attempt) bool {
	return a.State != job.Succeeded && !Threw(a) && message.MatchString(a.Diagnostics)
}

// LostWithNode reports whether the attempt was given up because its node had become unusable.
func LostWithNode(a *job.Attempt) bool { return endedWith(nodeLostMessage, a) }

// Unfetchable reports whether the attempt was given up because its output could not be fetched.
func Unfetchable(a *job.Attempt) bool { return endedWith(unfetchableMessage, a) }

// OutputLost reports whether the attempt had finished, and so could be fetched from, before it was given up. Only for
// such an attempt does the ApplicationMaster put a space before the node's name.
func OutputLost(a *job.Attempt) bool {
	return Unfetchable(a) || LostWithNode(a) && strings.Contains(a.Diagnostics, "unusable node ")
}

// GaveWay reports whether the job's own ApplicationMaster ended a reducer, to run maps in its place.
func GaveWay(a *job.Attempt) bool {
	return strings.Contains(a.Diagnostics, "Reducer preempted to make room") ||
		strings.Contains(a.Diagnostics, "Container preempted internally")
}

func lostHosts(j *job.Job) map[string]bool {
	lost := map[string]bool{}
	for a := range j.Attempts {
		if a.Host != "" && LostWithNode(a) {
			lost[a.Host] = true
		}
	}
	return lost
}
