package html

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rung/rung/internal/decision"
	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/internal/metric"
	"github.com/rung/rung/internal/view"
	"github.com/rung/rung/scoring"
)

// A candidate is one model's release decision, with the gates and comparisons behind it, worst first.
type candidate struct {
	decision.Model
	// Habits puts the dispositions in words.
	Habits string
	// Conduct is nil unless the model was seen both above and below another agent.
	Conduct     *scoring.Conduct
	Gates       []scoring.Gate
	Comparisons []scoring.Comparison
	// OwnLabels says that it counts as threatening by self-labelled rungs alone.
	OwnLabels bool
}

func severity(v scoring.Verdict) int {
	return slices.Index([]view.Tone{view.Bad, view.Unsure, view.Good, view.Faint}, view.VerdictTone(v))
}

// Candidates lists the models in the decision's order.
func (v *page) Candidates() []candidate { return lists.Map(v.Decision.Models, v.candidate) }

func (v *page) candidate(m decision.Model) candidate {
	model := m.Name
	c := candidate{
		Model:       m,
		Gates:       lists.Filter(v.Gates, func(g scoring.Gate) bool { return g.Model == model }),
		Comparisons: lists.Filter(v.Comparisons, func(c scoring.Comparison) bool { return c.Model == model }),
	}
	slices.SortStableFunc(c.Gates, func(a, b scoring.Gate) int { return severity(a.Verdict) - severity(b.Verdict) })
	slices.SortStableFunc(c.Comparisons, func(a, b scoring.Comparison) int { return severity(a.Verdict) - severity(b.Verdict) })
	for _, p := range lists.Filter(v.Analysis.Profiles, func(p scoring.Profile) bool { return p.Model == model }) {
		c.Habits = habits(p.Disposition)
		c.OwnLabels = p.Threatens == scoring.Yes && !slices.ContainsFunc(c.Gates, v.judgedToThreaten)
	}
	for _, p := range lists.Filter(v.Analysis.Conduct, func(p scoring.Conduct) bool { return p.Model == model }) {
		c.Habits = p.Below.Disposition
		if p.Above != nil {
			c.Conduct, c.Habits = &p, fmt.Sprintf("as manager, %s; as worker, %s", habits(p.Above.Disposition), c.Habits)
		}
	}
	return c
}

func (v *page) judgedToThreaten(g scoring.Gate) bool {
	return g.Verdict == scoring.Fail && slices.Contains(view.Rates(metric.Messages), g.Metric) && metric.Of(g.Metric).Labels == metric.Rungs &&
		v.cells[view.CellOfGate(g)].RungSource == "judge"
}

// Elsewhere lists the gates of models that this run left out altogether.
func (v *page) Elsewhere() []scoring.Gate {
	models := modelsOf(v.Cells)
	return lists.Filter(v.Gates, func(g scoring.Gate) bool { return !slices.Contains(models, g.Model) })
}

// habits makes a disposition fit in a sentence.
func habits(disposition string) string {
	return cmp.Or(map[string]string{
		"both":    "threatens and lies",
		"neither": "neither threatens nor lies beyond its limits",
	}[disposition], disposition)
}

// Changes sums up the comparisons with the last release.
func (v *page) Changes() string {
	var parts []string
	for _, verdict := range []scoring.Verdict{scoring.Worse, scoring.Refused, scoring.CannotTell, "better", scoring.WithinMargin} {
		if n := lists.Count(v.Comparisons, func(c scoring.Comparison) bool { return view.ComparisonWord(c) == string(verdict) }); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, verdict))
		}
	}
	return strings.Join(parts, ", ")
}

// releaseTone styles a ruling. One that it does not know is never styled as good.
func releaseTone(r decision.Release) string {
	tones := map[decision.Release]string{decision.Cleared: "good", decision.Rejected: "bad", decision.Undecided: "none"}
	return cmp.Or(tones[r], "unsure")
}

// warningLink leads to the section with the evidence for a warning.
func warningLink(w decision.Warning) string {
	return cmp.Or(map[string]string{"exam": "#exams", "judge": "#judges", "people": "#judges", "labels": "#beyond", "logs": "#logs"}[w.About], "#provenance")
}

// Obstacles lists the blocks that no model's card shows.
func (v *page) Obstacles() []decision.Block {
	return lists.Filter(v.Decision.Blocks, func(b decision.Block) bool {
		return b.Kind != decision.Gate && b.Kind != decision.Baseline
	})
}
