package picture

import (
	"math"
	"slices"

	"diag/analyzer"
	"diag/internal/human"
	"diag/job"
)

// Gauge is how busy one of a host's resources was.
type Gauge struct {
	Name, Peak, Tooltip string
	// Full is the top of the scale.
	Full      string
	Saturated bool
	// Seen and Used are SVG paths. Seen covers the time that has samples, so that a gap does not look like idleness.
	Seen, Used string
}

// reading is a metric's mean in each column, and whether the column has samples.
type reading struct{ mean, seen curve }

// isSound is false for a point with no time, or with a value that only damage explains, such as NaN.
func isSound(p job.Point) bool {
	return p.FromMS > 0 && p.Value >= 0 && p.Value < math.MaxInt64
}

func read(s job.Series, w window) (r reading) {
	for _, p := range s.Points {
		if isSound(p) {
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
		r.mean[i] = combine(r.mean[i], other.mean[i])
		r.seen[i] = max(r.seen[i], other.seen[i])
	}
}

func (r *reading) peak() float64 { return slices.Max(r.mean[:]) }

// gauge draws the reading on a scale from 0 to full.
func (r *reading) gauge(name, tooltip string, full float64, peak string) Gauge {
	return Gauge{Name: name, Peak: peak, Full: peak, Tooltip: tooltip, Seen: r.seen.area(1), Used: r.mean.area(full)}
}

func (r *reading) shareGauge(name, tooltip string, saturated bool) Gauge {
	g := r.gauge(name, tooltip, 1, human.Percent(min(r.peak(), 1)))
	g.Full, g.Saturated = "100%", saturated
	return g
}

// gauges returns one for each of the host's resources that has samples in the window.
func gauges(h job.Host, w window, saturated []analyzer.Resource) []Gauge {
	is := func(resource analyzer.Resource) bool { return slices.Contains(saturated, resource) }
	var cpu, disk reading
	for _, s := range h.Series {
		switch s.Metric {
		case job.CPUUser, job.CPUSystem, job.CPUSteal:
			cpu.merge(read(s, w), func(a, b float64) float64 { return a + b })
		case job.DiskBusy:
			disk.merge(read(s, w), math.Max)
		}
	}
	netShare, netBytes := readNetwork(h, w)

	all := []Gauge{
		cpu.shareGauge("CPU", "User, system and steal time, from 0 to all cores",
			is(analyzer.CPU) || is(analyzer.Steal) || is(analyzer.Kernel)),
		disk.shareGauge("disk", "The busiest disk at each moment, from idle to always busy", is(analyzer.Disk)),
		netShare.shareGauge("network", "The busiest interface and direction, from 0 to the link's speed",
			is(analyzer.Network)),
	}
	// Where a link of known speed carries traffic, the other interfaces are bridges and tunnels over it.
	if netShare.peak() == 0 {
		const tooltip = "The busiest interface of unknown speed, from 0 to its own peak"
		peak := netBytes.peak()
		all = append(all, netBytes.gauge("net", tooltip, peak, human.Bytes(peak)+"/s"))
	}
	return slices.DeleteFunc(all, func(g Gauge) bool { return g.Seen == "" })
}

// readNetwork returns the busiest share of a link of known speed, and the most bytes a second on any other interface.
func readNetwork(h job.Host, w window) (share, bytes reading) {
	speeds := map[string]float64{}
	for _, s := range h.Series {
		if s.Metric == job.NetLinkBytes {
			link := read(s, w)
			speeds[s.Device] = link.peak()
		}
	}

	for _, s := range h.Series {
		isTraffic := s.Metric == job.NetReceiveBytes || s.Metric == job.NetSendBytes
		if !isTraffic || s.Device == "lo" {
			continue
		}
		if speed := speeds[s.Device]; speed >= 1 {
			share.merge(read(s, w), func(most, traffic float64) float64 { return max(most, traffic/speed) })
		} else {
			bytes.merge(read(s, w), math.Max)
		}
	}
	return share, bytes
}
