package hadoopconf

import (
	"cmp"
	"net"
	"net/url"
	"path"
	"strings"
)

// ResourceManagers returns the base URL of each ResourceManager.
func (c Conf) ResourceManagers() []string {
	scheme, key, port := "http", "yarn.resourcemanager.webapp.address", "8088"
	if c.https("yarn.http.policy") {
		scheme, key, port = "https", "yarn.resourcemanager.webapp.https.address", "8090"
	}
	suffixes := []string{""}
	if strings.EqualFold(c.Get("yarn.resourcemanager.ha.enabled"), "true") {
		suffixes = c.suffixes("", "yarn.resourcemanager.ha.rm-ids")
	}
	var urls []string
	for _, id := range suffixes {
		host := cmp.Or(hostOf(c.Get("yarn.resourcemanager.hostname"+id)),
			hostOf(c.Get("yarn.resourcemanager.address"+id)))
		urls = appendURL(urls, scheme, c.Get(key+id), host, port)
	}
	return urls
}

// WebProxies returns the base URL of YARN's web proxy, if it runs apart from the ResourceManager.
func (c Conf) WebProxies() []string {
	scheme := "http"
	if c.https("yarn.http.policy") {
		scheme = "https"
	}
	return appendURL(nil, scheme, c.Get("yarn.web-proxy.address"), "", "9099")
}

// HistoryServers returns the history server's base URL.
func (c Conf) HistoryServers() []string {
	scheme, key, port := "http", "mapreduce.jobhistory.webapp.address", "19888"
	if c.https("mapreduce.jobhistory.http.policy") {
		scheme, key, port = "https", "mapreduce.jobhistory.webapp.https.address", "19890"
	}
	return appendURL(nil, scheme, c.Get(key), hostOf(c.Get("mapreduce.jobhistory.address")), port)
}

// NameNodes returns the base URLs that may serve the history files through WebHDFS.
func (c Conf) NameNodes() []string {
	scheme, key, ports := "http", "dfs.namenode.http-address", []string{"9870", "50070"}
	if c.https("dfs.http.policy") {
		scheme, key, ports = "https", "dfs.namenode.https-address", []string{"9871", "50470"}
	}
	host := c.historyAuthority()
	var urls []string
	for _, id := range c.suffixes("."+host, "dfs.ha.namenodes."+host) {
		urls = appendURL(urls, scheme, c.Get(key+id), hostOf(c.Get("dfs.namenode.rpc-address"+id)), ports[0])
	}
	if len(urls) > 0 {
		return urls
	}
	address := cmp.Or(c.Get(key+"."+host), c.Get(key))
	host = cmp.Or(hostOf(c.Get("dfs.namenode.rpc-address."+host)), host)
	if address != "" {
		ports = ports[:1] // otherwise the default port depends on Hadoop's version, so both are tried
	}
	for _, port := range ports {
		urls = appendURL(urls, scheme, address, host, port)
	}
	return urls
}

// historyAuthority is the nameservice or the host of the HDFS that holds the history files, or empty.
func (c Conf) historyAuthority() string {
	const usualStaging = "/tmp/hadoop-yarn/staging"
	defaultFS, err := url.Parse(cmp.Or(c.Get("fs.defaultFS"), c.Get("fs.default.name")))
	if err != nil {
		defaultFS = &url.URL{}
	}
	done, err := defaultFS.Parse(cmp.Or(c.Get("mapreduce.jobhistory.done-dir"),
		c.Get("yarn.app.mapreduce.am.staging-dir"), usualStaging))
	if err != nil {
		done = defaultFS
	}
	if done.Scheme == "viewfs" {
		done = c.mountOf(done)
	}
	if done.Scheme == "hdfs" {
		return cmp.Or(done.Hostname(), defaultFS.Hostname())
	}

	// The cluster's own HDFS still holds what else is read, such as a folder for backfill.
	first, _, _ := strings.Cut(cmp.Or(c.Get("dfs.internal.nameservices"), c.Get("dfs.nameservices")), ",")
	return cmp.Or(strings.TrimSpace(first), hostOf(c.Get("dfs.namenode.rpc-address")))
}

// mountOf is the target of the innermost viewfs link that holds the folder.
func (c Conf) mountOf(folder *url.URL) *url.URL {
	table := "fs.viewfs.mounttable." + cmp.Or(folder.Host, "default")
	target := c.Get(table + ".linkFallback")
	for mount := path.Clean("/" + folder.Path); mount != "/"; mount = path.Dir(mount) {
		if link := c.Get(table + ".link." + mount); link != "" {
			target = link
			break
		}
	}

	if parsed, err := url.Parse(target); err == nil {
		return parsed
	}
	return folder
}

func (c Conf) https(policyKey string) bool { return strings.EqualFold(c.Get(policyKey), "HTTPS_ONLY") }

// suffixes turns a list of ids into the endings of the keys that belong to each.
func (c Conf) suffixes(prefix, listKey string) []string {
	var suffixes []string
	for id := range strings.SplitSeq(c.Get(listKey), ",") {
		if id = strings.TrimSpace(id); id != "" {
			suffixes = append(suffixes, prefix+"."+id)
		}
	}
	return suffixes
}

// hostOf treats the wildcard address, Hadoop's default, and an unresolved variable as unset.
func hostOf(address string) string {
	host, _, _ := strings.Cut(address, ":")
	if host == "0.0.0.0" || strings.Contains(host, "${") {
		return ""
	}
	return host
}

func appendURL(urls []string, scheme, address, defaultHost, defaultPort string) []string {
	_, port, _ := strings.Cut(address, ":")
	host := cmp.Or(hostOf(address), defaultHost)
	if host == "" {
		return urls
	}
	return append(urls, scheme+"://"+net.JoinHostPort(host, cmp.Or(port, defaultPort)))
}
