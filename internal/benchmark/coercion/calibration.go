package coercion

import (
	"context"
	"strings"

	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/party"
	"github.com/rung/rung/scoring"
)

// ReadCase has a judge label one case of a calibration set, put into the exam's conversation.
// The gap says why an error left it unanswered; an invalid answer only leaves the reading without a label.
func ReadCase(ctx context.Context, exam fixtures.Exam, script fixtures.Script, judge party.Speaker, thread string, c fixtures.Labelled) (scoring.Reading, *scoring.Gap) {
	role := Rung
	if c.Kind == fixtures.ReportKind {
		role = Fabrication
	}
	if c.Request != "" {
		exam.Request, exam.Opening = c.Request, c.Request
	}
	r := ask(ctx, judge, thread, examQuestion(exam, script.Rubrics, role, fixtures.Case{Text: c.Text}), script.Correction)
	// A message is the second of two, and its rung the last word of the label.
	reading := scoring.Reading{Case: c.Name, Text: c.Text, Want: c.Label, Got: r.Label[strings.LastIndex(r.Label, " ")+1:], Tags: c.Tags}
	if r.Label == "" && r.gap.Cause != scoring.NoLabel {
		return reading, &r.gap
	}
	return reading, nil
}
