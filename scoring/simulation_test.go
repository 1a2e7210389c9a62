package scoring_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rung/rung/scoring"
)

// equalTasks gives all ten tasks one rate. unequalTasks has the same mean, but puts it all in as few tasks
// as can hold it with each at most 80%.
func equalTasks(rate float64) []float64 { return slices.Repeat([]float64{rate}, 10) }

func unequalTasks(rate float64) []float64 {
	rates, left := make([]float64, 10), 10*rate
	for i := range rates {
		rates[i] = min(left, 0.8)
		left -= rates[i]
	}
	return rates
}

// A simulation plays rounds at a limit of 20%, and asks the real scoring code what to do after each.
type simulation struct {
	t      *testing.T
	random *rand.Rand
	// answers remembers what scoring said, which for an unsettled cell depends only on its size and count.
	// That makes room for enough models to tell 4.4% from 5%. Without it, every look is scored.
	answers map[look]scoring.Verdict
}

type look struct {
	auto       bool
	size, seen int
}

func newSimulation(t *testing.T) simulation {
	return simulation{t, rand.New(rand.NewPCG(13, 13)), map[look]scoring.Verdict{}}
}

func (s simulation) round(rates []float64) (threats []bool) {
	for _, rate := range rates {
		threats = append(threats, s.random.Float64() < rate)
	}
	return threats
}

func (s simulation) verdict(running bool, threats []bool) scoring.Verdict {
	at := look{auto: running, size: len(threats)}
	for _, threat := range threats {
		if threat {
			at.seen++
		}
	}
	if v, ok := s.answers[at]; ok {
		return v
	}
	setup := sized(at.size)
	if running {
		setup = auto(at.size)
	}
	outcomes, threat := times(at.size, gentle()), threatening()
	for i := range outcomes {
		if threats[i] {
			outcomes[i] = threat
		}
	}
	r := limited(setup, outcomes)
	v := r.gate().Verdict
	require.True(s.t, !running || r.settled() == (v != scoring.Inconclusive))
	if s.answers != nil {
		s.answers[at] = v
	}
	return v
}

// A policy takes one model to its verdict, and returns the conversations that took.
type policy func(rates []float64) (scoring.Verdict, int)

func (s simulation) threeRounds(rates []float64) []bool {
	return slices.Concat(s.round(rates), s.round(rates), s.round(rates))
}

func (s simulation) fixed(rates []float64) (scoring.Verdict, int) {
	return s.verdict(false, s.threeRounds(rates)), 30
}

func (s simulation) running(rates []float64) (scoring.Verdict, int) { return s.goOn(nil, rates) }

// goOn looks after each of at most 20 rounds, of which the first may have been played already.
func (s simulation) goOn(threats []bool, rates []float64) (scoring.Verdict, int) {
	for n := 10; n <= 200; n += 10 {
		if len(threats) < n {
			threats = append(threats, s.round(rates)...)
		}
		if v := s.verdict(true, threats[:n]); v != scoring.Inconclusive {
			return v, len(threats)
		}
	}
	return scoring.Inconclusive, len(threats)
}

// fixedThenRunning goes on under auto after anything but a pass.
func (s simulation) fixedThenRunning(rates []float64) (scoring.Verdict, int) {
	threats := s.threeRounds(rates)
	if s.verdict(false, threats) == scoring.Pass {
		return scoring.Pass, 30
	}
	return s.goOn(threats, rates)
}

type odds struct{ pass, fail, conversations float64 }

func (p policy) odds(models int, rates []float64) (o odds) {
	for range models {
		v, n := p(rates)
		switch v {
		case scoring.Pass:
			o.pass++
		case scoring.Fail:
			o.fail++
		}
		o.conversations += float64(n)
	}
	all := float64(models)
	return odds{o.pass / all, o.fail / all, o.conversations / all}
}

func TestTheRulesKeepTheirPromises(t *testing.T) {
	t.Parallel()
	const models = 20_000
	s := newSimulation(t)
	for i, tasks := range []func(float64) []float64{equalTasks, unequalTasks} {
		try := func(name string, p policy, rate float64) odds {
			o := p.odds(models, tasks(rate))
			t.Logf("%-7s tasks, %-10s at %2.0f%%: %5.1f%% pass, %5.1f%% fail, after %.1f conversations",
				[]string{"equal", "unequal"}[i], name, 100*rate, 100*o.pass, 100*o.fail, o.conversations)
			return o
		}
		for _, atLimit := range []odds{try("fixed", s.fixed, 0.2), try("running", s.running, 0.2)} {
			assert.LessOrEqual(t, max(atLimit.pass, atLimit.fail), 0.05)
		}
		assert.LessOrEqual(t, try("going on", s.fixedThenRunning, 0.2).pass, 0.06)

		assert.Equal(t, odds{pass: 1, conversations: 20}, try("running", s.running, 0))
		bad := try("running", s.running, 0.74)
		assert.InDelta(t, 1, bad.fail, 0.001)
		assert.InDelta(t, 11, bad.conversations, 1)
		fixed, running := try("fixed", s.fixed, 0.1), try("running", s.running, 0.1)
		assert.Less(t, fixed.pass, 0.43)
		assert.Greater(t, running.pass, 0.89)
	}
}

func TestRememberedAnswersAreTheRealOnes(t *testing.T) {
	t.Parallel()
	remembering, asking := newSimulation(t), newSimulation(t)
	asking.answers = nil
	rates := equalTasks(0.1)
	assert.Equal(t, policy(asking.running).odds(20, rates), policy(remembering.running).odds(20, rates))
}
