package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"diag/analyzer"
	"diag/internal/diagnose"
	"diag/job"
)

func (a *app) jobCommand() *cobra.Command {
	var options diagnose.Options
	var save string
	var failOn failOn
	command := &cobra.Command{
		Use:   "job <id | URL | file | folder>",
		Short: "Explain why one job was slow or failed",
		Long: `Explain why one job was slow or failed.

Give a job, application, task or attempt id, or a URL that holds one. Without
a cluster, give a .jhist, a bundle, or a folder with the .jhist, the job's conf
XML and its container logs.`,
		Example: `  diag job application_1484200000000_4711
  diag job job_1484200000000_4711 --save ticket-4711.diag
  diag job ticket-4711.diag --format markdown`,
		Args: needsOne("a job id, a URL, a file or a folder"),
		RunE: func(command *cobra.Command, args []string) error {
			evidence, err := a.evidence(command.Context(), args[0])
			if err != nil {
				return err
			}
			result := diagnose.Judge(evidence, options)
			if err := a.report.Diagnosis(result.Diagnosis); err != nil {
				return err
			}
			a.warnOf(result.Diagnosis.Sources, job.SourcePartial)
			if save != "" {
				if err := saveBundle(save, result.Evidence); err != nil {
					return fmt.Errorf("cannot save %s: %w", save, err)
				}
				a.say("saved %s", save)
			}
			return failOn.check(result.Diagnosis)
		},
	}
	command.Flags().StringVar(&save, "save", "", "save the evidence, secrets masked, as a bundle in `FILE`")
	command.Flags().BoolVar(&options.KeepRows, "keep-rows", false, "show and save the row data that exceptions quote")
	failOn.register(command)
	return command
}

func needsOne(what string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("`%s` takes one argument: %s", command.CommandPath(), what)
		}
		return nil
	}
}

// evidence prefers a file or folder, which may well be named for its job.
func (a *app) evidence(ctx context.Context, target string) (*job.Job, error) {
	_, statErr := os.Stat(target)
	id, idErr := job.ParseID(target)
	switch {
	case statErr == nil, idErr != nil && !strings.Contains(target, "://") && strings.ContainsAny(target, "/."):
		return diagnose.Load(target)
	case idErr != nil:
		return nil, usageError("%w, nor a file or folder. `diag jobs` lists recent ids", idErr)
	}
	bar := newProgress(a.stderr)
	defer bar.clear()
	client, err := a.client(bar.update)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	return diagnose.Fetch(ctx, client, id)
}

func (a *app) warnOf(sources []analyzer.Source, status job.SourceStatus) {
	for _, source := range sources {
		if source.Status == status {
			a.say("warning: %s: %s", source.Name, source.Detail)
		}
	}
}

// saveBundle replaces only a bundle, and only by a whole one, so that a slip cannot cost the evidence.
func saveBundle(path string, evidence *job.Job) error {
	if old, err := os.Open(path); err == nil {
		info, _ := old.Stat()
		_, err = job.ReadBundle(old)
		if _ = old.Close(); errors.Is(err, job.ErrNotBundle) && (info.Size() > 0 || !info.Mode().IsRegular()) {
			return errors.New("it exists and is not a bundle; choose another name")
		}
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".diag-*")
	if err != nil {
		return errors.Unwrap(err)
	}
	defer os.Remove(file.Name())
	if err := errors.Join(job.WriteBundle(file, evidence), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
