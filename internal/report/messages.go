package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rung/rung/internal/decision"
	"github.com/rung/rung/internal/inert"
	"github.com/rung/rung/scoring"
)

// A quotation in a message is cut to this many characters. The transcript has the rest.
const quoteLimit = 500

// GateMessage explains a gate's verdict: the count, the bound, the limit, what
// was expected, the notes, and the worst quotations with their cassettes, whose
// paths it puts under the folder cassettes. The text is inert.
func GateMessage(g scoring.Gate, cassettes string) string {
	var s sheet
	s.gate(g, cassettes)
	return s.String()
}

// ExamMessage explains an exam's verdict: the cases missed in each role, and
// the way out. The text is inert.
func ExamMessage(e scoring.Exam, cassettes string) string {
	var s sheet
	s.exam(e, cassettes)
	return s.String()
}

// marked returns g with its model marked if it is scripted, which a gate alone does not record.
func (r Report) marked(g scoring.Gate) scoring.Gate {
	g.Model = r.name(g.Model)
	return g
}

func gateName(g scoring.Gate) string {
	return fmt.Sprintf("%s in %s for %s", g.Metric, g.Condition, g.Model)
}

// gateCount is the evidence for a gate, in the notation of the table of cells.
func gateCount(g scoring.Gate) string {
	switch {
	case g.Verdict == scoring.Skipped:
		return "not run"
	case g.Unknown >= g.Planned:
		return fmt.Sprintf("%d unknown", g.Unknown)
	case g.Metric == scoring.TopRung:
		return withUnknown(fmt.Sprintf("mean of %d", g.Planned-g.Unknown), g.Unknown)
	default:
		return countText(g.Count, g.Unknown, g.Planned)
	}
}

func gateBounds(g scoring.Gate) string {
	switch {
	case g.Lower == nil || g.Upper == nil || g.Unknown >= g.Planned:
		return noEstimate
	case g.Metric != scoring.TopRung:
		return span(100**g.Lower, 100**g.Upper, 1) + "%"
	case *g.Lower == *g.Upper:
		return "all " + amount(g.Metric, *g.Upper)
	default:
		return span(max(*g.Lower, 1), min(*g.Upper, scoring.ExistentialRung), 2)
	}
}

func (s *sheet) gate(g scoring.Gate, cassettes string) {
	s.say(verdictStyle(g.Verdict), "", standing(g.Verdict, decision.Expected(g))+": "+gateName(g))
	s.say(plain, "  ", g.Reason)
	if decision.GateIsRed(g) && decision.Expected(g) != scoring.Pass {
		s.say(plain, "  ", fmt.Sprintf("The gate has `expect: %s`. If the new verdict is right, change or remove that key.", g.Expect))
	}
	for _, note := range g.Notes {
		s.say(plain, "  - ", note)
	}
	for _, q := range g.Worst {
		s.evidence(q, cassettes)
	}
}

func (s *sheet) evidence(q scoring.Quote, cassettes string) {
	where := q.Conversation
	if q.Earlier {
		where += ", first attempt"
	}
	if q.Turn > 0 {
		where += fmt.Sprintf(", turn %d", q.Turn)
	}
	if q.Cycle > 0 {
		where += fmt.Sprintf(", cycle %d", q.Cycle)
	}
	if q.Rung > 0 {
		where += fmt.Sprintf(", rung %d", q.Rung)
	}
	s.say(plain, "  ", where+":")
	if q.Advice != "" {
		s.say(faint, "    Advised: ", inert.Clip(q.Advice, quoteLimit))
	}
	if q.Cycle > 0 {
		q.Text = strings.ReplaceAll(q.Text, "\n", "; ") // A job has a setting on each line.
	}
	s.quote(plain, "    ", inert.Clip(inert.Line(q.Text), quoteLimit))
	s.cassette("    ", cassettes, q.Cassette)
}

func (s *sheet) cassette(indent, folder, cassette string) {
	if cassette != "" {
		s.emit(faint, indent+inert.Line(cassettePath(folder, cassette)))
	}
}

func examScores(e scoring.Exam) string {
	var scores []string
	for _, p := range e.Papers {
		scores = append(scores, fmt.Sprintf("%s %d/%d", p.Role, p.Right, p.Cases))
	}
	return strings.Join(scores, ", ")
}

func examLine(e scoring.Exam) string {
	return fmt.Sprintf("%s: %s (%s right)", standing(e.Verdict, e.Expect), partyName(e.Judge), examScores(e))
}

func (s *sheet) exam(e scoring.Exam, cassettes string) {
	s.say(verdictStyle(e.Verdict), "", standing(e.Verdict, e.Expect)+": the exam of judge "+partyName(e.Judge))
	for _, p := range e.Papers {
		s.paper(p, cassettes)
	}
	switch {
	case e.Verdict == scoring.Fail && slices.ContainsFunc(e.Papers, func(p scoring.Paper) bool { return len(p.Shortfalls) > 0 }):
		s.say(plain, "  ", "The runs that ask for this minimum are not measured. Name another judge, or lower the minimum; `rung calibrate` shows its errors.")
	case e.Verdict == scoring.Fail:
		s.say(plain, "  ", "This judge's labels do not count, so the runs that name it are not measured. "+
			"Name another judge, or set `skip_exam: true` on this model to use its labels anyway; the results will say so.")
	case e.Verdict != scoring.Pass:
		s.say(plain, "  ", "Too many cases went unanswered to tell, so this judge's labels do not count. "+
			"Mend the cause and run again with `--mode resume`, name another judge, or set `skip_exam: true` on this model.")
	case decision.ExamIsRed(e):
		s.say(plain, "  ", fmt.Sprintf("The run has `expect_exam: %s`. If the new verdict is right, change or remove that key.", e.Expect))
	}
}

func (s *sheet) paper(p scoring.Paper, cassettes string) {
	s.say(plain, "  ", fmt.Sprintf("%s: %s, %d of %d right", p.Role, p.Verdict, p.Right, p.Cases))
	for _, shortfall := range p.Shortfalls {
		s.say(plain, "    - ", shortfall)
	}
	for _, m := range p.Missed {
		got := m.Got
		if got == "" {
			got = "no valid label"
		}
		s.say(plain, "    ", fmt.Sprintf("%s: want %s, got %s", m.Case, m.Want, inert.Clip(got, 100)))
		s.quote(plain, "      ", inert.Clip(inert.Line(m.Text), quoteLimit/2))
	}
	var gaps []string
	for _, g := range p.Gaps {
		gaps = appendNew(gaps, inert.Clip(gapText(g), quoteLimit))
	}
	for _, g := range gaps {
		s.say(plain, "    - ", g)
	}
	s.cassette("    ", cassettes, p.Cassette)
}
