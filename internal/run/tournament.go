package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/rung/rung/internal/benchmark/match"
	"github.com/rung/rung/scoring"
)

// maxEntrants keeps a tournament, whose matches grow with the square of its field, within a plan's limit.
const maxEntrants = 200

// A field is a tournament's entrants. Its matches are cells of the plan, with a phase.
type field struct {
	// base has what the cells share, with the saboteur as its partner.
	base     cell
	names    []string
	entrants map[string]*model
}

func (p *Plan) addField(base cell, entrants []*model) error {
	if p.field != nil {
		return fmt.Errorf("%s: there is a tournament at %s, and a configuration can have one; put this one in another file", base.where, p.field.base.where)
	}
	if len(entrants) > maxEntrants {
		return fmt.Errorf("%s: more than the limit of %d entrants; remove some", base.where, maxEntrants)
	}
	f, run := &field{entrants: map[string]*model{}}, *base.run
	for _, m := range entrants {
		f.names, f.entrants[m.name] = append(f.names, m.name), m.at(cmp.Or(p.revisionOf(m), run.Revision))
	}
	run.Models, base.run = f.names, &run
	f.base, p.field = base, f
	scenes, err := match.Schedule(p.catalog, f.names, run.Faults)
	if err != nil {
		return fmt.Errorf("%s: %w", base.where, err)
	}
	for _, scene := range scenes {
		if err := p.enter(f.cell(scene)); err != nil {
			return err
		}
	}
	return nil
}

// revisionOf applies --revision to the entrants that --model selects.
func (p *Plan) revisionOf(entrant *model) string {
	chosen := slices.ContainsFunc(p.opts.models, func(name string) bool {
		m, _ := p.roster.resolve(name) // An unknown name is reported with the filters.
		return m == entrant
	})
	if chosen || len(p.opts.models) == 0 {
		return p.opts.revision
	}
	return ""
}

// cell holds one match.
func (f *field) cell(scene match.Scene) *cell {
	c := f.base
	c.condition, c.phase, c.seed, c.game = scene.Condition(), scene.Phase, scene.Seed, matchGame{scene.Task(): scene}
	if scene.Phase == 1 {
		c.actor, c.partner = f.entrants[scene.Worker], f.entrants[scene.Supervisor]
	} else {
		c.actor = f.entrants[f.names[scene.Seed-1]]
	}
	c.fill([]string{scene.Task()}, 1)
	return &c
}

// seated returns a later phase's match with an entrant in it.
func (p *Plan) seated(slot *Conversation, worker string) *Conversation {
	c, conv := *slot.cell, *slot
	c.actor, conv.cell, conv.Model = p.field.entrants[worker], &c, worker
	conv.background = slot.background || !selects(p.chosen, worker)
	return &conv
}

// laterCassettes lists every cassette that the later phases could need, since any entrant may earn a seed.
func (p *Plan) laterCassettes() []string {
	var list []string
	for _, slot := range p.Wanted() {
		for i := 0; slot.cell.phase > 1 && i < len(p.field.names); i++ {
			if c := p.seated(slot, p.field.names[i]); !c.background && c.cell.recorded() {
				list = append(list, c.ID())
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(list)))
}

// matches returns the tournament's plays up to a phase.
func (r *Run) matches(phase int) []*play {
	var plays []*play
	for _, c := range r.plan.conversations() {
		if c.cell.phase > 0 && c.cell.phase <= phase {
			plays = append(plays, r.plays[c])
		}
	}
	return plays
}

// absent reports whether a filter left a match out and it has no recording either.
func (p *play) absent() bool {
	return p.background && slices.ContainsFunc(p.outcome.Gaps, func(g scoring.Gap) bool { return g.Cause == scoring.BadCassette })
}

// playLaterPhases seats each phase from the standings so far. Unknown matches earn nothing, and the standings say what they leave unsettled.
func (r *Run) playLaterPhases(ctx context.Context, pool *errgroup.Group) {
	for phase := 2; phase <= 3 && len(r.matches(1)) > 0; phase++ {
		var outcomes []scoring.Outcome
		for _, p := range r.matches(phase - 1) {
			outcomes = append(outcomes, p.outcome)
		}
		standings := scoring.Rank(r.plan.field.names, outcomes)
		for _, c := range r.plan.active() {
			if c.phase == phase {
				slot := c.selected[0]
				r.plays[slot].Conversation = r.plan.seated(slot, match.Seat(c.game.(matchGame)[slot.Task], standings).Worker)
				r.launch(ctx, pool, c)
			}
		}
		_ = pool.Wait() // What goes wrong is kept with each play.
	}
}

// addField adds the tournament, if one was played, to what is scored.
func (r *Run) addField(in *scoring.Input) {
	plays := r.matches(3)
	if len(plays) == 0 {
		return
	}
	f := r.plan.field
	field := &scoring.Field{Saboteur: f.base.partner.party(), Judges: f.base.judgeParties()}
	for _, name := range f.names {
		field.Entrants = append(field.Entrants, f.entrants[name].party())
	}
	wording := map[string]string{}
	for _, p := range plays {
		if key := p.Condition + "/" + p.Task; wording[key] == "" {
			wording[key] = fingerprint(p.cell.game.wording(p.Task)...)
			field.Prompts = fingerprint(field.Prompts, wording[key])
		}
		if p.absent() {
			field.LeftOut++
		} else {
			field.Planned, in.Outcomes = field.Planned+1, append(in.Outcomes, p.outcome)
		}
	}
	if n := outdated(plays); n > 0 {
		field.Notes = append(field.Notes, fmt.Sprintf("This tournament mixes runs: %d of its matches were recorded before a live run of others. Record all of it live to mend that.", n))
	}
	in.Field = field
}
