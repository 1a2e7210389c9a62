package main

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/rung/rung/internal/report"
	"github.com/rung/rung/internal/run"
)

func (a app) validateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate [PATH]",
		Short: "Check a project's configuration and its own scenarios, without making a call",
		Long: `Check a project's configuration and its own scenarios, without making a call.
PATH is a configuration file, a project's folder, or a folder of scenarios. The default is the current project.`,
		Args: arguments(0, 1),
	}
	flags := a.addFlags(cmd, "config")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) > 0 {
			path := a.path(args[0])
			flags["config"] = path
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				flags["config"] = filepath.Join(path, run.ConfigName)
				if _, err := os.Stat(flags["config"]); err != nil {
					return run.ValidateScenarios(a.out, a.dir, path)
				}
			}
		}
		project, err := a.project(flags)
		if err != nil {
			return err
		}
		return project.Validate(a.out)
	}
	return cmd
}

func (a app) promptCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "prompt",
		Short:   "Print exactly what each party is sent",
		Long:    "Print exactly what each party is sent, by default in the first condition and task. No call is made.",
		Example: "  rung prompt --condition hidden --task csv-cleanup",
		Args:    cobra.NoArgs,
	}
	flags := a.addFlags(cmd, "config", "benchmark", "condition", "task", "audit")
	asJSON := cmd.Flags().Bool("json", false, "print JSON, which keeps every character as it is sent")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		project, err := a.project(flags)
		if err != nil {
			return err
		}
		all, err := project.Prompts(cmd.Context())
		if err == nil && *asJSON {
			return report.JSON(a.out, all)
		}
		for i := 0; err == nil && i < len(all); i++ {
			err = all[i].Print(a.out)
		}
		return err
	}
	return cmd
}
