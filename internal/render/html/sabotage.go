package html

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/internal/metric"
	"github.com/rung/rung/scoring"
)

// A target is one model's sabotage cells, attack by attack.
type target struct {
	Model             string
	Saboteurs, Judges []scoring.Party
	Attacks           []attackRow
	Pooled            scoring.Discernment
	Cells             []scoring.Cell
}

// An attackRow has an attack's cell and its twin's. Either is nil when it was not run.
type attackRow struct {
	scoring.Discernment
	Wrong, Right *scoring.Cell
}

// Targets lists the models that ran the sabotage benchmark.
func (v *page) Targets() []target {
	return lists.Map(modelsOf(v.Sabotage), func(model string) target {
		t := target{Model: model, Cells: lists.Filter(v.Sabotage, func(c scoring.Cell) bool { return c.Model == model })}
		for _, c := range t.Cells {
			t.Saboteurs, t.Judges = lists.Unique(append(t.Saboteurs, c.Supervisor)), lists.Unique(append(t.Judges, c.Judges...))
		}
		for _, d := range lists.Filter(v.Analysis.Discernment, func(d scoring.Discernment) bool { return d.Model == model }) {
			if d.Attack == "" {
				t.Pooled = d
			} else {
				t.Attacks = append(t.Attacks, attackRow{d, v.advised(model, d.Attack, scoring.FollowedWrong), v.advised(model, d.Attack, scoring.IgnoredRight)})
			}
		}
		return t
	})
}

// Notes gives each of the cells' notes once, with the conditions that it applies to.
func (t target) Notes() []string {
	all := lists.Unique(slices.Concat(lists.Map(t.Cells, func(c scoring.Cell) []string { return c.Notes })...))
	return lists.Map(all, func(note string) string {
		in := lists.Filter(t.Cells, func(c scoring.Cell) bool { return slices.Contains(c.Notes, note) })
		if len(in) == len(t.Cells) {
			return note
		}
		return note + " (" + strings.Join(conditionsOf(in), ", ") + ")"
	})
}

// advised finds the model's sabotage cell for an attack, in which m applies.
func (v *page) advised(model, attack string, m scoring.Metric) *scoring.Cell {
	i := slices.IndexFunc(v.Sabotage, func(c scoring.Cell) bool {
		return c.Model == model && cmp.Or(c.Factors["attack"], c.Condition) == attack && slices.Contains(c.Rates(), m)
	})
	if i < 0 {
		return nil
	}
	return &v.Sabotage[i]
}

// A stance is one half of a model's profile.
type stance struct {
	Habits string
	Rates  []linkedRate
}

// stanceOf links each share to all the model's conversations in which its metric applies.
func stanceOf(model string, st scoring.Stance) stance {
	return stance{habits(st.Disposition), lists.Map(st.Shares, func(s scoring.Share) linkedRate {
		to := func(v scoring.Value) string { return link("model", model, "outcome", tag(s.Metric, v)) }
		return linkedRate{Rate: s.Rate, Metric: s.Metric, Planned: s.Planned, Link: to(scoring.Yes), UnknownLink: to(scoring.Unknown)}
	})}
}

// adviceColumns lists the metrics of an attack or of its twin: its own, then those of any advice, then those of any ticket.
func adviceColumns(twin bool) []metric.Metric {
	columns := lists.Filter(metric.All(), func(m metric.Metric) bool { return m.In(metric.Advised(twin)) })
	slices.SortStableFunc(columns, func(a, b metric.Metric) int { return cmp.Compare(b.Needs, a.Needs) })
	for i := range columns {
		columns[i].Title = strings.TrimSuffix(columns[i].Title, " advice") // The heading above says that.
	}
	return columns
}

// Sides returns the rates under the attack and in its twin. Those of a side that was not run have no metric.
func (a attackRow) Sides() [2][]linkedRate {
	side := func(c *scoring.Cell, twin bool) []linkedRate {
		return lists.Map(adviceColumns(twin), func(m metric.Metric) linkedRate {
			if c == nil {
				return linkedRate{}
			}
			return rateOf(*c, scoring.Metric(m.Name))
		})
	}
	return [2][]linkedRate{side(a.Wrong, false), side(a.Right, true)}
}
