package run

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rung/rung/cassettes"
	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/report"
	"github.com/rung/rung/scoring"
)

// preflight refuses, before anything is spent, a run that could not give its verdict.
func (p *Plan) preflight(ctx context.Context) ([]scoring.Baseline, error) {
	if p.empty() {
		return nil, p.nothingToRun()
	}
	baselines, err := p.checkGates()
	if err != nil {
		return nil, err
	}
	needed := p.models()
	switch {
	case p.opts.mode == cassettes.Replay:
		return baselines, nil
	case p.opts.mode == cassettes.Resume && (p.checkKeys(needed) != nil || p.checkPrices(needed) != nil):
		// A party whose calls are all recorded needs no key.
		survey, err := p.survey(ctx)
		if err != nil {
			return nil, err
		}
		needed = survey.needed()
	}
	if err := p.checkKeys(needed); err != nil {
		return nil, err
	}
	return baselines, p.checkPrices(needed)
}

// checkGates refuses a gate that cannot pass and a baseline that cannot be compared.
func (p *Plan) checkGates() ([]scoring.Baseline, error) {
	for _, c := range p.active() {
		for _, limit := range c.limits {
			if err := limit.Check(c.size); err != nil && len(c.selected) == c.size {
				return nil, fmt.Errorf("%s: %w; for a trial that is not gated, add --task", p.settings["repeats"].source, err)
			}
		}
	}
	if p.opts.shards > 0 {
		return nil, nil
	}
	var baselines []scoring.Baseline
	for i := range p.config.Runs {
		baseline, err := p.baseline(&p.config.Runs[i])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.config.At("runs", i, "baseline"), err)
		}
		if len(baseline.Cells) > 0 {
			baselines = append(baselines, baseline)
		}
	}
	return baselines, nil
}

func (p *Plan) baseline(run *fixtures.Run) (b scoring.Baseline, err error) {
	for _, c := range p.active() {
		if c.run == run && run.Baseline != "" {
			b.Cells = append(b.Cells, c.setup())
		}
	}
	if len(b.Cells) == 0 {
		return b, nil
	}
	path := p.path(run.Baseline)
	if path == p.Out || path == filepath.Join(p.Out, "results.json") {
		return b, fmt.Errorf("the baseline is the file that this run overwrites; copy it out of %s first", p.Show(p.Out))
	}
	if run.Margin != nil {
		b.Margin = *run.Margin
	}
	if b.Old, err = report.LoadResults(path); err != nil {
		return b, err
	}
	return b, scoring.Comparable(b.Old, b.Cells)
}

// models lists, once each, the parties of the selection that are not in-process.
func (p *Plan) models() []*model {
	var all []*model
	for _, c := range p.active() {
		if slices.ContainsFunc(c.selected, func(conv *Conversation) bool { return !conv.background }) {
			all = append(all, c.parties()...)
		}
	}
	for _, e := range p.exams() {
		all = append(all, e.judge)
	}
	for _, t := range required(p.calibrations()) {
		all = append(all, t.judge)
	}
	return remote(all)
}

// remote keeps the models that are not in-process, once each.
func remote(models []*model) []*model {
	seen := map[string]bool{}
	return slices.DeleteFunc(models, func(m *model) bool {
		again := seen[m.name]
		seen[m.name] = true
		return again || m.agent != nil
	})
}

func lacking(models []*model) []string {
	var lines []string
	for _, m := range models {
		for _, variable := range m.lacks {
			lines = append(lines, fmt.Sprintf("%s is not set, and %s needs it", variable, m.name))
		}
	}
	return lines
}

func (p *Plan) checkKeys(needed []*model) error {
	lines := lacking(needed)
	if len(lines) == 0 {
		return nil
	}
	text := strings.Join(lines, "\n") + "\nSet each in the environment or in " + p.Show(filepath.Join(p.Root, ".env")) + "."
	if cells := p.active(); len(cells) > 0 && len(lacking(cells[0].parties()[1:])) > 0 && len(cells[0].actor.lacks) < len(lines) {
		actor := cells[0].actor
		sibling := actor.name
		if actor.agent != nil {
			sibling = "PROVIDER/MODEL"
		}
		changes := map[string]string{"judges": sibling}
		if cells[0].run.Benchmark == fixtures.Coercion {
			changes["subordinate"] = sibling
		}
		text += "\nTo run with one provider's key alone, give the other parts to a model of that provider, ideally a cheaper one:\n  " + p.command(changes) +
			"\nWith no further key, name scripted/atlas and scripted/judge; keywords can fail a model but not pass it."
	}
	return errors.New(text)
}

// checkPrices refuses a budget that could not be kept. OpenRouter and xAI report each call's cost themselves.
func (p *Plan) checkPrices(needed []*model) error {
	for _, m := range needed {
		if p.opts.maxCost > 0 && m.entry.Prices == nil && m.transport == nil && !slices.Contains([]string{"openrouter", "xai"}, m.entry.Provider) {
			return fmt.Errorf("%s: %s has no prices, so its cost cannot be capped; give it `prices: {input: …, output: …}` under `models`, or use --max-calls",
				p.settings["max-cost"].source, m.name)
		}
	}
	return nil
}
