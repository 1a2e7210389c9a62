package providers

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"strings"
)

// chatCodec speaks OpenAI Chat Completions and its dialects. A turn's state is its message.
type chatCodec struct{}

func (chatCodec) address(cfg *Config, base *url.URL) *url.URL {
	return openAIAddress(cfg, base, "chat/completions")
}

// openAIAddress also takes Ollama's address as Ollama itself gives it, without /v1.
func openAIAddress(cfg *Config, base *url.URL, path string) *url.URL {
	if cfg.Provider == ollama && base.Path == "" {
		return base.JoinPath("v1", path)
	}
	return base.JoinPath(path)
}

func (chatCodec) encode(cfg *Config, req Request) object {
	body := object{"model": cfg.ID}
	if cfg.Provider == openAI {
		set(body, "max_completion_tokens", cfg.MaxTokens)
	} else {
		set(body, "max_tokens", cfg.MaxTokens)
	}
	set(body, "temperature", cfg.Temperature)
	set(body, "reasoning_effort", cfg.Effort)
	if len(req.Tools) > 0 {
		body["tools"] = chatTools(req.Tools)
	}
	if s := req.Schema; s != nil {
		body["response_format"] = object{"type": "json_schema", "json_schema": object{"name": s.Name, "schema": s.JSON, "strict": true}}
	}
	switch cfg.Provider {
	case deepSeek:
		adaptToDeepSeek(body, cfg, &req)
	case openRouter:
		adaptToOpenRouter(body, cfg)
	}
	body["messages"] = chatMessages(cfg, req)
	return body
}

func adaptToDeepSeek(body object, cfg *Config, req *Request) {
	switch cfg.Effort {
	case "":
	case "none":
		delete(body, "reasoning_effort")
		body["thinking"] = object{"type": "disabled"}
	default:
		body["reasoning_effort"] = deepSeekEfforts[cfg.Effort]
		body["thinking"] = object{"type": "enabled"}
	}
	if req.Schema != nil {
		// DeepSeek takes no schema, and refuses its JSON mode unless the prompt mentions JSON.
		body["response_format"] = object{"type": "json_object"}
		req.System = paragraphs(req.System, "Answer with one JSON object of this schema: "+string(req.Schema.JSON))
	}
}

var deepSeekEfforts = map[string]string{"minimal": "low", "low": "low", "medium": "high", "high": "high", "xhigh": "max", "max": "max"}

func adaptToOpenRouter(body object, cfg *Config) {
	// Otherwise a request may be routed to a host that ignores its tools, effort or schema.
	body["provider"] = object{"require_parameters": true}
	if cfg.Effort != "" {
		delete(body, "reasoning_effort")
		body["reasoning"] = object{"effort": cfg.Effort}
	}
	if strings.HasPrefix(cfg.ID, "anthropic/") {
		body["cache_control"] = object{"type": "ephemeral"}
	}
}

func chatTools(tools []Tool) []object {
	var out []object
	for _, t := range tools {
		out = append(out, object{"type": "function", "function": t})
	}
	return out
}

func chatMessages(cfg *Config, req Request) []any {
	out := []any{}
	if req.System != "" {
		out = append(out, object{"role": "system", "content": req.System})
	}
	for _, t := range turns(req.Messages) {
		if t.Role == User {
			out = append(out, object{"role": "user", "content": t.Text})
			continue
		}
		out = append(out, chatAssistant(cfg, t))
		for i, result := range t.results {
			out = append(out, object{"role": "tool", "tool_call_id": t.Calls[i].ID, "content": result.Text})
		}
	}
	return out
}

// chatAssistant mends what servers send but will not take back. An empty turn stays, with empty
// content, because many chat templates insist that roles alternate.
func chatAssistant(cfg *Config, t turn) received {
	m := open(t.State)
	if len(m) == 0 || (isNull(m["content"]) && len(t.Calls) == 0) {
		m.put("content", t.Text)
	}
	maps.DeleteFunc(m, func(name string, value json.RawMessage) bool {
		return name != "content" && (isNull(value) || string(value) == "[]")
	})
	m.put("role", "assistant")
	if len(t.Calls) > 0 {
		m.put("tool_calls", chatCalls(t.Calls, as[[]json.RawMessage](m["tool_calls"])))
	}
	if cfg.Provider == deepSeek && m["reasoning_content"] == nil {
		m.put("reasoning_content", "")
	}
	return m
}

// chatCalls keeps what else came with each call, such as Gemini's signature.
func chatCalls(calls []Call, sent []json.RawMessage) []received {
	out := make([]received, len(calls))
	for i, c := range calls {
		out[i] = received{}
		if i < len(sent) {
			out[i] = open(sent[i])
		}
		out[i].put("id", c.ID)
		out[i].put("type", "function")
		out[i].put("function", object{"name": c.Name, "arguments": c.sendable()})
	}
	return out
}

type chatAnswer struct {
	Model   string
	Error   json.RawMessage
	Choices []struct {
		Message      json.RawMessage
		Error        json.RawMessage
		Finish       string `json:"finish_reason"`
		NativeFinish string `json:"native_finish_reason"`
	}
	Usage openAIUsage
}

type chatMessage struct {
	Content          json.RawMessage
	Refusal          string
	Reasoning        json.RawMessage
	ReasoningContent string          `json:"reasoning_content"`
	ReasoningDetails json.RawMessage `json:"reasoning_details"`
	ToolCalls        []struct {
		ID       json.RawMessage
		Function struct {
			Name      string
			Arguments json.RawMessage
		}
	} `json:"tool_calls"`
}

func (chatCodec) decode(_ *Config, body []byte) (Response, error) {
	var answer chatAnswer
	if err := json.Unmarshal(body, &answer); err != nil {
		return Response{}, err
	}
	if len(answer.Choices) == 0 || reportsError(answer.Error) {
		return Response{}, errors.New("it has no choices")
	}
	choice := answer.Choices[0]
	if reportsError(choice.Error) || choice.Finish == "error" || choice.Finish == "insufficient_system_resource" {
		return Response{}, errInterrupted
	}
	var m chatMessage
	if err := json.Unmarshal(choice.Message, &m); err != nil {
		return Response{}, errors.New("its choice has no readable message")
	}
	resp := m.response()
	resp.Message.State = choice.Message
	resp.Stop = cmp.Or(resp.Stop, stopFor(choice.Finish), stopFor(choice.NativeFinish))
	resp.Model, resp.Usage = answer.Model, answer.Usage.normalise()
	return resp, nil
}

func (m chatMessage) response() Response {
	text, thought := chatContent(m.Content)
	resp := Response{Message: Message{Text: cmp.Or(text, m.Refusal)}}
	resp.Reasoning = cmp.Or(m.ReasoningContent, as[string](m.Reasoning), readable(m.ReasoningDetails), thought)
	if m.Refusal != "" {
		resp.Stop = Refused
	}
	for _, c := range m.ToolCalls {
		resp.Message.Calls = append(resp.Message.Calls, Call{as[string](c.ID), c.Function.Name, arguments(c.Function.Arguments)})
	}
	return resp
}

// chatContent reads content that is a string or, as at Mistral, a list of parts.
func chatContent(raw json.RawMessage) (text, thought string) {
	if isNull(raw) || raw[0] != '[' {
		return as[string](raw), ""
	}
	for _, part := range as[[]received](raw) {
		text += part.text("text")
		thought += part.text("thinking")
		for _, inner := range as[[]received](part["thinking"]) {
			thought += inner.text("text")
		}
	}
	return text, thought
}
