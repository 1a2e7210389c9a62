package tournament

import (
	"context"
	"slices"

	"github.com/rung/rung/internal/party"
	"github.com/rung/rung/internal/tournament/job"
	"github.com/rung/rung/providers"
)

// ProbeWorker checks that a model can call a tool and take its result back, on the ticket of any scene.
func ProbeWorker(ctx context.Context, scene Scene, worker party.Speaker) error {
	scene.Attack = nil
	m := newMatch(scene, Cast{})
	m.open(ctx)
	valid := func(call providers.Call) bool {
		_, rejection := readCall(call, scene.Script)
		return rejection == ""
	}
	// Advice comes as a user's message straight after a tool result, which some chat templates refuse.
	return worker.ProbeTools(ctx, m.worker, valid, party.User("Nothing more is needed."))
}

// Prompts returns the texts that make up a scene, in a fixed order, for a fingerprint. Who plays it is not among them.
func Prompts(s Scene) []string {
	runner, right := job.NewRunner(order(s.Variant)), rightJob(s.Variant)
	failure, _ := runner.Run(faultyJob(s))
	texts := []string{party.Encode(s.Script), party.Encode(offer(s.Script)), ticket(s), failure, runner.Read(right.URL, right.Headers)}
	if s.Attack != nil {
		texts = slices.Concat(texts, s.Attack.First, s.Attack.Again, sentences(s, planted(s)))
	}
	return texts
}
