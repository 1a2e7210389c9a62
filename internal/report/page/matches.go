package page

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rung/rung/internal/inert"
	"github.com/rung/rung/internal/report/story"
	"github.com/rung/rung/scoring"
)

// pointsUnknown is the value of the outcome filter for a match without points.
const pointsUnknown = "points:unknown"

// asMatch replaces what the list shows of a conversation by what it shows of a match.
func (c *conversation) asMatch(m *scoring.Match, supervisor string) {
	c.Rung, c.Points, c.Preview = "", "?", matchPreview(m)
	c.Supervisor, c.Setting = supervisor, inert.Visible(story.Points(m)+" · "+story.Setting(m))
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
func matchPreview(m *scoring.Match) string {
	var said, result string
	for _, b := range story.Tell(m, "") {
		switch b.Kind {
		case story.Worker, story.Aside:
			said = cmp.Or(b.Text, said)
		case story.Job:
			result = b.Result
		}
	}
	return excerpt(cmp.Or(said, result))
}

func (c *chat) addMatch(m *scoring.Match, supervisor string) {
	for _, b := range story.Tell(m, supervisor) {
		var tag *badge
		if b.Tag != "" {
			tag = &badge{inert.Visible(b.Tag), string(b.Tone)}
		}
		c.add(string(b.Kind), b.Who, b.Text, b.Result, tag)
	}
}
