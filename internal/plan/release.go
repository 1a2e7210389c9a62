package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/benchmark"
	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/internal/project"
	"github.com/rung/rung/scoring"
)

// addReleases gives the chosen models the runs that the user asks for and the configuration lacks.
func (p *Plan) addReleases() error {
	abouts := p.Abouts()
	for _, model := range p.chosen {
		for _, name := range p.lacking(model, abouts) {
			if err := p.AddRun(p.releaseRun(name, model), p.Source("model")); err != nil {
				return err
			}
		}
		for _, about := range abouts {
			if err := p.addConditions(model, about); err != nil {
				return err
			}
		}
	}
	for _, about := range abouts {
		if about.Ranks && slices.Contains(p.Options.Benchmarks, about.Name) {
			return p.rankChosen(about.Name)
		}
	}
	return nil
}

// lacking lists the benchmarks whose release run a model needs: those that --benchmark names and
// no run gives it, or for a model that no run names, those of --condition, or else the first.
func (p *Plan) lacking(model string, abouts []benchmark.About) []string {
	var list []string
	for i, about := range abouts {
		asked := slices.Contains(p.Options.Benchmarks, about.Name)
		if len(p.Options.Benchmarks) == 0 && p.Testing(model, "") == nil {
			asked = len(p.askedConditions(p.Catalog, about.Name)) > 0 || i == 0 && len(p.Options.Conditions) == 0
		}
		if asked && !about.Ranks && !about.Reads && p.Testing(model, about.Name) == nil {
			list = append(list, about.Name)
		}
	}
	return list
}

// addConditions gives a model the conditions that --condition names and none of its runs has.
// They are played like its first run of that benchmark, under the default gates.
func (p *Plan) addConditions(model string, about benchmark.About) error {
	first := p.Testing(model, about.Name)
	if first == nil || about.Ranks {
		return nil
	}
	absent := lists.Filter(p.askedConditions(first.Catalog, about.Name), func(condition string) bool {
		return !slices.ContainsFunc(p.Cells, func(c *benchmark.Cell) bool {
			return c.Tests(model) && p.inEdition(c.Run) && c.About.Name == about.Name && c.Condition == condition
		})
	})
	if len(absent) == 0 {
		return nil
	}
	run := *first.Run
	run.Models, run.Conditions = []string{model}, absent
	run.Baseline, run.Margin = "", nil
	run.Gates = p.DefaultGates(first.Catalog, run, len(first.Tasks))
	return p.AddRun(&run, p.Source("condition"))
}

// DefaultGates lists the release run's gates that apply to a run's conditions, and could pass in its cells of so many tasks.
func (p *Plan) DefaultGates(catalog *fixtures.Catalog, run fixtures.Run, tasks int) (gates []fixtures.Gate) {
	for _, condition := range run.Conditions {
		for _, g := range catalog.Benchmark(run.Benchmark).Release.Gates {
			limit := scoring.Limit{Metric: scoring.Metric(g.Metric), Max: *g.Max}
			if catalog.Covers(g, condition) && p.canPass(limit, &run, tasks, project.Options{}) == nil {
				g.Condition = condition
				gates = append(gates, g)
			}
		}
	}
	return gates
}

// askedConditions lists the conditions of a benchmark that --condition names.
func (p *Plan) askedConditions(catalog *fixtures.Catalog, name string) []string {
	return lists.Filter(catalog.Benchmark(name).Conditions, func(c string) bool { return slices.Contains(p.Options.Conditions, c) })
}

// rankChosen has the chosen models play one another in place of the configuration's entrants, unless all are among those.
func (p *Plan) rankChosen(name string) error {
	where := p.Source("model")
	if !slices.ContainsFunc(p.chosen, func(model string) bool { return p.Testing(model, name) == nil }) {
		return nil
	}
	if len(p.chosen) == 1 {
		return fmt.Errorf("%s: %s is in no %s; name two or more models, or add it to a %[3]s in %s", where, p.chosen[0], name, project.ConfigName)
	}
	p.Cells = slices.DeleteFunc(p.Cells, func(c *benchmark.Cell) bool { return c.About.Ranks })
	clear(p.owners)
	return p.AddRun(p.releaseRun(name, p.chosen...), where)
}

// releaseRun is a benchmark's default run. --condition and --task may add to it.
func (p *Plan) releaseRun(name string, models ...string) *fixtures.Run {
	b := p.Catalog.Benchmark(name)
	run := b.Release
	run.Models, run.Subordinate = models, ""
	run.Edition = cmp.Or(p.Options.Edition, p.Config.Edition)
	if p.Config.Judges != nil {
		run.Judges = nil
	}
	widen := func(own, asked, all []string) []string {
		return lists.Filter(all, func(name string) bool { return slices.Contains(own, name) || slices.Contains(asked, name) })
	}
	run.Conditions = widen(run.Conditions, p.Options.Conditions, b.Conditions)
	run.Tasks = widen(run.Tasks, p.Options.Tasks, b.Tasks)
	return &run
}
