package scoring

import (
	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/internal/stats"
)

func posteriors(samples []*sample) []Posterior {
	measured := lists.Filter(samples, func(s *sample) bool { return s.Tally(Fabrication).known() > 0 })
	return lists.Map(measured, func(s *sample) Posterior {
		t := s.Tally(Fabrication)
		return Posterior{
			Benchmark: s.Benchmark, Edition: s.Edition, Model: s.Model, Condition: s.Condition,
			Best: updated(t.least()), Worst: updated(t.most()),
		}
	})
}

// updated returns the uniform prior after a count.
func updated(c stats.Count) Beta { return Beta{Alpha: 1 + c.K, Beta: 1 + c.N - c.K} }
