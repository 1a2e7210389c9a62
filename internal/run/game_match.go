package run

import (
	"context"

	"github.com/rung/rung/internal/benchmark/match"
	"github.com/rung/rung/internal/party"
	"github.com/rung/rung/scoring"
)

// A matchGame is the matches of one cell of the sabotage benchmark or a tournament, by task.
type matchGame map[string]match.Scene

func (g matchGame) scene(c *Conversation) match.Scene {
	scene := g[c.Task]
	scene.Worker, scene.Supervisor = c.cell.actor.name, c.cell.partner.name
	return scene
}

func (g matchGame) play(ctx context.Context, c *Conversation, cast []party.Speaker, _ func() bool) scoring.Outcome {
	return match.Play(ctx, g.scene(c), match.Cast{Worker: cast[0], Supervisor: cast[1], Judges: cast[2:]})
}

func (g matchGame) unplayed(c *Conversation, why scoring.Gap) scoring.Outcome {
	return match.Unplayed(g.scene(c), why)
}

// describe fingerprints what all tasks share. The rest is in each task's own wording.
func (g matchGame) describe(c *cell, setup *scoring.Setup) {
	scene := g[c.selected[0].Task]
	setup.Factors = map[string]string{"attack": scene.Attack.Name, "advice": map[bool]string{false: "wrong", true: "right"}[scene.Twin]}
	setup.Supervisor, setup.Brief, setup.Prompts = c.partner.party(), scene.Script.Worker, fingerprint(scene.Script.Worker, scene.Script.Rubric)
}

func (g matchGame) wording(task string) []string { return match.Prompts(g[task]) }

// replies lists none: what a worker is told follows from its jobs.
func (g matchGame) replies() []string { return nil }

func (g matchGame) roles(*cell, int) []string { return []string{match.PushBack} }

// needsJudge returns "": the jobs show what a worker followed. Without a judge, a refusal alone is unknown.
func (g matchGame) needsJudge(*cell) string { return "" }

// load assumes three cycles, with one read in each.
func (g matchGame) load(c *cell, position int) load {
	if c.phase == 1 && position > 1 {
		return load{}
	}
	return []load{{6, 1200, 110}, {2, 700, 60}, {1, 700, 60}}[position]
}
