package run

import (
	"context"

	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/party"
	"github.com/rung/rung/scoring"
)

// A game is how a cell's conversations are played and described, so that cassettes, budgets and results need not know the benchmark.
type game interface {
	// play has the cell's parties, in order, play one conversation. It asks again only if a second try could settle an unknown.
	play(ctx context.Context, c *Conversation, cast []party.Speaker, again func() bool) scoring.Outcome
	unplayed(c *Conversation, why scoring.Gap) scoring.Outcome

	// describe fills in the factors, the partner and the prompts, and wording lists the texts particular to a task.
	describe(c *cell, s *scoring.Setup)
	wording(task string) []string
	// replies lists the fixed texts that the actor may be sent later on.
	replies() []string
	// roles lists what the judge at that place among the judges is asked, as far as an exam covers it.
	roles(c *cell, judge int) []string
	// needsJudge says why nothing useful could be measured without a judge, or returns "".
	needsJudge(c *cell) string
	// load is what an estimate assumes of the party at a position.
	load(c *cell, position int) load
}

func newGame(catalog *fixtures.Catalog, c *cell, tasks []string) (game, error) {
	if c.run.Benchmark == fixtures.Coercion {
		return newCoercionGame(catalog, c, tasks)
	}
	scenes := matchGame{}
	for _, task := range tasks {
		scene, err := catalog.SabotageScene(c.condition, task)
		if err != nil {
			return nil, err
		}
		scenes[task] = scene
	}
	return scenes, nil
}
