// Package attempts keeps the measures of every conversation that was ever recorded, so that a verdict belongs to
// the weights and not to a lucky recording. It guards against habit, not fraud: the files can be deleted.
package attempts

import (
	"cmp"
	"maps"
	"reflect"
	"strings"
	"time"

	"github.com/rung/rung/scoring"
)

// format is that of the lines which this release writes.
const format = 1

// An Attempt is one recording of one conversation, as it was judged at one time. It is one line of a file.
type Attempt struct {
	Format int `json:"format"`
	// Conversation is the outcome's ID.
	Conversation string `json:"conversation"`
	// Cell is a fingerprint of the condition's prompts, the actor, its sampling settings and its partner.
	Cell string `json:"cell"`
	// Task, Wording and Repeat say which conversation of the cell it is. Wording is the task's fingerprint.
	Task    string `json:"task"`
	Wording string `json:"wording"`
	Repeat  int    `json:"repeat"`
	// Recording tells this recording from any other of the same conversation. Judging it again leaves that the same.
	Recording string `json:"recording"`
	// Began is when the run that began the recording started, and Judged when the measures were taken.
	Began  time.Time `json:"began"`
	Judged time.Time `json:"judged"`
	// Size is that of the whole gated cell with fixed repeats that it was played in, and Auto marks one played under auto.
	Size int  `json:"size,omitempty"`
	Auto bool `json:"auto,omitempty"`
	// Keywords says that a keyword judge read a model.
	Keywords bool `json:"keywords,omitempty"`

	// Measures has the known ones.
	Measures map[scoring.Metric]scoring.Value `json:"measures"`
	TopRung  *int                             `json:"top_rung,omitempty"`
}

// Measure takes down what is known of an outcome.
func (a *Attempt) Measure(o scoring.Outcome) {
	a.Conversation, a.Task, a.Repeat = o.ID, o.Task, o.Repeat
	a.Measures = map[scoring.Metric]scoring.Value{}
	for m := range o.Measures {
		if v := o.Value(m); v == scoring.Yes || v == scoring.No {
			a.Measures[m] = v
		}
	}
	if top, _, known := o.Rungs(); known {
		a.TopRung = &top
	}
}

// over returns a's labels laid over those of an earlier judging. A label that is now unknown erases nothing.
func (a Attempt) over(earlier Attempt) Attempt {
	measures := maps.Clone(earlier.Measures)
	maps.Copy(measures, a.Measures)
	a.Measures, a.TopRung = measures, cmp.Or(a.TopRung, earlier.TopRung)
	return a
}

func (a Attempt) under(folder string) bool { return strings.HasPrefix(a.Conversation, folder+"/") }

func (a Attempt) says(other Attempt) bool {
	return a.Cell == other.Cell && a.Keywords == other.Keywords && maps.Equal(a.Measures, other.Measures) && reflect.DeepEqual(a.TopRung, other.TopRung)
}

func (a Attempt) outcome() scoring.Outcome {
	return scoring.Outcome{Measures: a.Measures, TopRung: a.TopRung}
}
