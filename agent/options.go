package agent

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"time"
	"unicode/utf8"

	toolkit "github.com/prometheus/exporter-toolkit/web"
	"go.yaml.in/yaml/v3"

	"diag/agent/internal/notify"
	"diag/analyzer"
	"diag/collectors"
)

const (
	minPoll = 100 * time.Millisecond
	maxPoll = 30 * time.Minute
	minKeep = time.Hour
	minSize = 1 << 20
)

// Cluster is a Hadoop cluster whose jobs the agent diagnoses.
type Cluster struct {
	// Name is stored with each job, and labels the metrics.
	Name   string
	Hadoop collectors.Cluster
	// RulesOff are the ids of the rules not to run.
	RulesOff []string
	// KnownErrors are the built-in ones unless set.
	KnownErrors analyzer.KnownErrors
}

// Options are an agent's settings. Most mean the same as the flag of that name in `diag agent`.
type Options struct {
	Clusters                            []Cluster
	Listen, DataDir, WebConfig, Notify  string
	Poll, CatchUp, Keep                 time.Duration
	MaxSize                             int64
	AllowAnonymous, OmitSQL, SampleHost bool
	// Version is shown in the metrics and on the page of the agent's state.
	Version string
	// Log is slog's default unless set.
	Log *slog.Logger
}

// Validate reports a setting that cannot work, or that would show users' jobs to other machines without a password or
// certificate when AllowAnonymous is not set.
func (o Options) Validate() error {
	host, _, err := net.SplitHostPort(o.Listen)
	switch {
	case err != nil:
		return fmt.Errorf("--listen needs a port, as in 127.0.0.1:9748: %w", err)
	case o.DataDir == "":
		return errors.New("--data-dir must name a folder")
	case o.Poll < minPoll || o.Poll > maxPoll:
		return fmt.Errorf("--poll must be from %v to %v", minPoll, maxPoll)
	case o.Keep < minKeep:
		return errors.New("--keep must be at least 1h")
	case o.MaxSize < minSize:
		return errors.New("--max-size must be at least 1MiB")
	case len(o.Clusters) == 0:
		return errors.New("no cluster is configured")
	}

	if err := validateClusters(o.Clusters); err != nil {
		return err
	}

	if _, err := notify.Load(o.Notify); err != nil {
		return fmt.Errorf("--notify %s: %w", o.Notify, err)
	}

	authenticates, err := o.authenticates()
	if err != nil {
		return fmt.Errorf("--web-config %s: %w", o.WebConfig, err)
	}
	onLoopback := host == "localhost" || net.ParseIP(host).IsLoopback()
	if !authenticates && !o.AllowAnonymous && !onLoopback {
		return fmt.Errorf("anyone who can reach %s would see every user's jobs and SQL. "+
			"Give --web-config a file with passwords or client certificates, or accept that with --allow-anonymous; "+
			"--omit-sql leaves out the SQL", o.Listen)
	}
	return nil
}

func validateClusters(clusters []Cluster) error {
	names := map[string]bool{}
	for _, c := range clusters {
		if c.Name == "" || names[c.Name] || !utf8.ValidString(c.Name) {
			return errors.New("each cluster needs a name of its own")
		}
		names[c.Name] = true

		if len(c.Hadoop.ResourceManager) == 0 && len(c.Hadoop.HistoryServer) == 0 {
			return fmt.Errorf("no address is known for the cluster %s: "+
				"set HADOOP_CONF_DIR to its conf folder, or give --jhs URL and --rm URL", c.Name)
		}
	}
	return nil
}

// authenticates reports whether the web config admits only those with a password or a certificate.
func (o Options) authenticates() (bool, error) {
	if o.WebConfig == "" {
		return false, nil
	}
	if err := toolkit.Validate(o.WebConfig); err != nil {
		return false, err
	}

	text, err := os.ReadFile(o.WebConfig)
	if err != nil {
		return false, err
	}
	var config struct {
		Users map[string]string `yaml:"basic_auth_users"`
		TLS   struct {
			ClientAuth string `yaml:"client_auth_type"`
		} `yaml:"tls_server_config"`
	}
	if err := yaml.Unmarshal(text, &config); err != nil {
		return false, err
	}
	return len(config.Users) > 0 || config.TLS.ClientAuth == "RequireAndVerifyClientCert", nil
}
