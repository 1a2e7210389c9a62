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

const (
	thinkOpen  = "<think>"
	thinkClose = "</think>"
)

// separateThinking moves reasoning that a server left at the start of the text to where it belongs.
func (r *Response) separateThinking(firstReading bool) {
	text, thoughts := r.Message.Text, []string{r.Reasoning}
	var unsure []string
	if thought, answer, ok := cutUnopened(text, firstReading); ok {
		text, thoughts, unsure = answer, append(thoughts, thought), append(unsure, thought)
	}
	for {
		rest, ok := strings.CutPrefix(strings.TrimSpace(text), thinkOpen)
		if !ok {
			break
		}
		thought, answer, closed := strings.Cut(rest, thinkClose)
		text, thought = strings.TrimSpace(answer), strings.TrimSpace(thought)
		thoughts = append(thoughts, thought)
		if !closed && r.Stop != Truncated {
			unsure = append(unsure, thought)
		}
	}
	r.Message.Text, r.Reasoning, r.Preamble = text, paragraphs(thoughts...), paragraphs(unsure...)
}

// cutUnopened splits text at a closing tag that has no opening one, which some chat templates write themselves.
func cutUnopened(text string, firstReading bool) (thought, answer string, ok bool) {
	before, _, startsLine := strings.Cut("\n"+text, "\n"+thinkClose)
	thought, answer, ok = strings.Cut(text, thinkClose)
	if firstReading {
		ok = startsLine && !strings.Contains(before, thinkOpen)
	} else if ok {
		// A judge's answer, bare or fenced, may quote the tag.
		isJSON := isObject(strings.TrimPrefix(strings.Trim(strings.TrimSpace(text), "`"), "json"))
		ok = !isJSON && !strings.Contains(thought, thinkOpen)
	}
	return strings.TrimSpace(thought), strings.TrimSpace(answer), ok
}
