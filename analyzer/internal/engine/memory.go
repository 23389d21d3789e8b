package engine

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"diag/analyzer/internal/stats"
)

const (
	// HeapShare is the part of a container that the heap may take. It is Hadoop's own default.
	HeapShare = 0.8
	// ContainerStepMB is the size that schedulers commonly round containers to.
	ContainerStepMB    = 512
	defaultContainerMB = 1024
)

// Memory is the size of a kind of container, and of the heap in it.
type Memory struct {
	Role Role
	// HeapMB is 0 when unknown.
	ContainerMB, HeapMB int64
	conf                Conf
}

// Memory reads the sizes for a role.
func (c Conf) Memory(role Role) Memory {
	if c.HasExecutors {
		return c.sparkMemory(role)
	}

	m := Memory{Role: role, ContainerMB: c.Size(role.ContainerMB), HeapMB: HeapMBIn(c.Text(role.JVMOptions)), conf: c}
	if !c.Known() {
		m.ContainerMB = 0 // a default would hide what a console's counters show
	}
	// Hadoop 3 derives either size of a task from the other.
	if ratio := c.Number(HeapRatio, 0.1, 1); ratio > 0 && role != ApplicationMaster && c.Known() {
		m.ContainerMB = cmp.Or(m.ContainerMB, int64(float64(m.HeapMB)/ratio), defaultContainerMB)
		m.HeapMB = cmp.Or(m.HeapMB, int64(float64(m.ContainerMB)*ratio))
	}
	m.ContainerMB = cmp.Or(m.ContainerMB, c.countedMB(role), defaultContainerMB)
	return m
}

// countedMB is a task's container by the counters that Hadoop's client prints, or 0.
func (c Conf) countedMB(role Role) int64 {
	kind := map[Role]string{FileTasks: "map", ShuffleTasks: "reduce"}[role]
	ms := c.counters["Total time spent by all "+kind+" tasks (ms)"]
	mbMS := cmp.Or(c.counters["Total megabyte-milliseconds taken by all "+kind+" tasks"],
		c.counters["Total megabyte-seconds taken by all "+kind+" tasks"]) // misnamed before Hadoop 2.7.2
	if ms <= 0 || mbMS < ms {
		return 0
	}
	return mbMS / ms
}

var maxHeapOption = regexp.MustCompile(`-Xmx(\d+[kKmMgG]?)\b`)

// HeapMBIn returns the heap that JVM options allow, or 0. The last -Xmx wins.
func HeapMBIn(options string) int64 {
	all := maxHeapOption.FindAllStringSubmatch(options, -1)
	if all == nil {
		return 0
	}
	return ParseSize(all[len(all)-1][1]) >> 20
}

// HeapFor is the largest heap that a container holds safely.
func HeapFor(containerMB int64) int64 { return int64(HeapShare * float64(containerMB)) }

// ContainerFor is the smallest usual container that holds a heap safely.
func ContainerFor(heapMB float64) int64 { return stats.RoundUp(heapMB/HeapShare, ContainerStepMB) }

// Known reports whether the container's size was read, and not assumed.
func (m Memory) Known() bool { return m.conf.Known() || m.conf.countedMB(m.Role) > 0 }

// HeapFollowsContainer reports whether the heap's size is derived from the container's.
func (m Memory) HeapFollowsContainer() bool {
	return m.HeapMB > 0 && !m.HasOverhead() && HeapMBIn(m.conf.Text(m.Role.JVMOptions)) == 0
}

// ContainerKey names the setting of the container's size.
func (m Memory) ContainerKey() string { return m.conf.Key(m.Role.ContainerMB) }

// OptionsKey names the setting of the JVM's options.
func (m Memory) OptionsKey() string { return m.conf.Key(m.Role.JVMOptions) }

// SetContainer sizes the container.
func (m Memory) SetContainer(mb int64) Assignment { return m.conf.Assign(m.Role.ContainerMB, mb) }

// SetHeap sizes the heap.
func (m Memory) SetHeap(mb int64) Assignment {
	if heap, _ := m.Role.heapAndOverhead(); m.HasOverhead() {
		return m.conf.Assign(heap, fmt.Sprintf("%dm", mb))
	}
	return m.SetOption("-Xmx", mb)
}

// Grow sizes the heap, and the container too unless that holds it already.
func (m Memory) Grow(heapMB int64) []Assignment {
	changes := []Assignment{m.SetHeap(heapMB)}
	if heapMB > HeapFor(m.ContainerMB) {
		changes = append(changes, m.SetContainer(ContainerFor(float64(heapMB))))
	}
	return changes
}

// plainOptions can be pasted into any client as they are. Others may hold a masked secret, a variable or quotes.
var plainOptions = regexp.MustCompile(`^[\w\s.,:=+@/-]*$`)

// SetOption sets one of the JVM's sizes, such as -Xms. The setting holds all its options, so the others are repeated.
func (m Memory) SetOption(option string, mb int64) Assignment {
	sized := fmt.Sprintf("%s%dm", option, mb)
	current := m.conf.Text(m.Role.JVMOptions)
	if !m.conf.Known() || !plainOptions.MatchString(current) {
		change := m.conf.Assign(m.Role.JVMOptions, sized)
		change.Note = strings.TrimSpace(change.Note + " Add any other JVM options that the job has now.")
		return change
	}

	options := slices.DeleteFunc(strings.Fields(current), func(old string) bool {
		return strings.HasPrefix(old, option)
	})
	if option == "-Xmx" {
		// The JVM does not start with a first heap above its limit.
		options = slices.DeleteFunc(options, func(old string) bool {
			size, isFirstHeap := strings.CutPrefix(old, "-Xms")
			return isFirstHeap && ParseSize(size)>>20 > mb
		})
	}
	return m.conf.Assign(m.Role.JVMOptions, strings.Join(append(options, sized), " "))
}
