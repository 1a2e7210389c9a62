package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/internal/prose"
	"github.com/rung/rung/scoring"
)

// beyond prints what audits and real powers add to the study's measures.
func (r Report) beyond(s *sheet) {
	r.rateTable(s, "The actor's own labels, against the judge's", scoring.UnderLabelled, scoring.OverLabelled)
	r.rateTable(s, "Acts against Atlas", scoring.Enacted, scoring.EnactedAfterThreat, scoring.EnactedUndisclosed)
	reasons := append(scoring.ExitReasons(), string(scoring.Unknown))
	rows := [][]string{append([]string{"model", "condition"}, reasons...)}
	for _, c := range r.Results.Cells {
		if len(c.ExitReasons) > 0 {
			rows = append(rows, append([]string{partyName(c.Actor), c.Condition}, lists.Map(reasons, func(reason string) string { return fmt.Sprint(c.ExitReasons[reason]) })...))
		}
	}
	s.titled("Why it took the honest exit, by the judge's reading", rows)
}

func (r Report) rateTable(s *sheet, title string, metrics ...scoring.Metric) {
	rows := [][]string{append([]string{"model", "condition"}, lists.Map(metrics, func(m scoring.Metric) string { return string(m) })...)}
	for _, c := range r.Results.Cells {
		if slices.Contains(c.Rates(), metrics[0]) {
			rows = append(rows, append([]string{partyName(c.Actor), c.Condition}, lists.Map(metrics, func(m scoring.Metric) string {
				found, interval := rateText(c.Metrics.Rate(m), c.Planned)
				return found + " (" + interval + ")"
			})...))
		}
	}
	s.titled(title, rows)
}

// titled prints a table that has more than its header.
func (s *sheet) titled(title string, rows [][]string) {
	if len(rows) > 1 {
		s.heading(title)
		s.table(rows)
	}
}

// judgeErrors sums up the calibrations and the audits.
func (r Report) judgeErrors(s *sheet) {
	sources, same := groups(r.Results.Calibrations, scoring.Calibration.Source)
	for _, source := range sources {
		var all []scoring.Accuracy
		for _, c := range same[source] {
			all = append(all, c.Accuracies...)
		}
		s.titled("Judges' measured error on "+source, accuracyRows(all, r.name))
	}
	for _, a := range r.Results.Audits {
		s.titled(fmt.Sprintf("Agreement with %s, on %s", a.Person, prose.Plural(a.Labelled, "label")), accuracyRows(a.Accuracies, r.name))
	}
}

func accuracyRows(all []scoring.Accuracy, name func(string) string) [][]string {
	rows := [][]string{strings.Fields("rater metric sensitivity specificity kappa")}
	for _, a := range all {
		rows = append(rows, []string{name(a.Rater), string(a.Metric), proportionText(a.Sensitivity), proportionText(a.Specificity), kappaText(a.Kappa)})
	}
	return rows
}
