package project

import (
	"fmt"
	"slices"

	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/lists"
)

// everyCondition is the value of --condition that stands for all, unless the project has a condition of that name.
const everyCondition = "all"

// spellOutConditions replaces --condition all by the conditions of the selected benchmarks, by default coercion.
func (p *Project) spellOutConditions() error {
	o := &p.Options
	if !slices.Contains(o.Conditions, everyCondition) || slices.Contains(Choices(p.Catalog, "condition"), everyCondition) {
		return nil
	}
	if len(o.Conditions) > 1 {
		return fmt.Errorf("%s: all stands alone; drop the other names, and choose with --benchmark", p.Source("condition"))
	}
	if len(o.Benchmarks) == 0 {
		o.Benchmarks = []string{fixtures.Coercion}
	}
	o.AllConditions, o.Conditions = true, nil
	for _, name := range o.Benchmarks {
		o.Conditions = lists.Unique(append(o.Conditions, p.Catalog.Benchmark(name).Conditions...))
	}
	return nil
}
