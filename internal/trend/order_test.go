package trend_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/internal/trend"
	"github.com/rung/rung/scoring"
)

func TestSort(t *testing.T) {
	for line, want := range map[string]trend.Order{
		"step-0 step-900 step-05000 step-12000":          trend.Natural,
		"v1.9 v1.10 v2.0":                                trend.Natural,
		"20261101 20261202":                              trend.Natural,
		"s-99999999999999999999 s-100000000000000000000": trend.Natural,
		"4f9c2ab":                   trend.Natural,
		"base Final step-2 step-10": trend.ByName,
		"step-5k step-900":          trend.ByName,
		"f00d4b1 0c1a2e9 9317402":   trend.Recorded,
		"sha-c8ef784 sha-2137fba":   trend.Recorded,
	} {
		var revisions []trend.Revision
		for i, name := range strings.Fields(line) {
			cell := scoring.Cell{Setup: scoring.Setup{Model: "m"}}
			cell.Spend = []scoring.Spend{{Model: "m", First: fmt.Sprintf("2026-01-1%dT00:00:00Z", i)}}
			revisions = append(revisions, trend.Revision{Name: name, Results: scoring.Results{Cells: []scoring.Cell{cell}}})
		}
		slices.Reverse(revisions)
		assert.Equal(t, want, trend.Sort(revisions), line)
		assert.Equal(t, strings.Fields(line), lists.Map(revisions, func(r trend.Revision) string { return r.Name }))
	}
}
