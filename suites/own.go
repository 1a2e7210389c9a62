package suites

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/rung/rung/internal/decision"
)

// running is the suite under way. Ginkgo allows one in a process, and keeps its own specs in a global too.
var running *suite

// isOwn reports whether a spec, or a step such as BeforeSuite, is the project's and not Rung's.
func isOwn(spec ginkgo.SpecReport) bool {
	return path.Dir(spec.FileName()) != path.Dir(types.NewCodeLocation(0).FileName) || strings.HasSuffix(spec.FileName(), "_test.go")
}

// watchOwnSpecs notes those that fail, for the decision. One that asked about a single model blocks that model alone.
func (s *suite) watchOwnSpecs() {
	models := map[string]string{}
	ginkgo.ReportAfterEach(func(spec ginkgo.SpecReport) {
		if asked := slices.Compact(s.asked); len(asked) == 1 {
			models[spec.FullText()] = asked[0]
		}
		s.asked = nil
	})
	ginkgo.ReportAfterSuite("the project's own specs", func(report ginkgo.Report) {
		for _, spec := range report.SpecReports {
			if spec.Failed() && isOwn(spec) {
				name := cmp.Or(spec.FullText(), spec.LeafNodeType.String())
				message := strings.TrimSpace(spec.Failure.Message + "\n" + spec.Failure.ForwardedPanic)
				s.failed = append(s.failed, decision.FailedSpec{Name: name, Model: models[name], Message: message})
			}
		}
	})
}
