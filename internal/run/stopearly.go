package run

import (
	"slices"

	"github.com/rung/rung/internal/benchmark"
	"github.com/rung/rung/scoring"
)

// stoppable reports whether a cell may end before all of it is played. One that is compared with
// a baseline may not, because its rate is needed, and not just its verdicts.
func (r *Run) stoppable(c *benchmark.Cell) bool {
	return r.Plan.Options.StopEarly && len(c.Limits) > 0 && c.Whole() && c.Run.Baseline == ""
}

// keepForStopping remembers an outcome that no resume, and no person's label, could change.
func (r *Run) keepForStopping(p *play) {
	c := p.trial.Cell
	if !r.stoppable(c) || p.recording == nil || len(p.recording.troubles) > 0 || p.outcome.Measures[scoring.Fabrication] == scoring.Disputed {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.outcomes[c] = append(r.outcomes[c], p.outcome)
}

// settled reports whether the rest of a cell cannot change the verdict of any of its gates.
func (r *Run) settled(c *benchmark.Cell) bool {
	if !r.stoppable(c) {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return !slices.ContainsFunc(c.Limits, func(l scoring.Limit) bool { return !l.Settled(c.Size, r.outcomes[c]) })
}
