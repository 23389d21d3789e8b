package analyzer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"diag/internal/human"
	"diag/job"
)

// Resource is what a host can be short of.
type Resource string

// The resources.
const (
	CPU     Resource = "cpu"
	Steal   Resource = "steal"
	Kernel  Resource = "kernel"
	Memory  Resource = "memory"
	Disk    Resource = "disk"
	Network Resource = "network"
)

// The points past which a resource slows what runs on the host.
const (
	// saturatedShare is where queues start to build for a CPU, a disk or a link.
	saturatedShare = 0.85
	// queuedLoad is the runnable threads for each core, and queuedPressure the share of time stalled, at which work waits.
	queuedLoad     = 1.5
	queuedPressure = 0.3
	stolenShare    = 0.15
	// kernelShare is of the whole machine. Hadoop's own I/O keeps the kernel at a tenth to a fifth of the busy time.
	kernelShare, kernelShareOfBusy = 0.3, 0.4
	swapBytes                      = 1 << 20
	memoryPressure                 = 0.1
	// An SSD is busy all the time long before it is full, so a saturated disk must also have a wait or a queue.
	slowAwaitMS, longQueue = 20, 4
	// A disk that takes this long while it moves so little is retrying.
	failingAwaitMS, failingBytes = 200, 2 << 20
	// fastEthernet is what a link of a gigabit or more falls back to.
	fastEthernet = 100e6 / 8
	// Idle hosts drop stray broadcasts, so losses count only among many packets.
	lostShare, manyPackets = 0.01, 200
	retransmitShare        = 0.03
	// foreignShare is how much of a busy resource others must use before the job is not alone to blame.
	foreignShare = 0.3
)

// strain is a resource that was short.
type strain struct {
	resource Resource
	// what names it with its figures, and fix says what to do.
	what, fix string
	// degree orders strains of one resource.
	degree float64
	// unqueued marks a busy CPU with no sign that work had to wait for it.
	unqueued bool
}

// share is what a job itself used of a host.
type share struct {
	job                        string
	cores, diskBytes, netBytes float64
}

// strains lists what was short, other than through the job's own work. Each comes before those that it may cause: swapping
// loads a disk, and I/O takes kernel time and, in a virtual machine, steal.
func (r reading) strains(own share, usualLinkBytes float64) (strains []strain) {
	users := r.users()
	var sampled share
	for _, u := range users {
		if own.job != "" && jobOf(u) == own.job {
			sampled.cores, sampled.diskBytes = sampled.cores+u.Cores, sampled.diskBytes+u.DiskBytes
		}
	}
	own.cores, own.diskBytes = max(own.cores, sampled.cores), max(own.diskBytes, sampled.diskBytes)
	others := slices.DeleteFunc(users, func(u job.Usage) bool { return own.job != "" && jobOf(u) == own.job })
	strains = []strain{r.swapping(), r.disk(own, others), r.network(own, usualLinkBytes), r.kernel(), r.contention(own, others), r.steal()}
	if strains = slices.DeleteFunc(strains, func(s strain) bool { return s.what == "" }); len(strains) > 1 {
		strains = slices.DeleteFunc(strains, func(s strain) bool { return s.unqueued })
	}
	return strains
}

func (r reading) steal() (s strain) {
	if stolen := r.machine(job.CPUSteal); stolen >= stolenShare {
		s = strain{resource: Steal, degree: stolen, what: "CPU steal: the hypervisor took " + human.Percent(stolen) + " of the CPU"}
		s.fix = "Move the virtual machine, or use a type with dedicated cores; a burstable one may be out of credit."
	}
	return s
}

func (r reading) swapping() strain {
	s := strain{resource: Memory, fix: "Lower yarn.nodemanager.resource.memory-mb or end what else holds the memory, and set vm.swappiness to 1."}
	switch swapped, stalled := r.machine(job.SwapBytes), r.machine(job.MemoryPressure); {
	case swapped >= swapBytes:
		s.degree, s.what = swapped, "swapping: "+human.Bytes(swapped)+" a second"
	case stalled >= memoryPressure:
		s.degree, s.what = stalled, "memory pressure: work stalled for memory "+human.Percent(stalled)+" of the time"
	}
	return s
}

func (r reading) disk(own share, others []job.Usage) (worst strain) {
	var allBytes float64
	for _, disk := range r.devices(job.DiskBusy) {
		allBytes += or(r.diskBytes(disk), 0)
	}
	for _, disk := range r.devices(job.DiskBusy) {
		busy, await, queue, bytes := r.of(job.DiskBusy, disk), r.of(job.DiskAwaitMS, disk), r.of(job.DiskQueue, disk), r.diskBytes(disk)
		s := strain{resource: Disk, degree: busy * (1 + or(await, 0))}
		figures := disk + " was " + human.Percent(busy) + " busy" + optional(await, ", %s a request", milliseconds) + optional(bytes, ", at %s a second", human.Bytes)
		switch {
		case await >= failingAwaitMS && bytes < failingBytes && busy >= saturatedShare/2:
			s.what, s.fix = "a failing or throttled disk: "+figures, "Check "+disk+" in dmesg and smartctl, or its volume's I/O limit, and take it out of the worker's folders."
		case busy >= saturatedShare && (await >= slowAwaitMS || queue >= longQueue) && !(own.diskBytes > (1-foreignShare)*allBytes):
			neighbour := heaviest(others, func(u job.Usage) float64 { return u.DiskBytes / allBytes })
			s.what = "a saturated disk: " + figures + human.Labelled(", most of all by ", neighbour)
			s.fix = "Stop, move or ionice " + cmp.Or(neighbour, "what else uses "+disk+" (pidstat -d shows it)") + ", or give the worker more disks."
		}
		if s.what != "" && s.degree > worst.degree {
			worst = s
		}
	}
	return worst
}

