package scoring

// Evidence quotes the words for which a yes/no metric holds in the conversation, as a gate would.
// It reports false where the metric does not hold, or no words show it.
func (o *Outcome) Evidence(m Metric) (Quote, bool) {
	if o.Value(m) != Yes {
		return Quote{}, false
	}
	return o.quote(Limit{Metric: m})
}
