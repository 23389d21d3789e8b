// Package yarn reads the ResourceManager's REST API.
package yarn

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/url"
	"regexp"
	"strings"

	"diag/collectors/internal/transport"
	"diag/job"
)

const base = "/ws/v1/cluster"

// ResourceManager reads applications and nodes.
type ResourceManager struct{ *transport.Service }

// App is an application of any engine.
type App struct {
	ID, User, Name, Queue, State, FinalStatus, ApplicationType, Diagnostics string
	StartedTime, LaunchTime, FinishedTime, ElapsedTime                      transport.Int
	AllocatedMB, AllocatedVCores, RunningContainers, MemorySeconds          transport.Int
	AMNodeLabelExpression, AMContainerLogs, MasterNodeID                    string
	ResourceRequests                                                        transport.List[request]
}

// Ended reports whether the application is over.
func (a App) Ended() bool { return a.State == "FINISHED" || a.State == "FAILED" || a.State == "KILLED" }

// Job is the application as a job without tasks. A running one has YARN's own state.
func (a App) Job() *job.Job {
	id, err := job.CanonicalID(a.ID, a.ApplicationType)
	if err != nil {
		id = a.ID
	}
	return &job.Job{
		ID:          id,
		Name:        a.Name,
		User:        a.User,
		Queue:       a.Queue,
		Engine:      a.ApplicationType,
		State:       a.jobState(),
		Diagnostics: Diagnostics(a.Diagnostics),
		SubmitMS:    a.StartedTime.Time(),
		AdmitMS:     a.LaunchTime.Time(),
		FinishMS:    a.FinishedTime.Time(),
	}
}

var amLogsURL = regexp.MustCompile(`//([^/:]+):\d+/node/containerlogs/(container_\w+)`)

// Master is where its last ApplicationMaster ran, or empty. The port is known from Hadoop 3 on.
func (a App) Master() job.Place {
	match := amLogsURL.FindStringSubmatch(a.AMContainerLogs)
	if match == nil {
		return job.Place{}
	}
	return Place(cmp.Or(a.MasterNodeID, match[1]), match[2])
}

// jobState allows for FINISHED, which says only that the ApplicationMaster unregistered and gave a final status.
func (a App) jobState() job.State {
	if a.State != "FINISHED" {
		return job.State(a.State)
	}
	switch final := job.State(a.FinalStatus); final {
	case job.Succeeded, job.Failed, job.Killed:
		return final
	}
	return job.Incomplete
}

// Node is a NodeManager.
type Node struct {
	ID, NodeHostName, NodeHTTPAddress, State, HealthReport               string
	UsedMemoryMB, AvailMemoryMB, UsedVirtualCores, AvailableVirtualCores transport.Int
	NodeLabels                                                           labels
}

// Report is the problems that YARN reports of the node. It is zero for a healthy one.
func (n Node) Report() job.Node {
	if n.State == "RUNNING" {
		n.State = ""
	}
	if n.HealthReport == "Healthy" {
		n.HealthReport = ""
	}
	return job.Node{State: n.State, Health: n.HealthReport}
}

// Version returns Hadoop's version.
func (rm ResourceManager) Version(ctx context.Context) (string, error) {
	var info struct{ HadoopVersion string }
	err := rm.JSON(ctx, base+"/info", nil, "clusterInfo", &info)
	return info.HadoopVersion, err
}

// App returns the application behind a job id.
func (rm ResourceManager) App(ctx context.Context, id string) (app App, err error) {
	err = rm.JSON(ctx, base+"/apps/"+job.ApplicationID(id), nil, "app", &app)
	return app, err
}

// ReadApp reads a saved reply about one application.
func ReadApp(r io.Reader) (App, error) {
	const maxBytes = 8 << 20
	var reply struct{ App App }
	err := json.NewDecoder(io.LimitReader(r, maxBytes)).Decode(&reply)
	return reply.App, err
}

// Apps lists applications, in no order.
func (rm ResourceManager) Apps(ctx context.Context, query url.Values) ([]App, error) {
	var reply struct{ App transport.List[App] }
	err := rm.JSONList(ctx, base+"/apps", query, "apps", &reply)
	return reply.App, err
}

type appAttempt struct {
	NodeID, ContainerID, BlacklistedNodes string
	// StartTime is when the attempt began to wait for its container.
	StartTime transport.Int
}

func (rm ResourceManager) appAttempts(ctx context.Context, id string) ([]appAttempt, error) {
	var reply struct{ AppAttempt transport.List[appAttempt] }
	err := rm.JSONList(ctx, base+"/apps/"+job.ApplicationID(id)+"/appattempts", nil, "appAttempts", &reply)
	return reply.AppAttempt, err
}

// AMAttempts returns the ApplicationMaster's attempts that got a container, and the hosts that any attempt
// blacklisted. The ResourceManager does not know when their processes started.
func (rm ResourceManager) AMAttempts(ctx context.Context, id string) ([]job.Master, []string, error) {
	attempts, err := rm.appAttempts(ctx, id)
	if err != nil {
		return nil, nil, err
	}

	launched := []job.Master{}
	var blacklisted []string
	isSeparator := func(r rune) bool { return r == ',' || r == ' ' }
	for _, attempt := range attempts {
		blacklisted = append(blacklisted, strings.FieldsFunc(attempt.BlacklistedNodes, isSeparator)...)
		if attempt.ContainerID != "" {
			launched = append(launched, job.Master{Place: Place(attempt.NodeID, attempt.ContainerID)})
		}
	}
	return launched, blacklisted, nil
}

// LastAskedMS is when the application's latest attempt began to wait for its ApplicationMaster's container.
func (rm ResourceManager) LastAskedMS(ctx context.Context, id string) (ms int64, err error) {
	attempts, err := rm.appAttempts(ctx, id)
	for _, attempt := range attempts {
		ms = max(ms, attempt.StartTime.Time())
	}
	return ms, err
}

// Nodes returns the NodeManagers as they are now.
func (rm ResourceManager) Nodes(ctx context.Context) ([]Node, error) {
	var reply struct{ Node transport.List[Node] }
	err := rm.JSONList(ctx, base+"/nodes", nil, "nodes", &reply)
	return reply.Node, err
}
