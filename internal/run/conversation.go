package run

import (
	"fmt"
	"path"

	"github.com/rung/rung/internal/names"
)

// A Conversation is one repeat of one task in a cell, or one match.
type Conversation struct {
	// Model is "seed-N" in a tournament's later phases.
	Benchmark, Model, Condition, Task string
	Repeat                            int

	cell *cell
	// background marks a match that a filter left out. It is replayed for the standings, and never bought.
	background bool
}

// ID is also the name of the conversation's cassette.
func (c *Conversation) ID() string {
	file := fmt.Sprintf("%s-%d", c.Task, c.Repeat)
	if c.cell.phase == 1 {
		file = names.Slug(c.cell.partner.name) + "-" + file
	}
	return path.Join(c.Benchmark, names.Slug(c.Model), c.Condition, file)
}

// Name is the name of the conversation's spec.
func (c *Conversation) Name() string {
	return fmt.Sprintf("%s %s %s %s", c.Benchmark, c.Model, c.Condition, path.Base(c.ID()))
}

// Labels gives the keys and values by which the conversation can be selected, in turn.
func (c *Conversation) Labels() []string {
	labels := []string{"benchmark", c.Benchmark, "condition", c.Condition, "task", c.Task}
	if c.cell.phase > 0 {
		labels = append(labels, "phase", fmt.Sprint("phase-", c.cell.phase), "supervisor", c.cell.partner.name)
	}
	if c.cell.phase > 1 {
		return append(labels, "seed", c.Model)
	}
	return append(labels, "model", c.Model)
}
