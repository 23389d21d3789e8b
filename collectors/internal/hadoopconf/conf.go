// Package hadoopconf reads Hadoop's XML settings: a job's conf, and the client's files that say where the services are.
package hadoopconf

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileBytes = 64 << 20
	// maxIncludes is how deep includes may nest, and so where a cycle stops.
	maxIncludes = 8
	// maxExpansions is Hadoop's own limit.
	maxExpansions = 20
)

// Conf is a set of settings.
type Conf map[string]string

type element struct {
	XMLName   xml.Name
	Name      string `xml:"name"`
	Value     string `xml:"value"`
	Final     string `xml:"final"`
	NameAttr  string `xml:"name,attr"`
	ValueAttr string `xml:"value,attr"`
	Href      string `xml:"href,attr"`
}

// Looks reports whether a file that starts with head holds settings.
func Looks(head []byte) bool {
	return bytes.Contains(head, []byte("<configuration")) && bytes.Contains(head, []byte("<property"))
}

func parse(r io.Reader) ([]element, error) {
	var file struct {
		Elements []element `xml:",any"`
	}
	limited := &io.LimitedReader{R: r, N: maxFileBytes}
	decoder := xml.NewDecoder(transform.NewReader(limited, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	err := decoder.Decode(&file)
	if limited.N == 0 {
		return nil, fmt.Errorf("larger than the limit of %d MB", maxFileBytes>>20)
	}
	return file.Elements, err
}

// ReadJob reads a job's conf. Users write it, so its includes are not followed and its variables stay as they are.
func ReadJob(r io.Reader) (Conf, error) {
	elements, err := parse(r)
	if err != nil {
		return nil, err
	}
	l := loader{Conf{}, map[string]bool{}}
	for _, e := range elements {
		l.set(e)
	}
	return l.conf, nil
}

// ReadDir reads the site files in a client's conf folder.
func ReadDir(dir string) (Conf, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	l := loader{Conf{}, map[string]bool{}}
	for _, name := range []string{"core-site.xml", "hdfs-site.xml", "mapred-site.xml", "yarn-site.xml"} {
		if err := l.load(filepath.Join(dir, name), 0); err != nil {
			return nil, err
		}
	}
	for _, program := range []string{"tez", "hive"} {
		own := loader{Conf{}, map[string]bool{}}
		// Many sites hide hive-site.xml from users, and the other sources must work without either.
		_ = own.load(siteFile(dir, program, program+"-site.xml"), 0)
		maps.Copy(own.conf, l.conf) // neither may move Hadoop's own services
		l.conf = own.conf
	}
	l.loadSpark(siteFile(dir, "spark", "spark-defaults.conf"))

	// This one holds passwords, so many sites hide it from users.
	_ = l.load(filepath.Join(dir, cmp.Or(l.conf.Get("hadoop.ssl.client.conf"), "ssl-client.xml")), 0)
	return l.conf, nil
}

type loader struct {
	conf  Conf
	final map[string]bool
}

func (l loader) set(e element) {
	name := strings.TrimSpace(cmp.Or(e.Name, e.NameAttr))
	if e.XMLName.Local == "property" && !l.final[name] {
		l.conf[name] = cmp.Or(e.Value, e.ValueAttr)
		l.final[name] = strings.TrimSpace(e.Final) == "true"
	}
}

func (l loader) load(path string, depth int) error {
	if depth > maxIncludes {
		return fmt.Errorf("%s: includes nest deeper than the limit of %d", path, maxIncludes)
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // a client need not have every file
	} else if err != nil {
		return err
	}
	defer file.Close()
	elements, err := parse(file)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, e := range elements {
		l.set(e)
		if e.XMLName.Local != "include" {
			continue
		}
		included := strings.TrimPrefix(e.Href, "file://")
		if !filepath.IsAbs(included) {
			included = filepath.Join(filepath.Dir(path), included)
		}
		if err := l.load(included, depth+1); err != nil {
			return err
		}
	}
	return nil
}

var variable = regexp.MustCompile(`\$\{(env\.)?([^${}\s]+?)(?::?-([^${}]*))?\}`)

// Get returns a setting with its variables expanded. One that cannot be resolved stays as text.
func (c Conf) Get(key string) string {
	value := c[key]
	for range maxExpansions {
		at := variable.FindStringSubmatch(value)
		if at == nil {
			break
		}
		found, ok := c[at[0][2:len(at[0])-1]]
		if at[1] != "" {
			found = cmp.Or(os.Getenv(at[2]), at[3])
			ok = found != ""
		}
		if !ok {
			break
		}
		value = strings.Replace(value, at[0], strings.TrimSpace(found), 1)
	}
	return strings.TrimSpace(value)
}
