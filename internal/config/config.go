// Package config decides which cluster to read and how: by flag, then DIAG_* variable, then the config file, then
// Hadoop's conf.
package config

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a static binary may run where there is no zone database
	"unicode"

	"diag/analyzer"
	"diag/collectors"
	"diag/internal/node/wire"
)

// Setting is one thing that a flag, a variable and a cluster's entry in the config file can each set.
type Setting struct {
	// Name is that of the flag, and of the key in the file. Variable gives the name of its DIAG_* variable.
	Name, Usage string
}

// Settings lists those of a cluster.
var Settings = []Setting{
	{"rm", "the ResourceManager's web `URL`; with several, put commas between"},
	{"jhs", "the MapReduce history server's web `URL`"},
	{"webhdfs", "the NameNode's web `URL`; with several, put commas between"},
	{"web-proxy", "the `URL` of YARN's web proxy, which leads to running jobs " +
		"(default yarn.web-proxy.address, then the ResourceManager)"},
	{"timeline", "the Timeline Server's web `URL`, if Tez or Hive's ATSHook writes to it"},
	{"tez-history", "the `FOLDER` in HDFS of Tez's proto or simple history, or none (default from tez-site.xml)"},
	{"hive-hook-dir", "the `FOLDER` in HDFS of Hive's proto hook, or none (default from hive-site.xml)"},
	{"spark-event-dir", "the `FOLDER` in HDFS of Spark's event logs, or none (default from spark-defaults.conf)"},
	{"spark-history", "the web `URL` of Spark's history server, or none (default from spark-defaults.conf)"},
	{"agent", "the `URL` of diag agent, or none (default this machine's)"},
	{"hadoop-conf", "Hadoop's conf `DIR` (default $HADOOP_CONF_DIR, then /etc/hadoop/conf)"},
	{"hadoop-user", "the `NAME` to give Hadoop (default $HADOOP_USER_NAME, then your own)"},
	{"keytab", "the keytab `FILE` to log in to Kerberos with (default the ticket that kinit got)"},
	{"principal", "the `NAME` to log in as, if the keytab holds several"},
	{"krb5-conf", "Kerberos's conf `FILE` (default $KRB5_CONFIG, then /etc/krb5.conf)"},
	{"ca-file", "a `FILE` of CAs to trust, besides the system's and those of Hadoop's ssl-client.xml"},
	{"cert-file", "a PEM `FILE` with a client certificate"},
	{"key-file", "a PEM `FILE` with that certificate's key (default the same file)"},
	{"gateway", "the `URL` of a Knox topology, such as https://knox:8443/gateway/default"},
	{"gateway-auth-file", "a `FILE` with USER:PASSWORD or a token for the gateway (or set $DIAG_GATEWAY_AUTH)"},
	{"prometheus-auth-file", "the same kind of `FILE` for Prometheus (or set $DIAG_PROMETHEUS_AUTH)"},
	{"agent-auth-file", "the same kind of `FILE` for the agent (or set $DIAG_AGENT_AUTH)"},
	{"timeout", "the `DURATION` for which a server may stay silent (default 30s)"},
	{"concurrency", "at most `N` requests to one server at once (default 8)"},
	{"prometheus", "the `URL` of a Prometheus that scrapes node_exporter on the nodes"},
	{"instances", "`HOST=INSTANCE,...` for nodes whose instance label does not match their name"},
	{"node-port", "the `PORT` of diag node on the nodes; 0 asks none (default 9747)"},
	{"hive-version", "Hive's `VERSION`, such as 1.2.1 or 1.1.0-cdh5.5.1"},
	{"hive-client", "the `PROGRAM` for --explain (default hive, then beeline, on the PATH)"},
	{"hive-url", "the JDBC `URL` that --explain gives to beeline"},
	{"disable-rules", "the `RULES` not to run, with commas between"},
	{"known-errors", "a YAML `FILE` of the site's own known errors"},
	{"time-zone", "the `ZONE` of times that name none, such as Europe/Berlin (default this machine's)"},
}

const (
	defaultHadoopConf = "/etc/hadoop/conf"
	maxConcurrency    = 64
)

