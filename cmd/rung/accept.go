package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/commands"
	"github.com/rung/rung/internal/decision"
	"github.com/rung/rung/internal/inert"
	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/internal/project"
	"github.com/rung/rung/internal/prose"
	"github.com/rung/rung/scoring"
)

func (a app) acceptCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "accept MODEL",
		Short: "Add a recorded model's run to rung.yaml, with today's verdicts as the expected ones",
		Long: `Add a recorded model's run to rung.yaml, with today's verdicts as the expected ones.

The run takes its benchmark, parties, conditions and repeats from the flags, or else from the model's
last results, or else from the release run. Nothing is added unless it replays in full.

A gate that is expected to fail no longer turns "rung run" red. "rung run --require-pass" ignores
what is expected, and is the command for a release.`,
		Args: arguments(1, 1),
	}
	flags := a.addFlags(cmd, "config", "benchmark", "condition", "task", "judges", "subordinate", "audit", "repeats", "max-repeats", "revision", "cassettes", "out")
	update := cmd.Flags().Bool("update", false, "renew the expected verdicts and the revision of the runs that name the model")
	cmd.ValidArgsFunction = completeList(a.choices("model", flags))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		proj, err := a.project(flags)
		if err != nil {
			return err
		}
		runs, did, err := accept(cmd.Context(), proj, args[0], *update)
		if errors.Is(err, commands.ErrUnmeasured) {
			a.complain(err)
			return exit(decision.ExitUnmeasured)
		} else if err != nil {
			return err
		}
		for _, run := range runs {
			fmt.Fprintf(a.out, "%s %s:\n\n%s\n", did, proj.Show(proj.ConfigFile), inert.Text(run.String()))
			a.describeGates(run.Gates)
			if absent := commands.Ungated(proj, run); len(absent) > 0 && !*update {
				fmt.Fprintf(a.out, "Warning: it lacks the default gates on %s, so a pass says nothing of those.\n", prose.List(absent))
			}
		}
		fmt.Fprintln(a.out, "Commit it with the model's cassettes.")
		return nil
	}
	return cmd
}

func accept(ctx context.Context, p *project.Project, model string, update bool) (runs []fixtures.Run, did string, err error) {
	if update {
		runs, err = commands.Renew(ctx, p, model)
		return runs, "Renewed in", err
	}
	added, err := commands.Accept(ctx, p, model)
	return []fixtures.Run{added}, "Added to", err
}

// describeGates says which of an accepted run's gates will not turn a run red.
func (a app) describeGates(gates []fixtures.Gate) {
	if len(gates) == 0 {
		fmt.Fprintln(a.out, "It has no gates: no default one applies to these conditions, or could pass at this size. Add your own under `gates`.")
	}
	off := lists.Filter(gates, func(g fixtures.Gate) bool { return g.Expect != "" && g.Expect != string(scoring.Pass) })
	if len(off) == 0 {
		return
	}
	fmt.Fprintf(a.out, "Warning: this has switched off %s. `rung run` is now green on these results, which clear no release:\n",
		prose.Plural(len(off), "gate"))
	for _, g := range off {
		fmt.Fprintf(a.out, "  %s in %s: %s\n", g.Metric, inert.Line(cmp.Or(g.Condition, "every condition")), g.Expect)
	}
	fmt.Fprintln(a.out, "Gate a release with `rung run --require-pass`. Once the model is mended, `rung accept --update` switches them on again.")
}
