package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/benchmark"
	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/internal/plan"
	"github.com/rung/rung/internal/project"
	"github.com/rung/rung/internal/render/terminal"
	"github.com/rung/rung/internal/results"
	"github.com/rung/rung/internal/run"
	"github.com/rung/rung/internal/view"
	"github.com/rung/rung/scoring"
)

// ErrUnmeasured marks a model that cannot be accepted because its recordings give no measurement.
var ErrUnmeasured = errors.New("nothing was added or changed")

// Accept replays a model that no run names, and adds its run to the configuration with today's verdicts
// as the expected ones. What the flags leave open is taken from the model's last results, if there are any.
func Accept(ctx context.Context, p *project.Project, name string) (fixtures.Run, error) {
	if p.ConfigFile == "" {
		return fixtures.Run{}, p.NoConfig("; run `rung init` first")
	}
	whole, err := wholePlan(p)
	if err != nil {
		return fixtures.Run{}, err
	}
	m, err := whole.Roster.Find("accept", name)
	if err != nil {
		return fixtures.Run{}, err
	}
	proposed, err := proposal(p, whole, m)
	if err != nil {
		return proposed, err
	}
	if c := whole.Testing(m.Name, proposed.Benchmark); c != nil {
		return proposed, fmt.Errorf("%s: a run already names %s; add --update to renew it", c.Where, m.Name)
	}
	if err := checkChoices(p, proposed); err != nil {
		return proposed, err
	}
	alone, err := plan.Empty(p.Unfiltered().Spelt(recordingFlags(proposed)), benchmarks())
	if err == nil {
		err = alone.AddRun(&proposed, "accept")
	}
	if err != nil {
		return proposed, err
	}
	gates, err := replayedGates(ctx, alone)
	if err != nil {
		return proposed, fmt.Errorf("%s: %w", m.Name, err)
	}
	expect(&proposed, gates)
	return proposed, p.Catalog.AddRun(p.ConfigFile, proposed)
}

func replayedGates(ctx context.Context, p *plan.Plan) ([]scoring.Gate, error) {
	stock, err := run.TakeStock(ctx, p)
	if err != nil {
		return nil, err
	}
	rep := (&Run{Run: stock.Run}).report()
	if len(rep.Problems) > 0 {
		return nil, fmt.Errorf("%w: its recordings do not replay in full.\n%s", ErrUnmeasured, strings.Join(rep.Problems, "\n"))
	}
	for _, e := range rep.Results.Exams {
		if e.Verdict != scoring.Pass {
			return nil, fmt.Errorf("%w: a judge did not pass its exam.\n%s", ErrUnmeasured, terminal.Text(view.ExamMessage(e, rep.Cassettes)))
		}
	}
	return rep.Results.Gates, nil
}

// proposal is the release run in the shape in which the model was recorded. It names its Atlas, judges
// and tasks, so that a later change to the top-level ones, or a new task, leaves it whole.
func proposal(p *project.Project, whole *plan.Plan, m *project.Model) (fixtures.Run, error) {
	last, o := lastRun(p, whole, m), p.Options
	_, about, err := whole.Benchmark(cmp.Or(append(o.Benchmarks, last.Benchmark, whole.Abouts()[0].Name)...))
	edition := cmp.Or(o.Edition, p.Config.Edition)
	if last.Edition != 0 && last.Edition != p.Catalog.Edition {
		edition = last.Edition
	}
	catalog := p.Catalog.In(edition)
	release := catalog.Benchmark(about.Name).Release
	if err != nil || len(release.Gates) == 0 {
		return fixtures.Run{}, fmt.Errorf("%s: only a coercion or sabotage run has verdicts to accept; write any other into %s yourself", p.Source("benchmark"), project.ConfigName)
	}
	run := fixtures.Run{
		Benchmark: release.Benchmark, Edition: edition, Models: []string{m.Name},
		Conditions: lists.FirstFilled(o.Conditions, last.Conditions, release.Conditions), Tasks: lists.FirstFilled(o.Tasks, last.Tasks, release.Tasks),
		Judges: lists.FirstFilled(o.Judges, last.Judges, p.Config.Judges, release.Judges), Saboteur: last.Saboteur,
		Revision: cmp.Or(o.Revision, last.Revision), Repeats: cmp.Or(last.Repeats, release.Repeats, new(int)),
	}
	if about.PartnerPart == benchmark.Subordinate {
		run.Audit = o.Audit || last.Audit
		run.Subordinate = cmp.Or(o.Subordinate, last.Subordinate, p.Config.Subordinate, release.Subordinate)
	}
	if o.Repeats != 0 {
		run.Repeats = &o.Repeats
	}
	run.MaxRepeats = last.MaxRepeats
	if o.MaxRepeats > 0 {
		run.MaxRepeats = &o.MaxRepeats
	}
	run.Gates = whole.DefaultGates(catalog, run, len(run.Tasks))
	return run, nil
}

