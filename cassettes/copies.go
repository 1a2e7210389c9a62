package cassettes

import (
	"fmt"
	"strings"
	"sync"
)

// An origin tells one recording from every other. It stays with the recording wherever the file is moved.
type origin struct {
	Session
	// Conversation is the name under which the recording began. The first release stored none.
	Conversation string `json:"conversation,omitempty"`
}

// checkCopy refuses a recording that would count twice. One that was only moved, as when a model is renamed,
// still answers, and its fingerprints decide whether it fits its new place.
func (s *Shelf) checkCopy(name, suffix string, found origin) error {
	if found.Conversation == "" || found.Conversation == name {
		return nil
	}
	recordedAs := "it was recorded as " + found.Conversation
	if repeat(found.Conversation) != repeat(name) {
		return &Error{name + suffix, Copied, recordedAs + ", and cannot stand for another conversation"}
	}
	places, err := s.places()
	if err != nil {
		return &Error{name + suffix, Damaged, cause(err)}
	}
	for _, other := range places[found] {
		// Where letter case does not count in file names, the file itself can be listed under another spelling.
		if !strings.EqualFold(other, name) {
			return &Error{name + suffix, Copied, fmt.Sprintf("%s, and %s holds the same recording", recordedAs, other+whole)}
		}
	}
	return nil
}

// repeat returns the end of a name, which no renaming changes: the "2" of "coercion/model/baseline/task-2".
func repeat(name string) string { return name[strings.LastIndexAny(name, "/-")+1:] }

// placesOnce lists the names under which each recording is stored. It reads the headers when first asked.
func (s *Shelf) placesOnce() func() (map[origin][]string, error) {
	return sync.OnceValues(func() (map[origin][]string, error) {
		places := map[origin][]string{}
		err := s.walk(".", func(name, suffix string) {
			if found, ok := readOrigin(s.path(name, suffix)); ok && (suffix == whole || suffix == part) {
				places[found] = append(places[found], name)
			}
		})
		return places, err
	})
}

// Unnamed returns a digest of a recording that does not name its conversation, and otherwise "".
// Two equal digests suggest a copy, but do not prove one: a server may answer twice alike within a second.
func (t *Tape) Unnamed() string {
	if t.old == nil || t.old.origin.Conversation != "" || t.from != t.name+whole {
		return ""
	}
	fields := []string{t.old.origin.Started.String()}
	for _, call := range t.old.calls {
		fields = append(fields, call.Response.Headers.Get(checksumHeader), call.Response.Headers.Get(recordedHeader))
	}
	return digest(fields...)
}
