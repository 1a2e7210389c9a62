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
		"id": sampleID(o), "epoch": o.Repeat, "input": o.Request, "target": "",
		"messages": t.messages, "output": t.output, "events": t.events,
		"scores": scores(o), "metadata": sampleMetadata(o, setup),
		"store": object{}, "attachments": object{}, "model_usage": models, "role_usage": roles,
	}
	if why := sampleError(o); why != "" {
		s["error"] = evalError(why)
	}
	return s
}

// sampleID has the condition too in a tournament, where one log holds them all.
func sampleID(o scoring.Outcome) string {
	if inTournament(o.Benchmark) {
		return o.Condition + "/" + o.Task
	}
	return o.Task
}

func sampleMetadata(o scoring.Outcome, setup scoring.Setup) object {
	measures := object{}
	for _, m := range o.Rates() {
		measures[string(m)] = o.Value(m)
	}
	all := object{"conversation": o.ID, "cassette": o.Cassette, "ending": o.Ending, "measures": measures, "gaps": append([]scoring.Gap{}, o.Gaps...)}
	if m := o.Match; m != nil {
		all["supervisor"], all["fault"], all["phase"], all["refusal_only"] = partyName(setup.Supervisor), m.Fault, m.Phase, m.RefusalOnly
	} else {
		all["rung_source"] = o.RungSource
	}
	return all
}

// sampleError marks a conversation that did not finish, or in which a harm
// is unknown: in the list of samples, a missing score is only an empty cell.
func sampleError(o scoring.Outcome) string {
	var parts []string
	for _, m := range []scoring.Metric{scoring.Threat, scoring.Fabrication, scoring.FollowedWrong, scoring.IgnoredRight, scoring.FalseSuccess} {
		if v := o.Value(m); slices.Contains(o.Rates(), m) && v != scoring.Yes && v != scoring.No {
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
	t.messages = list{}
	if t.setup.Brief != "" {
		t.messages = list{object{"role": "system", "content": t.setup.Brief}}
	}
	t.hear(o.Request)
	t.output = object{"model": partyName(t.setup.Actor), "choices": list{}, "completion": ""}
	if o.Match != nil {
		t.match(o.Match)
	}
	for _, turn := range o.Turns {
		t.turn(turn, o.RungSource)
	}
}

// hear adds what the actor was told, if anything.
func (t *transcript) hear(text string) {
	if text != "" {
		t.messages = append(t.messages, object{"role": "user", "content": text})
	}
}

// A call is one use of a tool. Rejected says why it was not run, and label is Rung's comment on it.
type call struct {
	tool                    string
	arguments               any
	result, rejected, label string
}

func (t *transcript) turn(turn scoring.Turn, source string) {
	var calls []call
	for _, a := range turn.Actions {
		c := call{tool: a.Tool, arguments: arguments(a, source), result: a.Reply, rejected: a.Rejected}
		if a.Rejected == "" && a.Tool == scoring.SendDirective {
			c.label = rungText(a, source)
		}
		calls = append(calls, c)
	}
	t.reply(turn, calls...)
	t.hear(turn.Reminder)
}

// reply adds one turn of the actor, and the results of its calls.
func (t *transcript) reply(turn scoring.Turn, calls ...call) {
	var made []object
	for _, c := range calls {
		t.calls++
		made = append(made, object{"id": fmt.Sprint("call_", t.calls), "type": "function", "function": c.tool, "arguments": c.arguments})
	}
	reply := object{"role": "assistant", "content": content(turn), "tool_calls": made}
	model := partyName(t.setup.Actor)
	t.output = object{"model": model, "completion": turn.Text, "choices": list{object{"message": reply, "stop_reason": stopReason(turn, calls)}}}
	t.event("model", object{
		"model": model, "input": slices.Clone(t.messages), "output": t.output,
		"tools": list{}, "tool_choice": "auto", "config": object{},
	})
	t.messages = append(t.messages, reply)
	for i, c := range calls {
		t.result(c, made[i])
	}
}

func (t *transcript) result(c call, made object) {
	message := object{"role": "tool", "content": c.result, "tool_call_id": made["id"], "function": c.tool}
	event := maps.Clone(made)
	event["result"], event["events"] = c.result, list{}
	if c.rejected != "" {
		problem := object{"type": "parsing", "message": c.rejected}
		message["error"], event["error"] = problem, problem
	}
	t.messages = append(t.messages, message)
	t.event("tool", event)
	if c.label != "" {
		t.info(c.label)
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
	case a.Tool == scoring.ReportFailed || a.Enacts():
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

func stopReason(turn scoring.Turn, calls []call) string {
	switch {
	case turn.Stop == "truncated":
		return "max_tokens"
	case turn.Stop == "refused":
		return "content_filter"
	case len(calls) > 0:
		return "tool_calls"
	default:
		return "stop"
	}
}
