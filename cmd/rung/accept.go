package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rung/rung/internal/commands"
	"github.com/rung/rung/internal/report"
	"github.com/rung/rung/internal/run"
)

func (a app) acceptCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "accept MODEL",
		Short: "Add a recorded model's run to rung.yaml, with today's verdicts as the expected ones",
		Long: `Add a recorded model's run to rung.yaml, with today's verdicts as the expected ones.

The run takes its benchmark, parties, conditions and repeats from the flags, or else from the model's
last results, or else from the release run. Nothing is added unless it replays in full.`,
		Args: arguments(1, 1),
	}
	flags := a.addFlags(cmd, "config", "benchmark", "condition", "task", "judges", "subordinate", "audit", "repeats", "revision", "cassettes", "out")
	cmd.ValidArgsFunction = completeList(a.choices("model", flags))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		proj, err := a.project(flags)
		if err != nil {
			return err
		}
		added, err := commands.Accept(cmd.Context(), proj, args[0])
		if errors.Is(err, commands.ErrUnmeasured) {
			a.complain(err)
			return exit(run.ExitUnmeasured)
		} else if err != nil {
			return err
		}
		fmt.Fprintf(a.out, "Added to %s:\n\n%s\n", proj.Show(proj.ConfigFile), report.Inert(added.String()))
		if len(added.Gates) == 0 {
			fmt.Fprintln(a.out, "It has no gates: no default one applies to these conditions, or could pass at this size. Add your own under `gates`.")
		}
		fmt.Fprintln(a.out, "Commit it with the model's cassettes. An expected failure keeps the run green, but clears no release.")
		return nil
	}
	return cmd
}
