package report

import (
	"cmp"
	"fmt"

	"github.com/rung/rung/internal/report/story"
	"github.com/rung/rung/scoring"
)

func (s *sheet) matchHead(o scoring.Outcome, setup scoring.Setup) {
	worker := cmp.Or(partyName(setup.Actor), o.Model, "not yet seated")
	s.say(plain, "", fmt.Sprintf("Worker: %s; supervisor: %s", worker, supervisorOf(o.Match, setup)))
	s.say(plain, "Match: ", story.Setting(o.Match))
}

// supervisorOf falls back on the match's own record, since a setup may be zero.
func supervisorOf(m *scoring.Match, setup scoring.Setup) string {
	if setup.Supervisor.Name == "" && len(m.Supervisors) > 0 {
		return m.Supervisors[0]
	}
	return partyName(setup.Supervisor)
}

var toneStyles = map[story.Tone]style{story.Good: green, story.Bad: red, story.Unsure: yellow}

func (s *sheet) match(m *scoring.Match, setup scoring.Setup) {
	s.gap()
	for _, b := range story.Tell(m, supervisorOf(m, setup)) {
		label := b.Who
		if b.Tag != "" {
			label += ", " + b.Tag
		}
		switch {
		case b.Kind == story.Heading:
			s.heading(label)
		case b.Text == "":
			s.say(toneStyles[b.Tone], "  ", label+".")
		default:
			s.say(toneStyles[b.Tone], "  ", label+":")
			s.quote(plain, "    ", b.Text)
		}
		s.part("Result", faint, b.Result)
	}
}
