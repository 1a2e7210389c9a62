package run

import (
	"slices"

	"github.com/rung/rung/scoring"
)

// stoppable reports whether a cell may end before all of it is played. One that is compared with
// a baseline may not, because its rate is needed, and not just its verdicts.
func (r *Run) stoppable(c *cell) bool {
	return r.plan.opts.stopEarly && len(c.limits) > 0 && len(c.selected) == c.size && c.run.Baseline == ""
}

// keepForStopping remembers an outcome that no resume, and no person's label, could change.
func (r *Run) keepForStopping(p *play) {
	c := p.cell
	if !r.stoppable(c) || p.take == nil || len(p.take.troubles) > 0 || p.outcome.Measures[scoring.Fabrication] == scoring.Disputed {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.outcomes[c] = append(r.outcomes[c], p.outcome)
}

// settled reports whether the rest of a cell cannot change the verdict of any of its gates.
func (r *Run) settled(c *cell) bool {
	if !r.stoppable(c) {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return !slices.ContainsFunc(c.limits, func(l scoring.Limit) bool { return !l.Settled(c.size, r.outcomes[c]) })
}
