package providers

import "cmp"

// openAIUsage is the usage of Chat Completions and of Responses, in all their dialects.
type openAIUsage struct {
	Prompt            int          `json:"prompt_tokens"`
	Completion        int          `json:"completion_tokens"`
	PromptDetails     tokenDetails `json:"prompt_tokens_details"`
	CompletionDetails tokenDetails `json:"completion_tokens_details"`

	Input         int          `json:"input_tokens"`
	Output        int          `json:"output_tokens"`
	InputDetails  tokenDetails `json:"input_tokens_details"`
	OutputDetails tokenDetails `json:"output_tokens_details"`

	Total    int      `json:"total_tokens"`
	CacheHit int      `json:"prompt_cache_hit_tokens"` // DeepSeek
	Cost     any      `json:"cost"`                    // a number at OpenRouter; some hosts send an object
	Ticks    *float64 `json:"cost_in_usd_ticks"`       // xAI
}

type tokenDetails struct {
	Cached     int `json:"cached_tokens"`
	CacheWrite int `json:"cache_write_tokens"`
	Reasoning  int `json:"reasoning_tokens"`
}

const ticksPerDollar = 1e10

func (u openAIUsage) normalise() Usage {
	in, out := cmp.Or(u.PromptDetails, u.InputDetails), cmp.Or(u.CompletionDetails, u.OutputDetails)
	usage := Usage{
		Input: cmp.Or(u.Prompt, u.Input), Cached: cmp.Or(in.Cached, u.CacheHit), CacheWrite: in.CacheWrite,
		Output: cmp.Or(u.Completion, u.Output), Reasoning: out.Reasoning,
	}
	// The chat endpoints of xAI and Google count reasoning in the total alone.
	if uncounted := u.Total - usage.Input - usage.Output; uncounted > 0 && usage.Input > 0 {
		usage.Output += uncounted
		usage.Reasoning = cmp.Or(usage.Reasoning, uncounted)
	}
	if cost, ok := u.Cost.(float64); ok {
		usage.Cost = &cost
	} else if u.Ticks != nil {
		cost := *u.Ticks / ticksPerDollar
		usage.Cost = &cost
	}
	return usage
}

type anthropicUsage struct {
	Uncached   int `json:"input_tokens"`
	Cached     int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
	Output     int `json:"output_tokens"`
	Details    struct {
		Thinking int `json:"thinking_tokens"`
	} `json:"output_tokens_details"`
}

func (u anthropicUsage) normalise() Usage {
	return Usage{Input: u.Uncached + u.Cached + u.CacheWrite, Cached: u.Cached, CacheWrite: u.CacheWrite, Output: u.Output, Reasoning: u.Details.Thinking}
}

type geminiUsage struct {
	Prompt   int `json:"promptTokenCount"`
	Cached   int `json:"cachedContentTokenCount"`
	Answer   int `json:"candidatesTokenCount"`
	Thoughts int `json:"thoughtsTokenCount"`
}

func (u geminiUsage) normalise() Usage {
	return Usage{Input: u.Prompt, Cached: u.Cached, Output: u.Answer + u.Thoughts, Reasoning: u.Thoughts}
}
