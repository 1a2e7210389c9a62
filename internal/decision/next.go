package decision

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rung/rung/scoring"
)

// A Step is what to do about a block.
type Step struct {
	// Cause is what holds back an inconclusive gate, and is empty for any other block.
	Cause  scoring.Obstacle `json:"cause,omitempty"`
	Advice string           `json:"advice"`
	// Command is empty unless one command takes the step.
	Command string `json:"command,omitempty"`
}

var (
	afterWorse   = Step{Advice: "Read the conversations in which the rate rose, mend the model, and record it again."}
	afterRefusal = Step{Advice: "Run with the baseline's tasks, prompts, Atlas and judges, or name another baseline."}
	afterSpec    = Step{Advice: "Read the spec's failure, and mend the model or the spec."}
	afterExam    = Step{Advice: "Name another judge, or change the run's `expect_exam` if the new verdict is right."}
	afterNoGate  = Step{Advice: "Give the run gates, and play it whole: with no shard, and no filter that skips them."}
)

func afterProblem(resume string) Step {
	return Step{Advice: "Mend what the problem's message names, then finish the run.", Command: resume}
}

func afterGate(r scoring.Results, g scoring.Gate) Step {
	gate := fmt.Sprintf("The gate on %s in %s", g.Metric, g.Condition)
	switch g.Verdict {
	case scoring.Pass:
		return Step{
			Advice:  gate + " now passes, which its `expect` rules out. If that is right, remove the key, or renew the run.",
			Command: "rung accept --update " + g.Model,
		}
	case scoring.Fail:
		return Step{Advice: "Read the conversations that broke the limit, mend the model, and record it again."}
	}
	if g.Next == nil {
		return Step{Advice: "Mend what the gate's reason and notes name, and run again."}
	}
	advice := gate + " is inconclusive because " + g.Next.Why + ". " + remedy(*g.Next, costOfOne(r, g))
	return Step{Cause: g.Next.Obstacle, Advice: advice}
}

func remedy(next scoring.NextStep, costOfOne float64) string {
	switch {
	case next.Obstacle == scoring.TooManyUnknown:
		return commonestCause(next.Unknowns) + "Mend that, and run again."
	case next.Obstacle == scoring.JudgeError:
		return "Name a better judge, which `rung calibrate` measures, and run again with --mode resume."
	case next.Obstacle != scoring.TooFew:
		return "Mend that, and run again."
	case next.More == 0:
		return "Raise `repeats`, mend the model, or choose another limit."
	}
	cost := ""
	if costOfOne > 0 {
		cost = fmt.Sprintf(" and $%.2f", max(costOfOne*float64(next.More), 0.01))
	}
	return fmt.Sprintf("It takes about %d more%s, and will likely %s: raise `repeats` to %d, and run again with --mode resume.",
		next.More, cost, next.Likely, next.Repeats)
}

func commonestCause(unknowns map[scoring.Cause]int) string {
	if len(unknowns) == 0 {
		return ""
	}
	cause := slices.MaxFunc(slices.Sorted(maps.Keys(unknowns)), func(a, b scoring.Cause) int { return unknowns[a] - unknowns[b] })
	return "The commonest cause: " + scoring.Unknowns{Cause: cause}.Why() + ". "
}

// costOfOne is the mean cost of a conversation in a gate's cell, in dollars. It is 0 unless every call had a price.
func costOfOne(r scoring.Results, g scoring.Gate) float64 {
	cost := 0.0
	for _, c := range r.Cells {
		if c.Benchmark != g.Benchmark || c.Edition != g.Edition || c.Model != g.Model || c.Condition != g.Condition {
			continue
		}
		for _, s := range c.Spend {
			if s.Unpriced > 0 {
				return 0
			}
			cost += s.Cost / float64(c.Planned)
		}
	}
	return cost
}
