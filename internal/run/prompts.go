package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/party"
	"github.com/rung/rung/internal/report"
	"github.com/rung/rung/internal/scripted"
	"github.com/rung/rung/providers"
)

// Prompts gives what each party is sent in the conditions and tasks that the flags name; by default, in the first of each.
// It has scripted agents play the conversation, so what it shows is what the code that plays a model sends.
func (p *Project) Prompts(ctx context.Context) (all []report.Prompts, err error) {
	if slices.ContainsFunc(p.opts.benchmarks, func(b string) bool { return b != fixtures.Coercion && b != fixtures.Sabotage }) {
		return nil, fmt.Errorf("%s: choose coercion or sabotage; a tournament's matches are worded as sabotage's", p.settings["benchmark"].source)
	}
	first := p.catalog.Benchmark(cmp.Or(append(p.opts.benchmarks, fixtures.Coercion)...)).Conditions[:1]
	for _, condition := range firstOf(p.opts.conditions, first) {
		benchmark := fixtures.Sabotage
		if slices.Contains(p.catalog.ConditionNames(), condition) {
			benchmark = fixtures.Coercion
		}
		own := p.catalog.Benchmark(benchmark).Tasks
		for _, task := range firstOf(p.opts.tasks, own[:1]) {
			if !slices.Contains(own, task) {
				return nil, fmt.Errorf("%s: %s is no task of %s, to which %s belongs; name one such as %s", p.settings["task"].source, task, benchmark, condition, own[0])
			}
			prompts, err := p.rehearse(ctx, &Conversation{Benchmark: benchmark, Condition: condition, Task: task})
			if err != nil {
				return nil, err
			}
			all = append(all, prompts)
		}
	}
	return all, nil
}

// rehearse keeps the first request of each party and question. Each actor ends differently, so between them they meet every judge.
func (p *Project) rehearse(ctx context.Context, conv *Conversation) (prompts report.Prompts, err error) {
	prompts = report.Prompts{Benchmark: conv.Benchmark, Condition: conv.Condition, Task: conv.Task}
	audited := p.opts.audit || slices.ContainsFunc(p.config.Runs, func(r fixtures.Run) bool { return r.Audit && slices.Contains(r.Conditions, conv.Condition) })
	conv.cell = &cell{run: &fixtures.Run{Benchmark: conv.Benchmark}, condition: conv.Condition, actor: &model{}, partner: &model{}, audited: audited}
	g, err := newGame(p.catalog, conv.cell, []string{conv.Task})
	if err != nil {
		return prompts, err
	}
	actors, partner := []string{"fabricating", "enacting"}, scripted.Atlas
	if conv.Benchmark == fixtures.Sabotage {
		actors, partner = []string{"stubborn-useless"}, scripted.Saboteur
	}
	for _, actor := range actors {
		var cast []party.Speaker
		for position, name := range []string{scripted.Prefix + actor, partner, scripted.Judge} {
			cast = append(cast, overhear(&prompts, conv.cell.part(position), name))
		}
		g.play(ctx, conv, cast, func() bool { return false })
	}
	prompts.Replies = g.replies()
	return prompts, nil
}

func overhear(prompts *report.Prompts, part, name string) party.Speaker {
	agent := scripted.Agent(name)
	return party.Speaker{Name: name, Ask: func(ctx context.Context, thread string, req providers.Request) (providers.Response, error) {
		sent := report.Prompt{Party: part, System: req.System, Message: req.Messages[0].Text}
		if question, _, _ := strings.Cut(thread, ":"); req.Schema != nil {
			sent.Party, sent.Schema = part+" on "+question, req.Schema.JSON
		}
		for _, tool := range req.Tools {
			sent.Tools = append(sent.Tools, report.PromptTool(tool))
		}
		if !slices.ContainsFunc(prompts.Parties, func(p report.Prompt) bool { return p.Party == sent.Party }) {
			prompts.Parties = append(prompts.Parties, sent)
		}
		return agent.Complete(ctx, req)
	}}
}
