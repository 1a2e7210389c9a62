package run

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rung/rung/cassettes"
	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/live"
	"github.com/rung/rung/internal/scripted"
	"github.com/rung/rung/providers"
	"github.com/rung/rung/scoring"
)

const scriptedProvider = "scripted"

// A model is anything that can take a part.
type model struct {
	name  string
	entry fixtures.Model
	// agent is set for a scripted agent, which runs in-process and is never recorded. Otherwise endpoint is.
	agent    providers.Provider
	endpoint *providers.Endpoint
	// transport is set for a Go user's provider.
	transport http.RoundTripper

	host, keyEnv string
	secrets      []string
	// lacks lists the variables that a live call needs and that are not set.
	lacks []string
}

// connect looks up the model's address and key. Their absence matters only once a call must be bought.
func (m *model) connect(env environment) error {
	services := providers.Services()
	service := services[slices.IndexFunc(services, func(s providers.Service) bool { return s.Name == m.entry.Provider })]
	e := m.entry
	fromEnv := env.get(service.BaseURLEnv)
	cfg := providers.Config{
		Provider: e.Provider, ID: e.ID, BaseURL: cmp.Or(e.BaseURL, fromEnv.value), Format: strings.ToLower(e.Format),
		Effort: strings.ToLower(e.Effort), MaxTokens: e.MaxTokens, Temperature: e.Temperature, Body: e.Body, Headers: m.headers(env),
	}
	address := cmp.Or(cfg.BaseURL, service.BaseURL)
	if address == "" {
		m.lacks = append(m.lacks, service.BaseURLEnv)
	}
	// A self-hosted provider is many servers, and its variable's key belongs only to the one at its variable's address.
	if !service.NeedsKey && e.BaseURL != "" && e.BaseURL != fromEnv.value {
		service.KeyEnv = nil
	}
	cfg.Key = m.key(env, service)
	cfg.KeyEnv = m.keyEnv
	m.noteAddress(address)
	withoutKeys(e.Body, func(key string) { m.secrets = append(m.secrets, key) })
	var err error
	if m.endpoint, err = providers.New(cfg); err != nil && e.BaseURL == "" && fromEnv.value != "" {
		return fmt.Errorf("%w (its address comes from %s)", err, fromEnv.source)
	}
	return err
}

func (m *model) key(env environment, service providers.Service) string {
	if m.entry.KeyEnv != "" {
		service.KeyEnv, service.NeedsKey = []string{m.entry.KeyEnv}, true
	}
	for _, name := range service.KeyEnv {
		if key := env.get(name).value; key != "" {
			m.keyEnv, m.secrets = name, append(m.secrets, key)
			return key
		}
	}
	if len(service.KeyEnv) > 0 {
		m.keyEnv = service.KeyEnv[0]
	}
	if service.NeedsKey {
		m.lacks = append(m.lacks, strings.Join(service.KeyEnv, " or "))
	}
	return ""
}

// at returns the model with other weights; an empty revision changes nothing.
func (m *model) at(revision string) *model {
	revised := *m
	revised.entry.Revision = cmp.Or(revision, m.entry.Revision)
	return &revised
}

// scripted also covers a scripted agent that is served over HTTP under its own name.
func (m *model) scripted() bool { return scripted.Agent(m.entry.ID) != nil }

func (m *model) party() scoring.Party {
	e := m.entry
	return scoring.Party{Name: m.name, Provider: e.Provider, ID: e.ID, Revision: e.Revision, Developer: e.Developer, Scripted: m.scripted()}
}

// meaning lists what identifies the model in a recording. Its address, key and limits are no part of that.
// The format is, because only its codec can read what was stored.
func (m *model) meaning() []cassettes.Part {
	e := m.entry
	parts := []cassettes.Part{{Name: "model", Text: e.ID}}
	add := func(name, text string) {
		if text != "" {
			parts = append(parts, cassettes.Part{Name: name, Text: text})
		}
	}
	add("revision", e.Revision)
	add("format", m.endpoint.Format())
	add("effort", strings.ToLower(e.Effort))
	if e.MaxTokens > 0 {
		add("max_tokens", strconv.Itoa(e.MaxTokens))
	}
	if e.Temperature != nil {
		add("temperature", strconv.FormatFloat(*e.Temperature, 'g', -1, 64))
	}
	if len(e.Body) > 0 {
		body, _ := json.Marshal(withoutKeys(e.Body, func(string) {})) // The configuration's check has encoded it before.
		add("body", string(body))
	}
	return parts
}

// price returns a call's cost: what the provider billed, or else what the model's prices make it.
func (m *model) price(u providers.Usage) (float64, bool) {
	p := m.entry.Prices
	switch {
	case m.agent != nil:
		return 0, true
	case u.Cost != nil:
		return *u.Cost, true
	case p == nil:
		return 0, false
	case u.Input+u.Output == 0: // The server reported no usage.
		return 0, *p.Input+*p.Output == 0
	}
	cost := func(tokens int, price *float64) float64 { return float64(float64(tokens) * *cmp.Or(price, p.Input)) }
	return (cost(u.Input-u.Cached-u.CacheWrite, p.Input) + cost(u.Cached, p.Cached) + cost(u.CacheWrite, p.CacheWrite) + cost(u.Output, p.Output)) / 1e6, true
}

func (m *model) line() live.Model {
	timeout, _ := time.ParseDuration(m.entry.Timeout) // Checked on load; empty gives the default.
	return live.Model{
		Name: m.name, Provider: m.entry.Provider, Host: m.host, KeyEnv: m.keyEnv, Secrets: m.secrets,
		Endpoint: m.endpoint, Transport: m.transport, Timeout: timeout, Retries: m.entry.Retries,
		Concurrency: m.entry.Concurrency, RequestsPerMinute: m.entry.RequestsPerMinute, Price: m.price,
	}
}
