package main

import (
	"embed"
	"time"

	"github.com/spf13/cobra"

	"diag/collectors"
	"diag/internal/diagnose"
)

// demoEvidence is a slow map join recorded on the lab, as a folder of evidence.
//
//go:embed demo
var demoEvidence embed.FS

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Diagnose a recorded job, with no cluster",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			evidence, err := collectors.ReadFolder(demoEvidence, time.UTC)
			if err != nil {
				return err
			}
			return a.report.Job(diagnose.Judge(evidence, diagnose.Options{}).Diagnosis, evidence)
		},
	}
}
