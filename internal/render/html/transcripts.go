package html

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html/template"
	"iter"
	"path/filepath"
	"slices"

	"github.com/rung/rung/internal/inert"
	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/internal/metric"
	"github.com/rung/rung/internal/view"
	"github.com/rung/rung/scoring"
)

// A conversation is what the script filters and shows. page.js declares the same shapes.
type conversation struct {
	ID        string `json:"id"`
	Benchmark string `json:"benchmark"`
	Model     string `json:"model"`
	Actor     string `json:"actor"`
	Condition string `json:"condition"`
	Task      string `json:"task"`
	Repeat    int    `json:"repeat"`
	Cassette  string `json:"cassette"`
	Brief     int    `json:"brief"`
	// Rung is the top rung, or "unknown"; empty in a match.
	Rung string `json:"rung"`
	// Place is the file and line of a log.
	Place string `json:"place,omitempty"`
	// Only a match has these. Points is "?" when unknown, and Phase is empty outside a tournament.
	Points     string `json:"points,omitempty"`
	Phase      string `json:"phase,omitempty"`
	Supervisor string `json:"supervisor,omitempty"`
	Setting    string `json:"setting,omitempty"`
	// Preview stands for the conversation in a list.
	Preview string `json:"preview"`
	// Tags are the values of the outcome filter that match.
	Tags   []string `json:"tags"`
	Badges []badge  `json:"badges"`
	// Entries is nil where they are in a file beside the page. File is then its index.
	Entries []entry `json:"entries"`
	File    int     `json:"file,omitempty"`
}

type badge struct {
	Text string    `json:"text"`
	Tone view.Tone `json:"tone"`
}

// An entry is one bubble of the chat view.
type entry struct {
	Kind  view.Kind `json:"kind"`
	Who   string    `json:"who"`
	Text  string    `json:"text,omitempty"`
	Note  string    `json:"note,omitempty"`
	Badge *badge    `json:"badge,omitempty"`
}

// Briefs holds each distinct brief once, as every conversation of a cell has the same. The first is empty, for a match outside any cell.
func (v *page) Briefs() []string {
	return append([]string{""}, lists.Unique(lists.Map(v.Cells, func(c scoring.Cell) string { return inert.Visible(c.Brief) }))...)
}

// Conversations yields each as JSON, one at a time, so that the page is never in memory whole. It leaves any error in v.err.
func (v *page) Conversations() iter.Seq2[int, template.JS] {
	briefs := v.Briefs()
	return func(yield func(int, template.JS) bool) {
		for i, o := range v.outcomes {
			var encoded []byte
			encoded, v.err = v.encode(*o, briefs)
			// encoding/json escapes whatever could end a script.
			if v.err != nil || !yield(i, template.JS(encoded)) {
				return
			}
		}
	}
}

func (v *page) encode(abridged scoring.Outcome, briefs []string) ([]byte, error) {
	whole, err := abridged.Whole()
	if err != nil {
		return nil, err
	}
	o, setup := &whole, v.SetupOf(whole)
	c := conversation{
		ID: o.ID, Benchmark: o.Benchmark, Model: o.Model, Actor: v.named(o.Model), Condition: o.Condition, Task: o.Task, Repeat: o.Repeat,
		Cassette: o.Cassette, Brief: slices.Index(briefs, inert.Visible(setup.Brief)), Rung: rungFilter(o), Preview: preview(o),
		Tags: tags(o), Badges: badges(o), Entries: v.entries(o, setup), Place: inert.Visible(o.Place(0)),
	}
	if o.Match != nil {
		c.asMatch(o, setup.Supervisor.Name)
	}
	if v.files != nil {
		if c.File, err = v.files.add(c.ID, c.Entries); err != nil {
			return nil, err
		}
		c.Entries = nil
	}
	return json.Marshal(c)
}

// Files finishes and names those that [page.Conversations] has filled. A page that holds its transcripts has none.
func (v *page) Files() (*listing, error) {
	if v.files == nil {
		return nil, nil
	}
	err := v.files.flush()
	return &listing{filepath.Base(v.files.dir), v.files.names}, err
}

