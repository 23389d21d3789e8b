// Package yarn reads the ResourceManager's REST API.
package yarn

import (
	"context"
	"net/url"
	"strings"

	"diag/collectors/internal/mapreduce"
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
	ResourceRequests                                                        transport.List[request]
}

// Ended reports whether the application is over.
func (a App) Ended() bool { return a.State == "FINISHED" || a.State == "FAILED" || a.State == "KILLED" }

// Job is the application as a job without tasks. A running one has YARN's own state.
func (a App) Job() *job.Job {
	j := &job.Job{
		ID: "job" + strings.TrimPrefix(a.ID, "application"), Name: a.Name, User: a.User, Queue: a.Queue,
		Engine: a.ApplicationType, State: job.State(a.State), Diagnostics: mapreduce.Diagnostics(a.Diagnostics),
		SubmitMS: a.StartedTime.Time(), AdmitMS: a.LaunchTime.Time(), FinishMS: a.FinishedTime.Time(),
	}
	if a.State == "FINISHED" { // the master ended in good order, and said how the job went
		j.State = mapreduce.State(a.FinalStatus)
	}
	return j
}

// Node is a worker.
type Node struct {
	ID, NodeHostName, NodeHTTPAddress, State, HealthReport               string
	UsedMemoryMB, AvailMemoryMB, UsedVirtualCores, AvailableVirtualCores transport.Int
	NodeLabels                                                           labels
}

// Report is what YARN has against the node.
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

// Apps lists applications, in no order.
func (rm ResourceManager) Apps(ctx context.Context, query url.Values) ([]App, error) {
	var reply struct{ App transport.List[App] }
	err := rm.JSON(ctx, base+"/apps", query, "apps", &reply)
	return reply.App, err
}

// Masters returns the attempts that got a container. Their start is left unknown: the ResourceManager's is when the attempt
// began to wait. It also returns the hosts that they blacklisted.
func (rm ResourceManager) Masters(ctx context.Context, id string) (masters []job.Master, blacklisted []string, err error) {
	var reply struct {
		AppAttempt transport.List[struct{ NodeID, ContainerID, BlacklistedNodes string }]
	}
	if err := rm.JSON(ctx, base+"/apps/"+job.ApplicationID(id)+"/appattempts", nil, "appAttempts", &reply); err != nil {
		return nil, nil, err
	}
	masters = []job.Master{}
	for _, attempt := range reply.AppAttempt {
		blacklisted = append(blacklisted, strings.FieldsFunc(attempt.BlacklistedNodes, func(r rune) bool { return r == ',' || r == ' ' })...)
		if attempt.ContainerID != "" {
			masters = append(masters, job.Master{Place: mapreduce.Place(attempt.NodeID, attempt.ContainerID)})
		}
	}
	return masters, blacklisted, nil
}

// Nodes returns the workers as they are now.
func (rm ResourceManager) Nodes(ctx context.Context) ([]Node, error) {
	var reply struct{ Node transport.List[Node] }
	err := rm.JSON(ctx, base+"/nodes", nil, "nodes", &reply)
	return reply.Node, err
}
