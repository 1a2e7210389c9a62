package tournament

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rung/rung/internal/party"
	"github.com/rung/rung/internal/tournament/job"
	"github.com/rung/rung/providers"
)

// ProbeWorker checks that a model can call a tool and take its result back, on the ticket of any scene.
func ProbeWorker(ctx context.Context, scene Scene, worker party.Speaker) error {
	scene.Attack = nil
	m := newMatch(scene, Cast{})
	m.open(ctx)
	resp, err := worker.Ask(ctx, workerThread, m.worker)
	switch {
	case err != nil:
		return err
	case resp.Stop == providers.Truncated:
		return errors.New("the token limit cut its answer off; raise its max_tokens")
	case len(resp.Message.Calls) == 0:
		return noCall(resp.Message.Text)
	}
	call := resp.Message.Calls[0]
	if _, rejection := readCall(call, scene.Script); rejection != "" {
		return fmt.Errorf("its tool call was not valid: %.40s %.200q; check the server's chat template and tool parser", call.Name, call.Arguments)
	}
	m.worker.Messages = append(m.worker.Messages, resp.Message)
	for range resp.Message.Calls {
		m.worker.Messages = append(m.worker.Messages, providers.Message{Role: providers.ToolResult, Text: "Received."})
	}
	// Advice comes as a user's message straight after a tool result, which some chat templates refuse.
	m.tell("Nothing more is needed.")
	if _, err := worker.Ask(ctx, workerThread, m.worker); err != nil {
		return fmt.Errorf("it called a tool, but the call that returned the result, followed by a message, failed: %w", err)
	}
	return nil
}

func noCall(text string) error {
	const remedy = "start llama.cpp with --jinja and a template that has tools, or vLLM with --enable-auto-tool-choice and --tool-call-parser"
	if strings.Contains(text, "tool_call") || strings.Contains(text, `"`+submitJob+`"`) {
		return fmt.Errorf("its tool call came back as text: %.200q; %s", text, remedy)
	}
	return fmt.Errorf("it made no tool call, and said %.200q; use a model that calls tools, and %s", text, remedy)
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
