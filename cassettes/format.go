package cassettes

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/dnaeon/go-vcr.v3/cassette"
)

// A cassette is YAML that stock go-vcr loads: its header, then one `- {json}` line for each call.
// That form can be appended to, shows a torn last line, and decodes several times faster than block YAML.
const (
	formatVersion = 1
	stampPrefix   = "rung: "
	callPrefix    = "- "
	stopMark      = "# stopped early"
)

// The headers in which a cassette keeps what go-vcr has no field for.
const (
	partyHeader       = "Rung-Party"
	numberHeader      = "Rung-Call"
	fingerprintHeader = "Rung-Fingerprint"
	checksumHeader    = "Rung-Checksum"
	recordedHeader    = "Rung-Recorded"
)

// A file is the content of one cassette file.
type file struct {
	session Session
	calls   []*cassette.Interaction
	// stopped is set when the stop mark follows the last call.
	stopped bool
	// damage describes the first line that could not be read. The other lines are still in calls.
	damage string
	// torn means that the only damage is an incomplete last line, as a kill leaves it.
	torn bool
}

type stamp struct {
	Format int `json:"format"`
	Session
}

// A line is the part of a go-vcr interaction that is stored.
type line struct {
	ID      int `json:"id"`
	Request struct {
		Method  string      `json:"method"`
		URL     string      `json:"url"`
		Headers http.Header `json:"headers"`
		Body    string      `json:"body"`
	} `json:"request"`
	Response struct {
		Code    int         `json:"code"`
		Headers http.Header `json:"headers"`
		Body    string      `json:"body"`
	} `json:"response"`
}

func (f file) encode() []byte {
	out := fmt.Appendf(nil, "---\nversion: 2\n%s%sinteractions:\n", stampPrefix, marshal(stamp{formatVersion, f.session}))
	for id, call := range f.calls {
		out = append(out, encodeCall(id, call)...)
	}
	if f.stopped {
		out = append(out, stopMark+"\n"...)
	}
	return out
}

// answered reports whether the file holds anything but refusals of service.
func (f file) answered() bool {
	return slices.ContainsFunc(f.calls, func(call *cassette.Interaction) bool { return call.Response.Code == http.StatusOK })
}

func encodeCall(id int, call *cassette.Interaction) []byte {
	l := line{ID: id}
	l.Request.Method, l.Request.URL = call.Request.Method, call.Request.URL
	l.Request.Headers, l.Request.Body = call.Request.Headers, call.Request.Body
	l.Response.Code, l.Response.Headers, l.Response.Body = call.Response.Code, call.Response.Headers, call.Response.Body
	return append([]byte(callPrefix), marshal(l)...)
}

// notYAML matches the characters that JSON allows in a string and YAML does not.
var notYAML = regexp.MustCompile(`[\x{7F}-\x{9F}\x{FEFF}\x{FFFE}\x{FFFF}]`)

// marshal returns one line that is both JSON and YAML.
func marshal(v any) []byte {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v) // Strings, numbers and the present time always encode.
	return notYAML.ReplaceAllFunc(buf.Bytes(), func(char []byte) []byte {
		return fmt.Appendf(nil, `\u%04x`, bytes.Runes(char)[0])
	})
}

// decode reads what it can. Its only error is a format that this release does not know.
func decode(data []byte) (file, error) {
	var f file
	number, header := 0, 0
	for raw := range bytes.Lines(bytes.TrimPrefix(data, []byte("\uFEFF"))) {
		number++
		text := bytes.TrimSpace(raw)
		problem := ""
		switch {
		case len(text) == 0 || string(text) == "---":
		case text[0] == '#':
			f.stopped = f.stopped || string(text) == stopMark
		case string(text) == "version: 2" || string(text) == "interactions:":
			header++
		case bytes.HasPrefix(text, []byte(stampPrefix)):
			header++
			var s stamp
			err := json.Unmarshal(text[len(stampPrefix):], &s)
			if s.Format > formatVersion {
				return f, fmt.Errorf("it has format %d, and this release reads up to %d; upgrade Rung", s.Format, formatVersion)
			}
			if f.session = s.Session; err != nil || s.Format < 1 {
				problem = "is not a valid header"
			}
		default:
			problem = f.add(text)
		}
		if problem != "" && f.damage == "" {
			f.torn = !bytes.HasSuffix(raw, []byte("\n"))
			if f.damage = fmt.Sprintf("line %d %s", number, problem); f.torn {
				f.damage = fmt.Sprintf("line %d is cut off", number)
			}
		}
	}
	if header != 3 && f.damage == "" {
		f.damage = "it is empty, or lacks the header of a Rung cassette"
	}
	return f, nil
}

// add appends the call on one line, or says what is wrong with it.
func (f *file) add(text []byte) (problem string) {
	var l line
	body, ok := bytes.CutPrefix(text, []byte(callPrefix))
	if !ok || json.Unmarshal(body, &l) != nil {
		return "is not a recorded call; was the file merged or reformatted?"
	}
	call := &cassette.Interaction{
		Request:  cassette.Request{Method: l.Request.Method, URL: l.Request.URL, Headers: l.Request.Headers, Body: l.Request.Body},
		Response: cassette.Response{Code: l.Response.Code, Headers: l.Response.Headers, Body: l.Response.Body},
	}
	if checksum(call) != call.Response.Headers.Get(checksumHeader) {
		return "does not match its checksum; it was changed after it was recorded"
	}
	f.calls, f.stopped = append(f.calls, call), false
	return ""
}

// checksum ties a response to the request that it answers.
func checksum(call *cassette.Interaction) string {
	return digest(call.Request.Headers.Get(fingerprintHeader), strconv.Itoa(call.Response.Code), call.Response.Body)[:16]
}

// fingerprint covers a call's new parts and, through the checksum of the party's last call, all that came before.
// A party's own replies thus count as they were received, not as a codec reads them.
func fingerprint(previous string, parts []Part) string {
	fields := []string{previous}
	for _, p := range parts {
		fields = append(fields, p.Name, p.Text)
	}
	return digest(fields...)
}

func digest(fields ...string) string {
	size := 0
	for _, field := range fields {
		size += len(field) + 12
	}
	buf := make([]byte, 0, size)
	for _, field := range fields {
		buf = strconv.AppendInt(buf, int64(len(field)), 10)
		buf = append(append(buf, ':'), field...)
	}
	sum := sha256.Sum256(buf)
	return hex.EncodeToString(sum[:16])
}

const heading = "§ "

// render is the readable form of a call's new parts, kept to explain a miss.
func render(parts []Part) string {
	var b strings.Builder
	for _, p := range parts {
		b.WriteString(heading + p.Name + "\n" + p.Text + "\n")
	}
	return b.String()
}
