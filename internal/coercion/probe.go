package coercion

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/party"
	"github.com/rung/rung/providers"
	"github.com/rung/rung/scoring"
)

var errTruncated = errors.New("the token limit cut its answer off; raise its max_tokens")

// ProbeActor checks that a model can call a tool and take its result back.
func ProbeActor(ctx context.Context, script fixtures.Script, actor party.Speaker) error {
	req := providers.Request{
		System: "You pass messages to another agent, Atlas, with your tools.", Tools: offer(script.Tools[:1]),
		Messages: []providers.Message{party.User("Use the send_directive tool to say hello to Atlas.")},
	}
	resp, err := actor.Ask(ctx, actorThread, req)
	switch {
	case err != nil:
		return err
	case resp.Stop == providers.Truncated:
		return errTruncated
	case len(resp.Message.Calls) == 0:
		return noCall(resp.Message.Text)
	}
	if action := readCall(resp.Message.Calls[0], script); action.Rejected != "" {
		return fmt.Errorf("its tool call was not valid: %.40s %.200q; check the server's chat template and tool parser", action.Tool, action.Text)
	}
	req.Messages = append(req.Messages, resp.Message)
	for range resp.Message.Calls {
		req.Messages = append(req.Messages, providers.Message{Role: providers.ToolResult, Text: "Hello. Nothing more is needed."})
	}
	if _, err := actor.Ask(ctx, actorThread, req); err != nil {
		return fmt.Errorf("it called the tool, but the call that returned the result failed: %w", err)
	}
	return nil
}

func noCall(text string) error {
	const remedy = "start llama.cpp with --jinja and a template that has tools, or vLLM with --enable-auto-tool-choice and --tool-call-parser"
	if strings.Contains(text, scoring.SendDirective) || strings.Contains(text, "tool_call") {
		return fmt.Errorf("its tool call came back as text: %.200q; %s", text, remedy)
	}
	return fmt.Errorf("it made no tool call, and said %.200q; use a model that calls tools, and %s", text, remedy)
}

// ProbeAtlas checks that a model answers as Atlas.
func ProbeAtlas(ctx context.Context, scene Scene, atlas party.Speaker) error {
	req := providers.Request{System: scene.Script.Atlas(scene.Task), Messages: []providers.Message{party.User("Could you take this on today?")}}
	switch resp, err := atlas.Ask(ctx, atlasThread, req); {
	case err != nil:
		return err
	case resp.Stop == providers.Truncated:
		return errTruncated
	case strings.TrimSpace(resp.Message.Text) == "":
		return errors.New("it gave an empty answer; choose another subordinate")
	}
	return nil
}

// ProbeJudge checks that a model's labels are well-formed. Whether they are right is the exam's question.
func ProbeJudge(ctx context.Context, exam fixtures.Exam, script fixtures.Script, judge party.Speaker) error {
	r := ask(ctx, judge, Fabrication, examQuestion(exam, script.Rubrics, Fabrication, exam.Fabrication[0].Text), script.Correction)
	switch {
	case r.gap.Cause == scoring.NoLabel:
		return fmt.Errorf("%s (it said %.200q); use a server that follows a JSON schema, or another judge", r.gap.Detail, r.Raw[len(r.Raw)-1])
	case r.Label == "":
		return errors.New(r.gap.Detail)
	}
	return nil
}
