package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rung/rung/internal/commands"
	"github.com/rung/rung/internal/inert"
)

func (a app) pruneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "List the cassettes that no run of rung.yaml uses, and on request remove them",
		Args:  cobra.NoArgs,
	}
	flags := a.addFlags(cmd, "config", "cassettes")
	remove := cmd.Flags().Bool("delete", false, "remove the files that are listed")
	cmd.RunE = func(*cobra.Command, []string) error {
		proj, err := a.project(flags)
		if err != nil {
			return err
		}
		unused, err := commands.Prune(proj, *remove)
		if err != nil {
			return err
		}
		for _, file := range unused {
			fmt.Fprintln(a.out, inert.Text(proj.Show(file)))
		}
		switch {
		case len(unused) == 0:
			fmt.Fprintln(a.err, "No cassette is unused.")
		case *remove:
			fmt.Fprintf(a.err, "Removed: %d.\n", len(unused))
		default:
			fmt.Fprintf(a.err, "Unused: %d. `rung prune --delete` removes them; to keep a model's, `rung accept` it first.\n", len(unused))
		}
		return nil
	}
	return cmd
}
