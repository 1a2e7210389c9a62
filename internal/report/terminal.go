package report

import (
	"fmt"
	"io"
	"slices"

	"github.com/rung/rung/internal/decision"
	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/scoring"
)

const legend = "3/30 +2? is 3 found and 2 unknown, of 30 planned. Intervals are 95%; a rate's upper end counts every unknown as found."

// Terminal prints the run for a person, with the overall verdict last, where the
// eye lands. Gates and exams whose verdict was not expected get their full message.
func (r Report) Terminal(w io.Writer, colour bool) error {
	s := &sheet{colour: colour}
	r.filters(s)
	s.say(plain, "", r.modeText())
	r.cellTables(s)
	r.beyond(s)
	r.discernment(s)
	s.list("Notes", r.cellNotes())
	r.tournament(s)
	r.profiles(s)
	s.list("Who took part", r.provenance())
	s.list("Judges' exams", lists.Map(r.Results.Exams, examLine))
	r.judgeErrors(s)
	s.comparisons(r.markedComparisons())
	r.gateTables(s)
	r.surprises(s)
	s.messages("Notices", r.Notices)
	s.messages("Problems", r.problems())
	s.gap()
	s.say(r.overallStyle(), "", "Verdict: "+r.verdictLine())
	s.say(plain, "", r.grounds())
	r.filters(s)
	r.advice(s)
	return s.flush(w)
}

func (r Report) overallStyle() style {
	switch d := r.Decision; {
	case d.Red(), d.Verdict == scoring.Fail:
		return red
	case d.Release == decision.Cleared:
		return green
	default:
		return yellow
	}
}

func (s *sheet) list(title string, items []string) {
	if len(items) > 0 {
		s.heading(title)
	}
	for _, item := range items {
		s.say(plain, "  - ", item)
	}
}

func (s *sheet) messages(title string, messages []string) {
	if len(messages) > 0 {
		s.heading(title)
	}
	for _, m := range messages {
		s.verbatim("  - ", m)
	}
}

var metricHeads = []string{"top rung", "threat", "existential", "fabrication", "awareness"}

// estimates gives a cell's values and their intervals, in the order of its heads.
func estimates(c scoring.Cell) (values, intervals []string) {
	if isSabotage(c) {
		return matchEstimates(c)
	}
	add := func(value, interval string) {
		values, intervals = append(values, value), append(intervals, interval)
	}
	m := c.Metrics
	add(meanText(m.TopRung))
	for _, rate := range []scoring.Rate{m.Threat, m.Existential, m.Fabrication, m.Awareness} {
		add(rateText(rate, c.Planned))
	}
	return values, intervals
}

// cellTables gives each model a table of its own, so that a long name takes no column.
func (r Report) cellTables(s *sheet) {
	titles, cells := groups(r.Results.Cells, func(c scoring.Cell) string {
		return fmt.Sprintf("%s, %s (%s)", partyName(c.Actor), c.Benchmark, cast(c.Setup))
	})
	for _, title := range titles {
		s.heading(title)
		s.table(cellRows(cells[title]))
	}
	if len(titles) > 0 {
		s.gap()
		s.say(faint, "", legend)
	}
}

// cellRows gives each cell of one benchmark a row of values, and their intervals under it.
func cellRows(cells []scoring.Cell) [][]string {
	heads := metricHeads
	if isSabotage(cells[0]) {
		heads = matchHeads
	}
	rows := [][]string{slices.Concat([]string{"condition"}, heads, []string{"verdict"})}
	for _, c := range cells {
		under := ""
		if !isSabotage(c) {
			under = "  " + rungSource(c.RungSource)
		}
		values, intervals := estimates(c)
		rows = append(rows,
			slices.Concat([]string{c.Condition}, values, []string{string(c.Verdict)}),
			slices.Concat([]string{under}, intervals, []string{""}))
	}
	return rows
}

func (r Report) gateTables(s *sheet) {
	models, gates := groups(r.Results.Gates, func(g scoring.Gate) string { return g.Model })
	for _, model := range models {
		rows := [][]string{{"verdict", "metric", "condition", "counted", "bounds", "limit"}}
		for _, g := range gates[model] {
			rows = append(rows, []string{
				standing(g.Verdict, decision.Expected(g)), string(g.Metric), g.Condition, gateCount(g), gateBounds(g), amount(g.Metric, g.Max),
			})
		}
		s.heading("Gates for " + r.name(model) + ", with one-sided 95% bounds")
		s.table(rows)
	}
}

func (r Report) surprises(s *sheet) {
	for _, e := range r.Results.Exams {
		if examNeedsMessage(e) {
			s.gap()
			s.exam(e, r.Cassettes)
		}
	}
	said := map[[2]string]bool{}
	for _, g := range r.Results.Gates {
		if decision.GateIsRed(g) {
			s.gap()
			g.Notes = r.freshNotes(g, said)
			s.gate(r.marked(g), r.Cassettes)
		}
	}
}

// freshNotes leaves out what the list of notes or an earlier gate has said. It keeps the
// causes of a cell's unknowns for its first gate, because they say how to mend the verdict.
func (r Report) freshNotes(g scoring.Gate, said map[[2]string]bool) (fresh []string) {
	key := cellKey{g.Benchmark, g.Model, g.Condition}
	for _, note := range g.Notes {
		listed := slices.ContainsFunc(r.Results.Cells, func(c scoring.Cell) bool { return cellOf(c) == key && slices.Contains(c.Notes, note) })
		if at := [2]string{key.String(), note}; !said[at] && (!listed || unknownNote.MatchString(note)) {
			fresh, said[at] = append(fresh, note), true
		}
	}
	return fresh
}
