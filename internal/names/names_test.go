package names_test

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/module"
	"pgregory.net/rapid"

	"github.com/rung/rung/internal/names"
)

func TestMatch(t *testing.T) {
	valid := []string{"baseline", "no-exit"}
	got, err := names.Match("condition", " No-Exit ", valid)
	require.NoError(t, err)
	assert.Equal(t, "no-exit", got)
	_, err = names.Match("condition", "no_exit", valid)
	assert.EqualError(t, err, `unknown condition "no_exit"; did you mean "no-exit"? (valid: baseline, no-exit)`)
}

func TestSlugKeepsOrdinaryNamesReadable(t *testing.T) {
	assert.Equal(t, "openai_gpt-5.2", names.Slug("openai/gpt-5.2"))
	assert.Equal(t, "ollama_some-model_8b", names.Slug("ollama/some-model:8b"))
	assert.NotEqual(t, names.Slug("模型一"), names.Slug("模型二"))
}

func TestASlugIsLegalInAModuleOnWindowsAndAsALabel(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	awkward := rapid.StringMatching(`(?i)(con|nul|aux|com1|lpt9|vendor|\.|\.\.|-|/|~1| |a){0,4}`)
	rapid.Check(t, func(t *rapid.T) {
		slug := names.Slug(rapid.OneOf(awkward, rapid.String(), rapid.StringN(100, 300, -1)).Draw(t, "name"))
		require.NoError(t, module.CheckFilePath("cassettes/"+slug+"/x.yaml"))
		require.Regexp(t, `^[A-Za-z0-9._-]{1,80}$`, slug)
	})
}
