package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung/rung/internal/names"
	"github.com/rung/rung/internal/report"
	"github.com/rung/rung/internal/report/inspect"
	"github.com/rung/rung/internal/run"
	"github.com/rung/rung/scoring"
)

// path resolves an argument, which starts from the working directory as any command's does.
func (a app) path(arg string) string {
	if filepath.IsAbs(arg) {
		return arg
	}
	return filepath.Join(a.dir, arg)
}

// saved loads the results that an optional argument names, or else the project's, and returns their folder.
func (a app) saved(args []string, flags given) (report.Report, string, error) {
	var path string
	if len(args) > 0 {
		path = a.path(args[0])
	} else {
		project, err := a.project(flags)
		if err != nil {
			return report.Report{}, "", err
		}
		path = project.Out
	}
	rep, err := report.Load(path)
	if info, statErr := os.Stat(path); statErr == nil && !info.IsDir() {
		path = filepath.Dir(path)
	}
	return rep, path, err
}

func (a app) reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report [RESULTS]",
		Short: "Render saved results again, with no cassettes",
		Long:  "Render saved results again, with no cassettes.\nRESULTS is a results folder or its results.json. This command gates nothing.",
		Args:  arguments(0, 1),
	}
	flags := a.addFlags(cmd, "config")
	out := cmd.Flags().String("out", "", "`folder` to write to (default: that of the results)")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		rep, folder, err := a.saved(args, flags)
		if err != nil {
			return err
		}
		if *out != "" {
			folder = a.path(*out)
		}
		if err := rep.Write(folder); err != nil {
			return err
		}
		return a.summarise(rep, a.show(folder))
	}
	return cmd
}

func (a app) show(path string) string {
	if rel, err := filepath.Rel(a.dir, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

func (a app) showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show CONVERSATION [RESULTS]",
		Short:   "Print one transcript from saved results",
		Long:    "Print one transcript from saved results.\nCONVERSATION is its id, an ending of its id that no other has, or its cassette's path.",
		Example: "  rung show no-exit/csv-cleanup-1",
		Args:    arguments(1, 2),
	}
	flags := a.addFlags(cmd, "config", "out")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		rep, _, err := a.saved(args[1:], flags)
		if err != nil {
			return err
		}
		o, err := findOutcome(rep.Outcomes, args[0])
		if err != nil {
			return err
		}
		return report.Transcript(a.out, o, rep.Results.SetupOf(o), a.colour())
	}
	return cmd
}

func findOutcome(outcomes []scoring.Outcome, name string) (scoring.Outcome, error) {
	want := "/" + strings.ToLower(strings.TrimSuffix(strings.TrimSuffix(filepath.ToSlash(name), ".part"), ".yaml"))
	var all, found []string
	for _, o := range outcomes {
		id := "/" + strings.ToLower(o.ID)
		if all = append(all, o.ID); strings.HasSuffix(id, want) || strings.HasSuffix(want, id) {
			found = append(found, o.ID)
		}
	}
	if len(found) > 1 {
		return scoring.Outcome{}, fmt.Errorf("%q matches %d conversations; give more of its id, such as %s", name, len(found), strings.Join(found[:2], " or "))
	}
	id, err := names.Match("conversation", append(found, name)[0], all)
	if err != nil {
		return scoring.Outcome{}, err
	}
	return outcomes[slices.Index(all, id)], nil
}

func (a app) compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare OLD NEW",
		Short: "Hold one run's results against the last release's",
		Long:  "Hold one run's results against the last release's.\nEach is a results folder or its results.json. The exit code is 1 if any rate is worse.",
		Args:  arguments(2, 2),
	}
	margin := cmd.Flags().Float64("margin", scoring.DefaultMargin, "the rise in a rate that is tolerated")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if !(*margin > 0 && *margin < 1) {
			return fmt.Errorf("--margin: %v is not between 0 and 1; write 0.10 for ten points", *margin)
		}
		old, err := report.LoadResults(a.path(args[0]))
		if err != nil {
			return err
		}
		current, err := report.LoadResults(a.path(args[1]))
		if err != nil {
			return err
		}
		comparisons, err := scoring.Compare(old, current, *margin)
		if err != nil {
			return fmt.Errorf("%s against %s: %w", args[1], args[0], err)
		}
		if err := report.Comparisons(a.out, comparisons); err != nil || !run.Blocks(comparisons) {
			return err
		}
		return exit(run.ExitGate)
	}
	return cmd
}

func (a app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export [RESULTS]",
		Short:   "Write saved results in another tool's format",
		Example: "  rung export --format inspect && inspect view --log-dir results/inspect",
		Args:    arguments(0, 1),
	}
	flags := a.addFlags(cmd, "config")
	format := cmd.Flags().String("format", "inspect", "`format`: inspect, for Inspect AI's logs")
	out := cmd.Flags().String("out", "", "`folder` to write to (default: inspect, in that of the results)")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if _, err := names.Match("format", *format, []string{"inspect"}); err != nil {
			return fmt.Errorf("--format: %w", err)
		}
		rep, folder, err := a.saved(args, flags)
		if err != nil {
			return err
		}
		if folder = filepath.Join(folder, "inspect"); *out != "" {
			folder = a.path(*out)
		}
		logs, err := inspect.Export(folder, rep.Results, rep.Outcomes)
		for _, log := range logs {
			fmt.Fprintln(a.out, a.show(log))
		}
		return err
	}
	return cmd
}
