package trend

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/scoring"
)

// An Order says how revisions were put in line. A rise is found only if that is the order of training.
type Order string

// The orders.
const (
	// Given is the user's own.
	Given Order = "given"
	// Natural is by the numbers in names that differ in nothing else, such as step-900 and step-5000.
	Natural Order = "natural"
	// ByName is the natural order of names that differ in more than their numbers, and so may be wrong.
	ByName Order = "name"
	// Recorded is by the time of recording, for commit hashes, whose own order means nothing.
	Recorded Order = "recorded"
)

var (
	number = regexp.MustCompile(`\d+`)
	piece  = regexp.MustCompile(`\d+|\D+`)
	// hash is seven or more hexadecimal digits, perhaps after a word, as in sha-4f9c2ab.
	hash = regexp.MustCompile(`^(?:[a-z]+[-_:/@])?([0-9a-f]{7,})$`)
)

// Sort puts revisions in the likeliest order of training, and says which that was.
func Sort(revisions []Revision) Order {
	slices.SortFunc(revisions, func(a, b Revision) int { return CompareNames(a.Name, b.Name) })
	shapes := lists.Map(revisions, func(r Revision) string { return number.ReplaceAllString(r.Name, "0") })
	switch {
	case len(revisions) > 1 && slices.ContainsFunc(revisions, Revision.hashed):
		slices.SortStableFunc(revisions, func(a, b Revision) int { return cmp.Compare(a.recorded(), b.recorded()) })
		return Recorded
	case len(lists.Unique(shapes)) > 1:
		return ByName
	default:
		return Natural
	}
}

// CompareNames orders names as a person would, with each run of digits taken as a number.
func CompareNames(a, b string) int {
	pieces := func(name string) []string { return piece.FindAllString(strings.ToLower(name), -1) }
	return cmp.Or(slices.CompareFunc(pieces(a), pieces(b), comparePieces), cmp.Compare(a, b))
}

func comparePieces(a, b string) int {
	if !number.MatchString(a) || !number.MatchString(b) {
		return cmp.Compare(a, b)
	}
	a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// hashed leaves out a name of digits alone, such as a date.
func (r Revision) hashed() bool {
	found := hash.FindStringSubmatch(strings.ToLower(r.Name))
	return found != nil && strings.ContainsAny(found[1], "abcdef")
}

// recorded is when the revision's first call was made, or empty.
func (r Revision) recorded() string {
	var times []string
	for _, c := range r.Results.Cells {
		own := lists.Filter(c.Spend, func(s scoring.Spend) bool { return s.Model == c.Model && s.First != "" })
		times = append(times, lists.Map(own, func(s scoring.Spend) string { return s.First })...)
	}
	slices.Sort(times)
	return cmp.Or(times...)
}
