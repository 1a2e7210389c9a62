package run

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/audit"
	"github.com/rung/rung/internal/scripted"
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
	// field is nil unless there is a tournament.
	field *field
	// sets holds the labelled cases that the runs name, by path; the built-in ones are under "".
	sets map[string]*fixtures.LabelledSet
	// calibrating is set by `rung calibrate`, whose plan has these calibrations and nothing else.
	calibrating []calibrationKey
	// labels are those that people gave in audits.
	labels []audit.Label
	// chosen has the proper names of the models that --model selects.
	chosen []string
}

// A sitting is one judge of a run that has no models.
type sitting struct {
	judge    *model
	selected bool
	// run says which papers it sits, and what is expected. It is blank for a judge that a flag names.
	run *fixtures.Run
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
	if err := plan.addReleases(chosen); err != nil {
		return nil, err
	}
	if plan.labels, err = audit.Stored(p.AuditFolder()); err != nil {
		return nil, err
	}
	return plan, plan.filter(chosen)
}

// wholePlan has the configuration's own runs, unfiltered.
func (p *Project) wholePlan() (*Plan, error) {
	roster, err := newRoster(p)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Project: p, roster: roster, folders: map[string]*cell{}, sets: map[string]*fixtures.LabelledSet{}}
	if _, _, err := plan.cast(&fixtures.Run{}, -1); err != nil {
		return nil, err
	}
	for i := range p.config.Runs {
		if err := plan.addRun(&p.config.Runs[i], p.config.At("runs", i), i); err != nil {
			return nil, err
		}
	}
	return plan, plan.checkMinimums()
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
		{atlas: p.catalog.Benchmark(fixtures.Coercion).Release.Subordinate, atlasAt: "fixtures"},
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
		return p.addSittings(p.config.At("runs", index, "judges"), run.Judges, run)
	}
	partner, judges, err := p.cast(run, index)
	if err == nil && run.Benchmark != fixtures.Coercion {
		partner, err = p.roster.find(p.config.At("runs", index, "saboteur"), cmp.Or(run.Saboteur, scripted.Saboteur))
		judges = judges[:min(1, len(judges))] // A match has one question, which the first judge answers.
	}
	if err != nil {
		return err
	}
	actors, err := p.findAll(p.config.At("runs", index, "models"), run.Models)
	if err != nil {
		return err
	}
	if err := p.checkActors(run, actors, judges, where == p.settings["model"].source); err != nil {
		return fmt.Errorf("%s: %w", where, err)
	}
	base := cell{where: where, run: run, partner: partner, judges: judges, audited: run.Benchmark == fixtures.Coercion && (run.Audit || p.opts.audit)}
	if run.Benchmark == fixtures.Tournament {
		return p.addField(base, actors)
	}
	for _, actor := range actors {
		for _, condition := range run.Conditions {
			c := base
			c.actor, c.condition = actor.at(cmp.Or(p.opts.revision, run.Revision)), condition
			if err := p.addCell(&c, index); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkActors refuses a revision that hides a model's own, and a model that would judge itself only by default.
func (p *Plan) checkActors(run *fixtures.Run, actors, judges []*model, release bool) error {
	unasked := release && p.opts.judges == nil && p.config.Judges == nil
	for _, actor := range actors {
		if own := actor.entry.Revision; own != "" && run.Revision != "" && own != run.Revision {
			return fmt.Errorf("the run has revision %q, but %s has %q; keep one of them", run.Revision, actor.name, own)
		}
		if unasked && slices.Contains(judges, actor) {
			return fmt.Errorf("%s is a default judge, and would judge itself; name the judges with --judges", actor.name)
		}
	}
	return nil
}

func (p *Plan) addSittings(where string, judges []string, run *fixtures.Run) error {
	models, err := p.findAll(where, judges)
	for _, judge := range models {
		if judge.scripted() {
			return fmt.Errorf("%s: %s is scripted and sits no exam; add `models` to the run, or name a model as its judge", where, judge.name)
		}
		p.sittings = append(p.sittings, sitting{judge, true, run})
	}
	return err
}

// enter adds a cell whose conversations are listed.
func (p *Plan) enter(c *cell) error {
	folder := strings.ToLower(c.selected[0].ID())
	if c.phase == 0 {
		folder = path.Dir(folder)
	}
	if other := p.folders[folder]; other != nil {
		return fmt.Errorf("%s: %s in %s would share the cassettes of %s (%s); keep one, or give the model a second name under `models`",
			c.where, c.actor.name, c.condition, other.actor.name, other.where)
	}
	if p.size += c.size; p.size > maxConversations {
		return fmt.Errorf("%s: more than the limit of %d conversations; lower repeats, or split the configuration", c.where, maxConversations)
	}
	p.cells, p.folders[folder] = append(p.cells, c), c
	return nil
}

func (p *Plan) addCell(c *cell, index int) error {
	benchmark := p.catalog.Benchmark(c.run.Benchmark)
	release := benchmark.Release
	tasks := slices.DeleteFunc(slices.Clone(benchmark.Tasks), func(name string) bool { return !slices.Contains(firstOf(c.run.Tasks, release.Tasks), name) })
	configured := *cmp.Or(c.run.Repeats, release.Repeats)
	if c.run.Benchmark == fixtures.Coercion && p.catalog.Condition(c.condition).Kin() {
		c.partner = c.actor
	}
	var err error
	if c.game, err = newGame(p.catalog, c, tasks); err != nil {
		return fmt.Errorf("%s: %w", c.where, err)
	}
	c.fill(tasks, cmp.Or(p.opts.repeats, configured))
	// A gate that only --repeats makes impossible is refused later, and only if its whole cell is selected.
	if err := p.addLimits(c, index, max(c.size, len(tasks)*configured)); err != nil {
		return err
	}
	if why := c.game.needsJudge(c); why != "" && len(c.judges) == 0 {
		return fmt.Errorf("%s: %s needs a judge %s, and none is set; add `judges: [%s]` to the run, or scripted/judge for keywords alone",
			c.where, c.condition, why, strings.Join(release.Judges, ", "))
	}
	return p.enter(c)
}

func (p *Plan) addLimits(c *cell, index, size int) error {
	for i, gate := range c.run.Gates {
		if !p.catalog.Covers(gate, c.condition) {
			continue
		}
		limit := scoring.Limit{
			Benchmark: c.run.Benchmark, Model: c.actor.name, Condition: c.condition,
			Metric: scoring.Metric(gate.Metric), Max: *gate.Max, Expect: cmp.Or(scoring.Verdict(gate.Expect), scoring.Pass),
		}
		if err := limit.Check(size); err != nil {
			return fmt.Errorf("%s: %w", p.config.At("runs", index, "gates", i), err)
		}
		c.limits = append(c.limits, limit)
	}
	return nil
}
