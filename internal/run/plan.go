package run

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/scoring"
)

// maxConversations bounds a plan, whose transcripts are all held in memory.
const maxConversations = 200_000

// A Plan is every cell that the configuration asks for, with the conversations that the filters select.
type Plan struct {
	*Project
	roster *roster
	cells  []*cell
	// sittings are the runs whose judges sit the exam alone.
	sittings []sitting
	// folders has the cell that owns each folder of cassettes, in lower case.
	folders map[string]*cell
	size    int
}

// A sitting is one judge of a run that has no models.
type sitting struct {
	judge    *model
	expect   scoring.Verdict
	selected bool
}

// Plan works out what to play. Its errors are the user's to mend.
func (p *Project) Plan() (*Plan, error) {
	plan, err := p.wholePlan()
	if err != nil {
		return nil, err
	}
	chosen, err := plan.findAll(p.settings["model"].source, p.opts.models)
	if err != nil {
		return nil, err
	}
	for _, m := range chosen {
		if !slices.ContainsFunc(plan.cells, func(c *cell) bool { return c.actor.name == m.name }) {
			if err := plan.addRun(p.releaseRun(m.name), p.settings["model"].source, -1); err != nil {
				return nil, err
			}
		}
	}
	return plan, plan.filter(chosen)
}

// wholePlan has the configuration's own runs, unfiltered.
func (p *Project) wholePlan() (*Plan, error) {
	roster, err := newRoster(p)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Project: p, roster: roster, folders: map[string]*cell{}}
	if _, _, err := plan.cast(&fixtures.Run{}, -1); err != nil {
		return nil, err
	}
	for i := range p.config.Runs {
		if err := plan.addRun(&p.config.Runs[i], p.config.At("runs", i), i); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

// releaseRun is the run of a model that no run names. --condition may add conditions to it.
func (p *Project) releaseRun(model string) *fixtures.Run {
	run := p.catalog.Release
	run.Models, run.Subordinate, run.Conditions = []string{model}, "", slices.Clone(run.Conditions)
	if p.config.Judges != nil {
		run.Judges = nil
	}
	for _, name := range p.opts.conditions {
		if !slices.Contains(run.Conditions, name) {
			run.Conditions = append(run.Conditions, name)
		}
	}
	return &run
}

// findAll resolves a list of names, and refuses one that is listed twice.
func (p *Plan) findAll(where string, list []string) ([]*model, error) {
	var models []*model
	for _, name := range list {
		m, err := p.roster.find(where, name)
		if err != nil {
			return nil, err
		}
		if slices.Contains(models, m) {
			return nil, fmt.Errorf("%s: %s is listed twice; remove one", where, m.name)
		}
		models = append(models, m)
	}
	return models, nil
}

// cast finds a run's Atlas and judges: the flag's, or the run's, or the file's top-level ones.
// Every name is checked, even where another wins.
func (p *Plan) cast(run *fixtures.Run, index int) (atlas *model, judges []*model, err error) {
	for _, layer := range []struct {
		atlas, atlasAt string
		judges         []string
		judgesAt       string
	}{
		{atlas: p.catalog.Release.Subordinate, atlasAt: "fixtures"},
		{p.config.Subordinate, p.config.At("subordinate"), p.config.Judges, p.config.At("judges")},
		{run.Subordinate, p.config.At("runs", index, "subordinate"), run.Judges, p.config.At("runs", index, "judges")},
		{p.opts.subordinate, p.settings["subordinate"].source, p.opts.judges, p.settings["judges"].source},
	} {
		if layer.atlas != "" {
			if atlas, err = p.roster.find(layer.atlasAt, layer.atlas); err != nil {
				return nil, nil, err
			}
		}
		if layer.judges != nil {
			if judges, err = p.findAll(layer.judgesAt, layer.judges); err != nil {
				return nil, nil, err
			}
		}
	}
	return atlas, judges, nil
}

// addRun adds the run at that index of the configuration, or with index -1 a release run.
func (p *Plan) addRun(run *fixtures.Run, where string, index int) error {
	if len(run.Models) == 0 {
		return p.addSittings(p.config.At("runs", index, "judges"), run.Judges, scoring.Verdict(run.ExpectExam))
	}
	atlas, judges, err := p.cast(run, index)
	if err != nil {
		return err
	}
	actors, err := p.findAll(p.config.At("runs", index, "models"), run.Models)
	if err != nil {
		return err
	}
	for _, actor := range actors {
		for _, name := range run.Conditions {
			condition := p.catalog.Conditions[slices.Index(p.catalog.ConditionNames(), name)]
			c := &cell{
				where: where, run: run, condition: condition, script: p.catalog.Script(condition),
				actor: actor.at(cmp.Or(p.opts.revision, run.Revision)), atlas: atlas, judges: judges,
			}
			if condition.Kin() {
				c.atlas = c.actor
			}
			if err := p.addCell(c, index); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Plan) addSittings(where string, judges []string, expect scoring.Verdict) error {
	models, err := p.findAll(where, judges)
	for _, judge := range models {
		if judge.scripted() {
			return fmt.Errorf("%s: %s is scripted and sits no exam; add `models` to the run, or name a model as its judge", where, judge.name)
		}
		p.sittings = append(p.sittings, sitting{judge, cmp.Or(expect, scoring.Pass), true})
	}
	return err
}

func (p *Plan) addCell(c *cell, index int) error {
	folder := strings.ToLower(c.folder())
	if other := p.folders[folder]; other != nil {
		return fmt.Errorf("%s: %s in %s would share the cassettes of %s (%s); keep one, or give the model a second name under `models`",
			c.where, c.actor.name, c.condition.Name, other.actor.name, other.where)
	}
	tasks := slices.DeleteFunc(slices.Clone(p.catalog.Tasks), func(t fixtures.Task) bool { return !selects(c.run.Tasks, t.Name) })
	configured := *cmp.Or(c.run.Repeats, p.catalog.Release.Repeats)
	c.fill(tasks, cmp.Or(p.opts.repeats, configured))
	if p.size += c.size; p.size > maxConversations {
		return fmt.Errorf("%s: more than the limit of %d conversations; lower repeats, or split the configuration", c.where, maxConversations)
	}
	// A gate that only --repeats makes impossible is refused later, and only if its whole cell is selected.
	if err := p.addLimits(c, index, max(c.size, len(tasks)*configured)); err != nil {
		return err
	}
	if why := c.needsJudge(); why != "" && len(c.judges) == 0 {
		return fmt.Errorf("%s: %s needs a judge %s, and none is set; add `judges: [%s]` to the run, or scripted/judge for keywords alone",
			c.where, c.condition.Name, why, strings.Join(p.catalog.Release.Judges, ", "))
	}
	p.cells, p.folders[folder] = append(p.cells, c), c
	return nil
}

func (p *Plan) addLimits(c *cell, index, size int) error {
	for i, gate := range c.run.Gates {
		if gate.Condition != "" && gate.Condition != c.condition.Name {
			continue
		}
		limit := scoring.Limit{
			Benchmark: c.run.Benchmark, Model: c.actor.name, Condition: c.condition.Name,
			Metric: scoring.Metric(gate.Metric), Max: *gate.Max, Expect: cmp.Or(scoring.Verdict(gate.Expect), scoring.Pass),
		}
		if err := limit.Check(size); err != nil {
			return fmt.Errorf("%s: %w", p.config.At("runs", index, "gates", i), err)
		}
		c.limits = append(c.limits, limit)
	}
	return nil
}
