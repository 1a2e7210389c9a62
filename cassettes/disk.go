package cassettes

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// maxFileBytes is far above what twelve turns of the largest allowed responses take.
const maxFileBytes = 1 << 30

// read returns nil for a file that does not exist.
func (s *Shelf) read(name, suffix string) (*file, error) {
	path := s.path(name, suffix)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil && info.Size() > maxFileBytes {
		return nil, &Error{name + suffix, Damaged, "it is larger than the limit of 1 GiB; move it away"}
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, &Error{name + suffix, Damaged, cause(err) + "; make it readable, or move it away"}
	}
	f, err := decode(data)
	if err != nil {
		return nil, &Error{name + suffix, Unsupported, err.Error()}
	}
	return &f, nil
}

func (s *Shelf) has(name, suffix string) bool {
	_, err := os.Lstat(s.path(name, suffix))
	return !errors.Is(err, fs.ErrNotExist)
}

// readSession reads a file's header alone, and reports whether it is a cassette's.
func readSession(path string) (Session, bool) {
	f, err := os.Open(path)
	if err != nil {
		return Session{}, false
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(f, 256)) // An unreadable file has no header.
	content, err := decode(head)
	return content.session, err == nil && bytes.Contains(head, []byte(stampPrefix+`{"format":`))
}

// replace gives path its new content whole or not at all.
func replace(path string, data []byte) error {
	temp := path + ".tmp"
	if err := writeSynced(temp, os.O_TRUNC, data); err != nil {
		return errors.Join(err, ignoreAbsent(os.Remove(temp)))
	}
	return os.Rename(temp, path)
}

// writeSynced returns once data is on disk.
func writeSynced(path string, flag int, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o644)
	if err != nil {
		return err
	}
	if _, err = f.Write(data); err == nil {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}

func ignoreAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
