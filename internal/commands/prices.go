package commands

import (
	"strings"

	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/internal/project"
)

// priceDates says, a line for each date, how old the prices behind an estimate are.
func priceDates(models []*project.Model) string {
	dated := lists.Filter(models, func(m *project.Model) bool { return m.Entry.Prices != nil && m.Entry.Prices.Date != "" })
	var text strings.Builder
	for _, alike := range lists.Group(dated, func(m *project.Model) string { return m.Entry.Prices.Date }) {
		names := lists.Map(alike, func(m *project.Model) string { return m.Name })
		text.WriteString("Prices as of " + alike[0].Entry.Prices.Date + ": " + strings.Join(names, ", ") + ".\n")
	}
	return text.String()
}
