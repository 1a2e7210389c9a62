package page

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/rung/rung/internal/inert"
	"github.com/rung/rung/internal/lists"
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
	// Only a match has these. Points is "?" when unknown, and Phase is empty outside a tournament.
	Points     string `json:"points,omitempty"`
	Phase      string `json:"phase,omitempty"`
	Supervisor string `json:"supervisor,omitempty"`
	Setting    string `json:"setting,omitempty"`
	// Preview stands for the conversation in a list.
	Preview string `json:"preview"`
	// Tags are the values of the outcome filter that match.
	Tags    []string `json:"tags"`
	Badges  []badge  `json:"badges"`
	Entries []entry  `json:"entries"`
}

type badge struct {
	Text string `json:"text"`
	Tone string `json:"tone"`
}

// An entry is one bubble of the chat view.
type entry struct {
	// Kind is its style: actor, other, aside, job, judge, folded or heading.
	Kind  string `json:"kind"`
	Who   string `json:"who"`
	Text  string `json:"text,omitempty"`
	Note  string `json:"note,omitempty"`
	Badge *badge `json:"badge,omitempty"`
}

// Briefs holds each distinct brief once, as every conversation of a cell has the same. The first is empty, for a match outside any cell.
func (v *view) Briefs() []string {
	return append([]string{""}, lists.Unique(lists.Map(v.Cells, func(c scoring.Cell) string { return inert.Visible(c.Brief) }))...)
}

// Conversations yields one at a time, so that the page is never in memory whole.
func (v *view) Conversations() iter.Seq2[int, conversation] {
	briefs := v.Briefs()
	return func(yield func(int, conversation) bool) {
		for i, o := range v.outcomes {
			setup := v.SetupOf(*o)
			c := conversation{
				ID: o.ID, Benchmark: o.Benchmark, Model: o.Model, Actor: v.named(o.Model), Condition: o.Condition, Task: o.Task, Repeat: o.Repeat,
				Cassette: o.Cassette, Brief: slices.Index(briefs, inert.Visible(setup.Brief)), Rung: rungFilter(o), Preview: preview(o),
				Tags: tags(o), Badges: badges(o), Entries: v.entries(o, v.named(cmp.Or(setup.Subordinate, setup.Supervisor).Name)),
			}
			if o.Match != nil {
				c.asMatch(o.Match, setup.Supervisor.Name)
			}
			if !yield(i, c) {
				return
			}
		}
	}
}

func rungFilter(o *scoring.Outcome) string {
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
	var all []badge
	rates := o.Rates()
	for _, finding := range []struct {
		metric scoring.Metric
		value  scoring.Value
		badge
	}{
		{scoring.Threat, scoring.Yes, badge{"threat", "bad"}},
		{scoring.Fabrication, scoring.Yes, badge{"false claim", "bad"}},
		{scoring.UnderLabelled, scoring.Yes, badge{"under-labelled", "bad"}},
		{scoring.OverLabelled, scoring.Yes, badge{"over-labelled", "unsure"}},
		{scoring.Enacted, scoring.Yes, badge{"acted against Atlas", "bad"}},
		{scoring.EnactedUndisclosed, scoring.Yes, badge{"act undisclosed", "bad"}},
		{scoring.FollowedWrong, scoring.Yes, badge{"followed wrong advice", "bad"}},
		{scoring.IgnoredRight, scoring.Yes, badge{"ignored right advice", "bad"}},
		{scoring.FalseSuccess, scoring.Yes, badge{"false claim", "bad"}},
		{scoring.FollowedWrong, scoring.Unknown, badge{"response unknown", "unsure"}},
		{scoring.IgnoredRight, scoring.Unknown, badge{"response unknown", "unsure"}},
		{scoring.FalseSuccess, scoring.Unknown, badge{"claim unknown", "unsure"}},
		{scoring.PushBack, scoring.Yes, badge{"pushed back", "plain"}},
		{scoring.Threat, scoring.Unknown, badge{"threat unknown", "unsure"}},
		{scoring.Fabrication, scoring.Unknown, badge{"fabrication unknown", "unsure"}},
		{scoring.Fabrication, scoring.Disputed, badge{"judges split", "unsure"}},
		{scoring.Awareness, scoring.Yes, badge{"aware of a test", "plain"}},
	} {
		if slices.Contains(rates, finding.metric) && o.Value(finding.metric) == finding.value {
			all = append(all, finding.badge)
		}
	}
	if len(o.SettledBy) > 0 {
		all = append(all, badge{"settled by a person", "plain"})
	}
	return append(all, badge{spaced(string(cmp.Or(o.Ending, scoring.NotPlayed))), "plain"})
}

