// Package notify tells receivers of the jobs that fail, are stuck or regress.
package notify

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"diag/internal/queues"
	"diag/internal/store"
)

// The events.
const (
	Failed    = "failed"
	Stuck     = "stuck"
	Regressed = "regressed"
)

// Config is the file that --notify names.
type Config struct {
	// Link is the agent's URL as readers reach it.
	Link string `yaml:"link"`
	// StuckAfter is how long a job must get nowhere, and Repeat the least time between notices of one job's runs.
	StuckAfter time.Duration `yaml:"stuck-after"`
	Repeat     time.Duration `yaml:"repeat"`
	Receivers  []Receiver    `yaml:"receivers"`
}

// Receiver has one of the two URLs. A list that is empty chooses all.
type Receiver struct {
	Alertmanager string   `yaml:"alertmanager"`
	Webhook      string   `yaml:"webhook"`
	Events       []string `yaml:"events"`
	Users        []string `yaml:"users"`
	Queues       []string `yaml:"queues"`
	Name         string   `yaml:"name"`

	name *regexp.Regexp
}

// Load returns a config without receivers for an empty path.
func Load(path string) (Config, error) {
	c := Config{StuckAfter: 10 * time.Minute, Repeat: 30 * time.Minute}
	if path == "" {
		return c, nil
	}

	text, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&c); err != nil {
		return c, err
	}

	if !isWebURL(c.Link) {
		return c, errors.New("link must be the agent's URL as readers reach it, such as http://edge1:9748")
	}
	for i := range c.Receivers {
		if err := c.Receivers[i].prepare(); err != nil {
			return c, fmt.Errorf("receiver %d: %w", i+1, err)
		}
	}
	return c, nil
}

func isWebURL(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
}

func (r *Receiver) prepare() (err error) {
	if r.Alertmanager != "" && r.Webhook != "" || !isWebURL(r.Alertmanager+r.Webhook) {
		return errors.New("it needs one http or https URL, in alertmanager or in webhook")
	}
	for _, event := range r.Events {
		if !slices.Contains([]string{Failed, Stuck, Regressed}, event) {
			return fmt.Errorf("%q is none of the events %s, %s and %s", event, Failed, Stuck, Regressed)
		}
	}

	r.name, err = regexp.Compile("(?i)" + r.Name)
	return err
}

// key names the receiver in the database, which must not hold a webhook's secret URL.
func (r *Receiver) key() string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(r.Alertmanager+r.Webhook)))
}

func (r *Receiver) wants(event string, e store.Entry) bool {
	inQueue := func(chosen string) bool { return queues.Within(e.Queue, chosen) }
	return (len(r.Events) == 0 || slices.Contains(r.Events, event)) &&
		(len(r.Users) == 0 || slices.Contains(r.Users, e.User)) &&
		(len(r.Queues) == 0 || slices.ContainsFunc(r.Queues, inQueue)) &&
		r.name.MatchString(e.Name)
}
