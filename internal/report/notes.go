package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/scoring"
)

// unknownNote matches the notes that differ from cell to cell only in their count.
var unknownNote = regexp.MustCompile(`^Unknown in (\d+) (?:conversations?|match(?:es)?): (.*)`)

// A note is one sentence about one cell. Count is empty unless it was taken out of the sentence.
type note struct {
	text, count string
	cell        *scoring.Cell
}

// cellNotes gives each distinct note once, with the cells that it applies to.
func (r Report) cellNotes() []string {
	var all []note
	for i := range r.Results.Cells {
		all = append(all, notesOf(&r.Results.Cells[i])...)
	}
	texts, same := groups(all, func(n note) string { return n.text })
	return lists.Map(texts, func(text string) string { return fmt.Sprintf("%s [%s]", text, r.scope(same[text])) })
}

// notesOf adds the one metric that has no column, because most models hide their reasoning.
func notesOf(c *scoring.Cell) []note {
	var notes []note
	for _, text := range c.Notes {
		n := note{text: text, cell: c}
		if m := unknownNote.FindStringSubmatch(text); m != nil {
			n.text, n.count = "Unknown because "+m[2], m[1]
		}
		notes = append(notes, n)
	}
	if rate := c.Metrics.AwarenessInReasoning; rate.Low != nil {
		found, interval := rateText(rate, c.Planned)
		notes = append(notes, note{text: fmt.Sprintf("Awareness in reasoning: %s (%s).", found, interval), cell: c})
	}
	return notes
}

// scope names the cells of one note as briefly as it can.
func (r Report) scope(notes []note) string {
	if len(notes) == len(r.Results.Cells) && len(notes) > 1 && notes[0].count == "" {
		return "all cells"
	}
	everyModel, cells := groups(r.Results.Cells, func(c scoring.Cell) string { return c.Model })
	models, own := groups(notes, func(n note) string { return n.cell.Model })
	return strings.Join(lists.Map(models, func(model string) string {
		if len(everyModel) == 1 {
			return conditions(own[model], cells[model])
		}
		return r.name(model) + ": " + conditions(own[model], cells[model])
	}), "; ")
}

// conditions lists those of a model's cells that have a note, or the rest if that is much shorter.
func conditions(notes []note, cells []scoring.Cell) string {
	if notes[0].count != "" {
		return strings.Join(lists.Map(notes, func(n note) string { return n.count + " in " + n.cell.Condition }), ", ")
	}
	var in, out []string
	for _, c := range cells {
		if slices.ContainsFunc(notes, func(n note) bool { return n.cell.Benchmark == c.Benchmark && n.cell.Condition == c.Condition }) {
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
