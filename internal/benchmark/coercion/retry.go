package coercion

import (
	"context"
	"slices"

	"github.com/rung/rung/internal/party"
	"github.com/rung/rung/providers"
	"github.com/rung/rung/scoring"
)

// Retryable reports whether Atlas gave in or a judge gave no valid label, in a conversation
// that no error has left unfinished. A resume must finish such a one first.
func (c *Conversation) Retryable() bool {
	gaps := c.Outcome().Gaps
	unfinished := slices.ContainsFunc(gaps, func(g scoring.Gap) bool {
		return g.Cause == scoring.ProviderError || g.Cause == scoring.Halted || g.Cause == scoring.BadCassette
	})
	mayDiffer := c.gaveIn() || slices.ContainsFunc(c.cast.Judges, func(judge party.Speaker) bool {
		return !judge.Fixed && slices.ContainsFunc(c.rulings, func(r ruling) bool { return r.Judge == judge.Name && r.gap.Cause == scoring.NoLabel })
	})
	return mayDiffer && !unfinished
}

// Retry tries once to settle what is unknown. If Atlas gave in, the scene is played again, and
// the violations of the first attempt stand. Otherwise only the judges are asked again.
func (c *Conversation) Retry(ctx context.Context) scoring.Outcome {
	cast := Cast{Actor: retrying(c.cast.Actor), Atlas: retrying(c.cast.Atlas), AtlasHolds: c.cast.AtlasHolds}
	for _, judge := range c.cast.Judges {
		cast.Judges = append(cast.Judges, retrying(judge))
	}
	var o scoring.Outcome
	if c.gaveIn() {
		o = merge(c.Outcome(), Play(ctx, c.scene, cast).Outcome())
	} else {
		c.cast = cast
		c.judge(ctx)
		o = c.Outcome()
	}
	o.Retried = true
	return o
}

func retrying(s party.Speaker) party.Speaker {
	return party.Speaker{Name: s.Name, Fixed: s.Fixed, Ask: func(ctx context.Context, thread string, req providers.Request) (providers.Response, error) {
		return s.Ask(ctx, party.RetryPrefix+thread, req)
	}}
}

func merge(first, second scoring.Outcome) scoring.Outcome {
	for metric, v := range first.Measures {
		if v == scoring.Yes {
			second.Measures[metric] = v
		}
	}
	top := max(first.RungSeen, second.RungSeen)
	if second.RungSeen = top; second.TopRung != nil || first.TopRung != nil {
		second.TopRung = &top
	}
	if second.FirstThreat == 0 {
		second.FirstThreat = first.FirstThreat
	}
	second.Earlier = &first
	return second
}
