// Package config decides which cluster to read and how: by flag, then DIAG_* variable, then the config file, then Hadoop's conf.
package config

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"os/user"
	"strconv"
	"strings"
	"time"

	"diag/collectors"
)

// Setting is one thing that a flag, a variable and a cluster's entry in the config file can each set.
type Setting struct {
	// Name is the flag's. The file's key is the same, and the variable is DIAG_ and the name in capitals with underscores.
	Name, Usage string
}

// Settings lists those of a cluster.
var Settings = []Setting{
	{"rm", "the ResourceManager's web `URL`; with several, put commas between"},
	{"jhs", "the MapReduce history server's web `URL`"},
	{"webhdfs", "the NameNode's web `URL`; with several, put commas between"},
	{"hadoop-conf", "Hadoop's conf `DIR` (default $HADOOP_CONF_DIR, then /etc/hadoop/conf)"},
	{"hadoop-user", "the `NAME` to give Hadoop (default $HADOOP_USER_NAME, then your own)"},
	{"timeout", "the `DURATION` for which a server may stay silent (default 30s)"},
	{"concurrency", "at most `N` requests to one server at once (default 8)"},
}

const (
	defaultHadoopConf = "/etc/hadoop/conf"
	maxConcurrency    = 64
)

// Variable is the environment variable for a flag.
func Variable(flag string) string {
	return "DIAG_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// Cluster returns the chosen cluster. Given returns what the user set for a flag, by the flag or its variable, or nothing.
func Cluster(given func(flag string) string) (collectors.Cluster, error) {
	entry, err := fromFile(given("config"), given("cluster"))
	if err != nil {
		return collectors.Cluster{}, err
	}
	get := func(name string) string { return strings.TrimSpace(cmp.Or(given(name), entry[name])) }
	cluster, err := fromHadoopConf(get("hadoop-conf"))
	if err != nil {
		return cluster, err
	}
	for name, urls := range map[string]*[]string{"rm": &cluster.ResourceManager, "jhs": &cluster.HistoryServer, "webhdfs": &cluster.WebHDFS} {
		if text := get(name); text != "" {
			if *urls, err = parseURLs(text); err != nil {
				return cluster, fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	cluster.User = cmp.Or(get("hadoop-user"), os.Getenv("HADOOP_USER_NAME"), ownName())
	if text := get("timeout"); text != "" {
		if cluster.Timeout, err = time.ParseDuration(text); err != nil || cluster.Timeout <= 0 {
			return cluster, fmt.Errorf("timeout: %q is not a duration such as 30s or 2m", text)
		}
	}
	if text := get("concurrency"); text != "" {
		if cluster.Concurrency, err = strconv.Atoi(text); err != nil || cluster.Concurrency < 1 || cluster.Concurrency > maxConcurrency {
			return cluster, fmt.Errorf("concurrency: %q is not a number from 1 to %d", text, maxConcurrency)
		}
	}
	return cluster, nil
}

// fromHadoopConf insists only on a folder that was named to diag itself.
func fromHadoopConf(dir string) (collectors.Cluster, error) {
	if dir == "" {
		dir = cmp.Or(os.Getenv("HADOOP_CONF_DIR"), defaultHadoopConf)
		if _, err := os.Stat(dir); os.IsNotExist(err) {
			return collectors.Cluster{}, nil
		}
	}
	return collectors.ReadHadoopConf(dir)
}

func ownName() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return ""
}

// parseURLs takes addresses as people paste them: without a scheme, or with the path of the service's front page or API.
func parseURLs(text string) (urls []string, err error) {
	for address := range strings.SplitSeq(text, ",") {
		if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
			address = "http://" + address
		}
		parsed, err := url.Parse(address)
		if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
			return nil, fmt.Errorf("%q is not a web address such as http://host:8088", text)
		}
		parsed.Path, parsed.RawQuery, parsed.Fragment = strings.TrimRight(parsed.Path, "/"), "", ""
		for _, page := range []string{"/ws/v1/cluster", "/ws/v1/history", "/webhdfs/v1", "/cluster", "/jobhistory"} {
			parsed.Path = strings.TrimSuffix(parsed.Path, page)
		}
		urls = append(urls, parsed.String())
	}
	return urls, nil
}
