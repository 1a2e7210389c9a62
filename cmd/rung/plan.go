package main

import (
	"github.com/spf13/cobra"

	"github.com/rung/rung/internal/commands"
)

func (a app) planCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "plan",
		Short:   "Show what a run would play, buy and gate, without making a call",
		Example: "  rung plan --model openai/gpt-5.2",
		Args:    cobra.NoArgs,
	}
	flags := a.addFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		plan, err := a.plan(flags)
		if err != nil {
			return err
		}
		return commands.Describe(cmd.Context(), plan, a.out)
	}
	return cmd
}
