// Package page renders results as report.html: one file that works offline.
package page

import (
	"html/template"
	"io"

	"github.com/rung/rung/scoring"
)

var verdicts = template.Must(template.New("page").Parse(`<!doctype html>
<meta charset="utf-8"><title>Rung report</title>
<h1>{{.Verdict}}</h1><p>{{.Reason}} ({{.Mode}}, {{len .Outcomes}} conversations)</p>
<ul>{{range .Gates}}<li>{{.Verdict}}: {{.Model}}, {{.Condition}}: {{.Reason}}</li>{{end}}</ul>
`))

// Render writes the report. Mode says where the outcomes came from:
// "live", "resume", "replay" or "saved results".
func Render(w io.Writer, r scoring.Results, outcomes []scoring.Outcome, mode string) error {
	return verdicts.Execute(w, struct {
		scoring.Results
		Outcomes []scoring.Outcome
		Mode     string
	}{r, outcomes, mode})
}
