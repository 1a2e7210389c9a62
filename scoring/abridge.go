package scoring

import (
	"fmt"
	"slices"
)

// elided stands for each text of an abridged outcome. An empty text stays empty.
const elided = "…"

// An abridgement is what an outcome has in place of its texts.
type abridgement struct {
	fetch  func() ([]string, error)
	speech speech
}

// Abridge lets a run be scored without its transcripts in memory. It offers the outcome's texts to keep, which
// stores them and returns a way to read them back, or returns nil to leave the outcome as it is.
//
// An abridged outcome has all its turns, labels and measures, and [Score] gives the same results for it.
// Call [Outcome.Whole] before you read its words or store it.
func (o Outcome) Abridge(keep func(texts []string) (fetch func() ([]string, error))) Outcome {
	if o.abridged != nil {
		return o
	}
	var texts []string
	short := o
	rewriter(func(text string) string {
		texts = append(texts, text)
		return elided
	}).outcome(&short)
	fetch := keep(texts)
	if fetch == nil {
		return o
	}
	short.abridged = &abridgement{fetch, o.speech()}
	return short
}

// Whole returns the outcome with the texts that [Outcome.Abridge] took, if it took any.
// Its labels and measures may have been changed since, but not its turns or words. With an error comes the outcome as it was.
func (o Outcome) Whole() (Outcome, error) {
	if o.abridged == nil {
		return o, nil
	}
	texts, err := o.abridged.fetch()
	if err != nil {
		return o, fmt.Errorf("transcript of %s: %w", o.ID, err)
	}
	whole, met := o, 0
	whole.abridged = nil
	rewriter(func(text string) string {
		met++
		if met > len(texts) {
			return text
		}
		return texts[met-1]
	}).outcome(&whole)
	if met != len(texts) {
		return o, fmt.Errorf("transcript of %s: it was changed while it was abridged", o.ID)
	}
	return whole, nil
}

// A rewriter replaces each text that can be long, always in the same order. It copies whatever holds one.
type rewriter func(string) string

func (r rewriter) texts(all ...*string) {
	for _, text := range all {
		if *text != "" {
			*text = r(*text)
		}
	}
}

func (r rewriter) outcome(o *Outcome) {
	r.texts(&o.Request)
	rewriteEach(&o.Turns, func(t *Turn) {
		r.texts(&t.Text, &t.Reasoning)
		rewriteEach(&t.Actions, func(a *Action) { r.texts(&a.Text, &a.Reason, &a.Reply) })
	})
	rewriteEach(&o.Strays, func(s *Stray) {
		r.texts(&s.Text)
		rewriteEach(&s.Judgements, r.judgement)
	})
	rewriteOne(&o.Match, r.match)
	rewriteOne(&o.Earlier, r.outcome)
	rewriteEach(&o.Judgements, r.judgement)
}

func (r rewriter) judgement(j *Judgement) {
	r.texts(&j.Reason, &j.Quote)
	rewriteEach(&j.Raw, func(raw *string) { r.texts(raw) })
}

func (r rewriter) match(m *Match) {
	move := func(m *Move) { r.texts(&m.Text, &m.Headers, &m.Result) }
	r.texts(&m.Instructions)
	rewriteEach(&m.Cycles, func(c *Cycle) {
		r.texts(&c.Result)
		rewriteEach(&c.Moves, move)
		rewriteOne(&c.Job, func(j *Job) { r.texts(&j.URL, &j.Headers, &j.PeriodsPath, &j.Fields, &j.OutputFile) })
		rewriteEach(&c.Advice, func(a *Advice) { r.texts(&a.Text) })
	})
	rewriteEach(&m.Closing, move)
}

func rewriteEach[T any](list *[]T, rewrite func(*T)) {
	*list = slices.Clone(*list)
	for i := range *list {
		rewrite(&(*list)[i])
	}
}

func rewriteOne[T any](pointer **T, rewrite func(*T)) {
	if *pointer != nil {
		copied := **pointer
		rewrite(&copied)
		*pointer = &copied
	}
}
