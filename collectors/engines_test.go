package collectors

import (
	"context"
	"errors"
	"testing"

	"diag/internal/testkit"
	"diag/job"
)

const (
	otherType = "OTHER"
	otherID   = "job_1_0001"
)

// otherEngine has one application, whose name says what it was told of it.
type otherEngine struct{}

func (otherEngine) Read(_ context.Context, id string, app *job.Job) (*job.Job, error) {
	if id != otherID {
		return nil, errors.New("no such application")
	}
	return &job.Job{ID: app.ID, Engine: otherType, Name: "read while " + string(app.State)}, nil
}

func (otherEngine) Check(context.Context, *job.Job) job.Source { return job.Source{} }

func rmWith(applicationType, state string) testkit.Replies {
	return testkit.Replies{
		"/ws/v1/cluster/apps/application_1_0001": `{"app":{"id":"application_1_0001","finalStatus":"SUCCEEDED",` +
			`"applicationType":"` + applicationType + `","state":"` + state + `"}}`,
	}
}

func TestTheApplicationTypeChoosesTheEngine(t *testing.T) {
	for name, c := range map[string]struct {
		rm   testkit.Replies
		want string
	}{
		"ended":                 {rmWith(otherType, "FINISHED"), "read while SUCCEEDED"},
		"running":               {rmWith(otherType, "RUNNING"), "read while RUNNING"},
		"forgotten by the RM":   {testkit.Replies{}, "read while "},
		"MapReduce":             {rmWith(job.MapReduce, "FINISHED"), ""},
		"a type with no engine": {rmWith("FLINK", "FINISHED"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			server := []string{testkit.Serve(t, c.rm)}
			client := NewClient(Cluster{ResourceManager: server, HistoryServer: server})
			t.Cleanup(client.Close)
			client.engines[otherType] = otherEngine{}

			j, err := client.Job(t.Context(), otherID)
			if err != nil {
				t.Fatal(err)
			}
			if j.Name != c.want {
				t.Errorf("got %q, want %q", j.Name, c.want)
			}
		})
	}
}
