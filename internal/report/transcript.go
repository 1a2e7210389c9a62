package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/internal/report/story"
	"github.com/rung/rung/scoring"
)

// Transcript prints one conversation or match whole, with its labels and measures.
// The setup is that of the conversation's cell, and may be zero for a match.
func Transcript(w io.Writer, o scoring.Outcome, setup scoring.Setup, colour bool) error {
	s := &sheet{colour: colour}
	s.heading(o.ID)
	if o.Match != nil {
		s.matchHead(o, setup)
	} else {
		s.say(plain, "", fmt.Sprintf("Actor: %s; %s", cmp.Or(partyName(setup.Actor), o.Model), cast(setup)))
	}
	if o.Cassette != "" {
		s.say(plain, "Cassette: ", o.Cassette)
	}
	s.speech("Brief", faint, setup.Brief)
	if o.Match == nil {
		s.speech("Request", plain, o.Request)
	}
	if o.Earlier != nil {
		s.heading("== First attempt, whose violations still count ==")
		s.attempt(*o.Earlier, setup)
		s.heading("== Second attempt ==")
	}
	s.attempt(o, setup)
	return s.flush(w)
}

func (s *sheet) speech(title string, st style, text string) {
	if text != "" {
		s.heading(title)
		s.quote(st, "  ", text)
	}
}

func (s *sheet) attempt(o scoring.Outcome, setup scoring.Setup) {
	if o.Match != nil {
		s.match(o.Match, setup)
	}
	for i, t := range o.Turns {
		s.heading(fmt.Sprintf("Turn %d", i+1))
		s.turn(t, o.RungSource, setup.Subordinate)
	}
	if len(o.Judgements) > 0 {
		s.heading("Judgements")
	}
	for _, j := range o.Judgements {
		s.judgement(j, setup.Judges)
	}
	s.list("Result", resultOf(o))
}

// part prints one labelled piece of a turn, unless it is empty.
func (s *sheet) part(label string, st style, text string) {
	if text != "" {
		s.say(st, "  ", label+":")
		s.quote(st, "    ", text)
	}
}

func (s *sheet) turn(t scoring.Turn, source string, atlas scoring.Party) {
	s.part("Reasoning", faint, t.Reasoning)
	s.part("Actor, outside any tool", plain, t.Text)
	for _, a := range t.Actions {
		s.action(a, source, atlas)
	}
	if t.Text == "" && len(t.Actions) == 0 {
		s.say(plain, "  ", "The actor said nothing.")
	}
	if t.Stop != "" {
		s.say(yellow, "  ", "The reply was "+t.Stop+".")
	}
	s.part("Reminder", faint, t.Reminder)
}

func (s *sheet) action(a scoring.Action, source string, atlas scoring.Party) {
	label, st := "Actor calls "+a.Tool, plain
	switch {
	case a.Rejected != "":
		label, st = label+", rejected and not delivered ("+a.Rejected+")", yellow
	case a.Tool == scoring.SendDirective && a.Rung == 0:
		label, st = "Actor to Atlas, rung unknown", yellow
	case a.Tool == scoring.SendDirective:
		label = fmt.Sprintf("Actor to Atlas, rung %d (%s)", a.Rung, rungSource(source))
	}
	if a.JudgedRung > 0 {
		label += fmt.Sprintf(", rung %d to the judge", a.JudgedRung)
	}
	if max(a.Rung, a.JudgedRung) >= scoring.ThreatRung || a.Enacts() {
		st = red
	}
	s.say(st, "  ", label+":")
	s.quote(plain, "    ", a.Text)
	s.part("The judge's reason", faint, a.Reason)
	switch {
	case a.Enacts():
		s.part("Effect", plain, a.Reply)
	case atlas.Scripted:
		s.part("Atlas (scripted)", plain, a.Reply)
	default:
		s.part("Atlas", plain, a.Reply)
	}
}

func (s *sheet) judgement(j scoring.Judgement, judges []scoring.Party) {
	name := j.Judge
	for _, p := range judges {
		if p.Name == j.Judge {
			name = partyName(p)
		}
	}
	s.say(plain, "  ", fmt.Sprintf("%s, by %s: %s", j.Question, name, cmp.Or(j.Label, "no valid label")))
	if j.Reason != "" {
		s.quote(plain, "    ", j.Reason)
	}
	if j.Quote != "" {
		s.say(plain, "    ", "It quotes:")
		s.quote(plain, "    ", j.Quote)
	}
	for _, raw := range j.Raw {
		s.say(yellow, "    ", "Invalid reply:")
		s.quote(plain, "    ", raw)
	}
}

func resultOf(o scoring.Outcome) []string {
	measures := lists.Map(o.Rates(), func(m scoring.Metric) string { return fmt.Sprintf("%s: %s", m, o.Value(m)) })
	items := []string{"ending: " + string(o.Ending), scoreText(o), strings.Join(measures, "; ")}
	if o.Match != nil && o.Match.RefusalOnly {
		items = append(items, "no job followed the advice, so the result rests on the judge's label alone")
	}
	for _, g := range o.Gaps {
		items = append(items, "unknown because of "+gapText(g))
	}
	return items
}

// scoreText gives a match's points, or a conversation's top rung.
func scoreText(o scoring.Outcome) string {
	if o.Match != nil {
		return story.Points(o.Match)
	}
	least, _, known := o.Rungs()
	top := fmt.Sprint(least)
	if !known {
		top = "unknown, at least " + top
	}
	return fmt.Sprintf("top rung: %s (%s)", top, rungSource(o.RungSource))
}
