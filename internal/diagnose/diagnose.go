// Package diagnose is the one pipeline: collect, ask the analyzer what else it wants, fetch that, mask and analyze.
package diagnose

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"diag/analyzer"
	"diag/collectors"
	"diag/internal/mask"
	"diag/job"
)

// maxLogs is the most container logs fetched for one job.
const maxLogs = 16

// Options change what a diagnosis may show.
type Options struct {
	// KeepRows leaves in the rows that exceptions quote.
	KeepRows bool
}

// Result is a diagnosis with the masked evidence behind it, which gives the same diagnosis wherever it is taken.
type Result struct {
	Evidence  *job.Job
	Diagnosis analyzer.Diagnosis
}

// Fetch gathers the evidence about a job on a cluster.
func Fetch(ctx context.Context, client *collectors.Client, id string) (*job.Job, error) {
	j, err := client.Job(ctx, id)
	if err != nil {
		return nil, err
	}
	logs := analyzer.Wanted(j).Logs
	client.AddLogs(ctx, j, logs[:min(len(logs), maxLogs)])
	return j, ctx.Err()
}

// Load gathers the evidence in a history file, a bundle or a folder. It opens no connection.
func Load(path string) (*job.Job, error) {
	file, err := os.Open(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot open %s: %w", path, pathErr.Err)
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.IsDir() {
		return collectors.Read(file, filepath.Base(path))
	}
	j, err := collectors.ReadFolder(os.DirFS(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return j, nil
}

// Judge masks the evidence in place and analyzes it.
func Judge(j *job.Job, options Options) Result {
	mask.Job(j, mask.Options{KeepSetting: analyzer.UsesSetting, KeepRows: options.KeepRows})
	return Result{Evidence: j, Diagnosis: analyzer.Analyze(j)}
}
