package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"strings"

	"diag/collectors"
)

// knoxPaths are where Knox serves each service, below a topology.
var knoxPaths = map[string]string{
	"rm":            "/resourcemanager",
	"web-proxy":     "/yarn",
	"jhs":           "/jobhistory",
	"webhdfs":       "",
	"timeline":      "/timeline",
	"spark-history": "/sparkhistory",
}

func hadoopServices(cluster *collectors.Cluster) map[string]*[]string {
	return map[string]*[]string{
		"rm": &cluster.ResourceManager, "jhs": &cluster.HistoryServer,
		"webhdfs": &cluster.WebHDFS, "web-proxy": &cluster.WebProxy, "timeline": &cluster.Timeline,
		"spark-history": &cluster.SparkHistoryServer,
	}
}

// address replaces what Hadoop's conf says with the gateway's routes, and those with each service's own setting.
func (v Values) address(cluster *collectors.Cluster) error {
	gateways, err := parseURLs(v.Get("gateway"))
	if err != nil {
		return fmt.Errorf("gateway: %w", err)
	}
	services := hadoopServices(cluster)
	for name, urls := range services {
		if (name == "timeline" || name == "spark-history") && *urls == nil { // many clusters have none
			continue
		}
		if gateways != nil {
			*urls = nil
		}
		for _, gateway := range gateways {
			*urls = append(*urls, gateway+knoxPaths[name])
		}
	}
	for name, folder := range map[string]*string{
		"tez-history": &cluster.TezHistoryDir, "hive-hook-dir": &cluster.HiveHookDir,
		"spark-event-dir": &cluster.SparkEventDir,
	} {
		if *folder = cmp.Or(v.Get(name), *folder); strings.EqualFold(*folder, "none") {
			*folder = ""
		}
	}

	cluster.Agent = v.ownAgent()
	maps.Copy(services, map[string]*[]string{"prometheus": &cluster.Prometheus, "agent": &cluster.Agent})
	for name, urls := range services {
		if text := v.Get(name); text != "" {
			if *urls, err = parseURLs(text); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

var knoxHistoryServer = regexp.MustCompile(`^/gateway/[^/]+/jobhistory$`)

// parseURLs takes addresses as people paste them: with no scheme, or with the path of the service's front page or API.
func parseURLs(text string) (urls []string, err error) {
	if text == "" || strings.EqualFold(text, "none") {
		return nil, nil
	}
	if strings.Contains(text, "@") {
		return nil, errors.New("a URL may not hold a user or password, which ps and logs would show; " +
			"put them in gateway-auth-file, prometheus-auth-file or agent-auth-file")
	}
	for address := range strings.SplitSeq(text, ",") {
		address = strings.TrimSpace(address)
		if !strings.Contains(address, "://") {
			address = "http://" + address
		}
		parsed, err := url.Parse(address)
		if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
			return nil, fmt.Errorf("%q is not a web address such as http://host:8088", text)
		}
		parsed.Path, parsed.RawQuery, parsed.Fragment = strings.TrimRight(parsed.Path, "/"), "", ""
		pages := []string{
			"/ws/v1/cluster",
			"/ws/v1/history",
			"/ws/v1/timeline",
			"/webhdfs/v1",
			"/v1/cluster",
			"/cluster",
			"/jobhistory",
			"/graph",
		}
		for _, page := range pages {
			if !knoxHistoryServer.MatchString(parsed.Path) {
				parsed.Path = strings.TrimSuffix(parsed.Path, page)
			}
		}
		urls = append(urls, parsed.String())
	}
	return urls, nil
}
