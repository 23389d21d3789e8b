package diagnose

import (
	"context"
	"slices"

	"diag/analyzer"
	"diag/collectors"
	"diag/internal/guard"
	"diag/job"
)

const (
	// maxLogs is the most container logs fetched for one job.
	maxLogs = 16
	// maxHosts is the most hosts whose samples are fetched for one job.
	maxHosts = 25
)

// Fetch gathers the evidence about a job on a cluster. The cluster's agent adds the job's past, and what Hadoop has
// forgotten.
func Fetch(ctx context.Context, client *collectors.Client, id string) (*job.Job, error) {
	return FetchAgain(ctx, client, &job.Job{ID: id})
}

// FetchAgain is Fetch with an earlier reading, which shows which tasks of a running job stand still.
func FetchAgain(ctx context.Context, client *collectors.Client, earlier *job.Job) (*job.Job, error) {
	var stored *job.Job
	var agentErr error
	var asked guard.WaitGroup
	asked.Go(func() { stored, agentErr = client.Stored(ctx, earlier.ID) })
	j, err := client.Job(ctx, earlier.ID)
	if err == nil {
		deepen(ctx, client, j, earlier)
	}
	asked.Wait()
	switch {
	case stored != nil && (err != nil || !hasTasks(j) && hasTasks(stored)):
		stored.Note(job.SourceAgent, job.SourceRead,
			"all of this is what the agent kept, as Hadoop does not give the job's history now")
		return stored, ctx.Err()
	case err != nil:
		return nil, err
	case agentErr != nil:
		j.Note(job.SourceAgent, job.SourcePartial, agentErr.Error())
	case stored != nil && job.SameJob(stored.ID, j.ID):
		addStored(j, stored)
	}
	return j, ctx.Err()
}

func hasTasks(j *job.Job) bool { return j.Stages != nil || len(j.Jobs) > 0 }

// addStored also stands in for logs and samples, which can expire before the history does.
func addStored(j, stored *job.Job) {
	j.Past = stored.Past
	taken := []string{job.SourceAgent}
	if len(j.Logs) < len(stored.Logs) {
		j.Logs, taken = stored.Logs, append(taken, job.SourceLogs)
	}
	if len(j.Hosts) < len(stored.Hosts) {
		j.Hosts, taken = stored.Hosts, append(taken, job.SourceHosts)
	}
	for _, source := range stored.Sources {
		if slices.Contains(taken, source.Name) {
			j.Note(source.Name, source.Status, source.Detail)
		}
	}
}

// Glance reads a running job in three requests, and in depth only if some of its tasks stand out. Jobs that may be
// stuck share one reading of the scheduler.
func Glance(ctx context.Context, client *collectors.Client, earlier *job.Job) (*job.Job, error) {
	j, err := client.Running(ctx, earlier.ID)
	if err != nil {
		return nil, err
	}
	j.Follow(earlier)
	if len(analyzer.Wanted(j).Suspects) > 0 {
		deepen(ctx, client, j, earlier)
	} else if analyzer.MayBeStuck(j) {
		client.AddRoom(ctx, j)
	}
	return j, ctx.Err()
}

// deepen fetches what the analyzer wants.
func deepen(ctx context.Context, client *collectors.Client, j, earlier *job.Job) {
	if j.Live() && j.Stages != nil {
		j.Follow(earlier)
		wants := analyzer.Wanted(j)
		client.AddTasks(ctx, j, append(wants.Suspects, wants.Peers...))
		j.Follow(earlier)
	}
	if analyzer.MayBeStuck(j) {
		client.AddRoom(ctx, j)
	}
	wants := analyzer.Wanted(j)
	if len(wants.Counters) > 0 {
		client.AddCounters(ctx, j, wants.Counters)
		wants = analyzer.Wanted(j)
	}
	var hosts []job.Source
	var asked guard.WaitGroup
	if len(wants.Hosts) > 0 {
		asked.Go(func() {
			names := wants.Hosts[:min(len(wants.Hosts), maxHosts)]
			hosts = append(hosts, client.AddHosts(ctx, j, names, wants.FromMS, wants.ToMS))
		})
	}
	client.AddLogs(ctx, j, wants.Logs[:min(len(wants.Logs), maxLogs)])
	asked.Wait()
	j.Sources = append(j.Sources, hosts...)
}
