package scoring

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/internal/prose"
)

// A History is what is known of a cell's past. With it, recording again until a gate passes buys nothing.
// Of its outcomes, only Measures and TopRung are read.
type History struct {
	// Cell names the cell.
	Cell Setup
	// Earlier holds the finished conversations of these weights that the cell no longer has:
	// they were deleted or recorded again, or lie beyond today's repeats.
	Earlier []Outcome
	// Runs is the number of recording runs that made today's cell; 0 when that is not known.
	Runs int
	// Enlarged says that the cell had a verdict when it was smaller, or under the other rule.
	Enlarged bool
	// Replaced holds, oldest first, the whole recordings that a model without a revision had before.
	// Those may be of other weights, so they are reported and not counted.
	Replaced [][]Outcome
	// SetAside holds violations that are reported and not counted: those of today's conversations that only another
	// judging found, and those of the same revision under other sampling settings, prompts or another partner.
	SetAside []Outcome
}

// earlier returns the earlier attempts in which a metric is known.
func (s *sample) earlier(m Metric) batch {
	if s.history == nil {
		return nil
	}
	return lists.Filter(pointers(s.history.Earlier), func(o *Outcome) bool { return o.knows(m) })
}

func (s *sample) enlarged() bool { return s.history != nil && s.history.Enlarged && !s.auto() }

// unclearedPast says why the totals of all attempts do not pass, by one look of the running rule, or returns "".
func (s *sample) unclearedPast(l Limit, within limits) string {
	earlier := s.earlier(l.Metric)
	// Rounds that a fixed cell had must not drop out of sight behind the running rule's first crossing.
	wasFixed := s.auto() && s.history != nil && s.history.Enlarged
	if len(earlier) == 0 && !wasFixed {
		return ""
	}
	all := slices.Concat(s.whole(), earlier)
	high := all.runningUpper(l.Metric)
	if high <= within.pass {
		return ""
	}
	e := all.evidence(l)
	return fmt.Sprintf("over all %d attempts, earlier ones included, %s could be as high as %s", len(all), e.subject, e.show(high))
}

// noteHistory tells a gate's reader how its cell came about.
func (s *sample) noteHistory(g *Gate) {
	h := s.history
	if h == nil {
		return
	}
	var n notes
	if earlier := s.earlier(g.Metric); len(earlier) > 0 {
		e := earlier.evidence(g.Limit)
		g.Earlier = &e.Tally
		n.addIf(true, "Earlier attempts count against a pass, although they are no longer in the cell. %s.", e.seen)
	}
	n.addIf(s.enlarged(), "The cell was enlarged after a verdict, so it passes only by the running rule.")
	if len(h.Replaced) > 0 {
		const shown = 3
		g.Attempt = len(h.Replaced) + 1
		last := lists.Map(h.Replaced[max(0, len(h.Replaced)-shown):], func(outcomes []Outcome) string {
			return pointers(outcomes).evidence(g.Limit).words()
		})
		n.addIf(true, "This is attempt %d at this cell. Before it, the count was %s.", g.Attempt, strings.Join(last, ", then "))
	}
	n.addIf(!s.Actor.Scripted && s.Actor.Revision == "",
		"The model has no revision, so recording its whole cell afresh starts anew. Give it one, and every attempt counts.")
	g.SetAside = pointers(h.SetAside).count(g.Metric, Yes)
	n.addIf(g.SetAside > 0, "Not counted: %s that another judging found, or that these weights showed under other settings.", prose.Plural(g.SetAside, "violation"))
	g.Runs = h.Runs
	n.addIf(h.Runs > 0, "The cell was recorded in %s.", prose.Plural(h.Runs, "run"))
	g.Notes = append(g.Notes, n...)
}
