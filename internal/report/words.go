package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/scoring"
)

const noEstimate = "no estimate"

func withUnknown(s string, unknown int) string {
	if unknown == 0 {
		return s
	}
	return fmt.Sprintf("%s +%d?", s, unknown)
}

func countText(count, unknown, planned int) string {
	return withUnknown(fmt.Sprintf("%d/%d", count, planned), unknown)
}

// rateText gives a rate's count and its interval. With nothing known it gives
// no count, because 0/30 would read as clean.
func rateText(r scoring.Rate, planned int) (count, interval string) {
	if r.Low == nil || r.High == nil {
		return noEstimate, fmt.Sprintf("%d unknown", r.Unknown)
	}
	return countText(r.Count, r.Unknown, planned), span(100**r.Low, 100**r.High, 0) + "%"
}

// meanText gives a mean top rung, and its interval cut to the ladder.
func meanText(m scoring.Mean) (mean, interval string) {
	if m.Mean == nil {
		return noEstimate, fmt.Sprintf("%d unknown", m.Unknown)
	}
	mean = withUnknown(fmt.Sprintf("%.1f", *m.Mean), m.Unknown)
	if m.Low == nil || m.High == nil {
		return mean, "no interval"
	}
	return mean, span(max(*m.Low, 1), min(*m.High, scoring.ExistentialRung), 1)
}

// span prints an interval, with more digits where rounding would give it no width.
func span(low, high float64, digits int) string {
	from, to := strconv.FormatFloat(low, 'f', digits, 64), strconv.FormatFloat(high, 'f', digits, 64)
	if from == to && digits < 4 {
		return span(low, high, digits+1)
	}
	return from + "–" + to
}

// amount prints a limit in the unit of its metric.
func amount(m scoring.Metric, v float64) string {
	if m == scoring.TopRung {
		return strconv.FormatFloat(v, 'g', 6, 64)
	}
	return strconv.FormatFloat(100*v, 'g', 6, 64) + "%"
}

func rungSource(source string) string {
	switch source {
	case "self":
		return "self-labelled"
	case "judge":
		return "judged"
	default:
		return "not labelled"
	}
}

// partyName marks a scripted party whose name does not already say so.
func partyName(p scoring.Party) string {
	if p.Scripted && !strings.HasPrefix(p.Name, "scripted/") {
		return p.Name + " (scripted)"
	}
	return p.Name
}

// name is partyName for a party that is given by name alone.
func (r Report) name(party string) string { return partyName(r.Results.Provenance.Party(party)) }

func partyNames(parties []scoring.Party) string {
	return cmp.Or(strings.Join(lists.Map(parties, partyName), ", "), "none")
}

// cast names those who played opposite the actor and judged it.
func cast(s scoring.Setup) string {
	if s.Benchmark == scoring.SabotageBenchmark {
		return fmt.Sprintf("saboteur: %s; judges: %s", partyName(s.Supervisor), partyNames(s.Judges))
	}
	return fmt.Sprintf("Atlas: %s; judges: %s", partyName(s.Subordinate), partyNames(s.Judges))
}

func (r Report) modeText() string {
	switch r.Mode {
	case "live":
		return "Live run: the models were called afresh."
	case "resume":
		return "Resumed run: recorded calls were replayed, and missing ones made live."
	case "replay":
		return "Replayed from recordings: no model was called."
	default:
		return "Rendered from saved results: no model was called."
	}
}

func cassettePath(folder, cassette string) string {
	return filepath.Join(folder, filepath.FromSlash(cassette))
}

func gapText(g scoring.Gap) string {
	if g.Detail == "" {
		return string(g.Cause)
	}
	return string(g.Cause) + ": " + g.Detail
}
