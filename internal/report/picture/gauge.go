package picture

import (
	"math"
	"slices"

	"diag/internal/human"
	"diag/job"
)

// Gauge is how busy one of a host's resources was.
type Gauge struct {
	Name, Peak, Tooltip string
	// Seen is the area of the time that has samples, so that a gap does not pass for idleness.
	Seen, Used string
}

// reading is a metric's mean in each column, and how much of the column was sampled.
type reading struct{ mean, seen curve }

func read(s job.Series, w window) (r reading) {
	for _, p := range s.Points {
		if p.FromMS > 0 && p.Value >= 0 && p.Value < math.MaxInt64 { // which leaves out NaN too
			r.mean.add(w, float64(p.FromMS), float64(p.ToMS), p.Value)
			r.seen.add(w, float64(p.FromMS), float64(p.ToMS), 1)
		}
	}
	for i, seen := range r.seen {
		if seen > 0 {
			r.mean[i] /= seen
			r.seen[i] = 1
		}
	}
	return r
}

func (r *reading) merge(other reading, combine func(a, b float64) float64) {
	for i := range r.mean {
		r.mean[i], r.seen[i] = combine(r.mean[i], other.mean[i]), max(r.seen[i], other.seen[i])
	}
}

func (r *reading) peak() float64 { return slices.Max(r.mean[:]) }

func gauges(h job.Host, w window) (all []Gauge) {
	links := map[string]float64{}
	for _, s := range h.Series {
		if s.Metric == job.NetLinkBytes {
			link := read(s, w)
			links[s.Device] = link.peak()
		}
	}
	var cpu, disk, netShare, netBytes reading
	for _, s := range h.Series {
		switch s.Metric {
		case job.CPUUser, job.CPUSystem, job.CPUSteal:
			cpu.merge(read(s, w), func(a, b float64) float64 { return a + b })
		case job.DiskBusy:
			disk.merge(read(s, w), math.Max)
		case job.NetReceiveBytes, job.NetSendBytes:
			if link := links[s.Device]; s.Device != "lo" && link >= 1 {
				netShare.merge(read(s, w), func(share, bytes float64) float64 { return max(share, bytes/link) })
			} else if s.Device != "lo" {
				netBytes.merge(read(s, w), math.Max)
			}
		}
	}
	add := func(r *reading, name, what string, full float64, peak string) {
		if seen := r.seen.area(1); seen != "" {
			all = append(all, Gauge{Name: name, Peak: peak, Tooltip: what, Seen: seen, Used: r.mean.area(full)})
		}
	}
	share := func(r *reading, name, what string) { add(r, name, what, 1, human.Percent(min(r.peak(), 1))) }
	share(&cpu, "CPU", "User, system and steal time, from 0 to all cores")
	share(&disk, "disk", "The busiest disk at each moment, from idle to always busy")
	share(&netShare, "network", "The busiest interface and direction, from 0 to the link's speed")
	if netShare.peak() == 0 { // beside a real link, those of no speed are bridges and tunnels over it
		add(&netBytes, "net", "The busiest interface of unknown speed, from 0 to its own peak", netBytes.peak(), human.Bytes(netBytes.peak())+"/s")
	}
	return all
}
