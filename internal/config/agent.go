package config

import (
	"cmp"
	"net"
	"strings"
)

const defaultListen = "127.0.0.1:9748"

// AgentSettings lists those of `diag agent`. In the config file they are under the key agent.
var AgentSettings = []Setting{
	{"listen", "the `ADDRESS` to serve on (default " + defaultListen + ")"},
}

func (v Values) agentSetting(name string) string {
	return strings.TrimSpace(cmp.Or(v.given(name), v.agent[name]))
}

// ownAgent is where an agent that reads the same config file listens.
func (v Values) ownAgent() []string {
	host, port, err := net.SplitHostPort(cmp.Or(v.agent["listen"], defaultListen))
	if err != nil {
		return nil
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return []string{"http://" + net.JoinHostPort(host, port)}
}
