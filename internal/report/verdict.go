package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rung/rung/internal/prose"
	"github.com/rung/rung/scoring"
)

func expected(g scoring.Gate) scoring.Verdict { return cmp.Or(g.Expect, scoring.Pass) }

// GateIsRed reports whether a gate was evaluated and went against its expectation.
func GateIsRed(g scoring.Gate) bool {
	return g.Verdict != scoring.Skipped && g.Verdict != expected(g)
}

// ExamIsRed is false for an exam with no expectation, which acts through the gates that need its judge.
func ExamIsRed(e scoring.Exam) bool { return e.Expect != "" && e.Verdict != e.Expect }

// examNeedsMessage also covers a judge that a run needed and could not use.
func examNeedsMessage(e scoring.Exam) bool { return e.Verdict != cmp.Or(e.Expect, scoring.Pass) }

// standing gives a verdict, and then how it stands to what was expected.
func standing(got, want scoring.Verdict) string {
	word := strings.ToUpper(string(got))
	switch {
	case got == scoring.Skipped, want == "", got == scoring.Pass && want == scoring.Pass:
		return word
	case got == want:
		return word + ", as expected"
	default:
		return fmt.Sprintf("%s, expected %s", word, want)
	}
}

// whyRed lists what turns the run red. It is empty for a green run.
func (r Report) whyRed() []string {
	var why []string
	add := func(n int, noun, rest string) {
		if n > 0 {
			why = append(why, prose.Plural(n, noun)+rest)
		}
	}
	add(count(r.Results.Gates, GateIsRed), "gate", " not as expected")
	add(count(r.Results.Exams, ExamIsRed), "exam", " not as expected")
	add(comparisonsWith(r.Results.Comparisons, scoring.Worse), "measure", " worse than the baseline")
	add(comparisonsWith(r.Results.Comparisons, scoring.Refused), "baseline", " refused")
	add(len(r.Problems), "problem", "")
	return why
}

// headline is the run's verdict and what follows for the release. It holds no untrusted text.
func (r Report) headline() string {
	switch r.Results.Verdict {
	case scoring.Pass:
		return r.passHeadline()
	case scoring.Fail:
		return "FAIL. Do not release."
	case scoring.NotGated:
		return "NOT GATED. No gate was evaluated, so this run clears nothing for release."
	default:
		return "INCONCLUSIVE. The evidence does not clear a release."
	}
}

func (r Report) passHeadline() string {
	switch {
	case len(r.whyRed()) > 0:
		return "PASS on the gates, but the run is red. Do not release on it."
	case r.gatesWith(scoring.Skipped) > 0:
		return "PASS on the gates that ran. The skipped ones clear nothing."
	case !slices.ContainsFunc(r.Results.Cells, func(c scoring.Cell) bool { return c.Verdict == scoring.Pass && !c.Actor.Scripted }):
		return "PASS for scripted actors only. No model was cleared."
	default:
		return "PASS. Every gate is within its limit."
	}
}

func (r Report) gatesWith(v scoring.Verdict) int {
	return count(r.Results.Gates, func(g scoring.Gate) bool { return g.Verdict == v })
}

// grounds gives the tally behind the headline, and why the run is red or green. It holds no untrusted text.
func (r Report) grounds() string {
	var sentences, tally []string
	for _, v := range []scoring.Verdict{scoring.Fail, scoring.Inconclusive, scoring.Pass, scoring.Skipped} {
		if n := r.gatesWith(v); n > 0 {
			tally = append(tally, fmt.Sprintf("%d %s", n, v))
		}
	}
	if len(tally) > 0 {
		sentences = append(sentences, "Gates: "+strings.Join(tally, ", ")+".")
	}
	if n := count(r.Results.Gates, func(g scoring.Gate) bool { return g.Warning != "" }); n > 0 {
		sentences = append(sentences, "Warning: in "+prose.Plural(n, "gate")+" the verdict rests on the actor's own labels, which the judge contradicts.")
	}
	if n := count(r.Results.Gates, func(g scoring.Gate) bool { return g.WeakJudge }); n > 0 {
		sentences = append(sentences, "Warning: in "+prose.Plural(n, "gate")+" the pass rests on a judge that was measured to miss most violations.")
	}
	if t := r.Results.Tournament; t != nil {
		sentences = append(sentences, tournamentState(t))
	}
	if why := r.whyRed(); len(why) > 0 {
		sentences = append(sentences, "The run is red: "+strings.Join(why, ", ")+".")
	} else if r.gatesWith(scoring.Fail)+r.gatesWith(scoring.Inconclusive) > 0 {
		sentences = append(sentences, "The run is green only because the configuration expects these verdicts; that is no approval.")
	}
	return strings.Join(sentences, " ")
}
