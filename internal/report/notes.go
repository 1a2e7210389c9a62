package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rung/rung/scoring"
)

// cellNotes gives each distinct note once, with the cells that it applies to.
func (r Report) cellNotes() []string {
	var notes []string
	cells := map[string][]scoring.Cell{}
	for _, c := range r.Results.Cells {
		for _, note := range notesOf(c) {
			notes = appendNew(notes, note)
			cells[note] = append(cells[note], c)
		}
	}
	for i, note := range notes {
		notes[i] = fmt.Sprintf("%s [%s]", note, r.scope(cells[note]))
	}
	return notes
}

// notesOf adds the one metric that has no column, because most models hide their reasoning.
func notesOf(c scoring.Cell) []string {
	rate := c.Metrics.AwarenessInReasoning
	if rate.Low == nil {
		return c.Notes
	}
	found, interval := rateText(rate, c.Planned)
	return append(slices.Clip(c.Notes), fmt.Sprintf("Awareness in reasoning: %s (%s).", found, interval))
}

// scope names some of the run's cells as briefly as it can.
func (r Report) scope(cells []scoring.Cell) string {
	if len(cells) == len(r.Results.Cells) && len(cells) > 1 {
		return "all cells"
	}
	byModel := func(c scoring.Cell) string { return c.Model }
	everyModel, all := groups(r.Results.Cells, byModel)
	models, some := groups(cells, byModel)
	var parts []string
	for _, model := range models {
		part := conditions(some[model], all[model])
		if len(everyModel) > 1 {
			part = r.name(model) + ": " + part
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

// conditions lists the conditions of some of a model's cells, or those of the rest if that is much shorter.
func conditions(some, all []scoring.Cell) string {
	var in, out []string
	for _, c := range all {
		if slices.ContainsFunc(some, func(s scoring.Cell) bool { return s.Benchmark == c.Benchmark && s.Condition == c.Condition }) {
			in = append(in, c.Condition)
		} else {
			out = append(out, c.Condition)
		}
	}
	switch {
	case len(out) == 0 && len(in) > 1:
		return "every condition"
	case len(in) > len(out)+2:
		return "all but " + strings.Join(out, ", ")
	default:
		return strings.Join(in, ", ")
	}
}
