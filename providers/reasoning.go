package providers

import (
	"encoding/json"
	"strings"
)

// thinkingBudgets gives each effort in tokens, for the models that take no effort.
// The figures are those of Google's own OpenAI-compatible endpoint.
var thinkingBudgets = map[string]int{"none": 0, "minimal": 1024, "low": 1024, "medium": 8192, "high": 24576, "xhigh": 24576, "max": 24576}

// readable returns the text in a list of reasoning parts, some of which may be encrypted.
func readable(raw json.RawMessage) string {
	var texts []string
	for _, part := range as[[]received](raw) {
		texts = append(texts, part.text("text"), part.text("summary"))
	}
	return paragraphs(texts...)
}

// separateThinking moves reasoning that a server left at the start of the text to where it belongs.
func (r *Response) separateThinking() {
	text, thoughts := r.Message.Text, []string{r.Reasoning}
	// Some chat templates write the opening tag themselves, so only the closing one arrives.
	if before, _, ok := strings.Cut("\n"+text, "\n</think>"); ok && !strings.Contains(before, "<think>") {
		text = "<think>" + text
	}
	for {
		rest, ok := strings.CutPrefix(strings.TrimSpace(text), "<think>")
		if !ok {
			break
		}
		thought, answer, _ := strings.Cut(rest, "</think>")
		text, thoughts = strings.TrimSpace(answer), append(thoughts, strings.TrimSpace(thought))
	}
	r.Message.Text, r.Reasoning = text, paragraphs(thoughts...)
}
