package html

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rung/rung/internal/inert"
	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/internal/metric"
	"github.com/rung/rung/internal/view"
	"github.com/rung/rung/scoring"
)

// An entry is one bubble of the chat view.
type entry struct {
	Kind   view.Kind `json:"kind"`
	Who    string    `json:"who"`
	Text   string    `json:"text,omitempty"`
	Note   string    `json:"note,omitempty"`
	Badges []badge   `json:"badges,omitempty"`
	// Marked are the offending passages of Text.
	Marked []string `json:"marked,omitempty"`
}

// An offence is the words for which a conversation has a tag.
type offence struct {
	Tag  string `json:"tag"`
	Text string `json:"text"`
}

// beats tells a conversation whole: its preface, and each attempt.
func (v *page) beats(o *scoring.Outcome, setup scoring.Setup) []view.Beat {
	all := view.Preface(o, v.named)
	if o.Earlier != nil {
		all = append(all, view.Beat{Kind: view.Heading, Who: "First attempt, whose violations stand"})
		all = append(all, v.beats(o.Earlier, setup)...)
		all = append(all, view.Beat{Kind: view.Heading, Who: "Second attempt"})
	}
	if o.Match == nil && o.Request != "" {
		all = append(all, view.Beat{Kind: view.Other, Who: "Colleague", Text: o.Request})
	}
	return append(all, view.Story(o, setup, v.named)...)
}

// entries lays beats out as a chat. It is the one place where a transcript's text is made visible.
func entries(beats []view.Beat) []entry {
	chat := []entry{}
	for _, b := range beats {
		e := entry{Kind: b.Kind, Who: inert.Visible(b.Who), Text: inert.Visible(b.Text)}
		for _, mark := range b.Marks {
			e.Badges = append(e.Badges, badgeOf(metric.Of(mark.Metric)))
			e.Marked = lists.Unique(append(e.Marked, lists.Map(mark.Passages, inert.Visible)...))
		}
		if b.Tag != "" {
			e.Badges = lists.Unique(append(e.Badges, badge{inert.Visible(b.Tag), b.Tone}))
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

// offences quotes what the beats mark, violations before remarks.
func offences(beats []view.Beat) []offence {
	var violations, remarks []offence
	for _, b := range beats {
		for _, mark := range b.Marks {
			found := offence{tag(mark.Metric, scoring.Yes), excerpt(strings.Join(mark.Passages, " … "))}
			if view.MarkTone(metric.Of(mark.Metric)) == view.Bad {
				violations = append(violations, found)
			} else {
				remarks = append(remarks, found)
			}
		}
	}
	return slices.Concat(violations, remarks)
}
