package suites

import (
	"path/filepath"

	"github.com/onsi/ginkgo/v2"

	"github.com/rung/rung/internal/project"
)

// OnlyWithTheseRecordings skips a spec about this repository's recordings when RUNG_CONFIG, or another setting, has the suite play something else.
func OnlyWithTheseRecordings() {
	ours, _ := filepath.Abs("..")
	p := running.plan
	o := p.Options
	overridden := o.Judges != nil || o.Subordinate != "" || o.Repeats != 0 || o.Revision != ""
	if p.ConfigFile != filepath.Join(ours, project.ConfigName) || overridden {
		ginkgo.Skip("This spec is about the recordings in Rung's own repository.")
	}
}