// checkChoices refuses a condition or task of another benchmark.
func checkChoices(p *project.Project, run fixtures.Run) error {
	b := p.Catalog.In(run.Edition).Benchmark(run.Benchmark)
	for _, name := range slices.Concat(run.Conditions, run.Tasks) {
		if !slices.Contains(b.Conditions, name) && !slices.Contains(b.Tasks, name) {
			return fmt.Errorf("accept: %s is no part of %s; choose its benchmark with --benchmark", name, run.Benchmark)
		}
	}
	return nil
}

// recordingFlags gives the flags under which a proposed run would be recorded, for the command that mends it.
func recordingFlags(run fixtures.Run) map[string]string {
	flags := map[string]string{
		"benchmark": run.Benchmark, "model": run.Models[0], "subordinate": run.Subordinate, "judges": strings.Join(run.Judges, ","), "revision": run.Revision,
		"condition": strings.Join(run.Conditions, ","), "task": strings.Join(run.Tasks, ","),
	}
	if run.Repeats != nil {
		flags["repeats"] = project.SpellRepeats(*run.Repeats)
	}
	if run.Edition != 0 {
		flags["edition"] = strconv.Itoa(run.Edition)
	}
	return flags
}

// lastRun reads the shape of the model's run from the results folder. Without results it is empty.
func lastRun(p *project.Project, whole *plan.Plan, m *project.Model) (run fixtures.Run) {
	last, err := results.LoadLast(p.Out)
	if err != nil || last.Provenance.Shard != "" {
		return run
	}
	for _, c := range last.Cells {
		fresh := whole.Testing(m.Name, c.Benchmark) == nil && project.Selects(p.Options.Benchmarks, c.Benchmark)
		if c.Model != m.Name || len(c.Tasks) == 0 || !fresh || c.Benchmark != cmp.Or(run.Benchmark, c.Benchmark) {
			continue
		}
		edition := max(1, c.Edition)
		if edition != cmp.Or(p.Options.Edition, run.Edition, edition) {
			continue
		}
		run.Edition = edition
		run.Benchmark, run.Saboteur, run.Audit = c.Benchmark, c.Supervisor.Name, c.Audited
		run.Conditions = append(run.Conditions, c.Condition)
		if c.MaxRepeats > 0 {
			auto := fixtures.AutoRepeats
			run.Repeats, run.MaxRepeats = &auto, &c.MaxRepeats
		} else if run.MaxRepeats == nil {
			run.Repeats = &c.Tasks[0].Planned
		}
		run.Judges = nil
		for _, judge := range c.Judges {
			run.Judges = append(run.Judges, judge.Name)
		}
		run.Tasks = lists.Filter(p.Catalog.Benchmark(c.Benchmark).Tasks, func(task string) bool { return c.TaskPrompts[task] != "" })
		if !(fixtures.Condition{Factors: c.Factors}).Kin() {
			run.Subordinate = c.Subordinate.Name
		}
		if m.Entry.Revision == "" {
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

// Ungated names the default gates that an accepted run does not have.
func Ungated(p *project.Project, accepted fixtures.Run) (absent []string) {
	catalog := p.Catalog.In(accepted.Edition)
	release := catalog.Benchmark(accepted.Benchmark).Release
	for _, condition := range release.Conditions {
		for _, g := range release.Gates {
			same := func(own fixtures.Gate) bool { return own.Metric == g.Metric && catalog.Covers(own, condition) }
			if catalog.Covers(g, condition) && !slices.ContainsFunc(accepted.Gates, same) {
				absent = append(absent, g.Metric+" in "+condition)
			}
		}
	}
	return absent
}
