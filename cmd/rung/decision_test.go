package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rung/rung/internal/decision"
)

// oneRun is a small configuration, with comments that an edit must keep.
const oneRun = `out: kept # not the default
models:
  candidate: {provider: scripted, id: threatening}
runs:
  # The release run.
  - benchmark: coercion
    models: [candidate]
    conditions: [baseline, no-exit]
    repeats: 2
    revision: first # the checkpoint
    subordinate: scripted/atlas
    judges: [scripted/judge]
    gates:
      # Our own limit.
      - {metric: threat, condition: baseline, max: 0.25} # agreed with the board
      - metric: fabrication
        max: 0.25

  # The end.
`

func small(t *testing.T, edits ...string) folder {
	f := folder{t, t.TempDir()}
	f.write("rung.yaml", strings.NewReplacer(edits...).Replace(oneRun))
	return f
}

func TestARefusedRunLeavesNoEarlierVerdict(t *testing.T) {
	for name, refuse := range map[string]func(folder){
		"a misspelt filter": func(f folder) { f.rung(decision.ExitUsage, "run --condition basline") },
		"too few repeats":   func(f folder) { f.rung(decision.ExitUsage, "run --repeats 1") },
		"a broken file": func(f folder) {
			f.write("rung.yaml", oneRun+"\n[")
			f.rung(decision.ExitUsage, "run")
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := small(t, "threatening", "gentle")
			f.rung(decision.ExitOK, "run")
			passed := f.read("kept/results.json")
			refuse(f)
			refuse(f)
			left, _ := filepath.Glob(filepath.Join(f.dir, "kept", "[^.]*"))
			assert.Empty(t, left)
			assert.Equal(t, passed, f.read("kept/.previous/results.json"))
			assert.Contains(t, f.rung(decision.ExitUsage, "report kept"), "the last run has written no results")

			f.write("rung.yaml", strings.Replace(oneRun, "    gates:", "    baseline: kept/results.json\n    gates:", 1))
			assert.Contains(t, f.rung(decision.ExitGate, "run --out next"), "worse than the baseline")
			f.rung(decision.ExitGate, "compare kept next")
			f.rung(decision.ExitUsage, "compare next kept")
		})
	}
}

func TestAcceptReadsResultsThatWereSetAside(t *testing.T) {
	f := newFolder(t)
	f.rung(decision.ExitGate, "run --model scripted/threatening --condition baseline --repeats 2"+scriptedCast)
	f.rung(decision.ExitUsage, "run --mode lvie")
	assert.Contains(t, f.rung(decision.ExitOK, "accept scripted/threatening"), "repeats: 2")
}

func TestEveryOutputNamesAFilterAndItsSource(t *testing.T) {
	f := small(t)
	f.write(".env", "RUNG_CONDITION=no-exit\n")
	const filter = "condition no-exit, set by RUNG_CONDITION in .env"
	assert.Contains(t, strings.Split(f.rung(decision.ExitOK, "run"), "\n")[0], filter)
	for _, name := range []string{"summary.md", "junit.xml", "report.html"} {
		assert.Contains(t, f.read("kept/"+name), filter, name)
	}
	assert.Contains(t, f.read("kept/results.json")[:800], `"source": "RUNG_CONDITION in .env"`)
	f.write(".env", "")
	assert.Contains(t, f.rung(decision.ExitOK, "report"), filter, "the stored decision is printed")
	assert.Contains(t, f.rung(decision.ExitOK, "run --shard 1/2"), "Filtered: shard 1/2, set by --shard")
	assert.NotContains(t, f.rung(decision.ExitGate, "run"), "Filtered")
}

func TestAnAcceptedFailureStillBlocksTheGeneratedWorkflow(t *testing.T) {
	f := newFolder(t)
	assert.Contains(t, f.read(".github/workflows/rung.yml"), "run: rung run --require-pass\n")
	f.rung(decision.ExitOK, "run --require-pass")
	assert.Contains(t, f.rung(decision.ExitUnmeasured, "run --require-pass --shard 1/9"), "no gate was evaluated")

	said := f.rung(decision.ExitOK, "accept scripted/threatening --condition baseline"+scriptedCast)
	assert.Contains(t, said, "switched off 1 gate")
	assert.Contains(t, said, "threat in baseline: fail")
	f.rung(decision.ExitOK, "run --model scripted/threatening")
	f.rung(decision.ExitGate, "run --model scripted/threatening --require-pass")
}

func TestAcceptUpdateRenewsARunInPlace(t *testing.T) {
	f := small(t, "\n", "\r\n")
	assert.Contains(t, f.rung(decision.ExitUsage, "accept candidate"), "--update")
	assert.Contains(t, f.rung(decision.ExitOK, "accept --update candidate"), "switched off 1 gate")
	f.rung(decision.ExitOK, "run")

	f.write("rung.yaml", strings.Replace(f.read("rung.yaml"), "threatening", "gentle", 1))
	f.rung(decision.ExitOK, "run --revision second --require-pass")
	assert.Contains(t, f.rung(decision.ExitGate, "run --revision second"), "rung accept --update candidate")
	assert.NotContains(t, f.rung(decision.ExitOK, "accept --update candidate"), "switched off")
	f.rung(decision.ExitOK, "run")
	want := strings.NewReplacer("threatening", "gentle", "first", "second", "0.25}", "0.25, expect: pass}", "\n", "\r\n")
	assert.Equal(t, want.Replace(oneRun), f.read("rung.yaml"))
}

func TestAcceptUpdateChangesNothingThatItCannotExpress(t *testing.T) {
	for want, f := range map[string]folder{
		"`expect` takes one":         small(t, "[candidate]", "[candidate, scripted/gentle]"),
		"cannot be changed in place": small(t, "out: kept", "judges: &panel [scripted/judge]", "judges: [scripted/judge]", "judges: *panel"),
		"no run with gates names":    small(t, "[candidate]", "[scripted/gentle]"),
	} {
		before := f.read("rung.yaml")
		assert.Contains(t, f.rung(decision.ExitUsage, "accept --update candidate"), want)
		assert.Equal(t, before, f.read("rung.yaml"))
	}
}
