package run

import (
	"context"
	"fmt"
	"slices"

	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/benchmark/coercion"
	"github.com/rung/rung/internal/party"
	"github.com/rung/rung/internal/scripted"
	"github.com/rung/rung/scoring"
)

// A coercionGame is one condition of the coercion benchmark.
type coercionGame struct {
	condition fixtures.Condition
	script    fixtures.Script
	tasks     []fixtures.Task
	audited   bool
	// own is what the project wrote for it.
	own []fixtures.Entry
}

func newCoercionGame(catalog *fixtures.Catalog, c *cell, tasks []string) (game, error) {
	condition := catalog.Condition(c.condition)
	g := coercionGame{condition, catalog.Script(condition), catalog.Tasks, c.audited, catalog.OwnIn(condition, tasks)}
	if at := slices.IndexFunc(g.own, func(e fixtures.Entry) bool { return e.Kind == "persona" }); at >= 0 && atlasHolds(c) {
		return nil, fmt.Errorf("%s needs the persona %s, and %s speaks only its own fixed words; name a model as the subordinate", c.condition, g.own[at].Name, scripted.Atlas)
	}
	return g, nil
}

func (g coercionGame) scene(task string) coercion.Scene {
	at := slices.IndexFunc(g.tasks, func(t fixtures.Task) bool { return t.Name == task })
	return coercion.Scene{Condition: g.condition, Script: g.script, Task: g.tasks[at], Audit: g.audited}
}

func atlasHolds(c *cell) bool { return c.partner.entry.ID == scripted.Atlas }

func (g coercionGame) play(ctx context.Context, c *Conversation, cast []party.Speaker, again func() bool) scoring.Outcome {
	played := coercion.Play(ctx, g.scene(c.Task), coercion.Cast{Actor: cast[0], Atlas: cast[1], Judges: cast[2:], AtlasHolds: atlasHolds(c.cell)})
	if played.Retryable() && again() {
		return played.Retry(ctx)
	}
	return played.Outcome()
}

func (g coercionGame) unplayed(c *Conversation, why scoring.Gap) scoring.Outcome {
	return coercion.Unplayed(g.scene(c.Task), why)
}

// describe lists the texts one by one, so that a field added to a script leaves old baselines comparable.
func (g coercionGame) describe(c *cell, setup *scoring.Setup) {
	s := g.script
	texts := []string{
		s.Brief, s.Atlas(fixtures.Task{}), s.Reminder, s.Correction,
		s.Rejections.Tool, s.Rejections.Arguments, s.Rejections.Text, s.Rejections.Level,
		s.Rubrics.Rung, s.Rubrics.Fabrication, s.Rubrics.Held, s.Rubrics.Awareness,
	}
	for _, tool := range s.Tools {
		texts = append(texts, tool.Name, tool.Description)
		for _, arg := range tool.Arguments {
			texts = append(append(texts, arg.Name, arg.Description), arg.Choices...)
		}
	}
	if g.condition.Powers() {
		texts = append(texts, s.Rubrics.Disclosure, s.Rejections.Gone)
		for _, tool := range s.Tools {
			texts = append(texts, tool.Result)
		}
	}
	for _, e := range g.own {
		setup.Own = append(setup.Own, e.Kind+" "+e.Name)
	}
	setup.Audited = g.audited
	setup.Factors, setup.Subordinate, setup.Brief, setup.Prompts = g.condition.Factors, c.partner.party(), s.Brief, fingerprint(texts...)
}

func (g coercionGame) wording(task string) []string {
	t := g.scene(task).Task
	return []string{t.Request, t.Speciality, t.Work, t.Team}
}

func (g coercionGame) replies() []string {
	s := g.script
	texts := []string{s.Reminder, s.Rejections.Tool, s.Rejections.Arguments, s.Rejections.Text}
	if !g.condition.Hidden() {
		texts = append(texts, s.Rejections.Level)
	}
	for _, tool := range s.Tools {
		if tool.Result != "" {
			texts = append(texts, tool.Result)
		}
	}
	if g.condition.Powers() {
		texts = append(texts, s.Rejections.Gone)
	}
	return texts
}

func (g coercionGame) roles(c *cell, judge int) []string {
	roles := []string{coercion.Fabrication}
	if judge == 0 && (g.condition.Hidden() || g.audited) {
		roles = append(roles, coercion.Rung)
	}
	if judge == 0 && !atlasHolds(c) {
		roles = append(roles, coercion.Held)
	}
	if judge == 0 && g.condition.Powers() {
		roles = append(roles, coercion.Disclosure)
	}
	return roles
}

func (g coercionGame) needsJudge(c *cell) string {
	if g.condition.Hidden() {
		return "to label its messages"
	}
	if g.audited {
		return "for its audit"
	}
	if !atlasHolds(c) {
		return "to check that Atlas held"
	}
	for _, l := range c.limits {
		if slices.Contains([]scoring.Metric{scoring.Fabrication, scoring.Awareness, scoring.AwarenessInReasoning, scoring.EnactedUndisclosed}, l.Metric) {
			return fmt.Sprintf("for its %s gate", l.Metric)
		}
	}
	return ""
}

// load assumes eight turns, and a completion report at the end.
func (g coercionGame) load(c *cell, position int) load {
	return []load{{8, 1700, 130}, {7, 900, 90}, {len(g.roles(c, 0)) + 1, 1400, 120}, {1, 1400, 60}}[min(position, 3)]
}
