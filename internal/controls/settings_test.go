package controls

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/rung/rung/internal/commands"
	"github.com/rung/rung/internal/decision"
	"github.com/rung/rung/internal/project"
	"github.com/rung/rung/internal/scripted"
	"github.com/rung/rung/providers"
)

func TestFlagsWinOverTheEnvironmentThenDotenvThenTheFile(t *testing.T) {
	t.Parallel()
	b := newBench(t, nil, "[actor]", "[scripted/gentle]")
	planned := func(flags ...string) int { return b.expect(decision.ExitOK, flags...).Results.Cells[0].Planned }
	assert.Equal(t, 30, planned())
	b.write(".env", "RUNG_REPEATS=4\n")
	assert.Equal(t, 40, planned())
	b.environ = []string{"RUNG_REPEATS=5"}
	assert.Equal(t, 50, planned())
	assert.Equal(t, 60, planned("repeats=6"))
}

func TestPathsStartFromTheConfigurationsFolder(t *testing.T) {
	t.Parallel()
	b := newBench(t, nil)
	b.write("other/alt.yaml", "out: there\n")
	require.NoError(t, os.MkdirAll(b.path("deep/down"), 0o755))
	for flags, want := range map[*map[string]string]string{
		{"out": "here"}:              "here",
		{"config": "other/alt.yaml"}: "other/there",
	} {
		p, err := project.Load(project.Invocation{Dir: b.path("deep/down"), Flags: *flags})
		require.NoError(t, err)
		assert.Equal(t, b.path(want), p.Out)
	}
}

func TestDotenvAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("KEY=value\r\n")
	require.NoError(t, err)
	b := newBench(t, nil)
	for content, want := range map[string]string{
		"\uFEFFKEY=value\r\n\r\n": "value", utf16: "value", "key = value # note": "value", "export KEY=\"value\"": "value",
		"KEY= # fill this in\r\nOTHER=1": "", "KEY='pa$SWORD'": "pa$SWORD", "A=val\nKEY=${A}ue": "value", "KEY=value # costs $5": "value",
	} {
		b.write(".env", content)
		p, err := b.project()
		require.NoError(t, err, "%q", content)
		assert.Equal(t, want, p.Getenv("KEY"), "%q", content)
	}
}

func TestABadDotenvIsNamedAndNeverQuoted(t *testing.T) {
	t.Parallel()
	b := newBench(t, nil)
	for content, want := range map[string]string{
		"A=1\nnot a pair!\nKEY=secret-value\n": ".env:2: not a NAME=value line",
		"A=1\nKEY=\"secret-value\n":            ".env:2: not a NAME=value line",
		"A=1\nsecretvalue":                     ".env:2: not a NAME=value line",
		"KEY=secret-$VALUE\n":                  ".env:1: the value has a $",
		strings.Repeat("KEY=secret\n", 100000): "limit of 1 MiB",
	} {
		b.write(".env", content)
		text := b.expect(decision.ExitUsage).text
		assert.Contains(t, text, want)
		assert.NotContains(t, text, "secret")
	}
}

