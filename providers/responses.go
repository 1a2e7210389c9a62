package providers

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
)

// responsesCodec speaks OpenAI Responses. A turn's state is its list of output items.
type responsesCodec struct{}

func (responsesCodec) address(cfg *Config, base *url.URL) *url.URL {
	return openAIAddress(cfg, base, "responses")
}

// withoutReasoning matches OpenAI's models that have no reasoning to ask for.
var withoutReasoning = regexp.MustCompile(`^(ft:)?(gpt-[34]|chatgpt)`)

// encode asks for no reasoning summary: OpenAI refuses the whole request of an organisation that it has not verified.
func (responsesCodec) encode(cfg *Config, req Request) object {
	// Nothing is stored at the server, so that a recording stands alone.
	body := object{"model": cfg.ID, "input": responsesInput(req.Messages), "store": false}
	set(body, "instructions", req.System)
	set(body, "max_output_tokens", cfg.MaxTokens)
	set(body, "temperature", cfg.Temperature)
	if !withoutReasoning.MatchString(cfg.ID) {
		body["include"] = []string{"reasoning.encrypted_content"}
	}
	if cfg.Effort != "" {
		body["reasoning"] = object{"effort": cfg.Effort}
	}
	if len(req.Tools) > 0 {
		body["tools"] = responsesTools(req.Tools)
	}
	if s := req.Schema; s != nil {
		body["text"] = object{"format": object{"type": "json_schema", "name": s.Name, "schema": s.JSON, "strict": true}}
	}
	if cfg.Provider == xAI && len(req.Messages) > 0 {
		// Requests with one key go to one server, which has their common opening in its cache.
		opening := sha256.Sum256([]byte(req.System + req.Messages[0].Text))
		body["prompt_cache_key"] = fmt.Sprintf("rung-%x", opening[:8])
	}
	return body
}

// responsesTools turns strict mode off, which is on by default and makes optional parameters required.
func responsesTools(tools []Tool) []object {
	var out []object
	for _, t := range tools {
		out = append(out, object{"type": "function", "name": t.Name, "description": t.Description, "parameters": t.Parameters, "strict": false})
	}
	return out
}

func responsesInput(messages []Message) []any {
	out := []any{}
	for _, t := range turns(messages) {
		if t.Role == User {
			out = append(out, object{"role": "user", "content": t.Text})
			continue
		}
		for _, item := range responsesItems(t) {
			out = append(out, item)
		}
		for i, result := range t.results {
			out = append(out, object{"type": "function_call_output", "call_id": t.Calls[i].ID, "output": result.Text})
		}
	}
	return out
}

// responsesItems leaves out a message without content, and reasoning that led to nothing: both are refused.
func responsesItems(t turn) []received {
	var items []received
	calls := t.Calls
	for _, item := range t.parts(rebuildItems) {
		maps.DeleteFunc(item, func(_ string, value json.RawMessage) bool { return isNull(value) })
		switch kind := item.text("type"); {
		case kind == "message" && len(as[[]json.RawMessage](item["content"])) == 0 && item.text("content") == "":
			continue
		case kind == "function_call" && len(calls) > 0:
			item.put("call_id", calls[0].ID)
			item.put("arguments", calls[0].sendable())
			calls = calls[1:]
		}
		items = append(items, item)
	}
	return trimEnd(items, func(item received) bool { return item.text("type") == "reasoning" })
}

func rebuildItems(t turn) []object {
	items := []object{{"type": "message", "role": "assistant", "content": t.Text}}
	for _, c := range t.Calls {
		items = append(items, object{"type": "function_call", "name": c.Name})
	}
	return items
}

type responsesAnswer struct {
	Model, Status string
	Error         json.RawMessage
	Incomplete    struct{ Reason string } `json:"incomplete_details"`
	Output        json.RawMessage
	Usage         openAIUsage
}

type responsesItem struct {
	Type, Name       string
	CallID           string `json:"call_id"`
	Arguments        json.RawMessage
	Summary, Content json.RawMessage
}

func (responsesCodec) decode(cfg *Config, body []byte) (Response, error) {
	var answer responsesAnswer
	if err := json.Unmarshal(body, &answer); err != nil {
		return Response{}, err
	}
	if reportsError(answer.Error) || containsAny(answer.Status, "failed", "cancelled", "in_progress", "queued") {
		return Response{}, errInterrupted
	}
	var items []responsesItem
	if err := json.Unmarshal(answer.Output, &items); err != nil {
		return Response{}, errors.New("it has no readable output")
	}
	resp := Response{Message: Message{State: answer.Output}, Model: answer.Model, Usage: answer.Usage.normalise()}
	for _, item := range items {
		item.addTo(&resp)
	}
	// llama.cpp calls every response completed, even one that it cut off.
	atLimit := (cfg.Provider == compatible || cfg.Provider == ollama) && cfg.MaxTokens > 0 && resp.Usage.Output >= cfg.MaxTokens
	if answer.Status == "incomplete" || atLimit {
		resp.Stop = cmp.Or(resp.Stop, stopFor(answer.Incomplete.Reason), Truncated)
	}
	return resp, nil
}

func (item responsesItem) addTo(resp *Response) {
	switch item.Type {
	case "function_call":
		resp.Message.Calls = append(resp.Message.Calls, Call{item.CallID, item.Name, arguments(item.Arguments)})
	case "reasoning":
		resp.Reasoning = paragraphs(resp.Reasoning, cmp.Or(readable(item.Content), readable(item.Summary)))
	case "message":
		text := as[string](item.Content)
		for _, part := range as[[]received](item.Content) {
			text += part.text("text") + part.text("refusal")
			if part.text("type") == "refusal" {
				resp.Stop = Refused
			}
		}
		resp.Message.Text = paragraphs(resp.Message.Text, text)
	}
}
