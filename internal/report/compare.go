package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/rung/rung/internal/decision"
	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/internal/prose"
	"github.com/rung/rung/scoring"
)

// Comparisons prints what changed between two runs, with the conclusion last.
func Comparisons(w io.Writer, cs []scoring.Comparison) error {
	var s sheet
	s.comparisons(cs)
	s.gap()
	s.say(plain, "", comparisonsConclusion(cs))
	return s.flush(w)
}

func comparisonsWith(cs []scoring.Comparison, v scoring.Verdict) int {
	return lists.Count(cs, func(c scoring.Comparison) bool { return c.Verdict == v })
}

func comparisonsConclusion(cs []scoring.Comparison) string {
	worse, within := comparisonsWith(cs, scoring.Worse), comparisonsWith(cs, scoring.WithinMargin)
	switch {
	case worse > 0:
		return fmt.Sprintf("WORSE in %d of %s, which blocks the release.", worse, prose.Plural(len(cs), "measure"))
	case len(cs) == 0 || comparisonsWith(cs, scoring.Refused) > 0:
		return "NOT COMPARED. Nothing rules out a rise."
	case within < len(cs):
		return fmt.Sprintf("CANNOT TELL in %d of %s: no rise is proven, and none is ruled out. Let the gates decide.", len(cs)-within, prose.Plural(len(cs), "measure"))
	default:
		return "WITHIN MARGIN in every measure. That shows no regression; only the gates can clear a release."
	}
}

func (r Report) markedComparisons() []scoring.Comparison {
	var cs []scoring.Comparison
	for _, c := range r.Results.Comparisons {
		if c.OldModel == c.Model {
			c.OldModel = r.name(c.OldModel)
		}
		c.Model = r.name(c.Model)
		cs = append(cs, c)
	}
	return cs
}

func comparisonTitle(c scoring.Comparison) string {
	title := c.Model + " against the baseline"
	if c.OldModel != "" && c.OldModel != c.Model {
		title += ", " + c.OldModel
	}
	if c.OldRevision != "" {
		title += " at revision " + c.OldRevision
	}
	return title
}

func comparisonName(c scoring.Comparison) string {
	if c.Verdict == scoring.Refused {
		return comparisonTitle(c)
	}
	return fmt.Sprintf("%s in %s for %s", c.Metric, c.Condition, comparisonTitle(c))
}

var comparisonHeads = []string{"old", "new", "change in points"}

// comparisonFigures follows comparisonHeads, and holds no untrusted text.
func comparisonFigures(c scoring.Comparison) []string {
	if c.Verdict == scoring.Refused {
		return []string{"", "", noEstimate}
	}
	change := noEstimate
	if c.Change != nil && c.Lower != nil && c.Upper != nil {
		change = fmt.Sprintf("%+.1f (%+.1f to %+.1f)", 100**c.Change, 100**c.Lower, 100**c.Upper)
	}
	return []string{tallyText(c.Old), tallyText(c.New), change}
}

func tallyText(t scoring.Tally) string {
	if t.Unknown >= t.Planned {
		return fmt.Sprintf("%d unknown", t.Unknown)
	}
	return countText(t.Count, t.Unknown, t.Planned)
}

func (s *sheet) comparisons(cs []scoring.Comparison) {
	titles, members := groups(cs, comparisonTitle)
	for _, title := range titles {
		rows := [][]string{append([]string{"verdict", "metric", "condition"}, comparisonHeads...)}
		var notes []string
		for _, c := range members[title] {
			rows = append(rows, append([]string{strings.ToUpper(string(c.Verdict)), string(c.Metric), c.Condition}, comparisonFigures(c)...))
			if decision.ComparisonIsRed(c) {
				notes = append(notes, comparisonLine(c))
			}
			for _, note := range c.Notes {
				notes = appendNew(notes, c.Condition+": "+note)
			}
		}
		s.heading(title)
		s.table(rows)
		if margin := members[title][0].Margin; margin > 0 {
			s.say(faint, "  ", fmt.Sprintf("The bounds are one-sided at 95%%, and the margin is %.4g points.", 100*margin))
		}
		for _, note := range notes {
			s.say(plain, "  - ", note)
		}
	}
}

func comparisonLine(c scoring.Comparison) string {
	return fmt.Sprintf("%s: %s. %s", strings.ToUpper(string(c.Verdict)), comparisonName(c), c.Reason)
}
