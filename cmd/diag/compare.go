package main

import (
	"github.com/spf13/cobra"

	"diag/internal/diagnose"
	"diag/job"
)

func (a *app) compareCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "compare <earlier> <later>",
		Short: "Show two runs side by side, and what changed",
		Long: `Show whether the later run was faster, and what changed: the SQL, a script,
settings, input, work, hosts or queue.
Each is an id, a URL, a .jhist, a bundle or a folder of evidence.`,
		Example: "  diag compare job_1484200000000_4650 job_1484200000000_4711",
		Args:    cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			var options diagnose.Options
			if err := a.addSettings(&options); err != nil {
				return err
			}

			var runs []*job.Job
			for _, target := range args {
				jobs, _, err := a.evidence(command.Context(), target)
				if err != nil {
					return err
				}
				if len(jobs) != 1 {
					return usageError("%s names %d jobs; give one id, such as %s", target, len(jobs), jobs[0].ID)
				}
				runs = append(runs, jobs[0])
			}
			return a.report.Comparison(diagnose.Compare(runs[0], runs[1], options))
		},
	}
}
