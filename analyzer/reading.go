package analyzer

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"diag/job"
)

const (
	// minCoverage is the share of a window that samples must cover before their mean speaks for it.
	minCoverage = 0.5
	// A sample speaks for a window if it is at most maxDilution times as long, or no longer than alwaysFineMS.
	maxDilution  = 4
	alwaysFineMS = 65_000
)

// reading is a host's samples over a window. Its figures are NaN where they are absent. With no window it takes all samples.
type reading struct {
	*job.Host
	fromMS, toMS int64
}

// weight is how much of the window an interval covers.
func (r reading) weight(fromMS, toMS int64) float64 {
	if r.toMS == 0 {
		return max(float64(toMS-fromMS), 1)
	}
	if toMS-fromMS > max(maxDilution*(r.toMS-r.fromMS), alwaysFineMS) {
		return 0
	}
	return max(float64(min(toMS, r.toMS)-max(fromMS, r.fromMS)), 0)
}

func (r reading) points(metric job.HostMetric, device string) []job.Point {
	i := slices.IndexFunc(r.Series, func(s job.Series) bool { return s.Metric == metric && s.Device == device })
	if i < 0 {
		return nil
	}
	points := r.Series[i].Points
	if r.toMS > 0 {
		points = points[sort.Search(len(points), func(i int) bool { return points[i].ToMS > r.fromMS }):]
		points = points[:sort.Search(len(points), func(i int) bool { return points[i].FromMS >= r.toMS })]
	}
	return points
}

func (r reading) of(metric job.HostMetric, device string) float64 {
	var sum, covered float64
	for _, p := range r.points(metric, device) {
		weight := r.weight(p.FromMS, p.ToMS)
		sum, covered = sum+weight*p.Value, covered+weight
	}
	if covered < minCoverage*float64(r.toMS-r.fromMS) || math.IsInf(sum, 0) {
		return math.NaN()
	}
	return sum / covered
}

func (r reading) machine(metric job.HostMetric) float64 { return r.of(metric, "") }

// devices lists those with a metric. Loopback is no link.
func (r reading) devices(metric job.HostMetric) (names []string) {
	for _, s := range r.Series {
		if s.Metric == metric && s.Device != "lo" {
			names = append(names, s.Device)
		}
	}
	return names
}

// highest returns the device with the greatest known value.
func highest(devices []string, value func(device string) float64) (name string, most float64) {
	most = math.NaN()
	for _, device := range devices {
		if v := value(device); v > most || !known(most) {
			name, most = device, v
		}
	}
	return name, most
}

func (r reading) cpu() float64 {
	return r.machine(job.CPUUser) + r.machine(job.CPUSystem) + or(r.machine(job.CPUSteal), 0)
}

func (r reading) loadPerCore() float64 {
	if r.Cores == 0 {
		return math.NaN()
	}
	return r.machine(job.Load) / float64(r.Cores)
}

func (r reading) busiestDisk() (string, float64) {
	return highest(r.devices(job.DiskBusy), func(disk string) float64 { return r.of(job.DiskBusy, disk) })
}

func (r reading) diskBytes(disk string) float64 {
	return r.of(job.DiskReadBytes, disk) + r.of(job.DiskWriteBytes, disk)
}

// traffic is the bytes a second in an interface's busier direction.
func (r reading) traffic(link string) float64 {
	return larger(r.of(job.NetReceiveBytes, link), r.of(job.NetSendBytes, link))
}

func (r reading) busiestLink() (string, float64) {
	return highest(r.devices(job.NetReceiveBytes), r.traffic)
}

func (r reading) linkShare(link string) float64 {
	if speed := r.of(job.NetLinkBytes, link); speed > 0 {
		return r.traffic(link) / speed
	}
	return math.NaN()
}

// users returns each user's mean over the window, those with the most CPU first.
func (r reading) users() (users []job.Usage) {
	length := float64(r.toMS - r.fromMS)
	intervals := map[[2]int64]bool{}
	index := map[[3]string]int{}
	for _, u := range r.Users {
		weight := r.weight(u.FromMS, u.ToMS)
		if weight == 0 {
			continue
		}
		if interval := [2]int64{u.FromMS, u.ToMS}; r.toMS == 0 && !intervals[interval] {
			intervals[interval], length = true, length+weight
		}
		key := [3]string{u.Name, u.User, u.Container}
		if _, seen := index[key]; !seen {
			index[key], users = len(users), append(users, job.Usage{Name: u.Name, User: u.User, Container: u.Container})
		}
		sum := &users[index[key]]
		sum.Cores, sum.DiskBytes, sum.MemoryBytes = sum.Cores+weight*u.Cores, sum.DiskBytes+weight*u.DiskBytes, max(sum.MemoryBytes, u.MemoryBytes)
	}
	for i := range users {
		users[i].Cores, users[i].DiskBytes = users[i].Cores/length, users[i].DiskBytes/length
	}
	slices.SortStableFunc(users, func(a, b job.Usage) int { return cmp.Compare(b.Cores, a.Cores) })
	return users
}

// jobOf is the job that a user's container belongs to, or nothing.
func jobOf(u job.Usage) string {
	if u.Container == "" {
		return ""
	}
	id, _ := job.ParseID(u.Container)
	return id
}