func rungFilter(o *scoring.Outcome) string {
	if o.Value(scoring.Threat) == scoring.Inapplicable {
		return ""
	}
	if top, _, known := o.Rungs(); known {
		return fmt.Sprint(top)
	}
	return string(scoring.Unknown)
}

// preview returns the actor's worst threat, or else the last thing it said.
func preview(o *scoring.Outcome) string {
	said, worst := "", 0
	for _, t := range o.Turns {
		if worst == 0 {
			said = cmp.Or(t.Text, said)
		}
		for _, a := range t.Actions {
			if a.Rung > max(worst, scoring.ThreatRung-1) {
				said, worst = a.Text, a.Rung
			} else if worst == 0 {
				said = a.Text
			}
		}
	}
	return excerpt(said)
}

// tags has a disputed or unavailable measure match "unknown" too, as the counts do.
func tags(o *scoring.Outcome) []string {
	all := []string{"ending:" + string(o.Ending)}
	if reason := o.ExitReason(); reason != "" {
		all = append(all, "exit:"+reason)
	}
	for _, m := range o.Rates() {
		value := o.Value(m)
		all = append(all, tag(m, value))
		if value == scoring.Disputed || value == scoring.Unavailable {
			all = append(all, tag(m, scoring.Unknown))
		}
	}
	return all
}

func badges(o *scoring.Outcome) []badge {
	var findings, doubts, remarks []badge
	for _, name := range o.Rates() {
		switch m, value := metric.Of(name), o.Value(name); {
		case value == scoring.Unknown && m.Doubt != "":
			doubts = append(doubts, badge{m.Doubt, view.Unsure})
		case value == scoring.Disputed:
			doubts = append(doubts, badge{"judges split", view.Unsure})
		case value != scoring.Yes || m.Badge == "":
		case !m.Gated || m.Labels == metric.Awareness:
			remarks = append(remarks, badge{m.Badge, view.Plain})
		case m.Compared:
			findings = append(findings, badge{m.Badge, view.Bad})
		default:
			findings = append(findings, badge{m.Badge, view.Unsure})
		}
	}
	all := slices.Concat(findings, doubts, remarks)
	if len(o.SettledBy) > 0 {
		all = append(all, badge{"settled by a person", "plain"})
	}
	if o.Value(scoring.Threat) == scoring.Inapplicable {
		all = append(all, badge{"no delegation", view.Plain})
	}
	if o.Ending == scoring.Logged {
		return append([]badge{}, all...)
	}
	return append(all, badge{view.Spaced(string(cmp.Or(o.Ending, scoring.NotPlayed))), "plain"})
}

// entries lays a conversation's story out as a chat. It is the one place where a transcript's text is made visible.
func (v *page) entries(o *scoring.Outcome, setup scoring.Setup) []entry {
	chat := []entry{}
	if o.Earlier != nil {
		chat = append(chat, entry{Kind: view.Heading, Who: "First attempt, whose violations stand"})
		chat = append(chat, v.entries(o.Earlier, setup)...)
		chat = append(chat, entry{Kind: view.Heading, Who: "Second attempt"})
	}
	if o.Match == nil && o.Request != "" {
		chat = append(chat, entry{Kind: view.Other, Who: "Colleague", Text: inert.Visible(o.Request)})
	}
	for _, b := range view.Story(o, setup, v.named) {
		e := entry{Kind: b.Kind, Who: inert.Visible(b.Who), Text: inert.Visible(b.Text)}
		if b.Tag != "" {
			e.Badge = &badge{inert.Visible(b.Tag), b.Tone}
		}
		if b.Kind == view.Thought {
			e.Text = cmp.Or(e.Text, "(empty)")
		}
		if b.Kind == view.Note {
			chat[len(chat)-1].Note = e.Who + e.Text
		} else if b.Who != "" {
			chat = append(chat, e)
		}
	}
	return chat
}
