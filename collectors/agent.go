package collectors

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"time"

	"diag/collectors/internal/transport"
	"diag/job"
)

const (
	// agentTime is all that an agent may add to a diagnosis that does not need it.
	agentTime = 5 * time.Second
	// maxStoredBytes is a bundle of a million attempts.
	maxStoredBytes = 256 << 20
)

// Stored returns the evidence that the cluster's agent kept of a job. It is nil, with no error, where there is no agent
// or the agent does not have the job.
func (c *Client) Stored(ctx context.Context, id string) (*job.Job, error) {
	id, err := job.ParseID(id)
	if err != nil {
		return nil, err
	}

	ctx, cancel := context.WithTimeout(transport.Once(ctx), agentTime)
	defer cancel()
	bundle, err := c.agent.Page(ctx, "/api/v1/jobs/"+id+"/bundle", nil, maxStoredBytes)
	switch {
	case transport.Is(err, transport.Unconfigured),
		transport.Is(err, transport.Unreachable),
		transport.Is(err, transport.NotFound):
		return nil, nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("the agent at %s did not answer within %v", c.agent.Address(), agentTime)
	case err != nil:
		return nil, err
	}

	j, err := job.ReadBundle(bytes.NewReader(bundle))
	if err == nil && job.IsPartOf(j.ID, id) {
		j.Note("dags", job.SourcePartial,
			"the agent keeps each DAG by itself, and gave the session's last that failed, or else its last")
	} else if err != nil || !job.SameJob(j.ID, id) {
		return nil, fmt.Errorf("%s did not answer with the job's bundle; check that --agent names diag agent",
			c.agent.Address())
	}
	j.Note(job.SourceAgent, job.SourceRead, c.agent.Address())
	return j, nil
}

// Causes returns, by id, the first cause or else the verdict of the last 500 jobs that the cluster's agent has of a
// user, or of all. It is empty if no agent answers.
func (c *Client) Causes(ctx context.Context, user string) map[string]string {
	ctx, cancel := context.WithTimeout(transport.Once(ctx), agentTime)
	defer cancel()

	var list struct {
		Running, Jobs []struct{ ID, Cause, Verdict string }
	}
	body, err := c.agent.Page(ctx, "/api/v1/jobs", url.Values{"limit": {"500"}, "user": {user}}, 16<<20)
	if err != nil || json.Unmarshal(body, &list) != nil {
		return nil
	}

	causes := map[string]string{}
	for _, j := range list.Running { // none has a verdict yet
		causes[j.ID] = j.Cause
	}
	for _, j := range list.Jobs {
		causes[j.ID] = cmp.Or(j.Cause, strings.Replace(j.Verdict, "findings", "only possible", 1))
	}
	return causes
}
