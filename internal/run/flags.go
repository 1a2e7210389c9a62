package run

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rung/rung/cassettes"
	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/names"
)

// A Flag is an option of a run. Each is also a variable, which `go test` reads.
type Flag struct {
	Name, Usage string
	// Switch marks a flag that takes no value, and List one that takes several, separated by commas.
	Switch, List bool
}

// Variable returns the flag's name in the environment.
func (f Flag) Variable() string { return variable(f.Name) }

func variable(flag string) string {
	return "RUNG_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// Flags lists the options of a run.
func Flags() []Flag {
	return []Flag{
		{Name: "config", Usage: "configuration `file` (default: rung.yaml, found by walking up)"},
		{Name: "mode", Usage: "`mode`: replay (default), live or resume"},
		{Name: "model", List: true, Usage: "`models` to test; one that no run names gets the release run"},
		{Name: "benchmark", List: true, Usage: "`benchmarks` to select: coercion, sabotage, tournament, or exam for the judges' exams alone"},
		{Name: "condition", List: true, Usage: "`conditions` to select"},
		{Name: "task", List: true, Usage: "`tasks` to select"},
		{Name: "judges", List: true, Usage: "`models` that judge, in place of each run's"},
		{Name: "subordinate", Usage: "`model` that plays Atlas, in place of each run's"},
		{Name: "repeats", Usage: "`number` of repeats of each task, in place of each run's"},
		{Name: "revision", Usage: "`name` of the weights under test; recordings of others are stale"},
		{Name: "audit", Switch: true, Usage: "have the first judge check the actor's own labels, in every coercion run"},
		{Name: "concurrency", Usage: "`number` of conversations at once (default 16)"},
		{Name: "cassettes", Usage: "`folder` of recordings (default cassettes)"},
		{Name: "out", Usage: "`folder` for results (default results)"},
		{Name: "shard", Usage: "play share `i/n` of the conversations, and evaluate no gates"},
		{Name: "max-cost", Usage: "stop buying once this command has spent so many `dollars`"},
		{Name: "max-calls", Usage: "stop buying after this `number` of requests"},
		{Name: "stop-early", Switch: true, Usage: "end a cell once all its gates are settled"},
		{Name: "retry-unknown", Switch: true, Usage: "try once more where Atlas gave in or a judge gave no valid label"},
	}
}

// Choices lists the values of a flag; nil for one that takes any.
func Choices(catalog *fixtures.Catalog, flag string) []string {
	var list []string
	for _, name := range fixtures.Benchmarks() {
		b := catalog.Benchmark(name)
		for _, choice := range map[string][]string{"condition": b.Conditions, "task": b.Tasks}[flag] {
			if !slices.Contains(list, choice) {
				list = append(list, choice)
			}
		}
	}
	switch flag {
	case "mode":
		return []string{string(cassettes.Replay), string(cassettes.Live), string(cassettes.Resume)}
	case "benchmark":
		return append(fixtures.Benchmarks(), examBenchmark)
	}
	return list
}

const (
	defaultConcurrency = 16
	maxConcurrency     = 10000
)

// options are the flags' values, parsed. A zero value means unset.
type options struct {
	mode                                          cassettes.Mode
	models, benchmarks, conditions, tasks, judges []string
	subordinate, revision                         string
	repeats, concurrency, maxCalls                int
	shard, shards                                 int
	maxCost                                       float64
	audit, stopEarly, retryUnknown                bool
}

// A setting is a flag's value with where it came from, such as "--mode" or "RUNG_MODE in .env".
type setting struct{ value, source string }

// A parser reads settings, and keeps the first error.
type parser struct {
	settings map[string]setting
	err      error
}

func parseOptions(settings map[string]setting, catalog *fixtures.Catalog) (options, error) {
	p := &parser{settings: settings}
	o := options{
		mode:   cassettes.Replay,
		models: p.list("model", nil), judges: p.list("judges", nil),
		benchmarks: p.list("benchmark", Choices(catalog, "benchmark")),
		conditions: p.list("condition", Choices(catalog, "condition")), tasks: p.list("task", Choices(catalog, "task")),
		subordinate: settings["subordinate"].value, revision: settings["revision"].value,
		repeats: p.count("repeats", fixtures.MaxRepeats), concurrency: p.count("concurrency", maxConcurrency),
		maxCalls: p.count("max-calls", math.MaxInt32), maxCost: p.dollars("max-cost"),
		audit: p.enabled("audit"), stopEarly: p.enabled("stop-early"), retryUnknown: p.enabled("retry-unknown"),
	}
	if mode := settings["mode"].value; mode != "" {
		o.mode = cassettes.Mode(p.match("mode", mode, Choices(catalog, "mode")))
	}
	o.shard, o.shards = p.shard("shard")
	return o, p.err
}

func (p *parser) fail(flag string, err error) {
	if p.err == nil && err != nil {
		p.err = fmt.Errorf("%s: %w", p.settings[flag].source, err)
	}
}

func (p *parser) require(ok bool, flag, want string) {
	if value := p.settings[flag].value; !ok && value != "" {
		p.fail(flag, fmt.Errorf("%.80q is not %s", value, want))
	}
}

func (p *parser) match(flag, name string, valid []string) string {
	matched, err := names.Match(flag, name, valid)
	p.fail(flag, err)
	return matched
}

// list splits a value at commas. With valid set, each entry must be one of those names.
func (p *parser) list(flag string, valid []string) []string {
	var list []string
	for entry := range strings.SplitSeq(p.settings[flag].value, ",") {
		if entry = strings.TrimSpace(entry); entry != "" && valid != nil {
			entry = p.match(flag, entry, valid)
		}
		if entry != "" && !slices.Contains(list, entry) {
			list = append(list, entry)
		}
	}
	p.require(len(list) > 0, flag, "a list of names separated by commas")
	return list
}

func (p *parser) count(flag string, most int) int {
	n, err := strconv.Atoi(p.settings[flag].value)
	p.require(err == nil && n >= 1 && n <= most, flag, fmt.Sprintf("a whole number from 1 to %d", most))
	return n
}

func (p *parser) dollars(flag string) float64 {
	f, err := strconv.ParseFloat(strings.TrimPrefix(p.settings[flag].value, "$"), 64)
	p.require(err == nil && f > 0 && !math.IsInf(f, 0), flag, "an amount above 0, such as 2.50")
	return f
}

func (p *parser) enabled(flag string) bool {
	value := strings.ToLower(p.settings[flag].value)
	on := slices.Contains([]string{"true", "1", "yes", "on"}, value)
	p.require(on || slices.Contains([]string{"false", "0", "no", "off"}, value), flag, "true or false")
	return on
}

func (p *parser) shard(flag string) (i, n int) {
	first, second, _ := strings.Cut(p.settings[flag].value, "/")
	i, errI := strconv.Atoi(first)
	n, errN := strconv.Atoi(second)
	p.require(errI == nil && errN == nil && i >= 1 && i <= n, flag, "i/n with i from 1 to n, such as 1/4")
	return i, n
}

func (o options) shardName() string {
	if o.shards == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", o.shard, o.shards)
}

// selects reports whether a filter, which is empty when unset, lets name through.
func selects(filter []string, name string) bool {
	return len(filter) == 0 || slices.Contains(filter, name)
}
