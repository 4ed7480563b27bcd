package workspace

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/chat"
)

// The largest file and the largest image that Lark takes, in MB.
const (
	maxFileMB  = 30
	maxImageMB = 10
)

// ErrNotSendable says that Lark would not take a file. Its text ends a sentence that names the limits.
var ErrNotSendable = errors.New("which is what Lark takes")

// CopyAll copies images and files into spool, so that what is sent is what they hold just now.
// If one cannot be copied, none is.
func (f Folder) CopyAll(spool string, images, files []string) ([]chat.File, error) {
	var copies []chat.File
	for i, path := range slices.Concat(images, files) {
		file := chat.File{Path: filepath.Join(spool, rand.Text()), Name: filepath.Base(path), Image: i < len(images)}
		copies = append(copies, file)
		if err := f.copy(path, file); err != nil {
			RemoveCopies(copies)
			return nil, err
		}
	}
	return copies, nil
}

// Copy copies one file to a path in the spool. It is sent as a picture if it is one.
func (f Folder) Copy(path, to string) (chat.File, error) {
	file := chat.File{Path: to, Name: filepath.Base(path), Image: f.IsPicture(path)}
	if err := f.copy(path, file); err != nil {
		RemoveCopies([]chat.File{file})
		return chat.File{}, err
	}
	return file, nil
}

// IsPicture reports whether a path names a picture that may be sent as one.
func (f Folder) IsPicture(path string) bool {
	const sniffLength = 512
	file, err := f.open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	if checkSendable(file, maxImageMB) != nil {
		return false
	}
	head, _ := io.ReadAll(io.LimitReader(file, sniffLength)) // what cannot be read is no picture
	return strings.HasPrefix(http.DetectContentType(head), "image/")
}

func (f Folder) copy(path string, to chat.File) error {
	source, err := f.open(path)
	if err != nil {
		return err
	}
	defer source.Close()
	limitMB := int64(maxFileMB)
	if to.Image {
		limitMB = maxImageMB
	}
	if err := checkSendable(source, limitMB); err != nil {
		return fmt.Errorf("%s is %w", path, err)
	}
	return writeCopy(to.Path, io.LimitReader(source, limitMB<<20))
}

func checkSendable(file *os.File, limitMB int64) error {
	info, err := file.Stat()
	isSendable := err == nil && info.Mode().IsRegular() && info.Size() > 0 && info.Size() <= limitMB<<20
	if !isSendable {
		return fmt.Errorf("not a file of 1 byte to %d MB, %w", limitMB, ErrNotSendable)
	}
	return nil
}

// WriteText puts a text into the spool.
func WriteText(path, text string) error { return writeCopy(path, strings.NewReader(text)) }

// writeCopy replaces whatever an earlier try has left at path.
func writeCopy(path string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}

// RemoveCopies is for copies that will not be sent after all.
func RemoveCopies(copies []chat.File) {
	for _, file := range copies {
		_ = os.Remove(file.Path) // it may not have been made
	}
}
