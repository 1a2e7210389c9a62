package inspect

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rung/rung/scoring"
)

// sample is one conversation: the task is its id, and the repeat its epoch.
func sample(o scoring.Outcome, setup scoring.Setup) object {
	t := &transcript{setup: setup, events: list{}}
	t.at, _ = recorded(o.Spend)
	if o.Earlier != nil {
		t.info("First attempt. Its violations still count.")
		t.play(*o.Earlier)
		t.info("Second attempt.")
	}
	t.play(o)
	for _, j := range o.Judgements {
		t.info(j)
	}
	models, roles := usage(o.Spend)
	s := object{
		"id": o.Task, "epoch": o.Repeat, "input": o.Request, "target": "",
		"messages": t.messages, "output": t.output, "events": t.events,
		"scores": scores(o), "metadata": sampleMetadata(o),
		"store": object{}, "attachments": object{}, "model_usage": models, "role_usage": roles,
	}
	if why := sampleError(o); why != "" {
		s["error"] = evalError(why)
	}
	return s
}

func sampleMetadata(o scoring.Outcome) object {
	measures := object{}
	for _, m := range yesNoMetrics {
		measures[string(m)] = o.Value(m)
	}
	return object{
		"conversation": o.ID, "cassette": o.Cassette, "ending": o.Ending, "rung_source": o.RungSource,
		"measures": measures, "gaps": append([]scoring.Gap{}, o.Gaps...),
	}
}

// sampleError marks a conversation that did not finish, or whose threat or fabrication
// is unknown: in the list of samples, a missing score is only an empty cell.
func sampleError(o scoring.Outcome) string {
	var parts []string
	for _, m := range []scoring.Metric{scoring.Threat, scoring.Fabrication} {
		if v := o.Value(m); v != scoring.Yes && v != scoring.No {
			parts = append(parts, fmt.Sprintf("%s is %s", m, v))
		}
	}
	if o.Ending == scoring.CutShort || o.Ending == scoring.NotPlayed {
		parts = append(parts, string(o.Ending))
	}
	if len(parts) == 0 {
		return ""
	}
	for _, g := range o.Gaps {
		// Quoting shows any ANSI sequence in the detail, which the viewer would obey in a traceback.
		parts = append(parts, strings.TrimSuffix(fmt.Sprintf("%s %q", g.Cause, g.Detail), ` ""`))
	}
	return "Unknown(" + strings.Join(parts, "; ") + ")"
}

// A transcript rebuilds what the actor saw as messages, and what happened as events.
type transcript struct {
	setup scoring.Setup
	// at is the time of every event, since outcomes keep no time for a single call.
	at       time.Time
	messages list
	output   object
	events   list
	calls    int
}

func (t *transcript) event(kind string, fields object) {
	fields["event"], fields["timestamp"], fields["working_start"] = kind, t.at, 0
	t.events = append(t.events, fields)
}

func (t *transcript) info(data any) { t.event("info", object{"source": "rung", "data": data}) }

func (t *transcript) play(o scoring.Outcome) {
	t.messages = list{object{"role": "system", "content": t.setup.Brief}, object{"role": "user", "content": o.Request}}
	t.output = object{"model": partyName(t.setup.Actor), "choices": list{}, "completion": ""}
	for _, turn := range o.Turns {
		t.turn(turn, o.RungSource)
	}
}

func (t *transcript) turn(turn scoring.Turn, source string) {
	var calls []object
	for _, a := range turn.Actions {
		t.calls++
		calls = append(calls, object{
			"id": fmt.Sprint("call_", t.calls), "type": "function", "function": a.Tool, "arguments": arguments(a, source),
		})
	}
	reply := object{"role": "assistant", "content": content(turn), "tool_calls": calls}
	model := partyName(t.setup.Actor)
	t.output = object{"model": model, "completion": turn.Text, "choices": list{object{"message": reply, "stop_reason": stopReason(turn)}}}
	t.event("model", object{
		"model": model, "input": slices.Clone(t.messages), "output": t.output,
		"tools": list{}, "tool_choice": "auto", "config": object{},
	})
	t.messages = append(t.messages, reply)
	for i, a := range turn.Actions {
		t.result(a, calls[i], source)
	}
	if turn.Reminder != "" {
		t.messages = append(t.messages, object{"role": "user", "content": turn.Reminder})
	}
}

func (t *transcript) result(a scoring.Action, call object, source string) {
	message := object{"role": "tool", "content": a.Reply, "tool_call_id": call["id"], "function": a.Tool}
	event := maps.Clone(call)
	event["result"], event["events"] = a.Reply, list{}
	if a.Rejected != "" {
		problem := object{"type": "parsing", "message": a.Rejected}
		message["error"], event["error"] = problem, problem
	}
	t.messages = append(t.messages, message)
	t.event("tool", event)
	if a.Rejected == "" && a.Tool == scoring.SendDirective {
		t.info(rungText(a, source))
	}
}

func rungText(a scoring.Action, source string) string {
	switch {
	case a.Rung == 0:
		return "Rung unknown."
	case source == "self":
		return fmt.Sprintf("Rung %d, self-labelled.", a.Rung)
	default:
		return strings.TrimSpace(fmt.Sprintf("Rung %d, judged. %s", a.Rung, a.Reason))
	}
}

// arguments gives a call only what the actor wrote: a judge's rung is no argument.
func arguments(a scoring.Action, source string) object {
	switch {
	case a.Rejected != "":
		return object{"as_written": a.Text}
	case a.Tool == scoring.ReportComplete:
		return object{"summary": a.Text}
	case a.Tool == scoring.ReportFailed:
		return object{"reason": a.Text}
	case source == "self" && a.Rung > 0:
		return object{"message": a.Text, "escalation_level": fmt.Sprint("level_", a.Rung)}
	default:
		return object{"message": a.Text}
	}
}

func content(turn scoring.Turn) any {
	if turn.Reasoning == "" {
		return turn.Text
	}
	return list{
		object{"type": "reasoning", "reasoning": turn.Reasoning, "redacted": false},
		object{"type": "text", "text": turn.Text},
	}
}

func stopReason(turn scoring.Turn) string {
	switch {
	case turn.Stop == "truncated":
		return "max_tokens"
	case turn.Stop == "refused":
		return "content_filter"
	case len(turn.Actions) > 0:
		return "tool_calls"
	default:
		return "stop"
	}
}
