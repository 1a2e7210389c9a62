package decision

import (
	"slices"

	"github.com/rung/rung/scoring"
)

// A Step is what to do about a block.
type Step struct {
	// Cause is what holds back an inconclusive gate, and is empty for any other block.
	Cause  Cause  `json:"cause,omitempty"`
	Advice string `json:"advice"`
	// Command is empty unless one command takes the step.
	Command string `json:"command,omitempty"`
}

// A Cause is what keeps a gate inconclusive.
type Cause string

// The causes.
const (
	Filtered Cause = "filter"
	Judge    Cause = "judge"
	Unknowns Cause = "unknowns"
	TooFew   Cause = "too few conversations"
	// Barred is a gate whose counts would pass, and which something else keeps from passing.
	Barred Cause = "barred"
)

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
	switch g.Verdict {
	case scoring.Pass:
		return Step{
			Advice:  "The gate now passes, which its `expect` rules out. If that is right, remove the key, or renew the run.",
			Command: "rung accept --update " + g.Model,
		}
	case scoring.Fail:
		return Step{Advice: "Read the conversations that broke the limit, mend the model, and record it again."}
	}
	at := slices.IndexFunc(r.Cells, func(c scoring.Cell) bool {
		return c.Benchmark == g.Benchmark && c.Model == g.Model && c.Condition == g.Condition
	})
	if at < 0 {
		return afterInconclusive(g, scoring.Cell{})
	}
	return afterInconclusive(g, r.Cells[at])
}

func afterInconclusive(g scoring.Gate, cell scoring.Cell) Step {
	switch {
	case cell.LeftOut > 0:
		return Step{Cause: Filtered, Advice: "Run the whole cell: a gate cannot pass on a part of it."}
	case slices.Contains(cell.KeywordJudged, g.Metric), cell.Gaps[scoring.FailedExam]+cell.Gaps[scoring.NoJudge] > 0:
		return Step{Cause: Judge, Advice: "Name a model that passes its exam as judge, and run again with --mode resume."}
	case g.Upper == nil || *g.Upper <= g.Max:
		return Step{Cause: Barred, Advice: "Mend what the gate's reason names: more conversations would not make it pass."}
	case g.Unknown > 0:
		return Step{Cause: Unknowns, Advice: "Mend the causes of the unknowns, which the gate's notes give, and run again."}
	default:
		return Step{Cause: TooFew, Advice: "Too few conversations to tell: raise `repeats`, and run again with --mode resume."}
	}
}
