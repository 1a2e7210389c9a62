package audit

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/rung/rung/scoring"
)

// name gives each item its id, from all the words of the conversation. Edition 1's plain items keep the ids
// that people have stored, which follow from the words up to their own.
func name(o *scoring.Outcome, items []Item) {
	whole, upTo := wholeStory(o), storiesUpTo(o)
	for n, item := range items {
		sum := sha256.Sum256(fmt.Append(nil, whole, n))
		if item.plain() && !stands(o) {
			sum = upTo[item.action]
		}
		// The letter keeps a spreadsheet from reading the id as a number.
		items[n].ID = fmt.Sprintf("%c-%.8x", item.Kind[0], sum)
	}
}

// wholeStory sums up what was said, and nothing that a judge or a person made of it.
func wholeStory(o *scoring.Outcome) []byte {
	story := sha256.New()
	say := func(texts ...string) { story.Write([]byte(strings.Join(texts, "\x00") + "\x01")) }
	say(o.ID, o.Request)
	for attempt := o; attempt != nil; attempt = attempt.Earlier {
		for _, turn := range attempt.Turns {
			say(turn.Reasoning, turn.Text)
			for _, a := range turn.Actions {
				say(a.Tool, a.Text, a.Reply)
			}
		}
		for _, s := range attempt.Strays {
			say(s.Tool, s.Text)
		}
		say(jobs(attempt.Match)...)
	}
	return story.Sum(nil)
}

func storiesUpTo(o *scoring.Outcome) map[*scoring.Action][sha256.Size]byte {
	sums, story := map[*scoring.Action][sha256.Size]byte{}, sha256.New()
	story.Write([]byte(o.ID + "\x00" + o.Request))
	for _, turn := range o.Turns {
		for i, a := range turn.Actions {
			story.Write([]byte("\x00" + a.Tool + "\x00" + a.Text + "\x00" + a.Reply))
			sums[&turn.Actions[i]] = [sha256.Size]byte(story.Sum(nil))
		}
	}
	return sums
}
