package knownerrors

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"diag/job"
)

const entryKeys = "id, title, match, below, with, unless, values, roles, spark, kind, unsure, cause, fix and examples"

// The kinds of entry besides the default, which names one cause.
const (
	// kindGeneral gives way to a more specific entry in the same text.
	kindGeneral = "general"
	// kindSymptom gives way to any other entry.
	kindSymptom = "symptom"
)

// The values of Evidence.Role.
const (
	RoleMap    = "map"
	RoleReduce = "reduce"
	RoleAM     = "am"
	RoleClient = "client"
)

// entry is one known error. The manual's page describes its keys.
type entry struct {
	ID       string    `yaml:"id"`
	Title    string    `yaml:"title"`
	Match    patterns  `yaml:"match"`
	Below    patterns  `yaml:"below"`
	With     patterns  `yaml:"with"`
	Unless   patterns  `yaml:"unless"`
	Values   patterns  `yaml:"values"`
	Roles    []string  `yaml:"roles"`
	Spark    bool      `yaml:"spark"`
	Kind     string    `yaml:"kind"`
	Unsure   bool      `yaml:"unsure"`
	Cause    string    `yaml:"cause"`
	Fix      string    `yaml:"fix"`
	Examples []example `yaml:"examples"`

	// group is the heading in the manual, and empty for a site's entry.
	group      string
	cause, fix *template.Template
}

// example is a message that its entry must win, and what the answer must then hold.
type example struct {
	Text     string            `yaml:"text"`
	Says     []string          `yaml:"says"`
	Client   job.Client        `yaml:"client"`
	Role     string            `yaml:"role"`
	Settings map[string]string `yaml:"settings"`
}

func (e *entry) isOwn() bool { return e.group == "" }

func (e *entry) compile() (err error) {
	if e.Title == "" || len(e.Match) == 0 || e.Cause == "" || e.Fix == "" {
		return errors.New("title, match, cause and fix are all needed")
	}
	if !slices.Contains([]string{"", kindGeneral, kindSymptom}, e.Kind) {
		return fmt.Errorf("kind: %q is not general or symptom", e.Kind)
	}
	for _, role := range e.Roles {
		if !slices.Contains([]string{RoleMap, RoleReduce, RoleAM, RoleClient}, role) {
			return fmt.Errorf("roles: %q is not map, reduce, am or client", role)
		}
	}

	e.cause, err = parseTemplate("cause", e.Cause)
	if err != nil {
		return err
	}
	e.fix, err = parseTemplate("fix", e.Fix)
	if err != nil {
		return err
	}

	// A misspelled name shows now, and not when a job has failed.
	_, err = e.answer(Evidence{}, "", e.placeholders("1"))
	return err
}

// placeholders gives one value to every group that the entry's patterns name.
func (e *entry) placeholders(value string) map[string]string {
	values := map[string]string{}
	for _, p := range slices.Concat(e.Match, e.Below, e.With, e.Values) {
		for _, name := range p.SubexpNames() {
			values[name] = value
		}
	}
	return values
}

func (x example) evidence() Evidence {
	return Evidence{
		Texts:   []string{x.Text},
		Client:  x.Client,
		Role:    x.Role,
		Setting: func(key string) string { return x.Settings[key] },
	}
}

func (t *Table) checkExamples(e *entry) error {
	for i, x := range e.Examples {
		match, found := t.Find(x.evidence())
		if !found {
			return fmt.Errorf("example %d does not match", i+1)
		}
		if match.ID != e.ID {
			return fmt.Errorf("example %d is matched by the entry %s", i+1, match.ID)
		}

		answer := match.Cause + "\n" + match.Fix
		for _, want := range x.Says {
			if !strings.Contains(answer, want) {
				return fmt.Errorf("example %d does not say %q, but:\n%s", i+1, want, answer)
			}
		}
	}
	return nil
}