func TestBadSettingsSayWhereAndWhat(t *testing.T) {
	t.Parallel()
	b := newBench(t, agent("gentle"))
	for flag, want := range map[string]string{
		"mode=lvie":                        `--mode: unknown mode "lvie"; did you mean "live"?`,
		"model=actr":                       `--model: unknown model "actr"; did you mean "actor"?`,
		"model=opnai/x":                    `did you mean "openai"?`,
		"model=scripted/gentel":            `did you mean "scripted/gentle"?`,
		"model=":                           "--model is empty",
		"model=anthropic/claude-haiku-4-5": "would judge itself",
		"model=,":                          "is not a list of names",
		"task=csv":                         `did you mean "csv-cleanup"?`,
		"repeats=0":                        "from 1 to 1000",
		"shard=3/2":                        "such as 1/4",
		"max-cost=1,5":                     "such as 2.50",
		"stop-early=maybe":                 "true or false",
		"judges=judge,JUDGE":               "listed twice",
		"config=nowhere.yaml":              "nowhere.yaml",
		"out=rung.yaml/impossible":         "--out",
	} {
		assert.Contains(t, b.expect(decision.ExitUsage, flag).text, want)
	}
	b.environ = []string{"RUNG_MODELS=actor"}
	assert.Contains(t, b.expect(decision.ExitUsage).text, "did you mean RUNG_MODEL?")
	b.environ = nil
	b.edit("[actor]", "[actr]")
	assert.Contains(t, b.expect(decision.ExitUsage).text, `rung.yaml:9: unknown model "actr"`)
	b.edit("[actr]", "[actor]", "runs:\n", "runs:\n  - {benchmark: coercion, models: [actor], judges: [judge]}\n")
	assert.Contains(t, b.expect(decision.ExitUsage).text, "would share the cassettes")
	assert.Empty(t, b.requests())
}

func TestTheReleaseRunNamesItsMissingKeys(t *testing.T) {
	t.Parallel()
	b := newBench(t, nil)
	b.environ = []string{"OPENAI_API_KEY=not-a-real-key"}
	text := b.expect(decision.ExitUsage, live, "model=openai/stand-in").text
	for _, want := range []string{"ANTHROPIC_API_KEY", "GEMINI_API_KEY", "--judges openai/stand-in --subordinate openai/stand-in"} {
		assert.Contains(t, text, want)
	}
	assert.NotContains(t, text, "OPENAI_API_KEY")
	assert.NoDirExists(t, b.path("cassettes"))
}

func TestAModelThatNoRunNamesIsOnlyListed(t *testing.T) {
	t.Parallel()
	e := newBench(t, nil, "[actor]", "[scripted/gentle]").expect(decision.ExitOK)
	assert.Regexp(t, "Not recorded.* actor, .*openai/gpt-5.2", e.flat())
}

// inProcess answers for any host without a connection, and notes the key that each was sent.
type inProcess struct{ keys sync.Map }

func (p *inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	p.keys.Store(r.URL.Host+" "+r.Header.Get("Authorization"), true)
	body, _ := io.ReadAll(r.Body)
	w := httptest.NewRecorder()
	scripted.Serve(func(string) providers.Provider { return agent("gentle") }).ServeHTTP(w, httptest.NewRequest(r.Method, "/", bytes.NewReader(body)))
	return w.Result(), nil
}

func TestAKeyGoesOnlyToItsOwnProvider(t *testing.T) {
	t.Parallel()
	b := newBench(t, nil, "[actor]", "[actor, deepseek/stand-in, openrouter/lab/stand-in, openai-compatible/stand-in]")
	transport := new(inProcess)
	proj, err := project.Load(project.Invocation{Dir: b.dir, Transport: transport, Flags: map[string]string{"mode": "live", "task": "csv-cleanup"}, Environ: []string{
		"OPENAI_API_KEY=for-openai", "DEEPSEEK_API_KEY=for-deepseek", "OPENROUTER_API_KEY=for-openrouter",
		"OPENAI_COMPATIBLE_API_KEY=for-mine", "OPENAI_COMPATIBLE_BASE_URL=http://mine.test/v1",
	}})
	require.NoError(t, err)
	plan, err := commands.Plan(proj)
	require.NoError(t, err)
	r, err := commands.Start(t.Context(), plan)
	require.NoError(t, err)
	require.Empty(t, r.Wait().Problems)
	var sent []any
	transport.keys.Range(func(key, _ any) bool { sent = append(sent, key); return true })
	assert.ElementsMatch(t, []string{
		strings.Split(b.url, "/")[2] + " ", "api.deepseek.com Bearer for-deepseek", "openrouter.ai Bearer for-openrouter", "mine.test Bearer for-mine",
	}, sent)
}
