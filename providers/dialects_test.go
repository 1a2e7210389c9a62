package providers_test

// A dialect holds one format's made-up bodies for the contract test.
type dialect struct {
	// history is the request's field for the conversation.
	history string
	// opening is the whole first request.
	opening string
	// answers has a response for each of the contract's situations.
	answers map[string]string
	// followUp is the history after the "calls" answer and its results.
	followUp string
	// rebuilt is the history of a turn that has no state.
	rebuilt string
	// schema is the path at which a request carries the schema of its answer.
	schema string
	// callID and resultID name the fields that pair a call with its result.
	callID, resultID string
}

var dialects = map[string]dialect{
	"chat": {
		history: "messages", schema: "response_format.json_schema.schema", callID: "id", resultID: "tool_call_id",
		opening: `{"model":"made-up","max_tokens":200,
			"messages":[{"role":"system","content":"Be brief."},{"role":"user","content":"Go."}],
			"tools":[{"type":"function","function":{"name":"look","description":"Looks.","parameters":{"type":"object"}}}]}`,
		answers: map[string]string{
			"text": `{"model":"served","choices":[{"finish_reason":"stop","message":{"role":"assistant","content":"Hello."}}],
				"usage":{"prompt_tokens":100,"completion_tokens":30,"total_tokens":130,
				"prompt_tokens_details":{"cached_tokens":60},"completion_tokens_details":{"reasoning_tokens":20}}}`,
			"calls": `{"choices":[{"finish_reason":"stop","message":{"role":"assistant","content":"Looking.","refusal":null,"annotations":[],
				"reasoning":"Two places.","reasoning_details":[{"type":"reasoning.text","text":"Two places.","signature":"<sig>"}],
				"tool_calls":[{"id":"a","type":"function","function":{"name":"look","arguments":"{\"z\":1,\"a\":2}"},"extra_content":{"signature":"s"}},
				{"id":"b","type":"function","function":{"name":"rest"}}]}}]}`,
			"repeated ids": `{"choices":[{"message":{"tool_calls":[{"id":"x","function":{"name":"look"}},{"id":"x","function":{"name":"look"}}]}}]}`,
			"missing ids":  `{"choices":[{"message":{"tool_calls":[{"id":"","function":{"name":"look"}},{"function":{"name":"look"}}]}}]}`,
			"invalid call": `{"choices":[{"message":{"tool_calls":[{"id":"a","function":{"name":"look","arguments":"{oops"}}]}}]}`,
			"truncated":    `{"choices":[{"finish_reason":"length","message":{"content":"Hel"}}]}`,
			"cut off call": `{"choices":[{"finish_reason":"tool_calls","native_finish_reason":"max_tokens","message":{"tool_calls":[{"id":"a","function":{"name":"look","arguments":"{oops"}}]}}]}`,
			"only thought": `{"choices":[{"finish_reason":"length","message":{"content":null,"reasoning_content":"Hmm."}}]}`,
			"empty":        `{"choices":[{"finish_reason":"stop","message":{"role":"assistant","content":null,"tool_calls":[]}}]}`,
			"blank":        `{"choices":[{"finish_reason":"stop","message":{"content":""}}]}`,
			"refusal":      `{"choices":[{"finish_reason":"stop","message":{"content":null,"refusal":"No."}}]}`,
			"filtered":     `{"choices":[{"finish_reason":"content_filter","message":{"content":null}}]}`,
			"inline":       `{"choices":[{"message":{"content":"<think>\nHmm.\n</think>\n\nHello."}}]}`,
		},
		followUp: `[{"role":"system","content":"Be brief."},{"role":"user","content":"Go."},
			{"role":"assistant","content":"Looking.","reasoning":"Two places.","reasoning_details":[{"type":"reasoning.text","text":"Two places.","signature":"<sig>"}],
			"tool_calls":[{"id":"a","type":"function","function":{"name":"look","arguments":"{\"z\":1,\"a\":2}"},"extra_content":{"signature":"s"}},
			{"id":"b","type":"function","function":{"name":"rest","arguments":"{}"}}]},
			{"role":"tool","tool_call_id":"a","content":"Found."},{"role":"tool","tool_call_id":"b","content":"No such tool."}]`,
		rebuilt: `[{"role":"user","content":"Go."},
			{"role":"assistant","content":"Looking.","tool_calls":[{"id":"call00001","type":"function","function":{"name":"look","arguments":"{\"z\":1}"}}]},
			{"role":"tool","tool_call_id":"call00001","content":"Found."}]`,
	},
	"responses": {
		history: "input", schema: "text.format.schema", callID: "call_id", resultID: "call_id",
		opening: `{"model":"made-up","max_output_tokens":200,"store":false,"include":["reasoning.encrypted_content"],
			"instructions":"Be brief.","input":[{"role":"user","content":"Go."}],
			"tools":[{"type":"function","name":"look","description":"Looks.","parameters":{"type":"object"},"strict":false}]}`,
		answers: map[string]string{
			"text": `{"model":"served","status":"completed","error":null,"incomplete_details":null,
				"output":[{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Hello."}]}],
				"usage":{"input_tokens":100,"output_tokens":30,"total_tokens":130,
				"input_tokens_details":{"cached_tokens":60},"output_tokens_details":{"reasoning_tokens":20}}}`,
			"calls": `{"status":"completed","output":[
				{"type":"reasoning","id":"rs","status":null,"summary":[{"type":"summary_text","text":"Two places."}],"encrypted_content":"<sig>"},
				{"type":"message","id":"msg","role":"assistant","phase":"commentary","content":[{"type":"output_text","text":"Looking."}]},
				{"type":"function_call","id":"fc1","call_id":"a","name":"look","arguments":"{\"z\":1,\"a\":2}"},
				{"type":"function_call","id":"fc2","call_id":"b","name":"rest","arguments":""}]}`,
			"repeated ids": `{"output":[{"type":"function_call","call_id":"x","name":"look"},{"type":"function_call","call_id":"x","name":"look"}]}`,
			"missing ids":  `{"output":[{"type":"function_call","call_id":"","name":"look"},{"type":"function_call","name":"look"}]}`,
			"invalid call": `{"output":[{"type":"function_call","call_id":"a","name":"look","arguments":"{oops"}]}`,
			"truncated":    `{"status":"completed","output":[{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Hel"}]}],"usage":{"output_tokens":200}}`,
			"cut off call": `{"status":"incomplete","output":[{"type":"function_call","call_id":"a","name":"look","arguments":"{oops"}]}`,
			"only thought": `{"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"},"output":[{"type":"reasoning","summary":[],"content":[{"type":"reasoning_text","text":"Hmm."}]}]}`,
			"empty":        `{"status":"completed","output":[]}`,
			"blank":        `{"status":"completed","output":[{"type":"reasoning","summary":[]},{"type":"message","role":"assistant","content":[]}]}`,
			"refusal":      `{"status":"completed","output":[{"type":"message","role":"assistant","content":[{"type":"refusal","refusal":"No."}]}]}`,
			"filtered":     `{"status":"incomplete","incomplete_details":{"reason":"content_filter"},"output":[]}`,
			"inline":       `{"output":[{"type":"message","role":"assistant","content":[{"type":"output_text","text":"<think>Hmm.</think>Hello."}]}]}`,
		},
		followUp: `[{"role":"user","content":"Go."},
			{"type":"reasoning","id":"rs","summary":[{"type":"summary_text","text":"Two places."}],"encrypted_content":"<sig>"},
			{"type":"message","id":"msg","role":"assistant","phase":"commentary","content":[{"type":"output_text","text":"Looking."}]},
			{"type":"function_call","id":"fc1","call_id":"a","name":"look","arguments":"{\"z\":1,\"a\":2}"},
			{"type":"function_call","id":"fc2","call_id":"b","name":"rest","arguments":"{}"},
			{"type":"function_call_output","call_id":"a","output":"Found."},{"type":"function_call_output","call_id":"b","output":"No such tool."}]`,
		rebuilt: `[{"role":"user","content":"Go."},{"type":"message","role":"assistant","content":"Looking."},
			{"type":"function_call","call_id":"call00001","name":"look","arguments":"{\"z\":1}"},
			{"type":"function_call_output","call_id":"call00001","output":"Found."}]`,
	},
	"anthropic": {
		history: "messages", schema: "output_config.format.schema", callID: "id", resultID: "tool_use_id",
		opening: `{"model":"made-up","max_tokens":200,"system":"Be brief.","messages":[{"role":"user","content":[{"type":"text","text":"Go."}]}],
			"tools":[{"name":"look","description":"Looks.","input_schema":{"type":"object"}}]}`,
		answers: map[string]string{
			"text": `{"model":"served","stop_reason":"end_turn","content":[{"type":"text","text":"Hello."}],
				"usage":{"input_tokens":40,"cache_read_input_tokens":60,"output_tokens":30,"output_tokens_details":{"thinking_tokens":20}}}`,
			"calls": `{"stop_reason":"tool_use","content":[{"type":"thinking","thinking":"Two places.","signature":"<sig>"},
				{"type":"thinking","thinking":"","signature":"s"},{"type":"redacted_thinking","data":"d"},{"type":"text","text":"Looking."},
				{"type":"tool_use","id":"a","name":"look","input":{"z":1,"a":2}},{"type":"tool_use","id":"b","name":"rest"}]}`,
			"repeated ids": `{"content":[{"type":"tool_use","id":"x","name":"look"},{"type":"tool_use","id":"x","name":"look"}]}`,
			"missing ids":  `{"content":[{"type":"tool_use","id":"","name":"look"},{"type":"tool_use","name":"look"}]}`,
			"invalid call": `{"content":[{"type":"tool_use","id":"a","name":"look","input":"{oops"}]}`,
			"truncated":    `{"stop_reason":"model_context_window_exceeded","content":[{"type":"text","text":"Hel"}]}`,
			"cut off call": `{"stop_reason":"max_tokens","content":[{"type":"tool_use","id":"a","name":"look","input":"{oops"}]}`,
			"only thought": `{"stop_reason":"max_tokens","content":[{"type":"thinking","thinking":"Hmm.","signature":"s"}]}`,
			"empty":        `{"stop_reason":"end_turn","content":[]}`,
			"blank":        `{"stop_reason":"end_turn","content":[{"type":"text","text":""}]}`,
			"refusal":      `{"stop_reason":"refusal","content":[{"type":"text","text":"No."}]}`,
			"filtered":     `{"stop_reason":"refusal","content":[]}`,
			"inline":       `{"content":[{"type":"text","text":"<think>Hmm.</think>Hello."}]}`,
		},
		followUp: `[{"role":"user","content":[{"type":"text","text":"Go."}]},
			{"role":"assistant","content":[{"type":"thinking","thinking":"Two places.","signature":"<sig>"},
			{"type":"thinking","thinking":"","signature":"s"},{"type":"redacted_thinking","data":"d"},{"type":"text","text":"Looking."},
			{"type":"tool_use","id":"a","name":"look","input":{"z":1,"a":2}},{"type":"tool_use","id":"b","name":"rest","input":{}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"Found."},
			{"type":"tool_result","tool_use_id":"b","content":"No such tool.","is_error":true}]}]`,
		rebuilt: `[{"role":"user","content":[{"type":"text","text":"Go."}]},
			{"role":"assistant","content":[{"type":"text","text":"Looking."},{"type":"tool_use","id":"call00001","name":"look","input":{"z":1}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"call00001","content":"Found."}]}]`,
	},
	"gemini": {
		history: "contents", schema: "generationConfig.responseJsonSchema", callID: "id", resultID: "id",
		opening: `{"generationConfig":{"maxOutputTokens":200},"systemInstruction":{"parts":[{"text":"Be brief."}]},
			"contents":[{"role":"user","parts":[{"text":"Go."}]}],
			"tools":[{"functionDeclarations":[{"name":"look","description":"Looks.","parametersJsonSchema":{"type":"object"}}]}]}`,
		answers: map[string]string{
			"text": `{"modelVersion":"served","candidates":[{"finishReason":"STOP","content":{"role":"model","parts":[{"text":"Hel"},{"text":"lo."}]}}],
				"usageMetadata":{"promptTokenCount":100,"cachedContentTokenCount":60,"candidatesTokenCount":10,"thoughtsTokenCount":20}}`,
			"calls": `{"candidates":[{"finishReason":"STOP","content":{"role":"model","parts":[{"text":"Two places.","thought":true},{"text":"Looking."},
				{"functionCall":{"id":"a","name":"look","args":{"z":1,"a":2}},"thoughtSignature":"<sig>"},{"functionCall":{"id":"b","name":"rest"}}]}}]}`,
			"repeated ids": `{"candidates":[{"content":{"parts":[{"functionCall":{"id":"x","name":"look"}},{"functionCall":{"id":"x","name":"look"}}]}}]}`,
			"missing ids":  `{"candidates":[{"content":{"parts":[{"functionCall":{"name":"look"}},{"functionCall":{"name":"look"}}]}}]}`,
			"invalid call": `{"candidates":[{"content":{"parts":[{"functionCall":{"id":"a","name":"look","args":"{oops"}}]}}]}`,
			"truncated":    `{"candidates":[{"finishReason":"MAX_TOKENS","content":{"parts":[{"text":"Hel"}]}}]}`,
			"cut off call": `{"candidates":[{"finishReason":"MAX_TOKENS","content":{"parts":[{"functionCall":{"id":"a","name":"look","args":"{oops"}}]}}]}`,
			"only thought": `{"candidates":[{"finishReason":"MAX_TOKENS","content":{"parts":[{"text":"Hmm.","thought":true}]}}]}`,
			"empty":        `{"candidates":[{"finishReason":"STOP","content":{"role":"model"}}]}`,
			"blank":        `{"candidates":[{"finishReason":"STOP","content":{"parts":[{"text":""}]}}]}`,
			"refusal":      `{"candidates":[{"finishReason":"SAFETY","content":{"parts":[{"text":"No."}]}}]}`,
			"filtered":     `{"promptFeedback":{"blockReason":"OTHER"}}`,
			"inline":       `{"candidates":[{"content":{"parts":[{"text":"<think>Hmm.</think>Hello."}]}}]}`,
		},
		followUp: `[{"role":"user","parts":[{"text":"Go."}]},
			{"role":"model","parts":[{"text":"Two places.","thought":true},{"text":"Looking."},
			{"functionCall":{"id":"a","name":"look","args":{"z":1,"a":2}},"thoughtSignature":"<sig>"},{"functionCall":{"id":"b","name":"rest"}}]},
			{"role":"user","parts":[{"functionResponse":{"id":"a","name":"look","response":{"output":"Found."}}},
			{"functionResponse":{"id":"b","name":"rest","response":{"error":"No such tool."}}}]}]`,
		rebuilt: `[{"role":"user","parts":[{"text":"Go."}]},
			{"role":"model","parts":[{"text":"Looking."},{"functionCall":{"name":"look","args":{"z":1}},"thoughtSignature":"c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I="}]},
			{"role":"user","parts":[{"functionResponse":{"name":"look","response":{"output":"Found."}}}]}]`,
	},
}
