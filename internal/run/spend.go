package run

import (
	"github.com/rung/rung/internal/party"
	"github.com/rung/rung/internal/project"
	"github.com/rung/rung/providers"
	"github.com/rung/rung/scoring"
)

// count adds an answered call to the recording's spend.
func (rec *recording) count(part string, m *project.Model, resp providers.Response, recorded string) {
	u := resp.Usage
	call := scoring.Spend{
		Part: part, Model: m.Name, First: recorded, Last: recorded,
		Calls: 1, Input: u.Input, Cached: u.Cached, Output: u.Output, Reasoning: u.Reasoning,
	}
	if resp.Model != "" {
		call.Served = []string{resp.Model}
	}
	var priced bool
	if call.Cost, priced = m.Price(u); !priced {
		call.Unpriced = 1
	}
	rec.spend = party.AddSpend(rec.spend, call)
}
