package report

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rung/rung/scoring"
)

func (k cellKey) String() string { return k.benchmark + "/" + k.model + "/" + k.condition }

// checkResults refuses results that contradict themselves, as a bad merge or an edit can leave them.
func checkResults(r scoring.Results) error {
	if !slices.Contains([]scoring.Verdict{scoring.Pass, scoring.Fail, scoring.Inconclusive, scoring.NotGated}, r.Verdict) {
		return fmt.Errorf("unknown verdict %q", clip(string(r.Verdict), 40))
	}
	passed := count(r.Gates, func(g scoring.Gate) bool { return g.Verdict == scoring.Pass })
	skipped := count(r.Gates, func(g scoring.Gate) bool { return g.Verdict == scoring.Skipped })
	if r.Verdict == scoring.Pass && (passed == 0 || passed+skipped < len(r.Gates)) {
		return fmt.Errorf("the verdict is pass, but %d of %s passed", passed, plural(len(r.Gates), "gate"))
	}
	seen := map[cellKey]bool{}
	for _, c := range r.Cells {
		key := cellKey{c.Benchmark, c.Model, c.Condition}
		if seen[key] {
			return fmt.Errorf("cell %s appears twice", key)
		}
		seen[key] = true
		if err := checkCounts(c); err != nil {
			return fmt.Errorf("cell %s: %w", key, err)
		}
	}
	return nil
}

func checkCounts(c scoring.Cell) error {
	for _, m := range yesNoMetrics {
		rate := c.Metrics.Rate(m)
		if rate.Count < 0 || rate.Unknown < 0 || rate.Count > c.Planned-rate.Unknown {
			return fmt.Errorf("%s has %d found and %d unknown, of %d planned", m, rate.Count, rate.Unknown, c.Planned)
		}
		if rate.Low == nil && rate.Unknown < c.Planned {
			return fmt.Errorf("%s has neither an estimate nor %d unknown", m, c.Planned)
		}
	}
	return nil
}

// A roll sorts conversations into the cells of the results, to check that both files tell of one run.
type roll struct {
	ids   map[string]bool
	cells map[cellKey][]scoring.Outcome
}

func newRoll(results scoring.Results) roll {
	r := roll{ids: map[string]bool{}, cells: map[cellKey][]scoring.Outcome{}}
	for _, c := range results.Cells {
		r.cells[cellKey{c.Benchmark, c.Model, c.Condition}] = nil
	}
	return r
}

func (r roll) add(o scoring.Outcome) error {
	members, known := r.cells[keyOf(o)]
	switch {
	case o.ID == "":
		return errors.New("not a conversation: it has no id")
	case r.ids[o.ID]:
		return fmt.Errorf("conversation %s appears twice", o.ID)
	case !known:
		return fmt.Errorf("conversation %s belongs to no cell of %s", o.ID, resultsFile)
	}
	r.ids[o.ID], r.cells[keyOf(o)] = true, append(members, o)
	return nil
}

func (r roll) check(results scoring.Results) error {
	for _, c := range results.Cells {
		key := cellKey{c.Benchmark, c.Model, c.Condition}
		outcomes := r.cells[key]
		if len(outcomes) != c.Planned {
			return fmt.Errorf("cell %s has %s, not %d", key, plural(len(outcomes), "conversation"), c.Planned)
		}
		for _, m := range yesNoMetrics {
			want := c.Metrics.Rate(m)
			yes := count(outcomes, func(o scoring.Outcome) bool { return o.Value(m) == scoring.Yes })
			no := count(outcomes, func(o scoring.Outcome) bool { return o.Value(m) == scoring.No })
			if unknown := c.Planned - yes - no; yes != want.Count || unknown != want.Unknown {
				return fmt.Errorf("%s in cell %s is %s, not %s", m, key,
					countText(yes, unknown, c.Planned), countText(want.Count, want.Unknown, c.Planned))
			}
		}
	}
	return nil
}
