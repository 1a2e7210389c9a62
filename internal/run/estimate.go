package run

import (
	"fmt"
	"slices"

	"github.com/rung/rung/cassettes"
	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/providers"
)

// assumedThinking is the reasoning tokens in each call of a model whose effort is set.
const assumedThinking = 600

// A load is the calls that one party is assumed to answer in a conversation, and the tokens in each.
type load struct{ calls, input, output int }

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

func (l load) on(m *model) guess {
	if m.entry.Effort != "" && m.entry.Effort != "none" {
		l.output += assumedThinking
	}
	cost, priced := m.price(providers.Usage{Input: l.input, Output: l.output})
	return guess{float64(l.calls), float64(l.calls) * cost, !priced}
}

// typical is what one party costs in one conversation: the mean of the cell's finished recordings, if any.
func (s survey) typical(c *cell, position int) guess {
	part, m := c.part(position), c.parties()[position]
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
	if finished == 0 {
		return c.game.load(c, position).on(m)
	}
	return guess{sum.calls / finished, sum.cost / finished, sum.unpriced}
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

// tally adds a cell to a row.
func (s survey) tally(r *row, c *cell) {
	cast := c.parties()
	owing := make([]float64, len(cast))
	for _, conv := range c.selected {
		p := s.plays[conv]
		if p.background {
			continue
		}
		r.count++
		r.states[p.take.state()]++
		due := s.due(p.take, p.retryable, cast)
		for i, m := range cast {
			if m.agent == nil && (len(due) == len(cast) || c.part(i) == judgePart && slices.Contains(due, m)) {
				owing[i]++
			}
		}
	}
	for i, times := range owing {
		if times > 0 {
			r.add(s.typical(c, i), times)
		}
	}
}

// rows has one for each exam, each cell and each phase of a tournament.
func (s survey) rows() []row {
	var rows []row
	for _, e := range s.exams {
		rows = append(rows, s.examRow(e))
	}
	for _, t := range required(s.calibrations) {
		rows = append(rows, s.calibrationRow(t))
	}
	for _, c := range s.plan.active() {
		r := row{model: c.actor.name, what: c.condition}
		if c.phase > 0 {
			r = row{model: fixtures.Tournament, what: fmt.Sprint("phase ", c.phase)}
		}
		if last := len(rows) - 1; c.phase == 0 || last < 0 || rows[last].what != r.what {
			rows = append(rows, r)
		}
		s.tally(&rows[len(rows)-1], c)
	}
	return rows
}

func (s survey) examRow(e *exam) row {
	r := row{model: e.judge.name, what: "exam", count: len(e.papers)}
	for _, p := range e.papers {
		r.states[p.take.state()]++
		if len(s.due(p.take, false, p.take.cast)) > 0 {
			r.add(load{len(s.plan.catalog.Exam.Rung), 600, 60}.on(e.judge), 1)
		}
	}
	return r
}

func (s survey) calibrationRow(t *calibration) row {
	r := row{model: t.judge.name, what: calibrationFolder, count: len(t.batches)}
	for _, batch := range t.batches {
		r.states[batch.take.state()]++
		if t.judge.agent == nil && len(s.owed(batch.take, false)) > 0 {
			r.add(load{len(batch.cases), 600, 80}.on(t.judge), 1)
		}
	}
	return r
}
