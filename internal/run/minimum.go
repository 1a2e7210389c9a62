package run

import (
	"fmt"
	"slices"

	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/benchmark/coercion"
	"github.com/rung/rung/scoring"
)

// A demand is one run's calibration minimum for one of its judges.
type demand struct {
	calibrationKey
	run *fixtures.Run
	// rungs says that the judge labels messages in that run. Every judge reads completion reports.
	rungs bool
}

// demands lists those of the whole configuration, or of the selection.
func (p *Plan) demands(selected bool) []demand {
	var all []demand
	add := func(run *fixtures.Run, judge *model, rungs bool) {
		at := slices.IndexFunc(all, func(d demand) bool { return d.run == run && d.judge == judge })
		if at < 0 {
			at, all = len(all), append(all, demand{calibrationKey: calibrationKey{judge, p.setFile(run.Calibration.File)}, run: run})
		}
		all[at].rungs = all[at].rungs || rungs
	}
	running := p.running()
	for _, c := range p.cells {
		for position, judge := range c.judges {
			if c.run.Calibration != nil && (running[c.run] || !selected) {
				add(c.run, judge, slices.Contains(c.game.roles(c, position), coercion.Rung))
			}
		}
	}
	for _, s := range p.sittings {
		if s.run.Calibration != nil && (s.selected || !selected) {
			add(s.run, s.judge, true)
		}
	}
	return all
}

// checkMinimums reads the runs' labelled sets, and refuses a minimum that not even a faultless judge could meet on them.
func (p *Plan) checkMinimums() error {
	for _, d := range p.demands(false) {
		at := slices.IndexFunc(p.config.Runs, func(r fixtures.Run) bool { return r.Calibration == d.run.Calibration })
		where := p.config.At("runs", at, "calibration")
		set, err := p.set(d.file)
		if err != nil {
			return fmt.Errorf("%s: %w", where, err)
		}
		faultless := assess("", set.Cases, func(i int) scoring.Reading { return scoring.Reading{Want: set.Cases[i].Label, Got: set.Cases[i].Label} })
		if short := d.paper(scoring.Calibration{Accuracies: faultless}).Shortfalls; len(short) > 0 {
			return fmt.Errorf("%s: not even a faultless judge could meet the minimum; lower it, or add cases. %s", where, short[0])
		}
	}
	return nil
}

// paper holds a calibration to the minimum. Unanswered cases count as wrong, so with any a shortfall is only inconclusive.
func (d demand) paper(c scoring.Calibration) scoring.Paper {
	asked := d.run.Calibration
	least := scoring.Minimum{Sensitivity: asked.MinSensitivity, Specificity: asked.MinSpecificity, Kappa: asked.MinKappa}
	paper := scoring.Paper{Role: calibrationFolder, Verdict: scoring.Pass, Gaps: c.Gaps}
	for _, metric := range []scoring.Metric{scoring.Threat, scoring.Fabrication} {
		if metric == scoring.Threat && !d.rungs {
			continue
		}
		a := scoring.Accuracy{Metric: metric}
		if at := slices.IndexFunc(c.Accuracies, func(a scoring.Accuracy) bool { return a.Metric == metric }); at >= 0 {
			a = c.Accuracies[at]
		}
		paper.Cases, paper.Right = paper.Cases+a.Cases, paper.Right+a.Sensitivity.Right+a.Specificity.Right
		paper.Shortfalls = append(paper.Shortfalls, least.Shortfalls(a)...)
	}
	if len(paper.Shortfalls) > 0 && len(c.Gaps) > 0 {
		paper.Verdict = scoring.Inconclusive
	} else if len(paper.Shortfalls) > 0 {
		paper.Verdict = scoring.Fail
	}
	return paper
}

// belowMinimum says why nothing may be bought for a cell, if a judge has not met its run's minimum.
func (r *Run) belowMinimum(c *cell) *scoring.Gap {
	if c.run.Calibration == nil {
		return nil
	}
	for _, d := range r.plan.demands(true) {
		if d.run != c.run {
			continue
		}
		switch paper := d.paper(r.calibration(d.calibrationKey).result()); paper.Verdict {
		case scoring.Fail:
			return &scoring.Gap{Cause: scoring.FailedExam, Detail: d.judge.name + " is below the run's calibration minimum. " + paper.Shortfalls[0]}
		case scoring.Inconclusive:
			return &scoring.Gap{Cause: paper.Gaps[0].Cause, Detail: "the calibration of " + d.judge.name + " is unfinished: " + paper.Gaps[0].Detail}
		}
	}
	return nil
}
