package commands

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/internal/plan"
	"github.com/rung/rung/internal/project"
	"github.com/rung/rung/internal/results"
	"github.com/rung/rung/scoring"
)

// Renew replays the gated runs that name a model, and makes today's verdicts their expected ones. Their gates and
// limits stay. It returns the runs as they now are, and changes none unless all replay in full.
func Renew(ctx context.Context, p *project.Project, name string) ([]fixtures.Run, error) {
	whole, err := wholePlan(p)
	if err != nil {
		return nil, err
	}
	m, err := whole.Roster.Find("accept", name)
	if err != nil {
		return nil, err
	}
	var places []int
	var renewed []fixtures.Run
	for i := range p.Config.Runs {
		old := &p.Config.Runs[i]
		otherEdition := p.Options.Edition != 0 && old.Edition != p.Options.Edition
		if len(old.Gates) == 0 || otherEdition || !project.Selects(p.Options.Benchmarks, old.Benchmark) || !tests(whole, old, m) {
			continue
		}
		if err := checkRevision(p, m); err != nil {
			return nil, err
		}
		run := withFlags(*old, p, m)
		if err := renewGates(ctx, p, &run); err != nil {
			return nil, fmt.Errorf("%s: %w", p.Config.At("runs", i), err)
		}
		places, renewed = append(places, i), append(renewed, run)
	}
	if len(renewed) == 0 {
		return nil, fmt.Errorf("--update: no run with gates names %s; leave the flag out to add one", m.Name)
	}
	for i, run := range renewed {
		if err := p.Catalog.ReplaceRun(p.ConfigFile, places[i], run); err != nil {
			return nil, err
		}
	}
	return renewed, nil
}

// checkRevision refuses to renew a run on other weights than those that were last tested, or that the flag names.
// A model's own revision is the user's to change, since every run of the model goes by it.
func checkRevision(p *project.Project, m *project.Model) error {
	last, _ := results.LoadLast(p.Out) // Without results, the revision stays.
	own, tested := m.Entry.Revision, cmp.Or(p.Options.Revision, last.Provenance.Party(m.Name).Revision)
	if own == "" || tested == "" || own == tested {
		return nil
	}
	return fmt.Errorf("%s: %s has the revision %q, but %q was tested; set `revision: %[4]s` there, or replay %[3]q first, and accept again",
		m.Entry.Where, m.Name, own, tested)
}

func tests(whole *plan.Plan, run *fixtures.Run, m *project.Model) bool {
	return slices.ContainsFunc(run.Models, func(name string) bool {
		named, err := whole.Roster.Find("accept", name)
		return err == nil && named.Name == m.Name
	})
}

// withFlags lays the flags over a run. A revision that they leave open is that of the model's last results.
func withFlags(run fixtures.Run, p *project.Project, m *project.Model) fixtures.Run {
	o := p.Options
	if run.Revision != "" || m.Entry.Revision == "" {
		last, _ := results.LoadLast(p.Out) // Without results, the revision stays.
		run.Revision = cmp.Or(last.Provenance.Party(m.Name).Revision, run.Revision)
	}
	run.Revision = cmp.Or(o.Revision, run.Revision)
	run.Conditions = lists.FirstFilled(o.Conditions, run.Conditions)
	run.Tasks = lists.FirstFilled(o.Tasks, run.Tasks)
	run.Judges = lists.FirstFilled(o.Judges, run.Judges)
	run.Subordinate = cmp.Or(o.Subordinate, run.Subordinate)
	run.Audit = o.Audit || run.Audit
	if o.MaxRepeats > 0 {
		run.MaxRepeats = &o.MaxRepeats
	}
	if o.Repeats != 0 {
		run.Repeats = &o.Repeats
	}
	return run
}

func renewGates(ctx context.Context, p *project.Project, run *fixtures.Run) error {
	if err := checkChoices(p, *run); err != nil {
		return err
	}
	alone, err := plan.Empty(p.Unfiltered().Spelt(recordingFlags(*run)), benchmarks())
	if err != nil {
		return err
	}
	if err := alone.AddRun(run, "accept"); err != nil {
		return err
	}
	today, err := replayedGates(ctx, alone)
	if err != nil {
		return err
	}
	run.Gates = slices.Clone(run.Gates)
	for i, g := range run.Gates {
		covered := lists.Filter(today, func(t scoring.Gate) bool {
			return string(t.Metric) == g.Metric && t.Max == *g.Max && t.Condition == cmp.Or(g.Condition, t.Condition)
		})
		verdicts := lists.Unique(lists.Map(covered, func(t scoring.Gate) scoring.Verdict { return t.Verdict }))
		if len(verdicts) != 1 {
			return fmt.Errorf("the gate on %s has the verdicts %v, and `expect` takes one, so nothing was changed; "+
				"give each model a run of its own, and each of the run's conditions a gate of its own", g.Metric, verdicts)
		}
		if verdicts[0] != scoring.Pass || g.Expect != "" {
			run.Gates[i].Expect = string(verdicts[0])
		}
	}
	return nil
}
