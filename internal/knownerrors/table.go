// Package knownerrors names the cause of a failure, and its fix, from the text of its messages. The errors are data:
// the YAML files in the folder table, and a site's own file.
package knownerrors

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed table/*.yaml
var files embed.FS

// groups are the built-in files. Where two entries match one line, the earlier wins.
var groups = []struct{ file, title string }{
	{"spark", "Spark"},
	{"kerberos", "Kerberos and tokens"},
	{"permissions", "Permissions"},
	{"queues", "Queues"},
	{"limits", "Limits"},
	{"setup", "Cluster set-up"},
	{"scripts", "Scripts"},
	{"sqoop", "Sqoop and databases"},
	{"tools", "DistCp, S3 and Oozie"},
	{"hive", "Hive"},
	{"tez", "Tez"},
	{"data", "Damaged or mistyped data"},
	{"files", "Files and paths"},
	{"code", "Code and jars"},
	{"symptoms", "Symptoms"},
}

// maxSiteEntries is several times the size of the built-in table.
const maxSiteEntries = 1000

// Table is a list of known errors. It is safe for concurrent use. A nil Table is the built-in one.
type Table struct {
	entries      []*entry
	siteSettings []string
}

// Builtin returns the table that comes with the program.
func Builtin() *Table { return builtin() }

var builtin = sync.OnceValue(loadBuiltin)

func builtinFile(name string) []byte {
	data, err := files.ReadFile("table/" + name + ".yaml")
	if err != nil {
		panic(err)
	}
	return data
}

func loadBuiltin() *Table {
	table := &Table{}
	for _, group := range groups {
		entries, err := decode(builtinFile(group.file), group.title)
		if err != nil {
			panic(fmt.Errorf("%s.yaml: %w", group.file, err))
		}
		table.entries = append(table.entries, entries...)
	}
	return table
}

// Parse returns a table of a site's entries followed by the built-in ones. An entry with a built-in id replaces that
// entry. Each of the site's examples must give what it says.
func Parse(site []byte) (*Table, error) {
	own, err := decode(site, "")
	if err != nil {
		return nil, err
	}

	table := &Table{entries: slices.Clone(own), siteSettings: settingsIn(site)}
	for _, e := range Builtin().entries {
		if !hasID(own, e.ID) {
			table.entries = append(table.entries, e)
		}
	}

	for _, e := range own {
		if err := table.checkExamples(e); err != nil {
			return nil, fmt.Errorf("entry %s: %w", e.ID, err)
		}
	}
	return table, nil
}

func decode(data []byte, group string) ([]*entry, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)

	var entries []*entry
	for {
		var document []*entry
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, fmt.Errorf("%w\nThe file is a list of entries with the keys %s", err, entryKeys)
		}
		entries = append(entries, document...)
	}
	if len(entries) > maxSiteEntries {
		return nil, fmt.Errorf("%d entries are more than the limit of %d", len(entries), maxSiteEntries)
	}

	for i, e := range entries {
		if e == nil || e.ID == "" || hasID(entries[:i], e.ID) {
			return nil, fmt.Errorf("entry %d needs an id of its own", i+1)
		}

		e.group = group
		if err := e.compile(); err != nil {
			return nil, fmt.Errorf("entry %s: %w", e.ID, err)
		}
	}
	return entries, nil
}

func hasID(entries []*entry, id string) bool {
	return slices.ContainsFunc(entries, func(e *entry) bool { return e.ID == id })
}

var settingCall = regexp.MustCompile(`setting\s+"([^"]+)"`)

func settingsIn(yamlText []byte) []string {
	var keys []string
	for _, call := range settingCall.FindAllSubmatch(yamlText, -1) {
		keys = append(keys, string(call[1]))
	}
	return keys
}

// builtinSettings is apart from the table, which takes a tenth of a second to compile and which most jobs never need.
var builtinSettings = sync.OnceValue(func() []string {
	keys := slices.Clone(javaOptionKeys)
	for _, group := range groups {
		keys = append(keys, settingsIn(builtinFile(group.file))...)
	}
	return keys
})

// ReadsSetting reports whether an entry reads that key of a job's conf.
func (t *Table) ReadsSetting(key string) bool {
	return slices.Contains(builtinSettings(), key) || t != nil && slices.Contains(t.siteSettings, key)
}
