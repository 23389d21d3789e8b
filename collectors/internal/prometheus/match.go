package prometheus

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"diag/internal/guard"
)

const (
	// usualScrapeMS is assumed when an exporter has too few samples to tell.
	usualScrapeMS = 15_000
	// maxScrapeMS is as slow as scrapes can be before Prometheus's own look-back misses them.
	maxScrapeMS = 300_000
	// resolveTime keeps a slow name server from using up the time for the queries.
	resolveTime = 500 * time.Millisecond
	resolvers   = 32
)

// target is what Prometheus scrapes.
type target struct{ Job, Instance string }

// exporter is one node_exporter.
type exporter struct {
	target
	nodename string
	scrapeMS int64
}

// exporters lists those scraped in or near the window, one for each instance label.
func (s Server) exporters(ctx context.Context, fromMS, toMS int64) ([]exporter, error) {
	// The exporter's own clock moves by one scrape interval between samples.
	query := fmt.Sprintf("count_over_time(node_uname_info[%[1]ds]) or idelta(node_time_seconds[%[1]ds])",
		(toMS-fromMS+2*maxScrapeMS)/1000)
	var data struct {
		Result []struct {
			Metric labels
			Value  sample
		}
	}
	parameters := url.Values{"query": {query}, "time": {seconds(toMS + maxScrapeMS)}}
	if err := s.JSONList(ctx, "/api/v1/query", parameters, "data", &data); err != nil {
		return nil, err
	}
	byTarget := map[target]exporter{}
	for _, series := range data.Result {
		found := byTarget[series.Metric.target]
		found.target, found.scrapeMS = series.Metric.target, cmp.Or(found.scrapeMS, usualScrapeMS)
		if series.Metric.Nodename != "" {
			found.nodename = series.Metric.Nodename
		} else if series.Value.value > 0 {
			found.scrapeMS = 1000 * int64(min(max(math.Round(series.Value.value), 1), maxScrapeMS/1000))
		}
		byTarget[found.target] = found
	}
	// Of several jobs that scrape one instance, the most frequent serves.
	all := slices.SortedFunc(maps.Values(byTarget), func(a, b exporter) int {
		return cmp.Or(
			cmp.Compare(a.Instance, b.Instance),
			cmp.Compare(a.scrapeMS, b.scrapeMS),
			cmp.Compare(a.Job, b.Job),
		)
	})
	sameMachine := func(a, b exporter) bool { return a.Instance == b.Instance && a.nodename == b.nodename }
	return slices.CompactFunc(all, sameMachine), nil
}

// match pairs hosts with exporters. Only labels that Prometheus gave go into queries, never a host's name.
func (s Server) match(
	ctx context.Context, hosts []string, instances map[string]string, exporters []exporter,
) map[string]exporter {
	overrides := map[string]string{}
	for host, instance := range instances {
		overrides[bare(host)] = instance
	}
	lookups, cancel := context.WithTimeout(ctx, resolveTime)
	defer cancel()
	group := guard.NewGroup(resolvers)
	index, fits := newIndex(exporters), make([][]exporter, len(hosts))
	for i, host := range hosts {
		if instance := cmp.Or(instances[host], overrides[bare(host)]); instance != "" {
			fits[i] = index.first(key{byLabel, instance}, key{byName, bare(instance)})
			continue
		}

		fits[i] = index.named(host)
		if fits[i] == nil && s.Resolve != nil {
			group.Go(func() error {
				addresses, _ := s.Resolve(lookups, bare(host)) // a host with no address has no match
				for _, address := range addresses {
					fits[i] = append(fits[i], index[key{byName, bare(address)}]...)
				}
				return nil
			})
		}
	}
	_ = group.Wait()
	matched := map[string]exporter{}
	for i, host := range hosts {
		if fit := slices.Compact(fits[i]); len(fit) == 1 {
			matched[host] = fit[0]
		}
	}
	return matched
}

type way int

const (
	byLabel way = iota
	byName
	byShortName
	byNodename
	byShortNodename
)

type key struct {
	way  way
	name string
}

type index map[key][]exporter

func newIndex(exporters []exporter) index {
	x := index{}
	for _, e := range exporters {
		name, nodename := bare(e.Instance), bare(e.nodename)
		keys := []key{
			{byLabel, e.Instance},
			{byName, name},
			{byShortName, short(name)},
			{byNodename, nodename},
			{byShortNodename, short(nodename)},
		}
		for _, k := range keys {
			if k.name != "" {
				x[k] = append(x[k], e)
			}
		}
	}
	return x
}

// named returns the exporters that fit a host best. A short name fits a full one, but two different domains never fit.
func (x index) named(host string) []exporter {
	name := bare(host)
	return x.first(key{byLabel, host}, key{byName, name}, key{byNodename, name},
		key{byName, short(name)}, key{byShortName, name}, key{byNodename, short(name)}, key{byShortNodename, name})
}

func (x index) first(keys ...key) []exporter {
	for _, k := range keys {
		if fit := x[k]; fit != nil {
			return fit
		}
	}
	return nil
}

// bare is a name or address in lower case, without its port.
func bare(name string) string {
	if host, _, err := net.SplitHostPort(name); err == nil {
		name = host
	}
	if address, err := netip.ParseAddr(strings.Trim(name, "[]")); err == nil {
		return address.String()
	}
	return strings.ToLower(strings.TrimSuffix(name, "."))
}

// short is a name without its domain. An address has none.
func short(name string) string {
	if _, err := netip.ParseAddr(name); err == nil {
		return ""
	}
	first, _, _ := strings.Cut(name, ".")
	return first
}
