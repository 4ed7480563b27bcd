// Package wholefile writes files so that neither a reader nor a crash finds half of one.
package wholefile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// WithDraft writes a private file beside path, syncs it, and calls use with its name.
// The draft is removed afterwards, so use has to rename or link it if it is to stay.
func WithDraft(path string, write func(io.Writer) error, use func(draft string) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name()) //nolint:errcheck // after a rename it is gone
	if err := errors.Join(write(draft), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return use(draft.Name())
}

// Bytes returns a function for WithDraft that writes data.
func Bytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// Replace leaves either the old file at path or the new one, whenever it is interrupted.
func Replace(path string, data []byte, mode fs.FileMode) error {
	return WithDraft(path, Bytes(data), func(draft string) error {
		if err := os.Chmod(draft, mode); err != nil {
			return err
		}
		return os.Rename(draft, path)
	})
}
