// Package collectors gathers the evidence about a job, from a cluster or from files. It makes no judgement.
package collectors

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"time"

	"diag/collectors/internal/hadoopconf"
	"diag/collectors/internal/hive"
	"diag/collectors/internal/kerberos"
	"diag/collectors/internal/mapreduce"
	"diag/collectors/internal/mapreduce/history"
	"diag/collectors/internal/tez"
	"diag/collectors/internal/timeline"
	"diag/collectors/internal/transport"
	"diag/collectors/internal/webhdfs"
	"diag/collectors/internal/yarn"
	"diag/internal/truststore"
)

// Defaults for a Cluster's limits.
const (
	DefaultTimeout     = 30 * time.Second
	DefaultConcurrency = 8
)

// Cluster says where Hadoop's services are and how to treat them.
type Cluster struct {
	// ResourceManager, HistoryServer and WebHDFS are base URLs, tried in order. Each may be empty.
	ResourceManager, HistoryServer, WebHDFS []string
	// WebProxy leads to running jobs' ApplicationMasters. It is the ResourceManager unless set.
	WebProxy []string
	// Timeline is the Timeline Server v1, to which Tez and Hive's ATSHook may write.
	Timeline []string
	// TezHistoryDir is the folder in HDFS of Tez's proto or simple history, and HiveHookDir that of Hive's proto hook.
	// Each may be empty.
	TezHistoryDir, HiveHookDir string
	// SparkHistoryServer is Spark's history server, and SparkEventDir the folder of its event logs. Each may be empty.
	SparkHistoryServer []string
	SparkEventDir      string
	// Agent is the base URL of a `diag agent` that diagnoses this cluster's jobs, or empty.
	Agent []string
	// Prometheus is base URLs too. Instances maps a node's name to its instance label, where they do not match.
	Prometheus []string
	Instances  map[string]string
	// NodePort is where `diag node` listens on the nodes, or 0 to ask none.
	NodePort int
	// User is the name given to Hadoop's simple authentication.
	User string
	// Kerberos is used once a Hadoop service asks for it.
	Kerberos Kerberos
	// Authorization gives, by base URL, the Authorization header for a service behind a password or token.
	Authorization map[string]func() (string, error)
	// CAs are trusted besides the system's.
	CAs []*x509.Certificate
	// Certificate, if set, is shown to a server that asks for one.
	Certificate func() (*tls.Certificate, error)
	// HiveVersion stands in where a job does not show it.
	HiveVersion string
	// Timeout is how long a server may stay silent.
	Timeout time.Duration
	// Concurrency is the number of requests made to one server at once.
	Concurrency int
	// Rate is the most requests a second to one service, or 0 for no limit.
	Rate float64
	// Observe, if set, is told of each request, with a fixed label for its service, such as "history-server". It may be
	// called from any goroutine.
	Observe func(source string, took time.Duration, failed bool)
	// Progress, if set, is told how many of a job's tasks have been read. It may be called from any goroutine.
	Progress func(done, total int)
}

// Kerberos says how to log in. The zero value uses the ticket that kinit got, and the machine's krb5.conf.
type Kerberos struct {
	// Keytab and Conf are paths. Principal may be empty when the keytab holds only one.
	Keytab, Principal, Conf string
}

// Check reads the files that are named, and asks no KDC.
func (k Kerberos) Check() error { return kerberos.Login(k).Check() }

// ReadHadoopConf returns the addresses and the trusted CAs in a Hadoop client's conf folder. It looks for the files of
// the other engines there, and then where their own clients do.
func ReadHadoopConf(dir string) (Cluster, error) {
	conf, err := hadoopconf.ReadDir(dir)
	if err != nil {
		return Cluster{}, fmt.Errorf("cannot read Hadoop's conf: %w", err)
	}
	// A store that cannot be read matters only if a server's CA is then unknown, and that error says what to do.
	cas, _ := truststore.Read(conf.Get("ssl.client.truststore.location"), conf.Get("ssl.client.truststore.password"))
	return Cluster{
		ResourceManager:    conf.ResourceManagers(),
		HistoryServer:      conf.HistoryServers(),
		WebHDFS:            conf.NameNodes(),
		WebProxy:           conf.WebProxies(),
		Timeline:           conf.TimelineServers(),
		TezHistoryDir:      conf.TezHistoryDir(),
		HiveHookDir:        conf.HiveHookDir(),
		SparkHistoryServer: conf.SparkHistoryServers(),
		SparkEventDir:      conf.SparkEventDir(),
		CAs:                cas,
	}, nil
}

// Client reads from one cluster. It is safe for concurrent use.
type Client struct {
	cluster    Cluster
	transport  *transport.Client
	rm         yarn.ResourceManager
	history    history.Server
	hdfs       *webhdfs.FileSystem
	proxy      *transport.Service
	agent      *transport.Service
	prometheus *transport.Service
	mapReduce  *mapreduce.Collector
	tez        *tez.Collector
	engines    map[string]engine
	hooks      *hive.Hooks

	nodeCache      nodeCache
	schedulerCache schedulerCache
	sessions       runningSessions
}

// NewClient opens no connection.
func NewClient(cluster Cluster) *Client {
	cluster.Timeout = cmp.Or(cluster.Timeout, DefaultTimeout)
	cluster.Concurrency = cmp.Or(cluster.Concurrency, DefaultConcurrency)
	if len(cluster.WebProxy) == 0 {
		cluster.WebProxy = cluster.ResourceManager
	}

	t := transport.New(transport.Options{
		User:          cluster.User,
		Kerberos:      kerberos.Login(cluster.Kerberos),
		Authorization: cluster.Authorization,
		CAs:           cluster.CAs,
		Certificate:   cluster.Certificate,
		Timeout:       cluster.Timeout,
		Concurrency:   cluster.Concurrency,
		Rate:          cluster.Rate,
		Observe:       cluster.Observe,
	})
	c := &Client{
		cluster:    cluster,
		transport:  t,
		rm:         yarn.ResourceManager{Service: t.HadoopService(resourceManagerSpec, cluster.ResourceManager)},
		history:    history.Server{Service: t.HadoopService(historyServerSpec, cluster.HistoryServer)},
		hdfs:       &webhdfs.FileSystem{Service: t.HadoopService(webHDFSSpec, cluster.WebHDFS)},
		proxy:      t.HadoopService(webProxySpec, cluster.WebProxy),
		agent:      t.OtherService(agentSpec, cluster.Agent),
		prometheus: t.OtherService(prometheusSpec, cluster.Prometheus),
	}
	timelineServer := timeline.Server{Service: t.HadoopService(timelineSpec, cluster.Timeline)}
	c.hooks = &hive.Hooks{Files: c.hdfs, Dir: cluster.HiveHookDir, Timeline: timelineServer}
	c.mapReduce = &mapreduce.Collector{
		Server:      c.history,
		HDFS:        c.hdfs,
		Proxy:       c.proxy,
		Concurrency: cluster.Concurrency,
		Progress:    cluster.Progress,
	}
	c.tez = &tez.Collector{
		Files:       c.hdfs,
		Dir:         cluster.TezHistoryDir,
		Timeline:    timelineServer,
		Proxy:       c.proxy,
		MasterLogs:  c.masterLogs,
		AddQuery:    c.addRecord,
		Concurrency: cluster.Concurrency,
	}
	c.engines = newEngines(c)
	return c
}

// Close drops the client's idle connections.
func (c *Client) Close() { c.transport.Close() }
