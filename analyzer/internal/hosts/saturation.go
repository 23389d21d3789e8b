package hosts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

// Resource is what a host can be short of. The values are those of analyzer.Resource.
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
	// Work waits from queuedLoad runnable threads for each core, or from being stalled for queuedPressure of the time.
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
	// othersShare is how much of a busy resource others must use before the job is not alone to blame.
	othersShare = 0.3
)

// Saturation is a resource that was saturated or faulty.
type Saturation struct {
	Resource Resource
	// What names it with its figures, and Fix says what to do.
	What, Fix string
	// Unqueued marks a busy CPU with no sign that work had to wait for it.
	Unqueued bool
	// degree orders saturations of one resource.
	degree float64
}

// ownUse is what a job itself used of a host. It is empty where a host is judged with no job.
type ownUse struct {
	job                        string
	cores, diskBytes, netBytes float64
}

// saturations lists what was saturated, other than by the job's own work. Each comes before those that it may cause:
// swapping loads a disk, and I/O takes kernel time and, in a virtual machine, steal.
func (w Window) saturations(own ownUse, usualLinkBytes float64) []Saturation {
	var others []job.Usage
	var sampled ownUse
	for _, process := range w.Processes() {
		if own.job != "" && JobOf(process) == own.job {
			sampled.cores += process.Cores
			sampled.diskBytes += process.DiskBytes
		} else {
			others = append(others, process)
		}
	}
	own.cores = max(own.cores, sampled.cores)
	own.diskBytes = max(own.diskBytes, sampled.diskBytes)

	checked := []Saturation{
		w.swapping(), w.disk(own, others), w.network(own, usualLinkBytes), w.kernel(), w.contention(own, others),
		w.steal(),
	}
	found := lists.Filter(checked, func(s Saturation) bool { return s.Resource != "" })
	if len(found) > 1 {
		found = slices.DeleteFunc(found, func(s Saturation) bool { return s.Unqueued })
	}
	return found
}

func (w Window) steal() Saturation {
	stolen := w.Machine(job.CPUSteal)
	if !(stolen >= stolenShare) {
		return Saturation{}
	}
	return Saturation{
		Resource: Steal, degree: stolen,
		What: "CPU steal: the hypervisor took " + human.Percent(stolen) + " of the CPU",
		Fix:  "Move the virtual machine, or use a type with dedicated cores; a burstable one may be out of credit.",
	}
}

func (w Window) swapping() Saturation {
	s := Saturation{
		Resource: Memory,
		Fix: "Lower " + engine.CommonKey(engine.NodeMB) +
			" or end what else holds the memory, and set vm.swappiness to 1.",
	}
	swapped, stalled := w.Machine(job.SwapBytes), w.Machine(job.MemoryPressure)
	switch {
	case swapped >= swapBytes:
		s.degree = swapped
		s.What = "swapping: " + human.Bytes(swapped) + " a second"
	case stalled >= memoryPressure:
		s.degree = stalled
		s.What = "memory pressure: work stalled for memory " + human.Percent(stalled) + " of the time"
	default:
		return Saturation{}
	}
	return s
}

// disk returns the worst of the host's disks.
func (w Window) disk(own ownUse, others []job.Usage) Saturation {
	disks := w.devices(job.DiskBusy)
	allBytes := stats.Sum(disks, w.diskBytes)
	mostlyOwn := own.diskBytes > (1-othersShare)*allBytes

	var worst Saturation
	for _, disk := range disks {
		busy, await := w.Mean(job.DiskBusy, disk), w.Mean(job.DiskAwaitMS, disk)
		bytes := w.diskBytes(disk)
		failing := await >= failingAwaitMS && bytes < failingBytes && busy >= saturatedShare/2
		saturated := busy >= saturatedShare && (await >= slowAwaitMS || w.Mean(job.DiskQueue, disk) >= longQueue)
		degree := busy * (1 + stats.Or(await, 0))
		if !failing && (!saturated || mostlyOwn) || degree <= worst.degree {
			continue
		}

		worst = Saturation{Resource: Disk, degree: degree}
		figures := disk + " was " + human.Percent(busy) + " busy" +
			human.Optional(await, ", %s a request", human.Milliseconds) +
			human.Optional(bytes, ", at %s a second", human.Bytes)
		if failing {
			worst.What = "a failing or throttled disk: " + figures
			worst.Fix = "Check " + disk + " in dmesg and smartctl, or its volume's I/O limit, and take it out of the " +
				"NodeManager's and DataNode's folders."
			continue
		}
		neighbour := heaviest(others, func(u job.Usage) float64 { return u.DiskBytes / allBytes })
		worst.What = "a saturated disk: " + figures + human.Labelled(", most of all by ", neighbour)
		worst.Fix = "Stop, move or ionice " + cmp.Or(neighbour, "what else uses "+disk) +
			", or give the node more disks."
		if neighbour == "" {
			worst.Fix += " On the node, this shows what does:\npidstat -d 5 1"
		}
	}
	return worst
}

