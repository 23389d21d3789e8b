package analyzer

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"diag/internal/human"
)

const (
	// heapShare is the part of a container that the heap may take. It is Hadoop's own default.
	heapShare = 0.8
	// containerStepMB is the size that schedulers commonly round containers to.
	containerStepMB    = 512
	defaultContainerMB = 1024
)

// memory is the sizes of a container and of the heap in it, with the settings that change them.
type memory struct {
	// heapMB is 0 when unknown.
	containerMB, heapMB      int64
	containerKey, optionsKey string
}

var maxHeapOption = regexp.MustCompile(`-Xmx(\d+[kKmMgG]?)\b`)

// heapIn returns the heap that JVM options allow, or 0. The last -Xmx wins.
func heapIn(options string) int64 {
	all := maxHeapOption.FindAllStringSubmatch(options, -1)
	if all == nil {
		return 0
	}
	return parseSize(all[len(all)-1][1], 0) >> 20
}

func (c settings) memory(stage string) memory {
	m := memory{containerKey: memoryKey(stage), optionsKey: optionsKey(stage)}
	m.heapMB = heapIn(cmp.Or(c[m.optionsKey], c[childOptionsKey]))
	m.containerMB = c.number(m.containerKey, 0)
	// Hadoop 3 derives either size from the other.
	if ratio, err := strconv.ParseFloat(c[heapRatioKey], 64); err == nil && ratio >= 0.1 && ratio <= 1 {
		m.containerMB = cmp.Or(m.containerMB, int64(float64(m.heapMB)/ratio), defaultContainerMB)
		m.heapMB = cmp.Or(m.heapMB, int64(float64(m.containerMB)*ratio))
	}
	m.containerMB = cmp.Or(m.containerMB, defaultContainerMB)
	return m
}

// memory is that of the stage's tasks, which in an uber job is the master's.
func (st *stage) memory() memory {
	if st.study.job.Uber {
		return st.study.conf.masterMemory()
	}
	return st.study.conf.memory(st.Name)
}

// roomMB is the largest heap that the container holds safely.
func (m memory) roomMB() int64 { return int64(heapShare * float64(m.containerMB)) }

func (c settings) masterMemory() memory {
	return memory{c.number(masterMemoryKey, defaultContainerMB), heapIn(c[masterOptionsKey]), masterMemoryKey, masterOptionsKey}
}

func roundUpMB(mb float64) int64 { return roundUpTo(containerStepMB, mb) }

func roundUpTo(step int64, value float64) int64 { return int64(math.Ceil(value/float64(step))) * step }

// largerHeap is the fix for a full heap: twice as much, in a container that holds it.
func (c settings) largerHeap(m memory) string {
	if m.heapMB == 0 {
		return fmt.Sprintf("Double -Xmx in %s, and keep %s a quarter above it.", m.optionsKey, m.containerKey)
	}
	heapMB := max(2*m.heapMB, m.roomMB())
	fix := fmt.Sprintf("Raise the heap from %d MB: -Xmx%dm in %s", m.heapMB, heapMB, m.optionsKey)
	if needed := roundUpMB(float64(heapMB) / heapShare); needed > m.containerMB {
		return fix + ", with " + c.set(m.containerKey, needed)
	}
	return fix + fmt.Sprintf(". The %d MB container has room for it.", m.containerMB)
}

// overrun is a container that its NodeManager killed for using too much memory.
type overrun struct {
	virtual         bool
	usedMB, limitMB float64
	// containerMB is the physical limit, and heapMB the -Xmx in the dump of its processes, or 0.
	containerMB float64
	heapMB      int64
}

var overrunMessage = regexp.MustCompile(`(?i)Container \[pid=[^\]]*\] is running (?:\S+ )?beyond (?:the )?'?(physical|virtual)'? memory limits?\. ` +
	`Current usage: ([\d.,]+ \w+) of ([\d.,]+ \w+) physical memory used; ([\d.,]+ \w+) of ([\d.,]+ \w+) virtual`)

func parseOverrun(text string) (o overrun, ok bool) {
	match := overrunMessage.FindStringSubmatch(text)
	if match == nil {
		return o, false
	}
	mb := func(size string) float64 {
		number, unit, _ := strings.Cut(strings.Replace(size, ",", ".", 1), " ")
		value, _ := strconv.ParseFloat(number, 64) // a garbled size reads as 0
		return value * float64(parseSize("1"+strings.TrimSuffix(unit, "B"), 1)) / (1 << 20)
	}
	o = overrun{usedMB: mb(match[2]), limitMB: mb(match[3]), containerMB: mb(match[3]), heapMB: heapIn(text)}
	if o.virtual = strings.EqualFold(match[1], "virtual"); o.virtual {
		o.usedMB, o.limitMB = mb(match[4]), mb(match[5])
	}
	return o, o.limitMB > 0
}

func (o overrun) String() string {
	kind := "physical"
	if o.virtual {
		kind = "virtual"
	}
	return fmt.Sprintf("%s of %s memory against a limit of %s", human.Bytes(o.usedMB*(1<<20)), kind, human.Bytes(o.limitMB*(1<<20)))
}

// explain says where the memory went and what to change.
func (o overrun) explain(conf settings, m memory) (why, fix string) {
	// The kill came at the first sample past the limit, so the real need may be higher.
	const headroom = 1.25
	larger := conf.set(m.containerKey, roundUpMB(o.containerMB*max(o.usedMB/o.limitMB, 1)*headroom))
	switch heapMB := float64(cmp.Or(o.heapMB, m.heapMB)); {
	case o.virtual:
		ratio := math.Ceil(o.usedMB * headroom / max(o.containerMB, 1))
		return "Virtual memory is address space, which the JVM reserves freely; physical memory was within its limit.",
			fmt.Sprintf("Ask the administrator to turn off %s, or to raise %s to %.0f. Until then, with -Xmx as it is: %s", virtualCheckKey, virtualRatioKey, ratio, larger)
	case heapMB > heapShare*o.containerMB*1.05:
		return fmt.Sprintf("The heap may grow to %.0f MB of the container's %.0f MB, which leaves the JVM too little for itself.", heapMB, o.containerMB),
			fixText("Make the container a quarter larger than the heap:", conf.set(m.containerKey, roundUpMB(max(heapMB, o.usedMB)/heapShare)),
				fmt.Sprintf("Or, if that is heap enough, put -Xmx%.0fm in %s.", math.Floor(heapShare*o.containerMB), m.optionsKey))
	case heapMB > 0:
		return fmt.Sprintf("The heap is at most %.0f MB, so at least %s was outside it: direct buffers, native code or child processes.",
				heapMB, human.Bytes((o.usedMB-heapMB)*(1<<20))),
			"Enlarge the container and leave -Xmx as it is, since a larger heap would make this worse: " + larger
	}
	return "The heap's size is unknown.", "Enlarge the container, and keep -Xmx below 80% of it: " + larger
}
