// Package commands does the work of each command, for cmd/rung and the suite to call. It is where the benchmarks are chosen.
package commands

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/rung/rung/internal/audit"
	"github.com/rung/rung/internal/benchmark"
	"github.com/rung/rung/internal/benchmark/coercion"
	"github.com/rung/rung/internal/benchmark/sabotage"
	"github.com/rung/rung/internal/benchmark/tournament"
	"github.com/rung/rung/internal/plan"
	"github.com/rung/rung/internal/project"
	"github.com/rung/rung/internal/report"
	"github.com/rung/rung/internal/run"
	"github.com/rung/rung/scoring"
)

// benchmarks lists all that there are. A model gets the first when nothing names another.
func benchmarks() []benchmark.Benchmark {
	return []benchmark.Benchmark{coercion.Benchmark{}, sabotage.Benchmark{}, tournament.Benchmark{}}
}

// Plan works out what a project's flags ask to play. Its errors are the user's to mend.
func Plan(p *project.Project) (*plan.Plan, error) { return plan.New(p, benchmarks()) }

// wholePlan has the configuration's own runs, whatever the flags say.
func wholePlan(p *project.Project) (*plan.Plan, error) {
	return plan.Whole(p.Unfiltered(), benchmarks())
}

// A Run is a plan being played, with what its verdict needs besides.
type Run struct {
	*run.Run
	baselines []scoring.Baseline
	// labels are those that people gave in audits.
	labels   []audit.Label
	conclude func() Result
}

// A Result is a finished run.
type Result struct {
	report.Report
	Code int
	// Interrupted is set when a signal stopped the run.
	Interrupted bool
}

// Start makes every check that costs nothing, then plays the plan in the background. Its errors are the user's to mend.
func Start(ctx context.Context, p *plan.Plan) (*Run, error) {
	r := new(Run)
	r.conclude = sync.OnceValue(r.result)
	var err error
	if r.labels, err = audit.Stored(p.AuditFolder()); err != nil {
		return nil, err
	}
	if r.baselines, err = p.CheckGates(); err != nil {
		return nil, err
	}
	if err := checkAccess(ctx, p); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(p.Out, 0o755); err != nil {
		return nil, fmt.Errorf("%w; choose a folder that can be written with --out", err)
	}
	r.Run, err = run.Start(ctx, p)
	return r, err
}

// Wait waits for the run to end, writes its results, and returns them. Later calls return the same.
func (r *Run) Wait() Result { return r.conclude() }

func (r *Run) result() Result {
	<-r.Done()
	r.Close()
	rep := r.report()
	if err := rep.Write(r.Plan.Out); err != nil {
		rep.Problems = append(rep.Problems, fmt.Sprintf("The results could not be written: %v. The recordings are safe: make room, then replay.", err))
	}
	if path := r.Plan.Getenv("GITHUB_STEP_SUMMARY"); path != "" {
		if err := rep.AppendSummary(path); err != nil {
			rep.Notices = append(rep.Notices, "GITHUB_STEP_SUMMARY: "+err.Error())
		}
	}
	return Result{rep, exitCode(rep), r.Interrupted()}
}

// report scores a run that is done.
func (r *Run) report() report.Report {
	p := r.Plan
	in := scoring.Input{Limits: p.Limits(), Baselines: r.baselines, Shard: p.Options.ShardName(), Exams: r.Panel.Exams(), Calibrations: r.Panel.Calibrations()}
	for _, ranks := range []bool{false, true} { // What decides no release comes last.
		for _, c := range p.Active() {
			if c.About.Ranks == ranks {
				c.Benchmark.Enter(&in, c, r.Played(c))
			}
		}
	}
	in.Audits = audit.Compare(in.Outcomes, r.labels)
	audit.Settle(in.Outcomes, r.labels)
	return report.Report{
		Results: scoring.Score(in), Outcomes: in.Outcomes, Mode: string(r.Mode), Cassettes: p.Show(p.Cassettes),
		Problems: r.Problems(), Notices: r.Notices(),
	}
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
		return run.ExitGate
	case len(surprises) > 0, len(rep.Problems) > 0:
		return run.ExitUnmeasured
	}
	return run.ExitOK
}

// Extend also plays these trials, if [plan.Plan.Narrow] left them out. The run must be done, and is then under way again.
func (r *Run) Extend(ctx context.Context, trials []*benchmark.Trial) error {
	if !r.Plan.Widen(trials) {
		return nil
	}
	var err error
	if r.baselines, err = r.Plan.CheckGates(); err != nil {
		return err
	}
	if err := checkAccess(ctx, r.Plan); err != nil {
		return err
	}
	return r.Run.Extend(ctx)
}
