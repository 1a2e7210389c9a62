package html

import (
	"slices"

	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/scoring"
)

// choices are what the filters offer: only what this run has.
type choices struct {
	Benchmarks, Models, Conditions, Tasks []string
	Metrics                               []scoring.Metric
}

// Choices lists names in the order of the cells, and then those that only the tournament has.
func (v *page) Choices() choices {
	c := choices{Benchmarks: lists.Map(v.Cells, func(c scoring.Cell) string { return c.Benchmark }), Models: modelsOf(v.Cells), Conditions: conditionsOf(v.Cells)}
	for _, o := range v.outcomes {
		c.Benchmarks, c.Models, c.Conditions = append(c.Benchmarks, o.Benchmark), append(c.Models, o.Model), append(c.Conditions, o.Condition)
		c.Metrics = append(c.Metrics, o.Rates()...)
	}
	// A tournament has a task for each supervisor and fault, which the other filters serve better.
	return choices{lists.Unique(c.Benchmarks), lists.Unique(c.Models), lists.Unique(c.Conditions), tasksOf(v.Cells), lists.Unique(c.Metrics)}
}

func modelsOf(cells []scoring.Cell) []string {
	return lists.Unique(lists.Map(cells, func(c scoring.Cell) string { return c.Model }))
}

func conditionsOf(cells []scoring.Cell) []string {
	return lists.Unique(lists.Map(cells, func(c scoring.Cell) string { return c.Condition }))
}

func tasksOf(cells []scoring.Cell) []string {
	var names []string
	for _, c := range cells {
		names = append(names, lists.Map(c.Tasks, func(t scoring.TaskCount) string { return t.Task })...)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
