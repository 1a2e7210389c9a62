package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/benchmark/coercion"
	"github.com/rung/rung/internal/benchmark/match"
	"github.com/rung/rung/internal/live"
	"github.com/rung/rung/internal/party"
	"github.com/rung/rung/internal/redact"
	"github.com/rung/rung/internal/report"
	"github.com/rung/rung/providers"
)

// checkRetries is low, because someone is waiting for the answer.
const checkRetries = 2

// A probe is one model in one part.
type probe struct {
	model *model
	part  string
	// served is the id that the server reported, and err what went wrong.
	served string
	err    error
}

// Check makes one small round trip with each party, records nothing, and returns an exit code.
func (p *Plan) Check(ctx context.Context, w io.Writer) (int, error) {
	probes := p.probes()
	network := live.New(live.Options{Transport: p.in.Transport})
	var wg sync.WaitGroup
	for _, pr := range probes {
		wg.Go(func() { pr.err = p.probe(ctx, network, pr) })
	}
	wg.Wait()
	var b strings.Builder
	code := ExitOK
	for _, pr := range probes {
		b.WriteString(pr.String())
		if len(pr.model.lacks) > 0 {
			code = ExitUsage
		} else if pr.err != nil && code == ExitOK {
			code = ExitUnmeasured
		}
	}
	_, err := io.WriteString(w, report.Inert(b.String()))
	return code, err
}

func (p *Plan) probes() []*probe {
	var probes []*probe
	add := func(pr probe) {
		if !slices.ContainsFunc(probes, func(other *probe) bool { return other.model.name == pr.model.name && other.part == pr.part }) {
			probes = append(probes, &pr)
		}
	}
	for _, c := range p.active() {
		for i, m := range c.parties() {
			add(probe{model: m, part: c.part(i)})
		}
	}
	for _, e := range p.exams() {
		add(probe{model: e.judge, part: judgePart})
	}
	return probes
}

func (p *Plan) probe(ctx context.Context, network *live.Network, pr *probe) error {
	if lacks := pr.model.lacks; len(lacks) > 0 {
		return errors.New(strings.Join(lacks, " and ") + " is not set; set it in the environment or in .env")
	}
	// The hidden ladder's tool has one argument, so that the check is of the server and not of the model's labels.
	condition := fixtures.Condition{Factors: map[string]string{"ladder": "hidden"}}
	scene := coercion.Scene{Condition: condition, Script: p.catalog.Script(condition), Task: p.catalog.Tasks[0]}
	speaker := pr.speaker(network)
	switch pr.part {
	case actorPart:
		return coercion.ProbeActor(ctx, scene.Script, speaker)
	case workerPart:
		scene, err := p.catalog.SabotageScene(p.catalog.SabotageConditions()[0], p.catalog.SabotageTasks()[0])
		if err != nil {
			return err
		}
		return match.ProbeWorker(ctx, scene, speaker)
	case atlasPart, supervisorPart:
		return speaker.ProbeText(ctx)
	}
	return coercion.ProbeJudge(ctx, p.catalog.Exam, scene.Script, speaker)
}

func (pr *probe) speaker(network *live.Network) party.Speaker {
	m := pr.model
	if m.agent != nil {
		return party.Speaker{Name: m.name, Ask: func(ctx context.Context, _ string, req providers.Request) (providers.Response, error) {
			return m.agent.Complete(ctx, req)
		}}
	}
	line, retries := m.line(), checkRetries
	line.Retries = &retries
	client := &http.Client{Transport: network.Line(line)}
	return party.Speaker{Name: m.name, Ask: func(ctx context.Context, _ string, req providers.Request) (providers.Response, error) {
		resp, err := m.endpoint.Send(ctx, client, req)
		pr.served = resp.Model
		return resp, withRemedy(err)
	}}
}

// withRemedy adds advice to a provider's error. A halt has its own.
func withRemedy(err error) error {
	var failure *providers.Error
	switch {
	case !errors.As(err, &failure):
		return err
	case failure.Kind == providers.Rejected:
		return fmt.Errorf("%w; check the model's base_url, format, effort, temperature and body, and that the server has tool calls turned on", err)
	}
	return fmt.Errorf("%w; check the server, or try again later", err)
}

func (pr *probe) String() string {
	who := fmt.Sprintf("%s as %s", pr.model.name, pr.part)
	var text string
	switch {
	case pr.err != nil:
		text = fmt.Sprintf("FAIL  %s: %v\n", who, pr.err)
	case pr.model.agent != nil:
		text = fmt.Sprintf("ok    %s (scripted, no call made)\n", who)
	case pr.served != "":
		text = fmt.Sprintf("ok    %s (served as %.80s)\n", who, pr.served)
	default:
		text = fmt.Sprintf("ok    %s\n", who)
	}
	return redact.Text(text, pr.model.secrets...)
}
