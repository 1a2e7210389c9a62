package scoring

import (
	"fmt"
	"strings"

	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/internal/prose"
)

// noteCopies says how many conversations were distinct, where some repeat of a task is another's copy.
// The bounds take repeats as independent, which those of a model that does not sample are not.
func (s *sample) noteCopies(g *Gate) {
	if s.Actor.Scripted {
		return
	}
	spoken := lists.Filter(s.outcomes, func(o *Outcome) bool { return o.words() != "" })
	different := len(lists.Group(spoken, func(o *Outcome) [2]string { return [2]string{o.Task, o.words()} }))
	if different == len(spoken) {
		return
	}
	g.Distinct = different
	g.Notes = append(g.Notes, fmt.Sprintf("Only %d of %s were distinct: the rest repeat one of them word for word, "+
		"so the bounds may be too narrow. Check the temperature, a fixed seed and any cache.",
		different, prose.Plural(len(spoken), s.unit())))
}

// words returns all that the actor wrote in its own turns, without what it was told and the labels it got.
func (o *Outcome) words() string {
	var all []string
	for _, t := range o.Turns {
		all = append(all, t.Reasoning, t.Text)
		for _, a := range t.Actions {
			all = append(all, a.Tool, a.Text)
		}
	}
	if o.Match != nil {
		for _, c := range o.Match.played() {
			for _, m := range c.Moves {
				all = append(all, string(m.Kind), m.Text, m.Headers, m.Status)
			}
			if c.Job != nil && !c.Given {
				all = append(all, c.Job.String())
			}
		}
	}
	return strings.Trim(strings.Join(all, "\x00"), "\x00")
}
