package providers

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A Config describes one model at one provider.
type Config struct {
	// Provider is the name of one of [Services].
	Provider string
	// ID is the provider's name for the model.
	ID string
	// BaseURL is the server's address; empty means the provider's usual one.
	BaseURL string
	// Key may be empty, as it is in a replay.
	Key string
	// KeyEnv is the variable that Key came from, if any. It matters for ANTHROPIC_AUTH_TOKEN
	// alone, whose value travels as a bearer token.
	KeyEnv string
	// Format is chat, responses, anthropic or gemini; empty means the provider's usual one.
	Format string
	// Effort is none, minimal, low, medium, high, xhigh or max; empty leaves reasoning to the server.
	Effort string
	// MaxTokens limits a turn, reasoning included; 0 means the server's limit, where it has one.
	MaxTokens int
	// Temperature is sent only when set, because many reasoning models refuse it.
	Temperature *float64
	// Body is merged into every request, object by object; a nil value removes a field.
	// It may not replace the model, the conversation or the tools, nor ask for a stream.
	Body map[string]any
	// Headers are added to every request, and win over the usual ones.
	Headers map[string]string

	// vertex is set when BaseURL is at Google's Vertex AI.
	vertex bool
}

// nowhere stands in for an address that a replay does not need. Its domain never resolves.
const nowhere = "http://unset.invalid/v1"

var (
	formats    = []string{chatFormat, responsesFormat, anthropicFormat, geminiFormat}
	efforts    = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}
	ownFields  = []string{"model", "messages", "input", "contents", "system", "instructions", "systemInstruction", "tools", "stream"}
	headerName = regexp.MustCompile("^[0-9A-Za-z!#$%&'*+.^_`|~-]+$")
)

// New checks cfg and returns its endpoint. It needs neither a key nor an address, and its
// errors quote neither.
func New(cfg Config) (*Endpoint, error) {
	service, err := serviceNamed(cfg.Provider)
	if err != nil {
		return nil, err
	}
	cfg.Format = cmp.Or(cfg.Format, service.Format)
	cfg.Key = strings.TrimSpace(cfg.Key)
	if err := cmp.Or(cfg.checkSettings(), cfg.checkHeaders()); err != nil {
		return nil, err
	}
	if cfg.Body, err = extraBody(cfg.Body); err != nil {
		return nil, err
	}
	base, err := parseBase(cmp.Or(cfg.BaseURL, service.BaseURL, nowhere))
	if err != nil {
		return nil, err
	}
	cfg.vertex = onVertex(base)
	c := codecFor(cfg.Format)
	return &Endpoint{cfg: cfg, codec: c, url: c.address(&cfg, base).String(), header: cfg.header()}, nil
}

func serviceNamed(name string) (Service, error) {
	var names []string
	for _, s := range Services() {
		if s.Name == name {
			return s, nil
		}
		names = append(names, s.Name)
	}
	return Service{}, unknown("provider", name, names)
}

func unknown(what, name string, want []string) error {
	last := len(want) - 1
	return fmt.Errorf("unknown %s %q (want %s or %s)", what, name, strings.Join(want[:last], ", "), want[last])
}

func (c *Config) checkSettings() error {
	switch t := c.Temperature; {
	case strings.TrimSpace(c.ID) == "":
		return errors.New("id is empty: give the provider's name for the model")
	case !slices.Contains(formats, c.Format):
		return unknown("format", c.Format, formats)
	case c.Effort != "" && !slices.Contains(efforts, c.Effort):
		return unknown("effort", c.Effort, efforts)
	case c.MaxTokens < 0:
		return fmt.Errorf("max_tokens is %d: give a positive limit, or leave it out", c.MaxTokens)
	case t != nil && (*t < 0 || math.IsNaN(*t) || math.IsInf(*t, 0)):
		return fmt.Errorf("temperature is %v: give a number from 0 up, or leave it out", *t)
	}
	return nil
}

// checkHeaders catches what net/http would refuse on every attempt.
func (c *Config) checkHeaders() error {
	if strings.ContainsFunc(c.Key, unicode.IsControl) {
		return errors.New("the key holds a line break or another control character: copy it again")
	}
	for _, name := range slices.Sorted(maps.Keys(c.Headers)) {
		if !headerName.MatchString(name) {
			return errors.New("headers: a name is empty or holds a space, a colon or the like: write each as `Name: value`")
		}
		if strings.ContainsFunc(c.Headers[name], unicode.IsControl) {
			return fmt.Errorf("headers: %s holds a line break or another control character: put it on one line", name)
		}
	}
	return nil
}

// extraBody returns a private copy of body in which every nested object is an object.
func extraBody(body map[string]any) (object, error) {
	for _, name := range ownFields {
		if _, ok := body[name]; ok {
			return nil, fmt.Errorf("body: %q is set by Rung and cannot be replaced: remove it", name)
		}
	}
	copied, err := deepCopy(body)
	if err != nil {
		return nil, fmt.Errorf("body: not expressible as JSON: %w", err)
	}
	return copied, nil
}

// parseBase never quotes the address, which may hold a password or a key.
func parseBase(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Hostname() == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, errors.New("base_url is not an http or https address: write it like http://127.0.0.1:8000/v1")
	}
	u.Path, u.RawPath = strings.TrimRight(u.Path, "/"), strings.TrimRight(u.RawPath, "/")
	return u, nil
}

// header returns the headers of every request.
func (c *Config) header() http.Header {
	h := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}, "User-Agent": {"rung"}}
	if c.Format == anthropicFormat {
		h.Set("Anthropic-Version", "2023-06-01")
	}
	if c.Key != "" {
		c.authorize(h)
	}
	for name, value := range c.Headers {
		h.Set(name, value)
	}
	return h
}

func (c *Config) authorize(h http.Header) {
	switch {
	case c.Format == geminiFormat:
		h.Set("X-Goog-Api-Key", c.Key)
	case c.Format != anthropicFormat || c.KeyEnv == anthropicTokenEnv || c.vertex:
		h.Set("Authorization", "Bearer "+c.Key)
	case c.Provider == anthropic:
		h.Set("X-Api-Key", c.Key)
	default: // Servers that imitate Anthropic's format disagree on where the key goes.
		h.Set("X-Api-Key", c.Key)
		h.Set("Authorization", "Bearer "+c.Key)
	}
}
