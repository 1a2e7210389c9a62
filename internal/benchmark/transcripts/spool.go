package transcripts

import (
	"bytes"
	"crypto/rand"
	"encoding/gob"
	"fmt"
	"io"
	"os"
)

// A spool keeps exhibits out of memory between planning and judging. So the logs are read once,
// and what is judged is what was planned, even if they are still being written.
type spool struct {
	file *os.File
	size int64
}

// A slot is an exhibit's place in the spool.
type slot struct{ offset, length int64 }

// newSpool makes a temporary file with no name, which goes with the process however that ends.
func newSpool() (*spool, error) {
	// On Windows, only a file that was opened through a root can be removed while it is open.
	root, err := os.OpenRoot(os.TempDir())
	if err != nil {
		return nil, spoolError(err)
	}
	defer root.Close()
	name := "rung-" + rand.Text()
	file, err := root.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, spoolError(err)
	}
	if err := root.Remove(name); err != nil {
		return nil, spoolError(err)
	}
	return &spool{file: file}, nil
}

func spoolError(err error) error {
	return fmt.Errorf("temporary file: %w; set TMPDIR to a folder with as much room as the logs take up", err)
}

func (s *spool) put(e exhibit) (slot, error) {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(e); err != nil {
		return slot{}, err
	}
	at := slot{offset: s.size, length: int64(encoded.Len())}
	if _, err := s.file.WriteAt(encoded.Bytes(), at.offset); err != nil {
		return slot{}, spoolError(err)
	}
	s.size += at.length
	return at, nil
}

// get is safe for concurrent use.
func (s *spool) get(at slot) (e exhibit, err error) {
	if err := gob.NewDecoder(io.NewSectionReader(s.file, at.offset, at.length)).Decode(&e); err != nil {
		return exhibit{}, spoolError(err)
	}
	return e, nil
}
