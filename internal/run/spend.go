package run

import (
	"cmp"
	"math"
	"slices"

	"github.com/rung/rung/providers"
	"github.com/rung/rung/scoring"
)

// count adds an answered call to the take's spend.
func (t *take) count(part string, m *model, resp providers.Response, recorded string) {
	u := resp.Usage
	call := scoring.Spend{
		Part: part, Model: m.name, First: recorded, Last: recorded,
		Calls: 1, Input: u.Input, Cached: u.Cached, Output: u.Output, Reasoning: u.Reasoning,
	}
	if resp.Model != "" {
		call.Served = []string{resp.Model}
	}
	var priced bool
	if call.Cost, priced = m.price(u); !priced {
		call.Unpriced = 1
	}
	t.spend = addSpend(t.spend, call)
}

// addSpend adds to the entry for the same part and model.
func addSpend(list []scoring.Spend, more scoring.Spend) []scoring.Spend {
	at := slices.IndexFunc(list, func(s scoring.Spend) bool { return s.Part == more.Part && s.Model == more.Model })
	if at < 0 {
		at, list = len(list), append(list, scoring.Spend{Part: more.Part, Model: more.Model})
	}
	s := &list[at]
	s.Served = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Served, more.Served))))
	s.First, s.Last = min(cmp.Or(s.First, more.First), more.First), max(s.Last, more.Last)
	s.Calls, s.Unpriced = s.Calls+more.Calls, s.Unpriced+more.Unpriced
	s.Input, s.Cached, s.Output, s.Reasoning = s.Input+more.Input, s.Cached+more.Cached, s.Output+more.Output, s.Reasoning+more.Reasoning
	s.Cost = math.Round((s.Cost+more.Cost)*1e10) / 1e10
	return list
}