func (w Window) network(own ownUse, usualLinkBytes float64) Saturation {
	link := w.BusiestLink()
	packets := w.Mean(job.NetPackets, link.Name)
	lost := (stats.Or(w.Mean(job.NetErrors, link.Name), 0) + stats.Or(w.Mean(job.NetDrops, link.Name), 0)) / packets
	resent := w.Machine(job.TCPRetransmits)
	slowLink := link.Speed > 0 && (link.Speed <= fastEthernet*1.05 || link.Speed <= usualLinkBytes/2)
	mostlyOwn := own.netBytes > (1-othersShare)*link.Bytes

	s := Saturation{
		Resource: Network, degree: 1,
		Fix: "Check the cable, switch port and driver of " + link.Name + ":\nethtool " + human.ShellWord(link.Name),
	}
	switch {
	case slowLink && (link.Share >= othersShare || own.job == ""):
		s.What = fmt.Sprintf("a link that negotiated down: %s runs at %s and was %s used%s",
			link.Name, bits(link.Speed),
			human.Percent(link.Share), human.Optional(usualLinkBytes, "; other nodes have %s", bits))
	case lost >= lostShare && packets >= manyPackets:
		s.What = fmt.Sprintf("lost packets: %s dropped or garbled %.1f%% of them", link.Name, 100*lost)
	case resent >= retransmitShare && packets >= manyPackets:
		s.What = fmt.Sprintf("lost packets: TCP sent %.1f%% of its segments again", 100*resent)
	case link.Share >= saturatedShare && !mostlyOwn:
		s.What = fmt.Sprintf("a saturated link: %s used %s of %s",
			link.Name, human.Percent(link.Share), bits(link.Speed))
		s.Fix = "Find what else fills " + link.Name + ", such as the HDFS balancer or DistCp, and limit its bandwidth."
	default:
		return Saturation{}
	}
	return s
}

func bits(bytes float64) string { return human.Count(bytes*8/1e6) + " Mb/s" }

func (w Window) kernel() Saturation {
	system := w.Machine(job.CPUSystem)
	if !(system >= kernelShare && system >= kernelShareOfBusy*w.CPU()) {
		return Saturation{}
	}

	s := Saturation{Resource: Kernel, degree: system}
	s.What = "kernel time: " + human.Percent(system) + " of the CPU" +
		human.Labelled(", with transparent huge pages ", w.HugePages)
	const folder = "/sys/kernel/mm/transparent_hugepage"
	switch {
	case w.HugePages == "":
		s.Fix = "The usual cause is transparent huge pages: check that " + folder + "/defrag is not always. " +
			"Otherwise perf top shows where the time goes."
	case strings.Contains(w.HugePages, "always"):
		s.Fix = "Write never to " + folder +
			"/enabled and defrag. If the kernel time stays, perf top shows where it goes."
	default:
		s.Fix = "Huge pages are not the cause. Run perf top to see where the kernel's time goes."
	}
	return s
}

func (w Window) contention(own ownUse, others []job.Usage) Saturation {
	busy, load, cores := w.CPU(), w.loadPerCore(), float64(max(w.Cores, 1))
	byOthers := busy - stats.Or(w.Machine(job.CPUSteal), 0) - own.cores/cores
	if !(busy >= saturatedShare && byOthers >= othersShare) {
		return Saturation{}
	}

	queued := load >= queuedLoad || w.Machine(job.CPUPressure) >= queuedPressure
	s := Saturation{Resource: CPU, degree: busy + stats.Or(load, 0), Unqueued: !queued, What: "a nearly full CPU: "}
	if queued {
		s.What = "CPU contention: "
	}
	neighbour := heaviest(others, func(u job.Usage) float64 { return u.Cores / cores })
	s.What += human.Percent(busy) + " busy" + human.Optional(load, ", load %s a core", human.Decimal) +
		human.Labelled(", most of all by ", neighbour)
	s.Fix = "Stop, move or renice " + cmp.Or(neighbour, "what else uses the CPU (top shows it)") +
		", or let YARN put fewer containers there (" + engine.CommonKey(engine.NodeCores) + ", with cgroups)."
	return s
}

// heaviest names the program or job with the greatest share of a resource, if that is worth naming.
func heaviest(processes []job.Usage, share func(job.Usage) float64) string {
	const worthNaming = 0.15
	var names []string
	shares := map[string]float64{}
	for _, u := range processes {
		name := cmp.Or(JobOf(u), u.Name) + human.Labelled(" of user ", u.User)
		names = append(names, name)
		shares[name] += share(u)
	}
	if name, most := highest(names, func(name string) float64 { return shares[name] }); most >= worthNaming {
		return name
	}
	return ""
}
