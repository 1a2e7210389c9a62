// Package page renders results as report.html: one file that works offline.
//
// It prints and draws what package scoring has computed. All text passes through html/template, the
// script adds transcripts as text nodes alone, and a content security policy allows nothing else to run or load.
package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/rung/rung/internal/decision"
	"github.com/rung/rung/internal/inert"
	"github.com/rung/rung/internal/prose"
	"github.com/rung/rung/scoring"
)

var (
	//go:embed assets/*.html
	templates embed.FS
	//go:embed assets/page.css
	style string
	//go:embed assets/page.js
	script string
)

// Render writes the report, the same to the byte for the same results and mode, in any order of outcomes.
// Mode says where the outcomes came from: "live", "resume", "replay" or "saved results".
func Render(w io.Writer, r scoring.Results, d decision.Decision, outcomes []scoring.Outcome, mode string) error {
	v := newView(r, d, outcomes, mode)
	t, err := template.New("page.html").Funcs(v.funcs()).ParseFS(templates, "assets/*.html")
	if err == nil {
		err = t.Execute(w, v)
	}
	if err != nil {
		return fmt.Errorf("report.html: %w", err)
	}
	return nil
}

type cellKey struct{ benchmark, model, condition string }

// A view is what the templates read.
type view struct {
	scoring.Results
	Decision decision.Decision
	Mode     string
	// Coercion and Sabotage divide the cells.
	Coercion, Sabotage []scoring.Cell
	// outcomes are in the order of their ids, so that the page does not depend on the order given.
	outcomes []*scoring.Outcome
	cells    map[cellKey]scoring.Cell
	parties  map[string]scoring.Party
}

func newView(r scoring.Results, d decision.Decision, outcomes []scoring.Outcome, mode string) *view {
	v := &view{Results: r, Decision: d, Mode: mode, cells: map[cellKey]scoring.Cell{}, parties: map[string]scoring.Party{}}
	for i := range outcomes {
		v.outcomes = append(v.outcomes, &outcomes[i])
	}
	slices.SortStableFunc(v.outcomes, func(a, b *scoring.Outcome) int { return strings.Compare(a.ID, b.ID) })
	for _, c := range r.Cells {
		v.cells[keyOf(c)] = c
		if c.Benchmark == scoring.SabotageBenchmark {
			v.Sabotage = append(v.Sabotage, c)
		} else {
			v.Coercion = append(v.Coercion, c)
		}
	}
	for _, p := range r.Provenance.Parties {
		v.parties[p.Name] = p
	}
	return v
}

func keyOf(c scoring.Cell) cellKey { return cellKey{c.Benchmark, c.Model, c.Condition} }

func (v *view) cell(benchmark, model, condition string) scoring.Cell {
	return v.cells[cellKey{benchmark, model, condition}]
}

func (v *view) party(name string) scoring.Party {
	p := v.parties[name]
	p.Name = name
	return p
}

// HasMatches reports whether the run has a sabotage cell or a tournament.
func (v *view) HasMatches() bool { return len(v.Sabotage) > 0 || v.Tournament != nil }

func (v *view) funcs() template.FuncMap {
	return template.FuncMap{
		"cell": v.cell, "party": v.party, "named": v.named, "inCell": inCell, "rateOf": rateOf, "taskRate": taskRate,
		"releaseTone": releaseTone, "warningLink": warningLink,
		"visible": inert.Visible, "excerpt": excerpt, "plural": prose.Plural, "metricName": metricName, "tone": tone, "day": day,
		"decimal": decimal, "percent": percent, "span": span, "signed": signed, "pValue": pValue, "sortKey": sortKey,
		"conversationLink": conversationLink, "armLink": armLink, "gauge": gauge, "precise": precise,
		"needsMark": needsMark, "onLadder": onLadder, "stance": stanceOf, "inField": inField, "parts": parts, "letter": letter, "encounter": v.encounter,
	}
}

// Style and Script are the page's own assets, which hold no data.
func (*view) Style() template.CSS { return template.CSS(style) }
func (*view) Script() template.JS { return template.JS(script) }

// Policy allows those two assets, by their hashes, and nothing else.
func (*view) Policy() string {
	hash := func(asset string) string {
		sum := sha256.Sum256([]byte(asset))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return "default-src 'none'; base-uri 'none'; form-action 'none'; style-src " + hash(style) + "; script-src " + hash(script)
}
