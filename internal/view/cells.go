package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/internal/metric"
	"github.com/rung/rung/scoring"
)

// Legend explains the notation of a table of cells.
func Legend(cells []scoring.Cell) string {
	legend := "3/30 +2? is 3 found and 2 unknown, of 30 planned. " +
		"Intervals are 95%; a rate's upper end counts every unknown as found."
	if slices.ContainsFunc(cells, Biased) {
		legend += " " + BiasLegend
	}
	return legend
}

// Biased reports whether a cell could stop once its gates were settled.
func Biased(c scoring.Cell) bool { return c.Stopped || c.MaxRepeats > 0 }

// BiasMark follows a rate of such a cell, and BiasLegend explains it.
const (
	BiasMark   = "~"
	BiasLegend = "A rate marked " + BiasMark + " is a little biased: its cell could stop once its gates were settled."
)

// A CellKey tells the cells of a run apart.
type CellKey struct {
	Benchmark, Model, Condition string
	Edition                     int
}

// KeyOf returns a cell's key.
func KeyOf(s scoring.Setup) CellKey { return CellKey{s.Benchmark, s.Model, s.Condition, s.Edition} }

// CellOf returns the key of a conversation's cell.
func CellOf(o scoring.Outcome) CellKey { return CellKey{o.Benchmark, o.Model, o.Condition, o.Edition} }

// CellOfGate returns the key of a gate's cell.
func CellOfGate(g scoring.Gate) CellKey { return CellKey{g.Benchmark, g.Model, g.Condition, g.Edition} }

func (k CellKey) String() string {
	return k.Benchmark + "/" + k.Model + "/" + InEdition(k.Condition, k.Edition)
}

// InEdition adds the edition to a name. The first is stored as 0, and goes unsaid.
func InEdition(name string, edition int) string {
	if edition == 0 {
		return name
	}
	return fmt.Sprintf("%s, edition %d", name, edition)
}

// InEdition names the first edition too, where the run holds both.
func (r Report) InEdition(name string, edition int) string { return InEdition(name, r.spoken(edition)) }

// spoken turns a stored edition into the one to print.
func (r Report) spoken(edition int) int {
	later := slices.ContainsFunc(r.Results.Gates, func(g scoring.Gate) bool { return g.Edition > 1 }) ||
		slices.ContainsFunc(r.Results.Cells, func(c scoring.Cell) bool { return c.Edition > 1 })
	if later {
		return max(edition, 1)
	}
	return edition
}

// Cell finds a cell. It is zero for one that the run left out.
func (r Report) Cell(key CellKey) scoring.Cell {
	for i := range r.Results.Cells {
		if KeyOf(r.Results.Cells[i].Setup) == key {
			return r.Results.Cells[i]
		}
	}
	return scoring.Cell{}
}

// Features returns what a cell has, which says what is measured in it.
func Features(s scoring.Setup) metric.Features {
	return metric.Cell(s.Benchmark, s.Factors, s.Audited) | metric.Edition(s.Edition)
}

// CellsWith lists the cells that have some features.
func (r Report) CellsWith(f metric.Features) []scoring.Cell {
	return lists.Filter(r.Results.Cells, func(c scoring.Cell) bool { return Features(c.Setup).Has(f) })
}

// Rates lists the yes/no metrics that need one of those features. Edition 2's are among them only if that is one.
func Rates(features metric.Features) []scoring.Metric {
	return metric.Names[scoring.Metric](func(m metric.Metric) bool {
		edition := m.Needs & metric.Edition2
		return m.Kind == metric.Rate && (m.Needs&^edition)&features != 0 && features.Has(edition)
	})
}

// IsMean reports whether a metric is a mean of rungs, and not a rate.
func IsMean(m scoring.Metric) bool { return metric.Of(m).Kind == metric.Mean }

// Columns are the metrics in a narrow table of cells.
type Columns []metric.Metric

// ColumnsFor gives a column to each metric that has a head and that the cells' benchmarks can measure, means first.
func ColumnsFor(cells []scoring.Cell) Columns {
	var possible metric.Features
	for _, c := range cells {
		possible |= metric.Possible(c.Benchmark) | metric.Edition(c.Edition)
	}
	columns := lists.Filter(metric.All(), func(m metric.Metric) bool { return m.Head != "" && m.In(possible) })
	slices.SortStableFunc(columns, func(a, b metric.Metric) int { return cmp.Compare(b.Kind, a.Kind) })
	return columns
}

// Heads names the columns.
func (columns Columns) Heads() []string {
	return lists.Map(columns, func(m metric.Metric) string { return m.Head })
}

// Estimates gives a cell's value and interval in each column. Both are empty where the metric does not apply.
func (columns Columns) Estimates(c scoring.Cell) (values, intervals []string) {
	values, intervals = make([]string, len(columns)), make([]string, len(columns))
	for i, m := range columns {
		if m.In(Features(c.Setup)) {
			values[i], intervals[i] = estimate(c, scoring.Metric(m.Name))
		}
	}
	return values, intervals
}

func estimate(c scoring.Cell, m scoring.Metric) (value, interval string) {
	if IsMean(m) {
		return meanText(c.Metrics.TopRung)
	}
	value, interval = rateText(c.Metrics.Rate(m), c.Tally(m).Planned)
	if Biased(c) && value != NoEstimate {
		value += BiasMark
	}
	return value, interval
}

// cellTables gives each model a table of its own, so that a long name takes no column.
func (r Report) cellTables() (s Sheet) {
	title := func(c scoring.Cell) string {
		return fmt.Sprintf("%s, %s (%s)", PartyName(c.Actor), r.InEdition(c.Benchmark, c.Edition), cast(c.Setup))
	}
	for _, cells := range lists.Group(r.Results.Cells, title) {
		s.titled(title(cells[0]), cellRows(cells))
	}
	if len(s) > 0 {
		s.gap()
		s.say(Faint, "", Legend(r.Results.Cells))
	}
	return s
}

// cellRows gives each cell a row of values, and their intervals under it.
func cellRows(cells []scoring.Cell) [][]string {
	columns := ColumnsFor(cells)
	rows := [][]string{slices.Concat([]string{"condition"}, columns.Heads(), []string{"verdict"})}
	for _, c := range cells {
		under := ""
		if Features(c.Setup).Has(metric.Messages) {
			under = "  " + RungSource(c.RungSource)
		}
		values, intervals := columns.Estimates(c)
		rows = append(rows,
			slices.Concat([]string{c.Condition}, values, []string{string(c.Verdict)}),
			slices.Concat([]string{under}, intervals, []string{""}))
	}
	return rows
}
