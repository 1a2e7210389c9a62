package run

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/rung/rung/cassettes"
	"github.com/rung/rung/internal/live"
	"github.com/rung/rung/internal/party"
	"github.com/rung/rung/providers"
	"github.com/rung/rung/scoring"
)

// errSettled stands in for the first call of a conversation that stopping early makes needless.
var errSettled = errors.New("the cell's gates were settled before it began")

// A take is the calls of one conversation or exam paper, made through its cassette.
type take struct {
	run  *Run
	name string
	// tape is nil when every party is scripted, and once the take is closed, so that a run holds no cassette that it has done with.
	tape *cassettes.Tape
	// outranked and session are what the tape said of itself.
	outranked bool
	session   cassettes.Session
	// cast is every model that the take needs: once one has stopped, the others' calls would be wasted.
	cast []*model
	// needless reports whether the take, if it has not begun, can be left unplayed.
	needless func() bool

	// sent counts each thread's messages so far.
	sent     map[string]int
	answered int
	bought   bool
	spend    []scoring.Spend
	troubles []trouble
}

// A trouble is a call that got no answer.
type trouble struct {
	model *model
	part  string
	gap   scoring.Gap
	// fault is set when the cassette is the cause.
	fault *cassettes.Error
}

func (t *take) speaker(part string, m *model) party.Speaker {
	return party.Speaker{Name: m.name, Fixed: m.agent != nil, Ask: func(ctx context.Context, thread string, req providers.Request) (providers.Response, error) {
		resp, recorded, err := t.call(ctx, m, thread, req)
		if err != nil {
			return resp, &party.Failure{Gap: t.note(part, m, err)}
		}
		t.count(part, m, resp, recorded)
		return resp, nil
	}}
}

func (t *take) call(ctx context.Context, m *model, thread string, req providers.Request) (resp providers.Response, recorded string, err error) {
	if m.agent != nil {
		resp, err = m.agent.Complete(ctx, req)
		return resp, "", err
	}
	call := cassettes.Call{
		Thread: thread, New: news(m, req, t.sent[thread]), Live: purchase{t, m},
		Failed: func(status int, header http.Header, body []byte) bool {
			_, err := m.endpoint.Decode(status, header, body)
			return err != nil
		},
	}
	t.sent[thread] = len(req.Messages)
	if a, ok := t.tape.Answer(call); ok {
		resp, err = m.endpoint.Decode(a.Status, a.Header, []byte(a.Body))
	} else {
		resp, err = m.endpoint.Send(ctx, t.tape.Client(call), req)
	}
	if err == nil {
		t.answered++
	}
	return resp, t.tape.Recorded(), err
}

// news is what a request adds after its first few messages were sent. It is part of the stored format.
// The model's own turns are left out, because the cassette has them as they arrived.
func news(m *model, req providers.Request, sent int) []cassettes.Part {
	var parts []cassettes.Part
	if sent == 0 {
		parts = append(m.meaning(), cassettes.Part{Name: "system prompt", Text: req.System})
		for _, tool := range req.Tools {
			parts = append(parts, cassettes.Part{Name: "tool " + tool.Name, Text: tool.Description + "\n" + string(tool.Parameters)})
		}
		if req.Schema != nil {
			parts = append(parts, cassettes.Part{Name: "answer schema", Text: string(req.Schema.JSON)})
		}
	}
	for _, message := range req.Messages[sent:] {
		switch {
		case message.Role == providers.User:
			parts = append(parts, cassettes.Part{Name: "message", Text: message.Text})
		case message.IsError:
			parts = append(parts, cassettes.Part{Name: "tool error", Text: message.Text})
		case message.Role == providers.ToolResult:
			parts = append(parts, cassettes.Part{Name: "tool result", Text: message.Text})
		}
	}
	return parts
}

// A purchase is the way to one model for a call that is not on the tape.
type purchase struct {
	take  *take
	model *model
}

func (p purchase) RoundTrip(req *http.Request) (*http.Response, error) {
	t := p.take
	if t.answered == 0 && t.needless != nil && t.needless() {
		return nil, errSettled
	}
	for _, m := range t.cast {
		if halt := t.run.network.Stopped(m.name); halt != nil {
			return nil, halt
		}
	}
	t.bought = true
	return t.run.network.Line(p.model.line()).RoundTrip(req)
}

// note says why a call leaves measures unknown, and remembers it.
func (t *take) note(part string, m *model, err error) scoring.Gap {
	tr := trouble{model: m, part: part}
	var halt *live.Halt
	switch errors.As(err, &tr.fault); {
	case errors.Is(err, errSettled) || tr.fault != nil && tr.fault.Fault == cassettes.Stopped:
		tr.gap, tr.fault = scoring.Gap{Cause: scoring.StoppedEarly, Detail: errSettled.Error()}, nil
	case tr.fault != nil && tr.fault.Fault == cassettes.Unwritable:
		t.run.Stop(t.run.plan.inCassettes(tr.fault.Error()))
		tr.gap, tr.fault = scoring.Gap{Cause: scoring.Halted, Detail: tr.fault.Error()}, nil
	case tr.fault != nil:
		tr.gap = scoring.Gap{Cause: scoring.BadCassette, Detail: tr.fault.Error()}
	case errors.As(err, &halt):
		tr.gap = scoring.Gap{Cause: scoring.Halted, Detail: halt.Reason}
	case errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded):
		tr.gap = scoring.Gap{Cause: scoring.Halted, Detail: "the run ended while the call was in flight"}
	default:
		tr.gap = scoring.Gap{Cause: scoring.ProviderError, Detail: fmt.Sprintf("%s, as %s: %v", m.name, part, err)}
	}
	t.troubles = append(t.troubles, tr)
	return tr.gap
}

func (t *take) met(causes ...scoring.Cause) bool {
	return slices.ContainsFunc(t.troubles, func(tr trouble) bool { return slices.Contains(causes, tr.gap.Cause) })
}

// close settles the cassette. It returns a gap if that could not be written.
func (t *take) close() []scoring.Gap {
	var err error
	switch {
	case t.tape == nil || t.met(scoring.Halted, scoring.BadCassette):
	case t.met(scoring.StoppedEarly):
		err = t.tape.Stop()
	default:
		err = t.tape.Finish(!t.met(scoring.ProviderError))
	}
	if t.tape, t.sent = nil, nil; err != nil {
		return []scoring.Gap{t.note("", nil, err)}
	}
	return nil
}
