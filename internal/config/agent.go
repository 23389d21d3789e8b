package config

import (
	"cmp"
	"net"
	"os"
	"strings"
)

// AgentAddress is where an agent listens unless told otherwise.
const AgentAddress = "127.0.0.1:9748"

// AgentSettings lists those of `diag agent`. In the config file they are under the key agent.
var AgentSettings = []Setting{
	{"listen", "the `ADDRESS` to serve on"},
	{"data-dir", "the `FOLDER` for the database and this machine's samples"},
	{"poll", "the `TIME` between two looks at a cluster"},
	{"catch-up", "the `TIME` to look back for jobs that are not stored"},
	{"keep", "the `TIME` for which jobs are kept"},
	{"max-size", "the `SIZE` at which the oldest jobs are removed early"},
	{"rate", "at most `N` requests a second to one service"},
	{"web-config", "a `FILE` with TLS and passwords, in the format of Prometheus's exporters"},
	{"notify", "a `FILE` that says whom to tell of jobs that fail, are stuck or regress"},
	{"allow-anonymous", "let anyone who can reach --listen see every user's jobs"},
	{"omit-sql", "neither store nor show the text of queries"},
	{"sample-host", "record this machine's CPU, disks and network too"},
	{"log-format", "the `FORMAT` of the log, text or json"},
}

// Agent returns what its variable or else the file sets for a flag of `diag agent`, or nothing.
func (v Values) Agent(name string) string {
	return strings.TrimSpace(cmp.Or(os.Getenv(Variable(name)), v.agent[name]))
}

// ownAgent is where an agent that reads the same config file listens.
func (v Values) ownAgent() []string {
	host, port, err := net.SplitHostPort(cmp.Or(v.agent["listen"], AgentAddress))
	if err != nil {
		return nil
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return []string{"http://" + net.JoinHostPort(host, port)}
}
