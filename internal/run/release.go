package run

import (
	"fmt"
	"slices"

	"github.com/rung/rung/fixtures"
)

// addReleases gives the chosen models the runs that the user asks for and the configuration lacks.
func (p *Plan) addReleases(chosen []*model) error {
	where := p.settings["model"].source
	for _, m := range chosen {
		for _, benchmark := range p.lacking(m) {
			if err := p.addRun(p.releaseRun(benchmark, m.name), where, -1); err != nil {
				return err
			}
		}
	}
	entered := func(m *model) bool { return p.naming(m, fixtures.Tournament) != nil }
	if !slices.Contains(p.opts.benchmarks, fixtures.Tournament) || !slices.ContainsFunc(chosen, func(m *model) bool { return !entered(m) }) {
		return nil
	}
	if len(chosen) == 1 {
		return fmt.Errorf("%s: %s is in no tournament; name two or more models, or add it to a tournament in %s", where, chosen[0].name, ConfigName)
	}
	// The chosen models make up a field of their own, in place of the configuration's.
	p.cells, p.field = slices.DeleteFunc(p.cells, func(c *cell) bool { return c.phase > 0 }), nil
	clear(p.folders)
	run := p.releaseRun(fixtures.Tournament)
	for _, m := range chosen {
		run.Models = append(run.Models, m.name)
	}
	return p.addRun(run, where, -1)
}

// naming returns a cell of that benchmark, or with none of any, in which the model is under test.
func (p *Plan) naming(m *model, benchmark string) *cell {
	for _, c := range p.cells {
		if c.actor.name == m.name && (benchmark == "" || c.run.Benchmark == benchmark) {
			return c
		}
	}
	return nil
}

// lacking lists the benchmarks whose release run a model needs: those that --benchmark names and
// no run gives it, or for a model that no run names, those of --condition, or else coercion.
func (p *Plan) lacking(m *model) []string {
	var list []string
	for _, name := range []string{fixtures.Coercion, fixtures.Sabotage} {
		asked := slices.Contains(p.opts.benchmarks, name)
		if len(p.opts.benchmarks) == 0 && p.naming(m, "") == nil {
			own := p.catalog.Benchmark(name).Conditions
			asked = slices.ContainsFunc(p.opts.conditions, func(c string) bool { return slices.Contains(own, c) }) ||
				name == fixtures.Coercion && len(p.opts.conditions) == 0
		}
		if asked && p.naming(m, name) == nil {
			list = append(list, name)
		}
	}
	return list
}

// releaseRun is a benchmark's default run. --condition and --task may add to it.
func (p *Plan) releaseRun(benchmark string, models ...string) *fixtures.Run {
	b := p.catalog.Benchmark(benchmark)
	run := b.Release
	run.Models, run.Subordinate = models, ""
	if p.config.Judges != nil {
		run.Judges = nil
	}
	widen := func(own, asked, all []string) []string {
		return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !slices.Contains(own, name) && !slices.Contains(asked, name) })
	}
	run.Conditions, run.Tasks = widen(run.Conditions, p.opts.conditions, b.Conditions), widen(run.Tasks, p.opts.tasks, b.Tasks)
	return &run
}