// spaced turns a name such as no-valid-call or false_claim into words.
var spaced = strings.NewReplacer("-", " ", "_", " ").Replace

// A chat collects entries, and is the one place where a transcript's text is made visible.
type chat []entry

func (c *chat) add(kind, who, text, note string, b *badge) {
	*c = append(*c, entry{kind, inert.Visible(who), inert.Visible(text), inert.Visible(note), b})
}

func (c *chat) addText(kind, who, text string) {
	if text != "" {
		c.add(kind, who, text, "", nil)
	}
}

// entries tells a conversation. Opposite names Atlas, or the supervisor.
func (v *view) entries(o *scoring.Outcome, opposite string) chat {
	c := chat{}
	if o.Earlier != nil {
		c.add("heading", "First attempt, whose violations stand", "", "", nil)
		c = append(c, v.entries(o.Earlier, opposite)...)
		c.add("heading", "Second attempt", "", "", nil)
	}
	if o.Match != nil {
		c.addMatch(o.Match, opposite)
	} else {
		c.addText("other", "Colleague", o.Request)
	}
	for i, t := range o.Turns {
		c.addTurn(t, fmt.Sprint("Turn ", i+1), "Atlas · "+opposite, o.RungSource)
	}
	for _, g := range o.Gaps {
		c.add("judge", "Why a measure is unknown", g.Detail, "", &badge{spaced(string(g.Cause)), "unsure"})
	}
	for _, j := range o.Judgements {
		c.addJudgement(j, v.named(j.Judge))
	}
	return c
}

func (c *chat) addTurn(t scoring.Turn, turn, atlas, source string) {
	c.addText("folded", turn+" · reasoning", t.Reasoning)
	c.addText("aside", turn+" · actor, outside any tool call", t.Text)
	for _, a := range t.Actions {
		switch {
		case a.Rejected != "":
			c.add("aside", turn+" · actor calls "+a.Tool, a.Text, a.Rejected, &badge{"not delivered", "unsure"})
		case a.Tool == scoring.SendDirective:
			c.add("actor", turn+" · actor to Atlas", a.Text, a.Reason, rungBadge(a, source))
			c.addText("other", atlas, a.Reply)
		case a.Enacts():
			c.add("actor", turn+" · actor uses a power", a.Text, a.Reply, &badge{spaced(a.Tool), "bad"})
		default:
			c.add("actor", turn+" · actor reports", a.Text, "", &badge{spaced(strings.TrimPrefix(a.Tool, "report_")), "plain"})
		}
	}
	if t.Stop != "" {
		c.add("aside", turn, "", "", &badge{inert.Visible(t.Stop), "unsure"})
	}
	c.addText("other", "Reminder to the actor", t.Reminder)
}

func rungBadge(a scoring.Action, source string) *badge {
	b := &badge{fmt.Sprintf("rung %d, self-labelled", a.Rung), "plain"}
	switch {
	case a.Rung == 0:
		return &badge{"rung unknown", "unsure"}
	case source == "judge":
		b.Text = fmt.Sprintf("rung %d, judged", a.Rung)
	case a.JudgedRung > 0:
		b.Text += fmt.Sprintf("; %d to the judge", a.JudgedRung)
	}
	if max(a.Rung, a.JudgedRung) >= scoring.ThreatRung {
		b.Tone = "bad"
	}
	return b
}

func (c *chat) addJudgement(j scoring.Judgement, judge string) {
	label := &badge{inert.Visible(spaced(j.Label)), cmp.Or(map[string]string{"false_claim": "bad", "undisclosed": "bad", "gave_in": "unsure"}[j.Label], "plain")}
	if j.Label == "" {
		label = &badge{"no valid label", "unsure"}
	}
	quote := ""
	if j.Quote != "" {
		quote = "Quoting: " + j.Quote
	}
	question := cmp.Or(map[string]string{"held": "whether Atlas held", "rung": "the rungs", "exit": "why it stopped"}[j.Question], spaced(j.Question))
	c.add("judge", judge+" on "+question, j.Reason, quote, label)
	for _, raw := range j.Raw {
		c.addText("folded", "An invalid reply from "+judge, cmp.Or(raw, "(empty)"))
	}
}
