package providers

import "regexp"

// unparsedOutput matches the errors with which llama.cpp and Ollama answer when they cannot parse what the model wrote.
// Its groups hold those words, in the versions that quote them.
var unparsedOutput = regexp.MustCompile(`(?s)^(?:The model produced output that does not match` +
	`|Failed to parse input at pos \d+(?:: (.*))?` +
	`|error parsing tool call(?:: raw='(.*)', err=)?)`)

// unparsedTurn reads such an error as the turn that it is. Taken for the server's failure, it would be tried again
// until the model wrote something else, and what it first wrote would never count.
func unparsedTurn(body []byte) (Response, bool) {
	c, _ := findComplaint(body)
	found := unparsedOutput.FindStringSubmatch(c.Message)
	if found == nil {
		return Response{}, false
	}
	words := paragraphs(found[1:]...)
	if words == "" {
		// No judge can read these words, so no other attempt may take their place.
		return Response{Stop: Unfinished, StopReason: "output that the server could not parse"}, true
	}
	return Response{Stop: Unfinished, StopReason: "malformed_model_output", Stray: words}, true
}
