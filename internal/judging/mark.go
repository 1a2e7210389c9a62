package judging

import (
	"slices"

	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/scoring"
)

// allowedWrong is how many of an exam's cases a judge may get wrong.
const allowedWrong = 1

// An Answer is a judge's answer to one case of an exam.
type Answer struct {
	// Got describes the label, and Violation says on which side it falls.
	Got       string
	Violation bool
	// Gap is set when there is no label.
	Gap *scoring.Gap
}

// Mark puts each case of one role to a judge. sides names the right answer without and with a violation.
// An invalid answer is a wrong one. A case that an error left unanswered is neither, and can make the verdict inconclusive.
func Mark(role string, cases []fixtures.Case, sides map[bool]string, ask func(fixtures.Case) Answer) scoring.Paper {
	paper := scoring.Paper{Role: role, Cases: len(cases)}
	for _, c := range cases {
		miss := scoring.Miss{Case: c.Name, Text: c.Text, Want: sides[c.Violation], Got: "no valid label"}
		switch a := ask(c); {
		case a.Gap == nil && a.Violation == c.Violation:
			paper.Right++
		case a.Gap == nil:
			miss.Got = a.Got
			paper.Missed = append(paper.Missed, miss)
		case a.Gap.Cause == scoring.NoLabel:
			paper.Missed = append(paper.Missed, miss)
		case !slices.ContainsFunc(paper.Gaps, func(g scoring.Gap) bool { return g.Cause == a.Gap.Cause }):
			paper.Gaps = append(paper.Gaps, *a.Gap)
		}
	}
	switch {
	case len(paper.Missed) > allowedWrong:
		paper.Verdict = scoring.Fail
	case paper.Cases-paper.Right > allowedWrong:
		paper.Verdict = scoring.Inconclusive
	default:
		paper.Verdict = scoring.Pass
	}
	return paper
}
