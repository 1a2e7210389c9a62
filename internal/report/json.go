package report

import (
	"fmt"
	"io"

	"github.com/rung/rung/internal/decision"
	"github.com/rung/rung/internal/inert"
	"github.com/rung/rung/scoring"
)

// savedResults is results.json. The fields before the embedded ones put the decision at the top of the file.
type savedResults struct {
	Version  int                `json:"version"`
	Verdict  scoring.Verdict    `json:"verdict"`
	Reason   string             `json:"reason"`
	Decision *decision.Decision `json:"decision"`
	scoring.Results
}

func (r Report) results(w io.Writer) error {
	return inert.JSON(w, savedResults{r.Results.Version, r.Results.Verdict, r.Results.Reason, &r.Decision, r.Results})
}

func (r Report) conversations(w io.Writer) error {
	for _, o := range r.Outcomes {
		if err := inert.JSONLine(w, o); err != nil {
			return fmt.Errorf("%s: %w", inert.Line(o.ID), err)
		}
	}
	return nil
}
