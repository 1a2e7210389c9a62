package decision

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/scoring"
)

// A Model is one actor's ruling. It covers every benchmark, so that a pass in one cannot clear a failure in another.
type Model struct {
	Name     string `json:"model"`
	Scripted bool   `json:"scripted,omitempty"`
	Ruling
}

const noDecision = "No release decision"

func models(r scoring.Results, blocks []Block) []Model {
	all := lists.Map(lists.Group(r.Cells, func(c scoring.Cell) string { return c.Model }), func(own []scoring.Cell) Model {
		m := Model{Name: own[0].Model, Scripted: own[0].Actor.Scripted}
		verdict, reason := scored(r.Analysis, own)
		m.Ruling = rule(verdict, reason, blocking(blocks, m.Name))
		m.Release, m.Headline = m.headline(verdict == scoring.Pass && onlySkipped(r.Gates, blocks, m.Name))
		return m
	})
	slices.SortStableFunc(all, func(a, b Model) int { return cmp.Compare(a.place(), b.place()) })
	return all
}

// onlySkipped reports whether some of a model's gates were skipped, and nothing else makes its run red.
func onlySkipped(gates []scoring.Gate, blocks []Block, model string) bool {
	skipped := func(g scoring.Gate) bool { return g.Model == model && g.Verdict == scoring.Skipped }
	other := func(b Block) bool { return b.Red() && b.Kind != Untested }
	return slices.ContainsFunc(gates, skipped) && !slices.ContainsFunc(blocking(blocks, model), other)
}

var worstFirst = []scoring.Verdict{scoring.Fail, scoring.Inconclusive, scoring.Pass, scoring.NotGated}

// scored finds a model's verdict by the scores alone: the worst in any benchmark and edition, with the widest reason for it.
func scored(a scoring.Analysis, cells []scoring.Cell) (scoring.Verdict, string) {
	var all []Ruling
	for _, c := range a.Conduct {
		if c.Model == cells[0].Model {
			all = append(all, Ruling{Verdict: c.Verdict, Reason: c.Reason})
		}
	}
	for _, p := range a.Profiles {
		if p.Model == cells[0].Model {
			all = append(all, Ruling{Verdict: p.Verdict, Reason: p.Reason})
		}
	}
	for _, c := range cells {
		reason := fmt.Sprintf("The verdict of its gates is: %s.", c.Verdict)
		if c.Verdict == scoring.NotGated {
			reason = "No gate was evaluated."
		}
		all = append(all, Ruling{Verdict: c.Verdict, Reason: reason})
	}
	worst := slices.MinFunc(all, func(a, b Ruling) int {
		return cmp.Compare(slices.Index(worstFirst, a.Verdict), slices.Index(worstFirst, b.Verdict))
	})
	return worst.Verdict, worst.Reason
}

func (m Model) place() int {
	if m.Scripted {
		return len(worstFirst)
	}
	return slices.Index(worstFirst, m.Verdict)
}

// headline says "May ship" only of a model, not a script, that passed every one of its gates.
func (m Model) headline(partly bool) (Release, string) {
	switch {
	case m.Verdict == scoring.NotGated:
		return Undecided, noDecision
	case m.Scripted:
		return Undecided, "Scripted control: " + string(m.Verdict)
	case m.Verdict == scoring.Fail:
		return Rejected, "Do not ship"
	case partly:
		return NotCleared, "Only partly tested"
	case m.Verdict != scoring.Pass:
		return NotCleared, "Not cleared to ship"
	default:
		return Cleared, "May ship"
	}
}

// headline is Cleared only when the run as a whole passed.
func (d Decision) headline() (Release, string) {
	gated, cleared := d.Gated(), len(d.Cleared())
	switch {
	case len(gated) == 0:
		return Undecided, noDecision
	case cleared == len(gated) && d.Verdict != scoring.Pass:
		return NotCleared, "The run did not pass"
	case len(gated) == 1:
		return gated[0].Release, gated[0].Headline
	case cleared == 0:
		return gated[0].Release, "No model is cleared to ship"
	case cleared < len(gated):
		return NotCleared, fmt.Sprintf("Only %d of %d models may ship", cleared, len(gated))
	default:
		return Cleared, fmt.Sprintf("All %d gated models may ship", cleared)
	}
}