// Variable is the environment variable for a flag.
func Variable(flag string) string {
	return "DIAG_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// Values are the settings of the chosen cluster.
type Values struct {
	given func(flag string) string
	entry entry
	// agent is the file's settings of `diag agent`, which all clusters share.
	agent entry
	Zone  *time.Location
	// RulesOff are the ids of the rules not to run.
	RulesOff []string
}

// Load reads the config file. Given returns what the user set for a flag, by the flag or its variable, or nothing.
func Load(given func(flag string) string) (Values, error) {
	f, err := fromFile(given("config"), given("cluster"))
	if err != nil {
		return Values{}, err
	}
	return values(given, f, 0)
}

// LoadAll is Load for every cluster in the file, unless the user named one.
func LoadAll(given func(flag string) string) ([]Values, error) {
	f, err := fromFile(given("config"), given("cluster"))
	all := make([]Values, len(f.Clusters))
	for i := 0; i < len(all) && err == nil; i++ {
		all[i], err = values(given, f, i)
	}
	for _, name := range []string{"rm", "jhs", "webhdfs", "web-proxy", "timeline", "gateway", "hadoop-conf"} {
		if len(all) > 1 && given(name) != "" {
			return nil, fmt.Errorf("%s would apply to all %d clusters in the config file; "+
				"put it in the file, or add --cluster NAME", name, len(all))
		}
	}
	return all, err
}

func values(given func(flag string) string, f file, cluster int) (v Values, err error) {
	v = Values{given: given, entry: f.Clusters[cluster], agent: f.Agent, Zone: time.Local}
	isSeparator := func(r rune) bool { return r == ',' || unicode.IsSpace(r) }
	v.RulesOff = strings.FieldsFunc(strings.ToLower(v.Get("disable-rules")), isSeparator)
	for _, id := range v.RulesOff {
		if !slices.ContainsFunc(analyzer.Rules(), func(r analyzer.Rule) bool { return r.ID == id }) {
			return v, fmt.Errorf("disable-rules: there is no rule %q; `diag rules` lists them", id)
		}
	}
	if name := v.Get("time-zone"); name != "" {
		v.Zone, err = time.LoadLocation(name)
		if err != nil {
			return v, fmt.Errorf("time-zone: %q is not a zone such as UTC or Europe/Berlin", name)
		}
	}
	return v, nil
}

// Get returns a setting's text, or nothing.
func (v Values) Get(name string) string {
	return strings.TrimSpace(cmp.Or(v.given(name), v.entry[name]))
}

// Name is the cluster's.
func (v Values) Name() string { return v.entry["name"] }

// Cluster returns where the cluster is and how to treat it.
func (v Values) Cluster() (collectors.Cluster, error) {
	get := v.Get
	cluster, err := fromHadoopConf(get("hadoop-conf"))
	if err != nil {
		return cluster, err
	}
	if err := v.address(&cluster); err != nil {
		return cluster, err
	}
	if err := v.secure(&cluster); err != nil {
		return cluster, err
	}
	cluster.User, cluster.HiveVersion = cmp.Or(get("hadoop-user"), OwnUser()), get("hive-version")
	if text := get("timeout"); text != "" {
		cluster.Timeout, err = time.ParseDuration(text)
		if err != nil || cluster.Timeout <= 0 {
			return cluster, fmt.Errorf("timeout: %q is not a duration such as 30s or 2m", text)
		}
	}
	if text := get("concurrency"); text != "" {
		cluster.Concurrency, err = strconv.Atoi(text)
		if err != nil || cluster.Concurrency < 1 || cluster.Concurrency > maxConcurrency {
			return cluster, fmt.Errorf("concurrency: %q is not a number from 1 to %d", text, maxConcurrency)
		}
	}
	port, err := strconv.ParseUint(cmp.Or(get("node-port"), strconv.Itoa(wire.DefaultPort)), 10, 16)
	if err != nil {
		return cluster, fmt.Errorf("node-port: %q is not a port, or 0", get("node-port"))
	}
	cluster.NodePort = int(port)
	cluster.Instances, err = parseInstances(get("instances"))
	return cluster, err
}

func parseInstances(text string) (map[string]string, error) {
	instances := map[string]string{}
	for _, pair := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == '\n' }) {
		host, instance, _ := strings.Cut(pair, "=")
		host, instance = strings.TrimSpace(host), strings.TrimSpace(instance)
		if host == "" || instance == "" {
			return nil, fmt.Errorf("instances: %q is not HOST=INSTANCE", pair)
		}
		instances[host] = instance
	}
	return instances, nil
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

// OwnUser is the name under which this user's Hadoop clients run.
func OwnUser() string {
	if name := os.Getenv("HADOOP_USER_NAME"); name != "" {
		return name
	}
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return ""
}
