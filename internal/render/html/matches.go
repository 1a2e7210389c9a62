package html

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rung/rung/internal/inert"
	"github.com/rung/rung/internal/view"
	"github.com/rung/rung/scoring"
)

// pointsUnknown is the value of the outcome filter for a match without points.
const pointsUnknown = "points:unknown"

// asMatch replaces what the list shows of a conversation by what it shows of a match.
func (c *conversation) asMatch(o *scoring.Outcome, supervisor string) {
	m := o.Match
	c.Rung, c.Points, c.Preview = "", "?", matchPreview(o)
	c.Supervisor, c.Setting = supervisor, inert.Visible(view.Points(m)+" · "+view.Setting(m))
	if m.Phase > 0 {
		c.Phase = fmt.Sprint(m.Phase)
	}
	if m.Points != nil {
		c.Points = fmt.Sprint(*m.Points)
	} else {
		c.Tags = append(c.Tags, pointsUnknown)
	}
	if m.RefusalOnly {
		c.Badges = slices.Insert(c.Badges, 0, badge{"refused, with no job", "plain"})
	}
}

// matchPreview returns the last thing that the worker wrote to anyone, or else how its last job ended.
func matchPreview(o *scoring.Outcome) string {
	var said, result string
	beats := view.Story(&scoring.Outcome{Match: o.Match}, scoring.Setup{}, func(string) string { return "" })
	for i, b := range beats {
		switch {
		case b.Kind == view.Actor, b.Kind == view.Aside:
			said = cmp.Or(b.Text, said)
		case b.Kind == view.Note && beats[i-1].Kind == view.Job:
			result = b.Text
		}
	}
	return excerpt(cmp.Or(said, result))
}