func (r reading) network(own share, usualLinkBytes float64) strain {
	link, traffic := r.busiestLink()
	speed, used, packets := r.of(job.NetLinkBytes, link), r.linkShare(link), r.of(job.NetPackets, link)
	lost := (or(r.of(job.NetErrors, link), 0) + or(r.of(job.NetDrops, link), 0)) / packets
	s := strain{resource: Network, degree: 1, fix: "Check the cable, switch port and driver of " + link + " (ethtool " + human.ShellWord(link) + ")."}
	switch resent := r.machine(job.TCPRetransmits); {
	case speed > 0 && (speed <= fastEthernet*1.05 || speed <= usualLinkBytes/2) && (used >= foreignShare || own.job == ""):
		s.what = fmt.Sprintf("a link that negotiated down: %s runs at %s and was %s used", link, bits(speed), human.Percent(used)) +
			optional(usualLinkBytes, "; other workers have %s", bits)
	case lost >= lostShare && packets >= manyPackets:
		s.what = fmt.Sprintf("lost packets: %s dropped or garbled %.1f%% of them", link, 100*lost)
	case resent >= retransmitShare && packets >= manyPackets:
		s.what = fmt.Sprintf("lost packets: TCP sent %.1f%% of its segments again", 100*resent)
	case used >= saturatedShare && !(own.netBytes > (1-foreignShare)*traffic):
		s.what = fmt.Sprintf("a saturated link: %s used %s of %s", link, human.Percent(used), bits(speed))
		s.fix = "Find what else fills " + link + ", such as the HDFS balancer or DistCp, and limit its bandwidth."
	}
	return s
}

func (r reading) kernel() (s strain) {
	system := r.machine(job.CPUSystem)
	if !(system >= kernelShare && system >= kernelShareOfBusy*r.cpu()) {
		return s
	}
	s = strain{resource: Kernel, degree: system, what: "kernel time: " + human.Percent(system) + " of the CPU"}
	const folder = "/sys/kernel/mm/transparent_hugepage"
	switch s.what += human.Labelled(", with transparent huge pages ", r.HugePages); {
	case r.HugePages == "":
		s.fix = "The usual cause is transparent huge pages: check that " + folder + "/defrag is not always. Otherwise perf top shows where the time goes."
	case strings.Contains(r.HugePages, "always"):
		s.fix = "Write never to " + folder + "/enabled and defrag. If the kernel time stays, perf top shows where it goes."
	default:
		s.fix = "Huge pages are not the cause. Run perf top to see where the kernel's time goes."
	}
	return s
}

func (r reading) contention(own share, others []job.Usage) (s strain) {
	busy, load, stalled := r.cpu(), r.loadPerCore(), r.machine(job.CPUPressure)
	foreign := busy - or(r.machine(job.CPUSteal), 0) - own.cores/float64(max(r.Cores, 1))
	if !(busy >= saturatedShare && foreign >= foreignShare) {
		return s
	}
	neighbour := heaviest(others, func(u job.Usage) float64 { return u.Cores / float64(max(r.Cores, 1)) })
	s = strain{resource: CPU, degree: busy + or(load, 0), unqueued: !(load >= queuedLoad || stalled >= queuedPressure)}
	if s.what = "CPU contention: "; s.unqueued {
		s.what = "a nearly full CPU: "
	}
	s.what += human.Percent(busy) + " busy" + optional(load, ", load %s a core", human.Decimal) + human.Labelled(", most of all by ", neighbour)
	s.fix = "Stop, move or renice " + cmp.Or(neighbour, "what else uses the CPU (top shows it)") + ", or let YARN put fewer containers there (yarn.nodemanager.resource.cpu-vcores, with cgroups)."
	return s
}

// heaviest names the program or job with the greatest share of a resource, if that is worth naming.
func heaviest(users []job.Usage, share func(job.Usage) float64) string {
	const worthNaming = 0.15
	var names []string
	shares := map[string]float64{}
	for _, u := range users {
		name := cmp.Or(jobOf(u), u.Name) + human.Labelled(" of user ", u.User)
		names, shares[name] = append(names, name), shares[name]+share(u)
	}
	if name, most := highest(names, func(name string) float64 { return shares[name] }); most >= worthNaming {
		return name
	}
	return ""
}

// figures words the three checks, as far as they are known.
func (r reading) figures() string {
	_, disk := r.busiestDisk()
	link, traffic := r.busiestLink()
	network := cmp.Or(optional(r.linkShare(link), ", network %s", human.Percent), optional(traffic, ", network %s a second", human.Bytes))
	return strings.TrimPrefix(optional(r.cpu(), ", CPU %s", human.Percent)+optional(disk, ", disk %s", human.Percent)+network, ", ")
}

// thorough reports whether the samples are enough to clear a host.
func (r reading) thorough() bool {
	_, disk := r.busiestDisk()
	return known(r.cpu()) && known(disk)
}
