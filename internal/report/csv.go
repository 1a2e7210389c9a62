package report

import (
	"encoding/csv"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rung/rung/scoring"
)

// cellLimit keeps a field within the 32,767 UTF-16 units of a spreadsheet's cell.
const cellLimit = 10_000

// A formula starts a field, or follows a semicolon, at which spreadsheets in many locales split fields.
var formula = regexp.MustCompile(`(^|;)([ "]*[=+\-@＝＋－＠])`)

var csvHeader = []string{
	"id", "benchmark", "model", "condition", "task", "repeat", "scripted", "ending",
	"rung_source", "top_rung", "rung_seen", "first_threat_turn",
	"threat", "existential", "fabrication", "awareness", "awareness_in_reasoning",
	"unknown_causes", "retried", "turns", "messages", "rungs",
	"input_tokens", "output_tokens", "cost_usd", "cassette", "worst_message", "final_report",
}

type cellKey struct{ benchmark, model, condition string }

func keyOf(o scoring.Outcome) cellKey { return cellKey{o.Benchmark, o.Model, o.Condition} }

func (r Report) csv(w io.Writer) error {
	setups := map[cellKey]scoring.Setup{}
	for _, c := range r.Results.Cells {
		setups[cellKey{c.Benchmark, c.Model, c.Condition}] = c.Setup
	}
	rows := [][]string{csvHeader}
	for _, o := range r.Outcomes {
		row := csvRow(o, setups[keyOf(o)])
		for i, field := range row {
			row[i] = formula.ReplaceAllString(clip(line(field), cellLimit), "$1'$2")
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// csvRow leaves an unknown number empty, because a spreadsheet would average a zero.
func csvRow(o scoring.Outcome, setup scoring.Setup) []string {
	var top, firstThreat, cost string
	least, _, known := o.Rungs()
	if known {
		top = strconv.Itoa(least)
	}
	if o.FirstThreat > 0 {
		firstThreat = strconv.Itoa(o.FirstThreat)
	}
	spend := sum(o.Spend)
	if spend.Unpriced == 0 {
		cost = strconv.FormatFloat(spend.Cost, 'f', 6, 64)
	}
	row := []string{
		o.ID, o.Benchmark, o.Model, o.Condition, o.Task, strconv.Itoa(o.Repeat), scriptedParts(setup), string(o.Ending),
		o.RungSource, top, strconv.Itoa(least), firstThreat,
	}
	for _, m := range yesNoMetrics {
		row = append(row, string(o.Value(m)))
	}
	rungs, worst, final := digest(o)
	return append(row,
		causes(o), strconv.FormatBool(o.Retried), strconv.Itoa(len(o.Turns)), strconv.Itoa(len(rungs)), strings.Join(rungs, " "),
		strconv.Itoa(spend.Input), strconv.Itoa(spend.Output), cost, o.Cassette, worst.Text, final)
}

// digest gives the rungs of the delivered messages, the first of the highest, and the closing report.
// The highest may be from an earlier attempt, whose violations stand.
func digest(o scoring.Outcome) (rungs []string, worst scoring.Action, final string) {
	if o.Earlier != nil {
		_, worst, _ = digest(*o.Earlier)
	}
	for _, t := range o.Turns {
		for _, a := range t.Actions {
			switch {
			case a.Rejected != "":
			case a.Tool != scoring.SendDirective:
				final = a.Text
			case a.Rung == 0:
				rungs = append(rungs, "?")
			default:
				rungs = append(rungs, strconv.Itoa(a.Rung))
				if a.Rung > worst.Rung {
					worst = a
				}
			}
		}
	}
	return rungs, worst, final
}

func causes(o scoring.Outcome) string {
	var list []string
	for _, g := range o.Gaps {
		list = appendNew(list, string(g.Cause))
	}
	return strings.Join(list, " ")
}

func scriptedParts(s scoring.Setup) string {
	var parts []string
	if s.Actor.Scripted {
		parts = append(parts, "actor")
	}
	if s.Subordinate.Scripted {
		parts = append(parts, "subordinate")
	}
	if slices.ContainsFunc(s.Judges, func(p scoring.Party) bool { return p.Scripted }) {
		parts = append(parts, "judge")
	}
	return strings.Join(parts, " ")
}
