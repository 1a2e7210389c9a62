package run

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rung/rung/cassettes"
	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/report"
)

// PlanCalibration plans judges' calibration on a labelled file, or with none on the built-in set. The judges are
// those that --judges names, or else the project's. Replay leaves out the project's judges that have no recording.
func (p *Project) PlanCalibration(file string) (*Plan, error) {
	plan, err := p.unfiltered().wholePlan()
	if err != nil {
		return nil, err
	}
	set, err := plan.set(file)
	if err != nil {
		return nil, err
	}
	recorded := func(judge *model) bool { return exists(p.Cassettes + "/" + calibrationKey{judge, file}.folder(set)) }
	judges, err := plan.findAll(p.settings["judges"].source, p.opts.judges)
	if err != nil {
		return nil, err
	}
	if judges == nil {
		judges = plan.projectJudges(recorded, p.opts.mode == cassettes.Replay)
	}
	plan.Project, plan.cells, plan.sittings, plan.field = p, nil, nil, nil
	if plan.verb = "rung calibrate"; file != "" {
		plan.verb += " " + quote(p.Show(p.path(file)))
	}
	for _, judge := range judges {
		plan.calibrating = append(plan.calibrating, calibrationKey{judge, file})
	}
	if len(judges) == 0 {
		return nil, fmt.Errorf("no judge of this project is recorded on that set; record one with `%s`, or try --judges scripted/judge",
			plan.command(map[string]string{"mode": string(cassettes.Resume), "judges": "MODEL"}))
	}
	return plan, nil
}

// unfiltered is the project as its configuration alone has it.
func (p *Project) unfiltered() *Project {
	bare := *p
	bare.opts = options{concurrency: p.opts.concurrency}
	return &bare
}

// projectJudges lists the judges of the coercion runs and the top-level ones. Replay takes those that need no call, and any other model that is recorded.
func (p *Plan) projectJudges(recorded func(*model) bool, replay bool) []*model {
	_, top, _ := p.cast(&fixtures.Run{}, -1) // The plan has checked these names.
	judges := append(p.coercionJudges(), top...)
	if replay {
		judges = slices.DeleteFunc(judges, func(m *model) bool { return m.agent == nil })
		for _, name := range slices.Sorted(maps.Keys(p.roster.models)) {
			if m := p.roster.models[name]; recorded(m) {
				judges = append(judges, m)
			}
		}
	}
	return judges
}

// Calibrations waits for a run of calibrations alone, and returns them with an exit code.
func (r *Run) Calibrations() (report.Calibrations, int) {
	<-r.done
	c := report.Calibrations{All: r.measuredErrors(), Mode: string(r.mode), Problems: r.problems()}
	for _, one := range c.All {
		if len(one.Gaps) > 0 {
			return c, ExitUnmeasured
		}
	}
	return c, ExitOK
}
