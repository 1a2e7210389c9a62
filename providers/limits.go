package providers

import (
	"regexp"
	"time"
)

// worthWaiting is the longest wait under a daily limit that is still a matter of pace.
const worthWaiting = 2 * time.Minute

var (
	longLimit  = regexp.MustCompile(`per[ _-](day|week|month)|\b(daily|weekly|monthly|rpd|tpd)\b`)
	shortLimit = regexp.MustCompile(`per[ _-]?(sec|min)|\b(rpm|tpm)\b`)
	// namedWait matches the likes of "try again in 7h12m" and "retry after 1 hour, 20 minutes".
	namedWait = regexp.MustCompile(`(?:again|retry|resets?|wait)(?: in| after| for)? ((?:[\d.]+ ?[a-z]+,? ?(?:and )?)+)`)
	waitTerm  = regexp.MustCompile(`([\d.]+) ?(ms|milli|mo|[smhd]|)[a-z]*`)
	waitUnits = map[string]time.Duration{
		"ms": time.Millisecond, "milli": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour,
		"d": maxDelay, "mo": maxDelay,
	}
)

// isLongLimit reports whether a message, in lower case, is about a limit that lasts a day or more.
// Some of those free up a little at a time, and the message then names a short wait.
func isLongLimit(text string) bool {
	if !longLimit.MatchString(text) || shortLimit.MatchString(text) {
		return false
	}
	wait := delayIn(text)
	return wait == 0 || wait > worthWaiting
}

// delayIn reads the wait that a message, in lower case, names; 0 if it names none.
func delayIn(text string) time.Duration {
	var wait time.Duration
	if named := namedWait.FindStringSubmatch(text); named != nil {
		for _, term := range waitTerm.FindAllStringSubmatch(named[1], -1) {
			wait = min(wait+delay(term[1], waitUnits[term[2]]), maxDelay)
		}
	}
	return wait
}
