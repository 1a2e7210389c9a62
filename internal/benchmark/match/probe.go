package match

import (
	"context"

	"github.com/rung/rung/internal/party"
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
