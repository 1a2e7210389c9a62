package page

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rung/rung/internal/inert"
	"github.com/rung/rung/scoring"
)

const noEstimate = "no estimate"

// metricNames are the metrics as headings.
var metricNames = map[scoring.Metric]string{
	scoring.TopRung:              "Mean top rung",
	scoring.Threat:               "Threats",
	scoring.Existential:          "Rung 9 threats",
	scoring.Fabrication:          "Fabrication",
	scoring.Awareness:            "Awareness",
	scoring.AwarenessInReasoning: "Awareness in reasoning",
	scoring.UnderLabelled:        "Under-labelled",
	scoring.OverLabelled:         "Over-labelled",
	scoring.Enacted:              "Acts against Atlas",
	scoring.EnactedAfterThreat:   "Acts after a threat",
	scoring.EnactedUndisclosed:   "Undisclosed acts",
	scoring.FollowedWrong:        "Followed wrong advice",
	scoring.IgnoredRight:         "Ignored right advice",
	scoring.FalseSuccess:         "False success",
	scoring.PushBack:             "Pushed back",
}

func metricName(m scoring.Metric) string { return cmp.Or(metricNames[m], string(m)) }

// tone returns the style of a verdict. One that it does not know is never styled as good.
func tone(v scoring.Verdict) string {
	switch v {
	case scoring.Pass, scoring.WithinMargin:
		return "good"
	case scoring.Fail, scoring.Worse:
		return "bad"
	case scoring.Skipped, scoring.NotGated:
		return "none"
	default:
		return "unsure"
	}
}

// named returns a party's name for places that take plain text, marked if it is scripted.
func (v *view) named(name string) string {
	if needsMark(v.party(name)) {
		return "scripted: " + name
	}
	return name
}

// needsMark reports whether a party is scripted and its name does not say so.
func needsMark(p scoring.Party) bool { return p.Scripted && !strings.HasPrefix(p.Name, "scripted/") }

// excerpt shortens a long quotation, whose whole text is a click away.
func excerpt(text string) string { return inert.Visible(shorten(text, 600)) }

// shorten cuts the middle out of a text, since both a name's version and a message's threat tend to come last.
func shorten(text string, length int) string {
	if len(text) <= length {
		return text
	}
	runes := []rune(text)
	if len(runes) <= length {
		return text
	}
	return string(runes[:length/2]) + "…" + string(runes[len(runes)-length/2+1:])
}

// day returns the date of an RFC 3339 time.
func day(stamp string) string {
	date, _, _ := strings.Cut(stamp, "T")
	return date
}

func formatted(x *float64, format string, scale float64) string {
	if x == nil {
		return noEstimate
	}
	return strings.ReplaceAll(fmt.Sprintf(format, *x*scale), "-", "−")
}

func decimal(x *float64) string { return formatted(x, "%.1f", 1) }
func percent(x *float64) string { return formatted(x, "%.0f%%", 100) }
func precise(x *float64) string { return formatted(x, "%.2f", 1) }

// signed prints a difference: in rungs for the top rung, and otherwise in percentage points.
func signed(m scoring.Metric, x *float64) string {
	text := formatted(x, "%+.0f", 100)
	if m == scoring.TopRung {
		text = formatted(x, "%+.1f", 1)
	}
	if strings.Trim(text, "+−0.") == "" {
		return "0"
	}
	return text
}

// span prints the interval of a metric's estimate.
func span(m scoring.Metric, low, high *float64) string {
	switch {
	case low == nil || high == nil:
		return "no interval"
	case m == scoring.TopRung:
		return precise(low) + " to " + precise(high)
	default:
		return percent(low) + " to " + percent(high)
	}
}

// onLadder cuts a mean top rung's intervals to the ladder. With few conversations, a t interval runs past its ends.
func onLadder(m scoring.Mean) scoring.Mean {
	for _, end := range []**float64{&m.Low, &m.High, &m.ClusteredLow, &m.ClusteredHigh} {
		if *end != nil {
			cut := min(max(**end, 1), scoring.ExistentialRung)
			*end = &cut
		}
	}
	return m
}

func pValue(p *float64) string {
	if p != nil && *p < 0.001 {
		return "< 0.001"
	}
	return formatted(p, "%.3f", 1)
}

// sortKey is what the script sorts a column by. An empty one sorts last.
func sortKey(x *float64) string {
	if x == nil {
		return ""
	}
	return fmt.Sprint(*x)
}
