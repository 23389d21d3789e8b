package failures

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

// A pattern for an exception's message must match at its start, after the names of any exceptions that it wraps, where
// no row that it quotes can stand.
const messageStart = `\A(?:[\w.$]+(?:Exception|Error): )*`

// The messages of a root exception that found no space.
var (
	NoLocalSpace = regexp.MustCompile(messageStart + `(?:/\S+ \()?(?:No space left on device|Disk quota exceeded|` +
		`Could not find any valid local directory|No space available in any of the local directories)`)
	// OverQuota gives the kind of quota, the folder and the limit.
	OverQuota = regexp.MustCompile(messageStart + `The (DiskSpace|NameSpace) quota (?:\(directories and files\) )?` +
		`of (?:directory )?(.+?) is exceeded: quota ?= ?(\d{1,18})`)
	NoDataNode = regexp.MustCompile(messageStart + `File \S+ could only be (?:replicated to 0 nodes|written to 0 of)`)
)

var gaveUpFetching = regexp.MustCompile(`\A(?:Exceeded MAX_FAILED_UNIQUE_FETCHES|\d+ failures downloading attempt_|` +
	`.{0,200}: Shuffle failed with too many fetch failures)`)

var (
	containerEnd = regexp.MustCompile(`(?m)^(?:\[[^\]]*\])?Container (?:killed|exited)`)
	sigkillExit  = regexp.MustCompile(`(?i)exit ?code(?: is|:|=)? ?137\b`)
	// ownKill is a kill by Hadoop, which sends SIGKILL a moment after SIGTERM.
	ownKill = regexp.MustCompile(`(?i)killed by the (?:ApplicationMaster|ResourceManager)|preempt|Speculation:|` +
		`lost\*? node|unusable node|NodeManager (?:shutdown|resync)|Stage cancelled|Task KILL is received`)
)

// executorOutOfMemory is how an executor ends on an OutOfMemoryError: by its own exit code, or by the SIGTERM that
// Spark
// has its JVM send. YARN's message then speaks of a bad node.
var executorOutOfMemory = regexp.MustCompile(`\AExecutorLostFailure.*Exit status: (?:52|143)\b`)

func gotSigkill(a *job.Attempt) bool {
	return !taskstats.Threw(a) && sigkillExit.MatchString(a.Diagnostics) && !ownKill.MatchString(a.Diagnostics)
}

// Timeout is an attempt that the ApplicationMaster ended for its silence.
type Timeout struct {
	Seconds int
	// NeverStarted says that its container never reported at all.
	NeverStarted bool
}

var timeoutMessage = regexp.MustCompile(`(?:\A|AttemptID:\S+ |attempt_\S+ )(?:Timed out after (\d+) secs|` +
	`task timeout set: (\d+)s, taskTimedOut: (true|false)|failed to report status for (\d+) seconds)|` +
	`\AAttempt failed because it appears to make no progress for (\d+)\d{3}ms`)

// ParseTimeout reads the ApplicationMaster's message.
func ParseTimeout(message string) (Timeout, bool) {
	match := timeoutMessage.FindStringSubmatch(message)
	if match == nil {
		return Timeout{}, false
	}
	seconds, _ := strconv.Atoi(cmp.Or(match[1], match[2], match[4], match[5])) // an absurd number reads as 0
	return Timeout{Seconds: seconds, NeverStarted: match[3] == "false"}, true
}

// Overrun is a container that its NodeManager killed for using too much memory.
type Overrun struct {
	Virtual bool
	// UsedMB and LimitMB are 0 where the message was cut off before them.
	UsedMB, LimitMB float64
	// ContainerMB is the physical limit, and HeapMB the -Xmx in the dump of its processes, or 0.
	ContainerMB float64
	HeapMB      int64
}

const loggedSize = `([\d.,]+ \w+)`

var overrunMessage = regexp.MustCompile(`(?i)is running (?:\S+ )?beyond (?:the )?` +
	`'?(physical|virtual)'? memory limits?(?:\.\s+Current usage: ` + loggedSize + ` of ` + loggedSize +
	` physical memory used(?:; ` + loggedSize + ` of ` + loggedSize + ` virtual)?)?`)

var overrunInSpark = regexp.MustCompile(`Container killed by YARN for exceeding (?:\w+ )?memory limits\.` +
	`(?:\s+` + loggedSize + ` of ` + loggedSize + ` (physical|virtual))?`)

// ParseOverrun reads the NodeManager's message.
func ParseOverrun(message string) (Overrun, bool) {
	if match := overrunInSpark.FindStringSubmatch(message); match != nil && !overrunMessage.MatchString(message) {
		o := Overrun{Virtual: match[3] == "virtual", UsedMB: megabytes(match[1]), LimitMB: megabytes(match[2])}
		o.ContainerMB = o.LimitMB
		return o, true
	}

	match := overrunMessage.FindStringSubmatch(message)
	if match == nil {
		return Overrun{}, false
	}
	o := Overrun{
		Virtual: strings.EqualFold(match[1], "virtual"),
		UsedMB:  megabytes(match[2]), LimitMB: megabytes(match[3]),
		ContainerMB: megabytes(match[3]), HeapMB: engine.HeapMBIn(message),
	}
	if o.Virtual {
		o.UsedMB, o.LimitMB = megabytes(match[4]), megabytes(match[5])
	}
	return o, true
}

// megabytes reads a size such as "2.1 GB". A garbled one reads as 0.
func megabytes(size string) float64 {
	number, unit, _ := strings.Cut(strings.Replace(size, ",", ".", 1), " ")
	value, _ := strconv.ParseFloat(number, 64)
	unitBytes := max(engine.ParseSize("1"+strings.TrimSuffix(unit, "B")), 1)
	return value * float64(unitBytes) / (1 << 20)
}

func (o Overrun) String() string {
	kind := "physical"
	if o.Virtual {
		kind = "virtual"
	}
	if o.LimitMB == 0 {
		return "more " + kind + " memory than its container allows"
	}
	return fmt.Sprintf("%s of %s memory against a limit of %s",
		human.Bytes(o.UsedMB*(1<<20)), kind, human.Bytes(o.LimitMB*(1<<20)))
}
