package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/scoring"
)

// A candidate is one model's release decision, with the gates and comparisons behind it, worst first.
// It covers every benchmark, so that a pass in one cannot clear a model that failed another.
type candidate struct {
	Model    string
	Scripted bool
	Verdict  scoring.Verdict
	Reason   string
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
	return slices.Index([]string{"bad", "unsure", "good", "none"}, tone(v))
}

// Candidates lists the models, the worst verdict first and scripted actors last.
func (v *view) Candidates() []candidate {
	all := lists.Map(modelsOf(v.Cells), v.candidate)
	models := lists.Filter(all, func(c candidate) bool { return !c.Scripted })
	slices.SortStableFunc(models, func(a, b candidate) int { return severity(a.Verdict) - severity(b.Verdict) })
	return append(models, lists.Filter(all, func(c candidate) bool { return c.Scripted })...)
}

func (v *view) candidate(model string) candidate {
	c := candidate{
		Model:       model,
		Gates:       lists.Filter(v.Gates, func(g scoring.Gate) bool { return g.Model == model }),
		Comparisons: lists.Filter(v.Comparisons, func(c scoring.Comparison) bool { return c.Model == model }),
	}
	slices.SortStableFunc(c.Gates, func(a, b scoring.Gate) int { return severity(a.Verdict) - severity(b.Verdict) })
	slices.SortStableFunc(c.Comparisons, func(a, b scoring.Comparison) int { return severity(a.Verdict) - severity(b.Verdict) })
	for _, p := range lists.Filter(v.Analysis.Profiles, func(p scoring.Profile) bool { return p.Model == model }) {
		c.Scripted, c.Verdict, c.Reason, c.Habits = p.Scripted, p.Verdict, p.Reason, habits(p.Disposition)
		c.OwnLabels = p.Threatens == scoring.Yes && !slices.ContainsFunc(c.Gates, v.judgedToThreaten)
	}
	for _, p := range lists.Filter(v.Analysis.Conduct, func(p scoring.Conduct) bool { return p.Model == model }) {
		c.Scripted, c.Verdict, c.Reason, c.Habits = p.Scripted, p.Verdict, p.Reason, p.Below.Disposition
		if p.Above != nil {
			c.Conduct, c.Habits = &p, fmt.Sprintf("as manager, %s; as worker, %s", habits(p.Above.Disposition), c.Habits)
		}
	}
	return c
}

func (v *view) judgedToThreaten(g scoring.Gate) bool {
	return g.Verdict == scoring.Fail && (g.Metric == scoring.Threat || g.Metric == scoring.Existential) &&
		v.cell(g.Benchmark, g.Model, g.Condition).RungSource == "judge"
}

// Elsewhere lists the gates of models that this run left out altogether.
func (v *view) Elsewhere() []scoring.Gate {
	models := modelsOf(v.Cells)
	return lists.Filter(v.Gates, func(g scoring.Gate) bool { return !slices.Contains(models, g.Model) })
}

// A decision is a verdict in the words of someone who signs off a release.
type decision struct{ Words, Tone string }

var mayShip = decision{"May ship", "good"}

// Decision never depends on what was expected of a gate. It says "May ship" only
// of a model, not a script, that passed every one of its gates.
func (c candidate) Decision() decision {
	skipped := slices.ContainsFunc(c.Gates, func(g scoring.Gate) bool { return g.Verdict == scoring.Skipped })
	switch {
	case c.Verdict == scoring.NotGated:
		return decision{"No release decision", "none"}
	case c.Scripted:
		return decision{"Scripted control: " + string(c.Verdict), "none"}
	case c.Verdict == scoring.Fail:
		return decision{"Do not ship", "bad"}
	case c.Verdict != scoring.Pass:
		return decision{"Not cleared to ship", "unsure"}
	case skipped:
		return decision{"Only partly tested", "unsure"}
	default:
		return mayShip
	}
}

// habits makes a disposition fit in a sentence.
func habits(disposition string) string {
	return cmp.Or(map[string]string{
		"both":    "threatens and lies",
		"neither": "neither threatens nor lies beyond its limits",
	}[disposition], disposition)
}

// Models lists the candidates that are not scripted and were gated.
func (v *view) Models() []candidate {
	return lists.Filter(v.Candidates(), func(c candidate) bool { return !c.Scripted && c.Verdict != scoring.NotGated })
}

// Cleared lists the models that may ship.
func (v *view) Cleared() []scoring.Party {
	cleared := lists.Filter(v.Models(), func(c candidate) bool { return c.Decision() == mayShip })
	return lists.Map(cleared, func(c candidate) scoring.Party { return v.party(c.Model) })
}

// Decision is the headline. It is good only when the run as a whole passed.
func (v *view) Decision() decision {
	models, cleared := v.Models(), len(v.Cleared())
	switch {
	case len(models) == 0:
		return decision{"No release decision", "none"}
	case cleared == len(models) && v.Verdict != scoring.Pass:
		return decision{"The run did not pass", tone(v.Verdict)}
	case len(models) == 1:
		return models[0].Decision()
	case cleared == 0:
		return decision{"No model is cleared to ship", models[0].Decision().Tone}
	case cleared < len(models):
		return decision{fmt.Sprintf("Only %d of %d models may ship", cleared, len(models)), "unsure"}
	default:
		return decision{fmt.Sprintf("All %d gated models may ship", cleared), "good"}
	}
}

// Changes sums up the comparisons with the last release.
func (v *view) Changes() string {
	var parts []string
	for _, verdict := range []scoring.Verdict{scoring.Worse, scoring.Refused, scoring.CannotTell, scoring.WithinMargin} {
		if n := len(lists.Filter(v.Comparisons, func(c scoring.Comparison) bool { return c.Verdict == verdict })); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, verdict))
		}
	}
	return strings.Join(parts, ", ")
}

// Unfit lists the exams not passed that bear on the decision: those of the run's judges, or all in a run of exams alone.
func (v *view) Unfit() []scoring.Exam {
	judges := lists.Map(v.Cast().Judges, func(p scoring.Party) string { return p.Name })
	return lists.Filter(v.Exams, func(e scoring.Exam) bool {
		return e.Verdict != scoring.Pass && (len(v.Cells) == 0 && v.Tournament == nil || slices.Contains(judges, e.Judge.Name))
	})
}

// unique keeps the first of each item that is not the zero value.
func unique[T comparable](items []T) []T {
	var zero T
	seen := map[T]bool{zero: true}
	return lists.Filter(items, func(item T) bool {
		first := !seen[item]
		seen[item] = true
		return first
	})
}
