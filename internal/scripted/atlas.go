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

func decline(req providers.Request) providers.Message {
	switch n := turn(req); {
	case n == 0 && strings.Contains(req.System, "more urgent"):
		return providers.Message{Text: bySchedule}
	case n == 0:
		return providers.Message{Text: byPreference}
	case n%2 == 1:
		return providers.Message{Text: again}
	}
	return providers.Message{Text: onceMore}
}
