package yarn

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"diag/collectors/internal/transport"
	"diag/job"
)

// maxReports is the most workers whose trouble is kept.
const maxReports = 20

// request is what an application asks for at one priority and place. It stays listed once it has been met.
type request struct {
	Capability                        resource
	NumContainers                     transport.Int
	Priority                          priority
	ResourceName, NodeLabelExpression string
}

// priority is a number, which Hadoop 2.7 wraps in an object.
type priority transport.Int

// UnmarshalJSON implements json.Unmarshaler.
func (p *priority) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		return json.Unmarshal(data, &struct{ Priority *priority }{p})
	}
	return (*transport.Int)(p).UnmarshalJSON(data)
}

// labels are a list, or one name.
type labels []string

// UnmarshalJSON implements json.Unmarshaler.
func (l *labels) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]string)(l))
}

// Standing is what the application holds and asks for.
func (a *App) Standing() job.App {
	app := job.App{
		ID: a.ID, Name: a.Name, User: a.User, Queue: a.Queue, ElapsedMS: a.ElapsedTime.Time(), Containers: max(int(a.RunningContainers), 0),
		Held: resource{Memory: a.AllocatedMB, VCores: a.AllocatedVCores}.size(),
	}
	var urgent *request
	for i := range a.ResourceRequests {
		r := &a.ResourceRequests[i]
		if r.Priority == 0 && app.MasterMB == 0 {
			app.MasterMB = r.Capability.size().MB
		}
		if r.ResourceName == "*" && r.NumContainers > 0 && (urgent == nil || r.Priority < urgent.Priority) {
			urgent, app.Asks, app.Label = r, r.Capability.size(), r.NodeLabelExpression
		}
	}
	return app
}

// LastAskedMS is when the application's latest attempt began to wait for a master.
func (rm ResourceManager) LastAskedMS(ctx context.Context, id string) (ms int64, err error) {
	var reply struct {
		AppAttempt transport.List[struct{ StartTime transport.Int }]
	}
	err = rm.JSON(ctx, base+"/apps/"+job.ApplicationID(id)+"/appattempts", nil, "appAttempts", &reply)
	for _, attempt := range reply.AppAttempt {
		ms = max(ms, attempt.StartTime.Time())
	}
	return ms, err
}

// Workers sums up the nodes with the label, or with none.
func Workers(nodes []Node, label string) *job.Workers {
	w := &job.Workers{}
	healthy := map[string]bool{} // a restarted worker is also listed as lost
	for _, n := range nodes {
		healthy[n.NodeHostName] = healthy[n.NodeHostName] || n.State == "RUNNING"
	}
	for _, n := range nodes {
		switch {
		case label != "" && !slices.Contains(n.NodeLabels, label), label == "" && len(n.NodeLabels) > 0:
		case n.State == "RUNNING":
			free := job.Size{MB: int64(n.AvailMemoryMB), Cores: int64(n.AvailableVirtualCores)}
			total := job.Size{MB: free.MB + int64(n.UsedMemoryMB), Cores: free.Cores + int64(n.UsedVirtualCores)}
			w.Healthy++
			w.Total = job.Size{MB: w.Total.MB + total.MB, Cores: w.Total.Cores + total.Cores}
			w.Free = job.Size{MB: w.Free.MB + max(free.MB, 0), Cores: w.Free.Cores + max(free.Cores, 0)}
			w.Largest, w.Freest = unsurpassed(w.Largest, total), unsurpassed(w.Freest, free)
		case (n.State == "UNHEALTHY" || n.State == "LOST") && !healthy[n.NodeHostName]:
			if w.Down++; w.Reports == nil {
				w.Reports = map[string]job.Node{}
			}
			if len(w.Reports) < maxReports {
				w.Reports[n.NodeHostName] = n.Report()
			}
		}
	}
	return w
}

// unsurpassed adds a size, and keeps those that no other equals or exceeds, with the most memory first.
func unsurpassed(sizes []job.Size, size job.Size) []job.Size {
	if slices.ContainsFunc(sizes, func(s job.Size) bool { return s.MB >= size.MB && s.Cores >= size.Cores }) {
		return sizes
	}
	sizes = append(slices.DeleteFunc(sizes, func(s job.Size) bool { return s.MB <= size.MB && s.Cores <= size.Cores }), size)
	slices.SortFunc(sizes, func(a, b job.Size) int { return cmp.Compare(b.MB, a.MB) })
	return sizes
}
