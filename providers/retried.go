package providers

import (
	"bytes"
	"encoding/json"
	"slices"
)

// retriedOpening starts a body that [WithRetried] has added to. It is part of the stored format.
const retriedOpening = `{"rung_retried":`

// retried is what must outlive the attempts that a client did not keep.
type retried struct {
	Words string `json:"words,omitempty"`
	Usage Usage  `json:"usage"`
}

// WithRetried is for a client that retries. It adds to the body of a call's last attempt what the earlier ones
// said and cost, so that a recording loses neither: [Endpoint.Decode] returns the words in Response.Stray, and
// the usage in Response.Retried or Error.Usage. A body that is not a JSON object is returned as it is.
func WithRetried(body []byte, earlier []Response) []byte {
	var sum retried
	var words []string
	for _, r := range earlier {
		words = append(words, r.Preamble, r.Message.Text, r.Stray)
		for _, c := range r.Message.Calls {
			words = append(words, c.Name+" "+c.Arguments)
		}
		sum.Usage = sum.Usage.plus(r.Usage)
	}
	sum.Words = paragraphs(words...)
	if sum == (retried{}) || len(open(body)) == 0 {
		return body
	}
	field, _ := marshal(sum) // strings and finite numbers always encode
	return slices.Concat([]byte(retriedOpening), field, []byte(","), bytes.TrimSpace(body)[1:])
}

func retriedIn(body []byte) (r retried) {
	if rest, ok := bytes.CutPrefix(body, []byte(retriedOpening)); ok {
		_ = json.NewDecoder(bytes.NewReader(rest)).Decode(&r) // The codec reports a body that is not JSON.
	}
	return r
}
