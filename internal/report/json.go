package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf16"
	"unicode/utf8"
)

func (r Report) results(w io.Writer) error { return JSON(w, r.Results) }

func (r Report) conversations(w io.Writer) error {
	for _, o := range r.Outcomes {
		data, err := json.Marshal(o)
		if err != nil {
			return fmt.Errorf("%s: %w", line(o.ID), err)
		}
		if err := writeJSON(w, data); err != nil {
			return err
		}
	}
	return nil
}

// writeJSON ends a value with a newline. It escapes what encoding/json leaves
// active, so that the file is safe to print and still decodes to the exact text.
func writeJSON(w io.Writer, data []byte) error {
	if bytes.Contains(data, []byte("##")) {
		data = bytes.ReplaceAll(data, []byte("##"), []byte(`#\u0023`))
	}
	var out []byte
	for at := bytes.IndexFunc(data, hidden); at >= 0; at = bytes.IndexFunc(data, hidden) {
		c, size := utf8.DecodeRune(data[at:])
		out, data = append(out, data[:at]...), data[at+size:]
		for _, unit := range utf16.AppendRune(nil, c) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	if out != nil {
		data = append(out, data...)
	}
	_, err := w.Write(append(data, '\n'))
	return err
}
