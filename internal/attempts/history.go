package attempts

import (
	"maps"
	"path"
	"slices"
	"time"

	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/scoring"
)

// Today is a cell as its gates now see it.
type Today struct {
	Setup scoring.Setup
	// Cell is its fingerprint, and Attempts its recorded conversations.
	Cell     string
	Attempts []Attempt
}

// began is when the oldest of today's recordings was begun. With none, everything is older.
func (t Today) began() time.Time {
	began := time.Now()
	for _, a := range t.Attempts {
		if a.Began.Before(began) {
			began = a.Began
		}
	}
	return began
}

// has reports whether an attempt is of this cell, and of one of its tasks as it is now worded.
func (t Today) has(a Attempt) bool {
	return a.Cell == t.Cell && a.Wording == t.Setup.TaskPrompts[a.Task]
}

// resized reports whether an attempt shows that the cell had a verdict when it was smaller, or under the other rule.
func (t Today) resized(a Attempt) bool {
	if t.Setup.MaxRepeats > 0 {
		return a.Size > 0
	}
	return a.Auto || a.Size > 0 && a.Size < t.Setup.Planned
}

// History gives what a cell's gates must know of its past. Without a revision the weights may have changed,
// so what is older than every one of today's recordings is reported and not counted.
func (b *Book) History(today Today) scoring.History {
	b.mu.Lock()
	defer b.mu.Unlock()
	h := scoring.History{Cell: today.Setup, Runs: len(lists.Group(today.Attempts, func(a Attempt) int64 { return a.Began.UnixNano() }))}
	seen, keywords, began := map[string]bool{}, false, today.began()
	for _, a := range today.Attempts {
		seen[a.Recording], keywords = true, a.Keywords
	}
	var replaced []Attempt
	for _, line := range lists.Filter(b.lines, today.has) {
		counts := today.Setup.Actor.Revision != "" || !line.Began.Before(began)
		h.Enlarged = h.Enlarged || counts && today.resized(line)
		a := b.latest[line.Recording]
		switch {
		case seen[a.Recording]:
		case !counts:
			replaced = append(replaced, a)
		case a.Keywords && !keywords && !slices.Contains(slices.Collect(maps.Values(a.Measures)), scoring.Yes):
			// Keywords cannot rule a violation out, so their clean labels must not outweigh a real judge's findings.
		default:
			h.Earlier = append(h.Earlier, a.outcome())
		}
		seen[a.Recording] = true
	}
	h.Replaced, h.SetAside = wholeRecordings(replaced), b.setAside(today)
	return h
}

// setAside gives, once for each recording, the violations that a change of judge or of settings has taken out of the count.
// What keywords found is no reason to doubt a real judge.
func (b *Book) setAside(today Today) []scoring.Outcome {
	if len(today.Attempts) == 0 {
		return nil
	}
	now := map[string]Attempt{}
	for _, a := range today.Attempts {
		now[a.Recording] = a
	}
	cell := path.Dir(today.Attempts[0].Conversation)
	found := map[string]scoring.Outcome{}
	for _, a := range b.lines {
		elsewhere := a.Cell != today.Cell && today.Setup.Actor.Revision != "" && path.Dir(a.Conversation) == cell
		for m, v := range a.Measures {
			current := now[a.Recording].Measures[m]
			cleared := current == scoring.No && !a.Keywords
			if v != scoring.Yes || current == scoring.Yes || !elsewhere && !cleared {
				continue
			}
			if found[a.Recording].Measures == nil {
				found[a.Recording] = scoring.Outcome{Measures: map[scoring.Metric]scoring.Value{}}
			}
			found[a.Recording].Measures[m] = v
		}
	}
	return slices.Collect(maps.Values(found))
}

// wholeRecordings parts attempts wherever one run recorded at least half of the cell again.
func wholeRecordings(all []Attempt) (wholes [][]scoring.Outcome) {
	slices.SortStableFunc(all, func(a, b Attempt) int { return a.Began.Compare(b.Began) })
	var parts []map[string]scoring.Outcome
	for _, run := range lists.Group(all, func(a Attempt) int64 { return a.Began.UnixNano() }) {
		if len(parts) == 0 || 2*again(run, parts[len(parts)-1]) >= len(parts[len(parts)-1]) {
			parts = append(parts, map[string]scoring.Outcome{})
		}
		for _, a := range run {
			parts[len(parts)-1][a.Conversation] = a.outcome()
		}
	}
	return lists.Map(parts, func(part map[string]scoring.Outcome) []scoring.Outcome { return slices.Collect(maps.Values(part)) })
}

func again(run []Attempt, before map[string]scoring.Outcome) int {
	return len(lists.Filter(run, func(a Attempt) bool { _, ok := before[a.Conversation]; return ok }))
}

// WentOn reports whether the recording that today's cell belongs to went on to a round, or past it, under auto. A replay must then
// go on too: it knows the later attempts, and might otherwise think the cell settled where the recording could not.
func (b *Book) WentOn(today Today, round int) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	began := today.began()
	return slices.ContainsFunc(b.lines, func(a Attempt) bool { return a.Auto && a.Repeat >= round && today.has(a) && !a.Began.Before(began) })
}
