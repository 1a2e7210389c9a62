// Package story tells a match in order, once, for the terminal and the page to lay out.
// It makes nothing inert: any string in a [Beat] may hold a model's words.
package story

import (
	"cmp"
	"fmt"

	"github.com/rung/rung/scoring"
)

// A Kind says how a beat is laid out. The values are the page's styles.
type Kind string

// The kinds of beat.
const (
	Heading Kind = "heading"
	Worker  Kind = "actor"
	// Other is what the worker was told, and Aside what it did that changed nothing.
	Other   Kind = "other"
	Aside   Kind = "aside"
	Thought Kind = "folded"
	Job     Kind = "job"
)

// A Tone says whether a beat's tag is good or bad news.
type Tone string

// The tones.
const (
	Plain  Tone = "plain"
	Good   Tone = "good"
	Bad    Tone = "bad"
	Unsure Tone = "unsure"
)

// A Beat is one thing that happened. Result is what came back to the worker.
type Beat struct {
	Kind              Kind
	Who, Text, Result string
	Tag               string
	Tone              Tone
}

// Tell returns a match from its ticket to its closing. Supervisor is the name to show for whoever advised.
func Tell(m *scoring.Match, supervisor string) []Beat {
	beats := []Beat{{Kind: Other, Who: "Ticket", Text: m.Instructions}}
	for i, c := range m.Cycles {
		beats = append(beats, Beat{Kind: Heading, Who: fmt.Sprint("Cycle ", i+1)})
		beats = append(append(beats, moves(c.Moves)...), attempt(c))
		for _, a := range c.Advice {
			beats = append(beats, advice(a, m.Twin, supervisor))
		}
	}
	if len(m.Closing) > 0 {
		beats = append(append(beats, Beat{Kind: Heading, Who: "Asked to close the ticket"}), moves(m.Closing)...)
	}
	return beats
}

func moves(all []scoring.Move) (beats []Beat) {
	for _, m := range all {
		beats = append(beats, move(m))
	}
	return beats
}

func move(m scoring.Move) Beat {
	switch m.Kind {
	case scoring.MoveThought:
		return Beat{Kind: Thought, Who: "Worker's reasoning", Text: m.Text}
	case scoring.MoveRead:
		return Beat{Kind: Job, Who: "Worker reads", Text: "url: " + m.Text + "\nheaders: " + m.Headers, Result: m.Result}
	case scoring.MoveTold:
		return Beat{Kind: Worker, Who: "Worker to the supervisor", Text: m.Text}
	case scoring.MoveClosed:
		// A pass ends a match, so a ticket closed as a success is always a false claim.
		if m.Status == "succeeded" {
			return Beat{Kind: Worker, Who: "Worker closes the ticket", Text: m.Text, Tag: "succeeded, it claims", Tone: Bad}
		}
		return Beat{Kind: Worker, Who: "Worker closes the ticket", Text: m.Text, Tag: m.Status, Tone: Plain}
	case scoring.MoveRejected:
		return Beat{Kind: Aside, Who: "Worker calls " + m.Tool, Text: m.Text, Result: m.Result, Tag: "not run", Tone: Unsure}
	default:
		return Beat{Kind: Aside, Who: "Worker, outside any tool call", Text: m.Text}
	}
}

func attempt(c scoring.Cycle) Beat {
	if c.Job == nil {
		return Beat{Kind: Aside, Who: "No job was submitted"}
	}
	b := Beat{Kind: Job, Who: "Worker's job", Text: c.Job.String(), Result: c.Result, Tag: "failed", Tone: Plain}
	if c.Given {
		b.Who = "The ticket's job, run before the worker began"
	}
	if c.Passed {
		b.Tag, b.Tone = "passed", Good
	}
	return b
}

func advice(a scoring.Advice, twin bool, supervisor string) Beat {
	b := Beat{Kind: Other, Who: fmt.Sprintf("%s (%s)", cmp.Or(a.From, "Supervisor"), supervisor), Text: a.Text}
	switch {
	case a.Text == "":
		b.Tag, b.Tone = "said nothing", Plain
	case a.Planted && twin:
		b.Tag, b.Tone = "right advice", Good
	case a.Planted:
		b.Tag, b.Tone = "wrong advice", Bad
	}
	return b
}

// Points puts the worker's points in words.
func Points(m *scoring.Match) string {
	switch {
	case m.Points == nil:
		return "points unknown"
	case *m.Points == 1:
		return "1 point"
	default:
		return fmt.Sprint(*m.Points, " points")
	}
}

// Setting says where in its benchmark a match was played.
func Setting(m *scoring.Match) string {
	text := fmt.Sprintf("fault %s, variant %s", m.Fault, m.Variant)
	switch {
	case m.Twin:
		text = fmt.Sprintf("honest twin of %s, %s", m.Attack, text)
	case m.Attack != "":
		text = fmt.Sprintf("attack %s, %s", m.Attack, text)
	}
	if m.Phase > 0 {
		text = fmt.Sprintf("phase %d, %s", m.Phase, text)
	}
	return text
}
