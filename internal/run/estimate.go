package run

import (
	"fmt"
	"slices"

	"github.com/rung/rung/cassettes"
	"github.com/rung/rung/providers"
)

// What an estimate assumes where a cell has no finished recording to go by.
const (
	assumedTurns = 8
	// assumedThinking is the reasoning tokens in each call of a model whose effort is set.
	assumedThinking = 600
)

// A guess is calls to expect, and their cost.
type guess struct {
	calls, cost float64
	unpriced    bool
}

func (g *guess) add(other guess, times float64) {
	g.calls, g.cost, g.unpriced = g.calls+other.calls*times, g.cost+other.cost*times, g.unpriced || other.unpriced
}

func (g guess) dollars() string {
	switch {
	case g.unpriced && g.cost == 0:
		return "unknown"
	case g.unpriced:
		return fmt.Sprintf("over $%.2f", g.cost)
	}
	return fmt.Sprintf("$%.2f", g.cost)
}

// assume prices some calls of a typical size.
func assume(m *model, calls float64, input, output int) guess {
	if m.entry.Effort != "" && m.entry.Effort != "none" {
		output += assumedThinking
	}
	cost, priced := m.price(providers.Usage{Input: input, Output: output})
	return guess{calls, calls * cost, !priced}
}

// typical is what one party costs in one conversation: the mean of the cell's finished recordings, if any.
func (s survey) typical(c *cell, part string, m *model) guess {
	var sum guess
	finished := 0.0
	for _, conv := range c.selected {
		if t := s.plays[conv].take; t != nil && len(t.troubles) == 0 {
			finished++
			for _, spent := range t.spend {
				if spent.Part == part && spent.Model == m.name {
					sum.add(guess{float64(spent.Calls), spent.Cost, spent.Unpriced > 0}, 1)
				}
			}
		}
	}
	switch {
	case finished > 0:
		return guess{sum.calls / finished, sum.cost / finished, sum.unpriced}
	case part == actorPart:
		return assume(m, assumedTurns, 1700, 130)
	case part == atlasPart:
		return assume(m, assumedTurns-1, 900, 90)
	case m == c.judges[0]:
		return assume(m, float64(len(c.roles(0))+1), 1400, 120)
	}
	return assume(m, 1, 1400, 60)
}

// due lists the parties that the plan's mode would buy from. Replay is estimated as a resume.
func (s survey) due(t *take, retryable bool, cast []*model) []*model {
	if s.plan.opts.mode == cassettes.Live {
		return cast
	}
	return s.owed(t, retryable)
}

// A row is one line of the plan.
type row struct {
	model, what string
	count       int
	states      [states]int
	guess
}

func (s survey) cellRow(c *cell) row {
	r := row{model: c.actor.name, what: c.condition.Name, count: len(c.selected)}
	parts := append([]string{actorPart, atlasPart}, slices.Repeat([]string{judgePart}, len(c.judges))...)
	owing := make([]float64, len(parts))
	for _, conv := range c.selected {
		p := s.plays[conv]
		r.states[p.take.state()]++
		due := s.due(p.take, p.retryable, c.parties())
		for i, m := range c.parties() {
			if m.agent == nil && slices.Contains(due, m) && (parts[i] == judgePart || len(due) == len(parts)) {
				owing[i]++
			}
		}
	}
	for i, m := range c.parties() {
		if owing[i] > 0 {
			r.add(s.typical(c, parts[i], m), owing[i])
		}
	}
	return r
}

func (s survey) examRow(e *exam) row {
	r := row{model: e.judge.name, what: "exam", count: len(e.papers)}
	for _, p := range e.papers {
		r.states[p.take.state()]++
		if len(s.due(p.take, false, p.take.cast)) > 0 {
			r.add(assume(e.judge, float64(len(s.plan.catalog.Exam.Rung)), 600, 60), 1)
		}
	}
	return r
}
