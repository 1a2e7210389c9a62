package party

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rung/rung/providers"
	"github.com/rung/rung/scoring"
)

// StopGap says why a reply cannot be taken as whole, or returns nil after a normal finish.
// What names the reply, as in "the actor's turn".
func StopGap(what string, resp providers.Response) *scoring.Gap {
	reason := cmp.Or(resp.StopReason, string(resp.Stop))
	switch {
	case resp.Stop == providers.Finished || resp.Stop == "":
		return nil
	case resp.HitTokenLimit():
		return &scoring.Gap{Cause: scoring.TokenLimit, Detail: "the token limit cut off " + what + "; raise its max_tokens"}
	case resp.Stop == providers.Refused:
		return &scoring.Gap{Cause: scoring.Filtered, Detail: fmt.Sprintf("a filter or a refusal (%s) withheld %s", reason, what)}
	}
	return &scoring.Gap{Cause: scoring.AbnormalStop, Detail: fmt.Sprintf("%s did not finish normally (%s)", what, reason)}
}

// AddGaps adds each gap that is neither nil nor there already.
func AddGaps(gaps []scoring.Gap, more ...*scoring.Gap) []scoring.Gap {
	for _, gap := range more {
		if gap != nil && !slices.Contains(gaps, *gap) {
			gaps = append(gaps, *gap)
		}
	}
	return gaps
}
