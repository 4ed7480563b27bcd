// Package workspace deals with the directory where a conversation works.
package workspace

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/botmux/botmux/internal/chat"
)

// The largest file and the largest image that Lark takes, in MB.
const (
	maxFileMB  = 30
	maxImageMB = 10
)

// CopyOut copies images and files from below workdir into spool, so that what
// is sent is what they hold just now. If one cannot be copied, none is.
func CopyOut(workdir, spool string, images, files []string) ([]chat.File, error) {
	var copies []chat.File
	for i, path := range slices.Concat(images, files) {
		file := chat.File{Path: filepath.Join(spool, rand.Text()), Name: filepath.Base(path), Image: i < len(images)}
		copies = append(copies, file)
		if err := copyOne(workdir, path, file); err != nil {
			RemoveCopies(copies)
			return nil, err
		}
	}
	return copies, nil
}

// WriteText puts a text into the spool, at path, in place of whatever an earlier try has left there.
func WriteText(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Sync(), file.Close())
}

// RemoveCopies is for copies that will not be sent after all.
func RemoveCopies(copies []chat.File) {
	for _, file := range copies {
		_ = os.Remove(file.Path) // it may not have been made
	}
}

func copyOne(workdir, path string, to chat.File) error {
	source, err := openBelow(workdir, path)
	if err != nil {
		return err
	}
	defer source.Close()
	limitMB := int64(maxFileMB)
	if to.Image {
		limitMB = maxImageMB
	}
	info, err := source.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > limitMB<<20 {
		return fmt.Errorf("%s is not a file of 1 byte to %d MB, which is what Lark takes", path, limitMB)
	}

	if err := os.MkdirAll(filepath.Dir(to.Path), 0o700); err != nil {
		return err
	}
	copied, err := os.OpenFile(to.Path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, io.LimitReader(source, limitMB<<20))
	return errors.Join(err, copied.Sync(), copied.Close())
}

// openBelow opens path if, with its symbolic links resolved, it lies below dir.
func openBelow(dir, path string) (*os.File, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	dir, err = filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	name, err := filepath.Rel(dir, resolved)
	if err != nil || !filepath.IsLocal(name) {
		return nil, fmt.Errorf("%s is not below the conversation's directory %s: copy it there first", path, dir)
	}
	root, err := os.OpenRoot(dir) // no link leads out of a root, not even one that is made this instant
	if err != nil {
		return nil, err
	}
	defer root.Close() //nolint:errcheck // it was only read
	return root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}
