package collectors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"diag/collectors/internal/tasklog"
	"diag/collectors/internal/yarn"
	"diag/internal/guard"
	"diag/job"
)

// AddLogs reads a bounded amount from each end of the given containers' logs into the job, and notes how that went. It
// asks the history server, and then the NodeManager if the ResourceManager lists it.
func (c *Client) AddLogs(ctx context.Context, j *job.Job, containers []job.Place) {
	if len(containers) == 0 {
		return
	}
	nodes, _ := c.nodes(ctx) // without them the history server is the only way
	if j.Logs == nil {
		j.Logs = map[string]job.Log{}
	}

	var mu sync.Mutex
	group := guard.NewGroup(c.cluster.Concurrency)
	for _, place := range containers {
		group.Go(func() error {
			log, err := c.fetchLog(ctx, j, place, nodes)
			mu.Lock()
			defer mu.Unlock()
			if err == nil {
				j.Logs[cmp.Or(place.LogKey, place.Container)] = log
			}
			return err
		})
	}
	err := group.Wait()

	switch {
	case err == nil:
		j.Note(job.SourceLogs, job.SourceRead, fmt.Sprintf("%d of the job's containers", len(j.Logs)))
	case len(j.Logs) > 0:
		detail := fmt.Sprintf("%d of %d containers: %v", len(j.Logs), len(containers), err)
		j.Note(job.SourceLogs, job.SourcePartial, detail)
	default:
		j.Note(job.SourceLogs, job.SourceMissing, err.Error())
	}
}

func readsShuffle(j *job.Job, container string) bool {
	ranThere := func(task job.Task) bool {
		return slices.ContainsFunc(task.Attempts, func(a job.Attempt) bool { return a.Container == container })
	}
	return slices.ContainsFunc(j.Stages, func(stage job.Stage) bool {
		return stage.Input() == job.ReadsShuffle && slices.ContainsFunc(stage.Tasks, ranThere)
	})
}

// pathPart keeps a name from the job's data to one step of a request's path.
var pathPart = regexp.MustCompile(`^[\w@$-][\w.@$ -]*$`)

// logFolders returns where a container's logs may be. While its application runs, they are on its node.
func (c *Client) logFolders(j *job.Job, place job.Place, nodes []yarn.Node) ([]tasklog.Folder, error) {
	if !pathPart.MatchString(place.Host) || !pathPart.MatchString(place.Container) || !pathPart.MatchString(j.User) {
		return nil, errors.New("the job's history has a malformed host, container or user name")
	}
	node := nodeOf(nodes, place.Host)
	// REST gives a task's web port only, and NodeManagers usually share their RPC port.
	port := cmp.Or(place.Port, yarn.Place(node.ID, "").Port)
	if len(j.Masters) > 0 {
		port = cmp.Or(port, j.Masters[0].Port)
	}

	path := fmt.Sprintf("/jobhistory/logs/%s:%d/%s/%s/%s", place.Host, port, place.Container, j.ID, j.User)
	folders := []tasklog.Folder{{Server: c.history.Service, Path: path}}
	if node.NodeHTTPAddress != "" {
		scheme, _, _ := strings.Cut(c.rm.Address(), ":") // yarn.http.policy covers both
		nodeManager := c.transport.HadoopService(nodeManagerSpec, []string{scheme + "://" + node.NodeHTTPAddress})
		folders = append(folders, tasklog.Folder{
			Server: nodeManager, Path: "/node/containerlogs/" + place.Container + "/" + j.User,
		})
	}
	if j.Live() && !isMapReduce(j) {
		slices.Reverse(folders)
	}
	return folders, nil
}

func (c *Client) masterLogs(ctx context.Context, app *job.Job) []tasklog.Folder {
	if len(app.Masters) == 0 {
		return nil
	}
	nodes, _ := c.nodes(ctx) // without them the history server is the only way
	folders, _ := c.logFolders(app, app.Masters[len(app.Masters)-1].Place, nodes)
	return folders
}

// logFiles names the files that are worth reading of a place.
func logFiles(j *job.Job, place job.Place, failed bool) []string {
	if place.LogKey != "" {
		return []string{"syslog_" + place.LogKey}
	}
	if j.Engine == job.Spark {
		return []string{"stderr", "stdout"}
	}

	files := []string{"syslog", "stderr"}
	if isMapReduce(j) && readsShuffle(j, place.Container) {
		files = append(files, "syslog.shuffle") // the Fetcher's warnings
	}
	if j.Query != nil || j.Jobs != nil || failed {
		files = append(files, "stdout") // for thread dumps, an action's output, or a JVM's complaint
	}
	return files
}

// fetchLog returns the first folder's error, which says most.
func (c *Client) fetchLog(ctx context.Context, j *job.Job, place job.Place, nodes []yarn.Node) (job.Log, error) {
	folders, failure := c.logFolders(j, place, nodes)
	if place.LogKey != "" && !pathPart.MatchString(place.LogKey) {
		return job.Log{}, errors.New("the job's history has a malformed attempt id")
	}
	failed := slices.Contains(failedContainers(j), place.Container)
	for _, folder := range folders {
		log, err := folder.Fetch(ctx, logFiles(j, place, failed), failed)
		if err == nil {
			return log, nil
		}
		failure = cmp.Or(failure, err)
	}
	return job.Log{}, failure
}
