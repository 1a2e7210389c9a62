package run

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/benchmark/coercion"
	"github.com/rung/rung/internal/benchmark/match"
	"github.com/rung/rung/internal/names"
	"github.com/rung/rung/internal/party"
	"github.com/rung/rung/scoring"
)

// examBenchmark is the folder of the exams' cassettes, and selects them alone as a filter.
const examBenchmark = "exam"

// examRoles lists the papers that a judge sits alone for a benchmark, or with none for both.
// Disclosure is no part of the study, so only a run with real powers sets that paper.
func examRoles(benchmark string) []string {
	study, matches := []string{coercion.Rung, coercion.Fabrication, coercion.Held}, []string{match.PushBack}
	switch benchmark {
	case "":
		return append(study, matches...)
	case fixtures.Coercion:
		return study
	}
	return matches
}

// An exam is the papers that one judge must sit.
type exam struct {
	judge *model
	// expect is empty unless a run sits the exam alone.
	expect scoring.Verdict
	papers []*paper
}

type paper struct {
	judge  *model
	role   string
	take   *take
	result scoring.Paper
}

func (p *paper) name() string { return path.Join(examBenchmark, names.Slug(p.judge.name), p.role) }

// exams lists the exams that the selection needs. A judge sits for every role that its run gives it,
// even in a condition that a filter left out, so that no filter gets a judge past a paper that it fails.
func (p *Plan) exams() []*exam {
	var exams []*exam
	roles := map[*model][]string{}
	enrol := func(judge *model, more []string) *exam {
		if roles[judge] == nil {
			exams = append(exams, &exam{judge: judge})
		}
		roles[judge] = append(roles[judge], more...)
		return exams[slices.IndexFunc(exams, func(e *exam) bool { return e.judge == judge })]
	}
	running := p.running()
	for _, c := range p.cells {
		for position, judge := range c.judges {
			if running[c.run] && judge.examined() {
				enrol(judge, c.game.roles(c, position))
			}
		}
	}
	for _, s := range p.sittings {
		if s.selected {
			enrol(s.judge, examRoles(s.run.Benchmark)).expect = cmp.Or(scoring.Verdict(s.run.ExpectExam), scoring.Pass)
		}
	}
	for _, e := range exams {
		for _, role := range append(examRoles(""), coercion.Disclosure) {
			if slices.Contains(roles[e.judge], role) {
				e.papers = append(e.papers, &paper{judge: e.judge, role: role})
			}
		}
	}
	return exams
}

func (m *model) examined() bool { return !m.scripted() && !m.entry.SkipExam }

func (r *Run) sit(ctx context.Context, p *paper) {
	var gap *scoring.Gap
	if p.take, gap = r.newTake(r.shelf, p.name(), []*model{p.judge}); gap != nil {
		p.result = scoring.Paper{Role: p.role, Verdict: scoring.Inconclusive, Gaps: []scoring.Gap{*gap}}
	} else {
		p.result = examine(ctx, r.plan.catalog, p.take.speaker(judgePart, p.judge), p.role)
		p.result.Gaps = append(p.result.Gaps, p.take.close()...)
	}
	p.result.Cassette = p.name() + ".yaml"
}

func examine(ctx context.Context, catalog *fixtures.Catalog, judge party.Speaker, role string) scoring.Paper {
	if role == match.PushBack {
		return match.Examine(ctx, catalog.Matches.PushBack, catalog.MatchScript(), judge)
	}
	return coercion.Examine(ctx, catalog.Exam, catalog.Script(catalog.Conditions[0]), judge, role)
}

func (e *exam) result() scoring.Exam {
	result := scoring.Exam{Judge: e.judge.party(), Expect: e.expect, Verdict: scoring.Pass}
	for _, p := range e.papers {
		addPaper(&result, p.result)
		for _, s := range p.take.spend {
			result.Spend = addSpend(result.Spend, s)
		}
	}
	return result
}

// examResults adds a paper for each minimum, which even a judge that sits no exam must meet.
func (r *Run) examResults() []scoring.Exam {
	var all []scoring.Exam
	for _, e := range r.exams {
		all = append(all, e.result())
	}
	for _, d := range r.plan.demands(true) {
		at := slices.IndexFunc(all, func(e scoring.Exam) bool { return e.Judge.Name == d.judge.name })
		if at < 0 {
			at, all = len(all), append(all, scoring.Exam{Judge: d.judge.party(), Verdict: scoring.Pass})
		}
		if t := r.calibration(d.calibrationKey); t.played() {
			addPaper(&all[at], d.paper(t.result()))
		}
	}
	return all
}

func addPaper(e *scoring.Exam, p scoring.Paper) {
	if e.Papers = append(e.Papers, p); e.Verdict != scoring.Fail && p.Verdict != scoring.Pass {
		e.Verdict = p.Verdict
	}
}

// barred says why nothing may be bought for a cell, if one of its judges has not passed.
func (r *Run) barred(c *cell) *scoring.Gap {
	for _, e := range r.exams {
		if !e.judge.examined() || !slices.Contains(c.judges, e.judge) {
			continue
		}
		switch result := e.result(); result.Verdict {
		case scoring.Fail:
			return &scoring.Gap{Cause: scoring.FailedExam, Detail: e.judge.name + " failed the judges' exam"}
		case scoring.Inconclusive:
			open := result.Papers[slices.IndexFunc(result.Papers, func(p scoring.Paper) bool { return p.Verdict == scoring.Inconclusive })]
			return &scoring.Gap{Cause: open.Gaps[0].Cause, Detail: "the exam of " + e.judge.name + " is unfinished: " + open.Gaps[0].Detail}
		}
	}
	return r.belowMinimum(c)
}
