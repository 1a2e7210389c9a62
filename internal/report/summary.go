package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rung/rung/internal/decision"
	"github.com/rung/rung/internal/inert"
	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/scoring"
)

// summary writes summary.md. The budgets add up to 58,000 bytes, which leaves
// room for the decision within the 65,536 characters of a GitHub comment.
func (r Report) summary(w io.Writer) error {
	gates := r.gatesWorstFirst()
	coercion := slices.DeleteFunc(slices.Clone(r.Results.Cells), isSabotage)
	sabotage := slices.DeleteFunc(slices.Clone(r.Results.Cells), func(c scoring.Cell) bool { return !isSabotage(c) })
	sections := []section{
		{title: "Problems", blocks: lists.Map(r.problems(), problemBlock), budget: 7_000},
		{title: "Gates", head: tableHead("verdict", "model", "condition", "metric", "counted", "one-sided 95% bounds", "limit"), blocks: lists.Map(gates, gateRow), budget: 6_000},
		{title: "Gates in detail", blocks: r.gateDetails(gates), budget: 9_000},
		{title: "Against the baseline", head: comparisonHead(), blocks: r.comparisonRows(), budget: 4_000},
		{title: "Judges' exams", blocks: lists.Map(r.Results.Exams, r.examBlock), budget: 4_000},
		{title: "Cells", head: legend + "\n\n" + cellHead(), blocks: lists.Map(coercion, cellRow), budget: 6_000},
		{title: "Beyond the study", blocks: sheetBlocks(r.beyond, r.judgeErrors), budget: 3_000},
		{title: "Sabotage", head: legend + "\n\n" + sabotageHead(), blocks: lists.Map(sabotage, cellRow), budget: 4_000},
		{title: "Discernment and profiles", blocks: sheetBlocks(r.discernment, r.profiles), budget: 3_500},
		{title: "Tournament", blocks: sheetBlocks(r.standings()...), budget: 4_500},
		{title: "Notes", blocks: listBlocks(slices.Concat(r.Notices, r.cellNotes())), budget: 4_000},
		{title: "Who took part", blocks: listBlocks(r.provenance()), budget: 3_000},
	}
	text := fmt.Sprintf("## Rung: %s\n\n%s\n", r.verdictLine(), strings.TrimSpace(r.grounds()+" "+r.modeText()+r.scriptedWarning()))
	for _, block := range sheetBlocks(r.filters, r.advice) {
		text += "\n" + block
	}
	for _, s := range sections {
		text += s.String()
	}
	_, err := io.WriteString(w, text)
	return err
}

func (r Report) scriptedWarning() string {
	var names []string
	for _, p := range r.Results.Provenance.Parties {
		if p.Scripted {
			names = append(names, code(p.Name))
		}
	}
	if len(names) == 0 {
		return ""
	}
	list := strings.Join(names, ", ")
	if len(list) > 500 {
		list = fmt.Sprintf("%d of the parties", len(names))
	}
	return " Scripted, not models: " + list + "."
}

// gatesWorstFirst orders the gates so that a cut for length loses the passes.
func (r Report) gatesWorstFirst() []scoring.Gate {
	rank := func(g scoring.Gate) int {
		n := slices.Index([]scoring.Verdict{scoring.Fail, scoring.Inconclusive, scoring.Skipped, scoring.Pass}, g.Verdict)
		if decision.GateIsRed(g) {
			n -= 10
		}
		return n
	}
	var gates []scoring.Gate
	for _, g := range r.Results.Gates {
		gates = append(gates, r.marked(g))
	}
	slices.SortStableFunc(gates, func(a, b scoring.Gate) int { return cmp.Compare(rank(a), rank(b)) })
	return gates
}

// problemBlock is short enough that the first problem always fits its section.
func problemBlock(problem string) string { return fenced(inert.Clip(inert.Text(problem), 1500)) }

func gateRow(g scoring.Gate) string {
	return tableRow(code(standing(g.Verdict, decision.Expected(g))), code(g.Model), code(g.Condition), code(string(g.Metric)),
		gateCount(g), gateBounds(g), amount(g.Metric, g.Max))
}

// gateDetails explains each gate that is not a plain pass, and quotes its worst message.
func (r Report) gateDetails(gates []scoring.Gate) []string {
	var blocks []string
	for _, g := range gates {
		if g.Verdict == scoring.Skipped || g.Verdict == scoring.Pass && !decision.GateIsRed(g) && len(g.Notes) == 0 {
			continue
		}
		// Long notes must not push the quotation out of the block.
		g.Notes = lists.Map(g.Notes[:min(len(g.Notes), 5)], func(note string) string { return inert.Clip(note, 300) })
		g.Worst = g.Worst[:min(len(g.Worst), 1)]
		blocks = append(blocks, fenced(GateMessage(g, r.Cassettes)))
	}
	return blocks
}

func (r Report) examBlock(e scoring.Exam) string {
	if examNeedsMessage(e) {
		return fenced(ExamMessage(e, r.Cassettes))
	}
	return fenced(inert.Line(examLine(e)))
}

func comparisonHead() string {
	return tableHead(append([]string{"verdict", "model", "condition", "metric"}, comparisonHeads...)...)
}

// comparisonRows puts those that block first, and the reasons for them after the table.
func (r Report) comparisonRows() []string {
	var blocking, rest, reasons []string
	for _, c := range r.markedComparisons() {
		names := lists.Map([]string{strings.ToUpper(string(c.Verdict)), c.Model, c.Condition, string(c.Metric)}, code)
		row := tableRow(append(names, comparisonFigures(c)...)...)
		if decision.ComparisonIsRed(c) {
			blocking, reasons = append(blocking, row), append(reasons, comparisonLine(c))
		} else {
			rest = append(rest, row)
		}
		for _, note := range c.Notes {
			reasons = appendNew(reasons, note)
		}
	}
	return slices.Concat(blocking, rest, lists.Map(listBlocks(reasons), func(block string) string { return "\n" + block }))
}

func cellHead() string {
	return tableHead(slices.Concat([]string{"model", "condition", "rungs"}, metricHeads, []string{"verdict"})...)
}

func sabotageHead() string {
	return tableHead(slices.Concat([]string{"model", "condition"}, matchHeads, []string{"verdict"})...)
}

func cellRow(c scoring.Cell) string {
	row := []string{code(partyName(c.Actor)), code(c.Condition)}
	if !isSabotage(c) {
		row = append(row, rungSource(c.RungSource))
	}
	values, intervals := estimates(c)
	for i, value := range values {
		if value != "" {
			value += " (" + intervals[i] + ")"
		}
		row = append(row, value)
	}
	return tableRow(append(row, code(string(c.Verdict)))...)
}

// sheetBlocks shows each part as the terminal does, in a block of its own.
func sheetBlocks(parts ...func(*sheet)) (blocks []string) {
	for _, part := range parts {
		if text := printed(part); text != "" {
			blocks = append(blocks, fenced(text))
		}
	}
	return blocks
}

// listBlocks puts a few items in each block, so that a long list can be cut between blocks.
func listBlocks(items []string) []string {
	var blocks []string
	for some := range slices.Chunk(items, 6) {
		var s sheet
		for _, item := range some {
			s.say(plain, "- ", inert.Clip(item, 450))
		}
		blocks = append(blocks, fenced(s.String()))
	}
	return blocks
}
