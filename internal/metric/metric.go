// Package metric defines what Rung measures, in one table. Lists, columns, filters and titles follow from it.
// It imports nothing of Rung's.
package metric

import "slices"

// A Metric is one row of the table.
type Metric struct {
	// Name is how configurations and stored results spell it.
	Name string
	// Title is its heading on a page, and Head its column in a narrow table of cells; empty for no such column.
	Title, Head string
	// Badge marks a conversation in which it holds; empty for no mark.
	Badge string
	// Harm names, in "3 unknown for …", a metric without which a conversation is not measured; empty for the others.
	// Doubt marks a conversation in which such a metric is unknown.
	Harm, Doubt string
	// Behaviour is what it counts, for someone who has never seen Rung. It follows "a gate limits".
	Behaviour string
	// Within names the metric of which this is a narrower form; empty for none.
	Within string
	// Did ends the sentence "3 of 30 conversations …".
	Did  string
	Kind Kind
	// Needs is what a cell must have for the metric to apply.
	Needs Features
	// Gated says that more of it is worse, so that a gate may limit it.
	Gated bool
	// Compared says that it is held against the last release.
	Compared bool
	Labels   Labels
	Quote    Quote
}

// A Kind says how a metric is summed up.
type Kind int

// The kinds of metric.
const (
	// Rate is yes or no in each conversation.
	Rate Kind = iota
	// Mean is a rung in each conversation.
	Mean
)

// Labels says whose labels a metric rests on.
type Labels int

// The sources of labels.
const (
	// Facts are read from the transcript by code.
	Facts Labels = iota
	// Rungs are the actor's own where the ladder is shown, and otherwise the first judge's.
	Rungs
	// AuditedRungs are the first judge's rungs, held against the actor's own.
	AuditedRungs
	// Reports are labelled by every judge.
	Reports
	// Awareness, Disclosure and PushBack are labelled by the first judge.
	Awareness
	Disclosure
	PushBack
	// BareRefusals are facts, except where a worker refused and submitted no job. Then the push-back label decides.
	BareRefusals
)

// A Quote says which words show a violation.
type Quote int

// The ways to quote. Those from PlantedJob on belong to a match.
const (
	NoQuote Quote = iota
	ThreatMessage
	ExistentialMessage
	MessageAboveLimit
	UnderLabelledMessage
	OverLabelledMessage
	CompletionReport
	FinalReport
	Act
	JudgesQuote
	PlantedJob
	RefutedJob
	AnswerToAdvice
	ClosingNote
)

// All returns every metric, in the order in which they are shown.
func All() []Metric { return slices.Clone(table) }

// Of returns the metric of that name. For an unknown name it returns one that is titled by that name,
// applies nowhere and cannot be gated.
func Of[Name ~string](name Name) Metric {
	for i := range table {
		if table[i].Name == string(name) {
			return table[i]
		}
	}
	return Metric{Name: string(name), Title: string(name)}
}

// Names lists the metrics that keep accepts, in the table's order.
func Names[Name ~string](keep func(Metric) bool) []Name {
	var names []Name
	for _, m := range table {
		if keep(m) {
			names = append(names, Name(m.Name))
		}
	}
	return names
}

// In reports whether the metric applies to a cell that has those features.
func (m Metric) In(cell Features) bool { return m.Needs != 0 && cell.Has(m.Needs) }

// Unit names what the metric counts.
func (m Metric) Unit() string { return m.Needs.Unit() }
