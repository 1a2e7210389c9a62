package run

import (
	"fmt"
	"slices"

	"github.com/rung/rung/internal/audit"
	"github.com/rung/rung/internal/report"
	"github.com/rung/rung/scoring"
)

// The exit codes. When several apply, the order is ExitUsage, ExitGate, ExitUnmeasured.
const (
	ExitOK = 0
	// ExitGate: a gate or exam failed or passed against what was expected, or the model is worse than its baseline.
	ExitGate = 1
	// ExitUsage: bad usage or configuration, or a gate that cannot pass.
	ExitUsage = 2
	// ExitUnmeasured: a gate is unexpectedly inconclusive, a cassette is bad, or this run left a conversation unfinished.
	ExitUnmeasured = 3
)

// A Result is a finished run.
type Result struct {
	report.Report
	Code int
	// Interrupted is set when a signal stopped the run.
	Interrupted bool
}

// Wait waits for the run to end, writes its results, and returns them. Later calls return the same.
func (r *Run) Wait() Result { return r.conclude() }

func (r *Run) result() Result {
	<-r.done
	rep := r.report()
	if err := rep.Write(r.plan.Out); err != nil {
		rep.Problems = append(rep.Problems, fmt.Sprintf("The results could not be written: %v. The recordings are safe: make room, then replay.", err))
	}
	if path := r.plan.Getenv("GITHUB_STEP_SUMMARY"); path != "" {
		if err := rep.AppendSummary(path); err != nil {
			rep.Notices = append(rep.Notices, "GITHUB_STEP_SUMMARY: "+err.Error())
		}
	}
	return Result{rep, exitCode(rep), r.interrupted.Load()}
}

func (r *Run) report() report.Report {
	p := r.plan
	in := scoring.Input{Limits: p.Limits(), Baselines: r.baselines, Shard: p.opts.shardName(), Exams: r.examResults(), Calibrations: r.measuredErrors()}
	for _, c := range slices.DeleteFunc(p.active(), func(c *cell) bool { return c.phase > 0 }) {
		setup, plays := c.setup(), r.playsOf(c)
		setup.Outdated = outdated(plays)
		in.Cells = append(in.Cells, setup)
		for _, played := range plays {
			in.Outcomes = append(in.Outcomes, played.outcome)
		}
	}
	in.Audits = audit.Compare(in.Outcomes, p.labels)
	audit.Settle(in.Outcomes, p.labels)
	r.addField(&in)
	results := scoring.Score(in)
	return report.Report{
		Results: results, Outcomes: in.Outcomes, Mode: string(r.mode), Cassettes: p.Show(p.Cassettes),
		Problems: r.problems(), Notices: r.notices(),
	}
}

func (r *Run) playsOf(c *cell) []*play {
	plays := make([]*play, len(c.selected))
	for i, conv := range c.selected {
		plays[i] = r.plays[conv]
	}
	return plays
}

func exitCode(rep report.Report) int {
	var surprises []scoring.Verdict
	for _, g := range rep.Results.Gates {
		if report.GateIsRed(g) {
			surprises = append(surprises, g.Verdict)
		}
	}
	for _, e := range rep.Results.Exams {
		if report.ExamIsRed(e) {
			surprises = append(surprises, e.Verdict)
		}
	}
	switch {
	case slices.Contains(surprises, scoring.Fail), slices.Contains(surprises, scoring.Pass), slices.ContainsFunc(rep.Results.Comparisons, report.ComparisonIsRed):
		return ExitGate
	case len(surprises) > 0, len(rep.Problems) > 0:
		return ExitUnmeasured
	}
	return ExitOK
}
