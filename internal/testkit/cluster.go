package testkit

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const clusterStart = "1700000000000"

var copyInPath = regexp.MustCompile(clusterStart + `_(\d+)`)

// Template is a job of which a Cluster runs copies.
type Template struct {
	JobID   string
	Replies Replies
	// File is its history as Avro JSON, or empty where WebHDFS denies access. Log is the page of any container's log.
	File, Log string
}

// Template has the job's recorded replies and, from Hadoop 2, its history file.
func (r Recording) Template() *Template {
	t := &Template{JobID: r.JobID, Replies: r.Replies()}
	if file, _ := os.ReadFile(r.HistoryFile()); strings.HasPrefix(string(file), "Avro-Json") {
		t.File = string(file)
	}
	return t
}

// Copy is one job on a Cluster.
type Copy struct {
	*Template
	// Ended is when the lists say that it did, and zero while it runs.
	Ended time.Time
	// Name, if set, replaces that of the lab's workload.
	Name string
	// NotInRM and NotInHistory hide it from a server.
	NotInRM, NotInHistory bool
}

// Cluster is a ResourceManager, a history server and WebHDFS in one, with the faults that real ones will not have on demand.
type Cluster struct {
	URL string
	// HistoryDown has the history server drop every connection.
	HistoryDown atomic.Bool
	// Before, if set, sees each request first.
	Before atomic.Pointer[func(*http.Request)]

	mu     sync.RWMutex
	copies []Copy
}

// NewCluster serves for the length of the test.
func NewCluster(t testing.TB) *Cluster {
	c := &Cluster{}
	c.URL = Serve(t, c)
	return c
}

func copyID(n int) string { return fmt.Sprintf("%s_%04d", clusterStart, n) }

// Add returns the job's id.
func (c *Cluster) Add(job Copy) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.copies = append(c.copies, job)
	return "job_" + copyID(len(c.copies))
}

// Change alters a job.
func (c *Cluster) Change(id string, change func(*Copy)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.copies[Must(strconv.Atoi(copyInPath.FindStringSubmatch(id)[1]))-1])
}

func (job Copy) as(n int, text string) string {
	_, original, _ := strings.Cut(job.JobID, "_")
	if text = strings.ReplaceAll(text, original, copyID(n)); job.Name != "" {
		text = strings.ReplaceAll(text, `"count events"`, string(Must(json.Marshal(job.Name))))
	}
	return text
}

func (c *Cluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if before := c.Before.Load(); before != nil {
		(*before)(r)
	}
	path := r.URL.Path
	toHistory := strings.Contains(path, "history/") && !strings.HasPrefix(path, "/webhdfs")
	if toHistory && c.HistoryDown.Load() {
		panic(http.ErrAbortHandler)
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	match := copyInPath.FindStringSubmatch(path)
	switch {
	case path == "/ws/v1/cluster/apps":
		fmt.Fprintf(w, `{"apps":{"app":[%s]}}`, c.list(r, false))
	case path == "/ws/v1/history/mapreduce/jobs":
		fmt.Fprintf(w, `{"jobs":{"job":[%s]}}`, c.list(r, true))
	case r.FormValue("op") == "LISTSTATUS":
		c.listFolder(w, path)
	case match != nil && Must(strconv.Atoi(match[1])) <= len(c.copies):
		n := Must(strconv.Atoi(match[1]))
		if job := c.copies[n-1]; toHistory && job.NotInHistory || !toHistory && job.NotInRM && r.FormValue("op") == "" {
			http.NotFound(w, r)
		} else {
			job.serve(w, r, n)
		}
	case match == nil && len(c.copies) > 0:
		c.copies[0].Replies.ServeHTTP(w, r)
	default:
		http.NotFound(w, r)
	}
}

func (job Copy) serve(w http.ResponseWriter, r *http.Request, n int) {
	_, original, _ := strings.Cut(job.JobID, "_")
	path := strings.ReplaceAll(r.URL.Path, copyID(n), original)
	body, ok := job.Replies[path]
	switch {
	case r.FormValue("op") == "OPEN":
		body = job.File
	case strings.HasPrefix(path, "/jobhistory/logs/") && job.Log != "":
		body = job.Log
	case !ok:
		w.WriteHeader(http.StatusNotFound)
	case job.Replies["status "+path] != "":
		w.WriteHeader(Must(strconv.Atoi(job.Replies["status "+path])))
	case strings.HasSuffix(path, "/conf"):
		body = strings.Replace(body, "/000000/", fmt.Sprintf("/%06d/", n/1000), 1)
	}
	_, _ = w.Write([]byte(job.as(n, body)))
}

// listFolder has a thousand jobs to a folder, as Hadoop does.
func (c *Cluster) listFolder(w http.ResponseWriter, path string) {
	var files []string
	first := 1000 * Must(strconv.Atoi(path[strings.LastIndexByte(path, '/')+1:]))
	for n := max(first, 1); n < first+1000 && n <= len(c.copies); n++ {
		for _, suffix := range []string{"-1-etl-count+events-2-100-1-SUCCEEDED-default-1.jhist", "_conf.xml"} {
			if c.copies[n-1].File != "" {
				files = append(files, `{"accessTime":1700000000000,"blockSize":134217728,"childrenNum":0,"fileId":16500,"group":"hadoop","length":93730,`+
					`"modificationTime":1700000000000,"owner":"etl","pathSuffix":"job_`+copyID(n)+suffix+`","permission":"770","replication":3,"storagePolicy":0,"type":"FILE"}`)
			}
		}
	}
	if files == nil {
		w.WriteHeader(http.StatusForbidden)
	}
	fmt.Fprintf(w, `{"FileStatuses":{"FileStatus":[%s]}}`, strings.Join(files, ","))
}

func (c *Cluster) list(r *http.Request, history bool) string {
	from, _ := strconv.ParseInt(r.FormValue("finishedTimeBegin"), 10, 64)
	to, err := strconv.ParseInt(r.FormValue("finishedTimeEnd"), 10, 64)
	var rows []string
	for i, job := range c.copies {
		ms := max(job.Ended.UnixMilli(), 0)
		if ms < from || err == nil && ms > to || r.FormValue("states") != "" && ms > 0 || history && job.NotInHistory || !history && job.NotInRM {
			continue
		}
		_, original, _ := strings.Cut(job.JobID, "_")
		path, root := "/ws/v1/cluster/apps/application_"+original, `{"app":`
		if history {
			path, root = "/ws/v1/history/mapreduce/jobs/job_"+original, `{"job":`
		}
		if row, ok := strings.CutPrefix(strings.TrimSpace(job.Replies[path]), root); ok {
			rows = append(rows, fmt.Sprintf(`%s,"finishedTime":%d,"finishTime":%[2]d}`, job.as(i+1, strings.TrimSuffix(row, "}}")), ms)) // the last of two keys counts
		}
	}
	return strings.Join(rows, ",")
}
