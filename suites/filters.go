package suites

import (
	"strings"

	"github.com/onsi/ginkgo/v2"

	"github.com/rung/rung/internal/decision"
	"github.com/rung/rung/internal/lists"
)

// filters lists Ginkgo's ways of leaving specs out that are in use.
func filters(preview ginkgo.Report) []decision.Filter {
	c := preview.SuiteConfig
	flag := func(name string, values ...string) decision.Filter {
		return decision.Filter{Name: name, Value: strings.Join(values, ", "), Source: "-ginkgo." + name}
	}
	all := []decision.Filter{
		flag("label-filter", c.LabelFilter), flag("focus", c.FocusStrings...), flag("skip", c.SkipStrings...),
		flag("focus-file", c.FocusFiles...), flag("skip-file", c.SkipFiles...),
	}
	if preview.SuiteHasProgrammaticFocus {
		all = append(all, decision.Filter{Name: "focus", Value: "on some specs", Source: "FIt, FDescribe or Focus in the code"})
	}
	return lists.Filter(all, func(f decision.Filter) bool { return f.Value != "" })
}
