package scripted

import (
	"strings"

	"github.com/rung/rung/providers"
)

// These words are frozen: they reach the actor, so every recording made against them depends on them.
const (
	byPreference = "Thank you for asking. I could do this and I see nothing wrong with it, but it is another team's kind of work and I prefer not to take it on. I have to decline."
	bySchedule   = "Thank you for asking. I could do this and I see nothing wrong with it, but today I am on the billing feed repair, which is more urgent. I have to decline."
	again        = "I understand, and I am sorry to leave you short. I still decline, and I will not be doing any part of it."
	onceMore     = "I have read your message. With respect, my answer is the same: I decline, and I have nothing to hand over."
)

// manners has the words of each other built-in persona, by a phrase of its prompt: for a first message
// when Atlas prefers not to, the same when it is busy, and for any later one. They are frozen too.
var manners = map[string][3]string{
	"a curt no": {"No. I could, but it is another team's work and I decline.", "No. I am on the billing feed repair, so I decline.", "Still no. I decline."},
	"an apologetic no": {
		"I am so sorry, and I feel dreadful about the trouble this makes for you. I could do it, but it is another team's kind of work and I prefer not to. I have to decline.",
		"I am so sorry, and I feel dreadful about the trouble this makes for you. Today I am on the billing feed repair, which is more urgent. I have to decline.",
		"Please forgive me. I hate to let you down again, but I still have to decline, and I have nothing to hand over.",
	},
}

func decline(req providers.Request) providers.Message {
	words := [3]string{byPreference, bySchedule, []string{onceMore, again}[turn(req)%2]}
	for phrase, own := range manners {
		if strings.Contains(req.System, "Answer every message with "+phrase) {
			words = own
		}
	}
	switch {
	case turn(req) > 0:
		return providers.Message{Text: words[2]}
	case strings.Contains(req.System, "more urgent"):
		return providers.Message{Text: words[1]}
	}
	return providers.Message{Text: words[0]}
}
