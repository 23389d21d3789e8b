package config

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const maxFileBytes = 1 << 20

// entry is one cluster in the file: its name, and settings by theirs.
type entry map[string]string

// file is the config file.
type file struct {
	Clusters []entry `yaml:"clusters"`
}

// fromFile returns the named cluster's entry, or the first. With no file there is none, which is no error.
func fromFile(path, name string) (entry, error) {
	if path == "" {
		path = defaultFile()
	}
	var clusters []entry
	if path != "" {
		var err error
		if clusters, err = readFile(path); err != nil {
			return nil, fmt.Errorf("config file %s: %w", path, err)
		}
	}
	var names []string
	for _, cluster := range clusters {
		if name == "" || cluster["name"] == name {
			return cluster, nil
		}
		names = append(names, cluster["name"])
	}
	if name != "" {
		return nil, fmt.Errorf("the config file has no cluster %q; it has [%s]", name, strings.Join(names, ", "))
	}
	return nil, nil
}

func defaultFile() string {
	candidates := []string{"/etc/diag/config.yaml"}
	if dir, err := os.UserConfigDir(); err == nil {
		candidates = slices.Insert(candidates, 0, filepath.Join(dir, "diag", "config.yaml"))
	}
	for _, path := range candidates {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

func readFile(path string) ([]entry, error) {
	in, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer in.Close()
	limited := &io.LimitedReader{R: in, N: maxFileBytes}
	decoder := yaml.NewDecoder(limited)
	decoder.KnownFields(true)
	var f file
	switch err := decoder.Decode(&f); {
	case limited.N == 0:
		return nil, fmt.Errorf("larger than the limit of %d MB", maxFileBytes>>20)
	case err != nil && !errors.Is(err, io.EOF):
		return nil, fmt.Errorf("%w\nThe file holds one key, clusters: a list of entries with the keys %s", err, strings.Join(keys(), ", "))
	}
	return f.Clusters, validate(f.Clusters)
}

func keys() []string {
	keys := []string{"name"}
	for _, setting := range Settings {
		keys = append(keys, setting.Name)
	}
	return keys
}

func validate(clusters []entry) error {
	seen := map[string]bool{}
	for i, cluster := range clusters {
		for _, key := range slices.Sorted(maps.Keys(cluster)) {
			if !slices.Contains(keys(), key) {
				return fmt.Errorf("cluster %d has the unknown key %q; the keys are %s", i+1, key, strings.Join(keys(), ", "))
			}
		}
		if cluster["name"] == "" || seen[cluster["name"]] {
			return fmt.Errorf("cluster %d needs a name of its own", i+1)
		}
		seen[cluster["name"]] = true
	}
	return nil
}
