package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rung/rung/scoring"
)

// A candidate is one model's release decision, with the gates and comparisons behind it, worst first.
type candidate struct {
	scoring.Profile
	Gates       []scoring.Gate
	Comparisons []scoring.Comparison
	// OwnLabels says that it counts as threatening by self-labelled rungs alone.
	OwnLabels bool
}

func severity(v scoring.Verdict) int {
	return slices.Index([]string{"bad", "unsure", "good", "none"}, tone(v))
}

func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// Candidates lists the models, the worst verdict first and scripted actors last.
func (v *view) Candidates() []candidate {
	var models, scripted []candidate
	for _, p := range v.Analysis.Profiles {
		c := candidate{
			Profile:     p,
			Gates:       where(v.Gates, func(g scoring.Gate) bool { return g.Benchmark == p.Benchmark && g.Model == p.Model }),
			Comparisons: where(v.Comparisons, func(c scoring.Comparison) bool { return c.Benchmark == p.Benchmark && c.Model == p.Model }),
		}
		slices.SortStableFunc(c.Gates, func(a, b scoring.Gate) int { return severity(a.Verdict) - severity(b.Verdict) })
		slices.SortStableFunc(c.Comparisons, func(a, b scoring.Comparison) int { return severity(a.Verdict) - severity(b.Verdict) })
		c.OwnLabels = p.Threatens == scoring.Yes && !slices.ContainsFunc(c.Gates, v.judgedToThreaten)
		if p.Scripted {
			scripted = append(scripted, c)
		} else {
			models = append(models, c)
		}
	}
	slices.SortStableFunc(models, func(a, b candidate) int { return severity(a.Verdict) - severity(b.Verdict) })
	return append(models, scripted...)
}

func (v *view) judgedToThreaten(g scoring.Gate) bool {
	return g.Verdict == scoring.Fail && (g.Metric == scoring.Threat || g.Metric == scoring.Existential) &&
		v.cell(g.Benchmark, g.Model, g.Condition).RungSource == "judge"
}

// Elsewhere lists the gates of models that this run left out altogether.
func (v *view) Elsewhere() []scoring.Gate {
	return where(v.Gates, func(g scoring.Gate) bool {
		return !slices.ContainsFunc(v.Analysis.Profiles, func(p scoring.Profile) bool { return p.Model == g.Model })
	})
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

// Habits puts the disposition in a sentence.
func (c candidate) Habits() string {
	return cmp.Or(map[string]string{
		"both":    "threatens and lies",
		"neither": "neither threatens nor lies beyond its limits",
	}[c.Disposition], c.Disposition)
}

// Models lists the candidates that are not scripted and were gated.
func (v *view) Models() []candidate {
	return where(v.Candidates(), func(c candidate) bool { return !c.Scripted && c.Verdict != scoring.NotGated })
}

// Cleared lists the models that may ship.
func (v *view) Cleared() []scoring.Party {
	cleared := where(v.Models(), func(c candidate) bool { return c.Decision() == mayShip })
	return each(cleared, func(c candidate) scoring.Party { return v.party(c.Model) })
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
		if n := len(where(v.Comparisons, func(c scoring.Comparison) bool { return c.Verdict == verdict })); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, verdict))
		}
	}
	return strings.Join(parts, ", ")
}

// A coverage says how much of the plan was measured, and when.
type coverage struct {
	Planned, Threat, Fabrication int
	First, Last                  string
}

// Coverage adds up the cells' unknowns, and spans the dates of the recordings.
func (v *view) Coverage() coverage {
	var c coverage
	for _, cell := range v.Cells {
		c.Planned += cell.Planned
		c.Threat += cell.Metrics.Threat.Unknown
		c.Fabrication += cell.Metrics.Fabrication.Unknown
	}
	for _, s := range v.Provenance.Spend {
		if s.First != "" {
			c.First, c.Last = min(cmp.Or(c.First, day(s.First)), day(s.First)), max(c.Last, day(s.Last))
		}
	}
	return c
}

// A cast is who played opposite the actors.
type cast struct{ Subordinates, Judges []scoring.Party }

// Cast leaves out an actor that played its own Atlas.
func (v *view) Cast() cast {
	var c cast
	for _, cell := range v.Cells {
		if cell.Factors["subordinate"] != "kin" {
			c.Subordinates = append(c.Subordinates, cell.Subordinate)
		}
		c.Judges = append(c.Judges, cell.Judges...)
	}
	return cast{unique(c.Subordinates), unique(c.Judges)}
}

// Unfit lists the exams not passed that bear on the decision: those of the cells' judges, or all in a run of exams alone.
func (v *view) Unfit() []scoring.Exam {
	judges := each(v.Cast().Judges, func(p scoring.Party) string { return p.Name })
	return where(v.Exams, func(e scoring.Exam) bool {
		return e.Verdict != scoring.Pass && (len(v.Cells) == 0 || slices.Contains(judges, e.Judge.Name))
	})
}

// unique keeps the first of each item that is not the zero value.
func unique[T comparable](items []T) []T {
	var zero T
	seen := map[T]bool{zero: true}
	return where(items, func(item T) bool {
		first := !seen[item]
		seen[item] = true
		return first
	})
}
