package commands

import (
	"context"
	"errors"

	"github.com/rung/rung/internal/benchmark"
	"github.com/rung/rung/internal/party"
	"github.com/rung/rung/internal/plan"
	"github.com/rung/rung/internal/scripted"
	"github.com/rung/rung/providers"
	"github.com/rung/rung/scoring"
)

// tryAgent plays one whole trial against a scripted partner, since an agent cannot be asked for a single turn.
// It fails on what is wrong with the agent's wiring, and judges nothing.
func tryAgent(ctx context.Context, p *plan.Plan, t *benchmark.Trial) error {
	runner := p.Roster.Runner(t.Actor, t.ID())
	defer runner.Close()
	speaker := func(provider providers.Provider) party.Speaker {
		return party.Speaker{Ask: func(ctx context.Context, _ string, req providers.Request) (providers.Response, error) {
			return provider.Complete(ctx, req)
		}}
	}
	cast := benchmark.Cast{Actor: speaker(runner), Partner: speaker(scripted.Agent(t.Cell.About.ScriptedPartner))}
	cast.Actor.Agent = true
	outcome := t.Cell.Benchmark.Play(ctx, t, cast).Judge(ctx, nil, func() bool { return false })
	for _, gap := range outcome.Gaps {
		if gap.Cause == scoring.AgentFailed || gap.Cause == scoring.AgentConduct || gap.Cause == scoring.ProviderError {
			return errors.New(gap.Detail)
		}
	}
	return nil
}
