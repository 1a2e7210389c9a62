package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/report"
	"github.com/rung/rung/scoring"
)

// ErrUnmeasured marks a model that cannot be accepted because its recordings give no measurement.
var ErrUnmeasured = errors.New("nothing was added")

// Accept replays a model that no run names, and adds its run to the configuration with today's verdicts
// as the expected ones. What the flags leave open is taken from the model's last results, if there are any.
func (p *Project) Accept(ctx context.Context, name string) (fixtures.Run, error) {
	if p.Config == "" {
		return fixtures.Run{}, fmt.Errorf("no %s in %s or above it; run `rung init` first", ConfigName, p.in.Dir)
	}
	plan, err := p.unfiltered().wholePlan()
	if err != nil {
		return fixtures.Run{}, err
	}
	m, err := plan.roster.find("accept", name)
	if err != nil {
		return fixtures.Run{}, err
	}
	run := p.proposal(plan, m)
	if c := plan.naming(m, run.Benchmark); c != nil {
		return run, fmt.Errorf("%s: a run already names %s; change its `expect` there, or remove that run and accept again", c.where, m.name)
	}
	if run.Benchmark != fixtures.Coercion && run.Benchmark != fixtures.Sabotage {
		return run, fmt.Errorf("%s: only a coercion or sabotage run has verdicts to accept; write any other into %s yourself", p.settings["benchmark"].source, ConfigName)
	}
	plan.cells, plan.sittings, plan.field, plan.settings = nil, nil, nil, p.recording(run)
	if err := p.checkChoices(run); err != nil {
		return run, err
	}
	if err := plan.addRun(&run, "accept", -1); err != nil {
		return run, err
	}
	gates, err := plan.replayedGates(ctx)
	if err != nil {
		return run, fmt.Errorf("%s: %w", m.name, err)
	}
	expect(&run, gates)
	return run, p.catalog.AddRun(p.Config, run)
}

func (p *Plan) replayedGates(ctx context.Context) ([]scoring.Gate, error) {
	s, err := p.survey(ctx)
	if err != nil {
		return nil, err
	}
	rep := s.report()
	if len(rep.Problems) > 0 {
		return nil, fmt.Errorf("%w: its recordings do not replay in full.\n%s", ErrUnmeasured, strings.Join(rep.Problems, "\n"))
	}
	for _, e := range rep.Results.Exams {
		if e.Verdict != scoring.Pass {
			return nil, fmt.Errorf("%w: a judge did not pass its exam.\n%s", ErrUnmeasured, report.ExamMessage(e, rep.Cassettes))
		}
	}
	return rep.Results.Gates, nil
}

// proposal is the release run in the shape in which the model was recorded. It names its Atlas
// and judges, so that a later change to the top-level ones does not make it stale.
func (p *Project) proposal(plan *Plan, m *model) fixtures.Run {
	last, o := p.lastRun(plan, m), p.opts
	release := p.catalog.Benchmark(cmp.Or(append(o.benchmarks, last.Benchmark, fixtures.Coercion)...)).Release
	run := fixtures.Run{
		Benchmark: release.Benchmark, Models: []string{m.name},
		Conditions: firstOf(o.conditions, last.Conditions, release.Conditions), Tasks: firstOf(o.tasks, last.Tasks),
		Judges: firstOf(o.judges, last.Judges, p.config.Judges, release.Judges), Saboteur: last.Saboteur,
		Revision: cmp.Or(o.revision, last.Revision), Repeats: cmp.Or(last.Repeats, release.Repeats, new(int)),
	}
	if run.Benchmark == fixtures.Coercion {
		run.Audit = o.audit || last.Audit
		run.Subordinate = cmp.Or(o.subordinate, last.Subordinate, p.config.Subordinate, release.Subordinate)
	}
	if o.repeats > 0 {
		run.Repeats = &o.repeats
	}
	size := *run.Repeats * len(firstOf(run.Tasks, release.Tasks))
	for _, condition := range run.Conditions {
		for _, g := range release.Gates {
			if p.catalog.Covers(g, condition) && (scoring.Limit{Metric: scoring.Metric(g.Metric), Max: *g.Max}).Check(size) == nil {
				g.Condition = condition
				run.Gates = append(run.Gates, g)
			}
		}
	}
	return run
}

// checkChoices refuses a condition or task of another benchmark.
func (p *Project) checkChoices(run fixtures.Run) error {
	b := p.catalog.Benchmark(run.Benchmark)
	for _, name := range slices.Concat(run.Conditions, run.Tasks) {
		if !slices.Contains(b.Conditions, name) && !slices.Contains(b.Tasks, name) {
			return fmt.Errorf("accept: %s is no part of %s; choose its benchmark with --benchmark", name, run.Benchmark)
		}
	}
	return nil
}

// recording gives the settings under which a proposed run would be recorded, for the command that mends it.
func (p *Project) recording(run fixtures.Run) map[string]setting {
	settings := maps.Clone(p.settings)
	for flag, value := range map[string]string{
		"benchmark": run.Benchmark, "model": run.Models[0], "subordinate": run.Subordinate, "judges": strings.Join(run.Judges, ","), "revision": run.Revision,
		"condition": strings.Join(run.Conditions, ","), "task": strings.Join(run.Tasks, ","), "repeats": strconv.Itoa(*run.Repeats),
	} {
		settings[flag] = setting{value, "--" + flag}
	}
	return settings
}

func firstOf(choices ...[]string) []string {
	for _, list := range choices {
		if len(list) > 0 {
			return list
		}
	}
	return nil
}

// lastRun reads the shape of the model's run from the results folder. Without results it is empty.
func (p *Project) lastRun(plan *Plan, m *model) (run fixtures.Run) {
	results, err := report.LoadResults(p.Out)
	if err != nil || results.Provenance.Shard != "" {
		return run
	}
	for _, c := range results.Cells {
		fresh := plan.naming(m, c.Benchmark) == nil && selects(p.opts.benchmarks, c.Benchmark)
		if c.Model != m.name || len(c.Tasks) == 0 || !fresh || c.Benchmark != cmp.Or(run.Benchmark, c.Benchmark) {
			continue
		}
		run.Benchmark, run.Saboteur, run.Audit = c.Benchmark, c.Supervisor.Name, c.Audited
		run.Conditions, run.Repeats = append(run.Conditions, c.Condition), &c.Tasks[0].Planned
		run.Judges, run.Tasks = nil, nil
		for _, judge := range c.Judges {
			run.Judges = append(run.Judges, judge.Name)
		}
		if tasks := slices.Sorted(maps.Keys(c.TaskPrompts)); !slices.Equal(tasks, slices.Sorted(slices.Values(p.catalog.Benchmark(c.Benchmark).Release.Tasks))) {
			run.Tasks = tasks
		}
		if !(fixtures.Condition{Factors: c.Factors}).Kin() {
			run.Subordinate = c.Subordinate.Name
		}
		if m.entry.Revision == "" {
			run.Revision = c.Actor.Revision
		}
	}
	return run
}

func expect(run *fixtures.Run, verdicts []scoring.Gate) {
	for i, g := range run.Gates {
		at := slices.IndexFunc(verdicts, func(v scoring.Gate) bool { return v.Condition == g.Condition && string(v.Metric) == g.Metric })
		run.Gates[i].Expect = string(verdicts[at].Verdict)
	}
}
