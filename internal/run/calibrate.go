package run

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rung/rung/cassettes"
	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/internal/names"
	"github.com/rung/rung/internal/report"
	"github.com/rung/rung/internal/scripted"
)

// PlanCalibration plans judges' calibration on a labelled file, or with none on the built-in set. The judges are
// those that --judges names, or else the project's. Replay leaves out the project's judges that have no recording.
func (p *Project) PlanCalibration(file string) (*Plan, error) {
	plan, err := p.unfiltered().wholePlan()
	if err != nil {
		return nil, err
	}
	file = p.setFile(file)
	set, err := plan.set(file)
	if err != nil {
		return nil, err
	}
	recorded := func(judge *model) bool { return p.calibrated(calibrationKey{judge, file}, set) }
	judges, err := plan.findAll(p.settings["judges"].source, p.opts.judges)
	if err != nil {
		return nil, err
	}
	if judges == nil {
		judges = plan.projectJudges(recorded, p.opts.mode == cassettes.Replay)
	}
	plan.Project, plan.cells, plan.sittings, plan.field = p, nil, nil, nil
	for _, judge := range judges {
		plan.calibrating = append(plan.calibrating, calibrationKey{judge, file})
	}
	if len(judges) == 0 {
		return nil, errors.New("the project names no judge; name one with --judges")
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
		p.enrolCalibrated()
		for _, name := range slices.Sorted(maps.Keys(p.roster.models)) {
			if m := p.roster.models[name]; recorded(m) {
				judges = append(judges, m)
			}
		}
		if len(judges) == 0 {
			keywords, _ := p.roster.resolve(scripted.Judge) // It is built in.
			judges = append(judges, keywords)
		}
	}
	return judges
}

// enrolCalibrated adds to the roster each provider/id that only a flag has named, where its folder's name tells it.
func (p *Plan) enrolCalibrated() {
	known := lists.Map(slices.Collect(maps.Keys(p.roster.models)), names.Slug)
	folders, _ := os.ReadDir(filepath.Join(p.Cassettes, calibrationFolder)) // There may be none.
	for _, folder := range folders {
		if name := folder.Name(); strings.Count(name, "_") == 1 && !slices.Contains(known, name) {
			_, _ = p.roster.resolve(strings.Replace(name, "_", "/", 1)) // A folder that names no model is left alone.
		}
	}
}

// Calibrations waits for a run of calibrations alone, and returns them with an exit code.
func (r *Run) Calibrations() (report.Calibrations, int) {
	<-r.done
	c := report.Calibrations{All: r.measuredErrors(), Mode: string(r.mode), Problems: r.problems()}
	c.Blank = r.calibrations[0].set.Blank
	for _, one := range c.All {
		if len(one.Gaps) > 0 {
			return c, ExitUnmeasured
		}
	}
	return c, ExitOK
}
