package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"

	"github.com/botmux/botmux/internal/support/paths"
)

// The reasons why a file may not leave its folder.
var (
	ErrOutside = errors.New("not below the conversation's directory")
	ErrPrivate = errors.New("may hold keys or passwords, and is never sent")
)

// Folder is a conversation's directory. All that goes from there to the chat is read through it.
type Folder struct {
	Dir string
	// Private are files and directories that never leave, though they may lie below Dir.
	Private []string
}

var (
	// secretName matches the paths at which well-known programs keep keys and passwords.
	secretName = regexp.MustCompile(`(?i)(^|/)(\.(ssh|gnupg|aws|kube|git)/|` +
		`(\.env(\.[^/]*)?|\.(netrc|npmrc|pypirc|git-credentials)|id_(rsa|ecdsa|ed25519))$)`)
	templateName = regexp.MustCompile(`(?i)(^|/)\.env\.(example|sample|template|dist)$`)
)

// isPrivate reports whether a file must never be sent. The path is absolute and has no links,
// and all of it counts, since the folder itself may lie in a private place.
func (f Folder) isPrivate(path string) bool {
	holdsPath := func(private string) bool { return paths.IsWithin(WithoutLinks(private), path) }
	hasSecretName := secretName.MatchString(path) && !templateName.MatchString(path)
	return hasSecretName || slices.ContainsFunc(f.Private, holdsPath)
}

// locate returns the name of a path below the folder, with its links resolved. It need not exist.
func (f Folder) locate(path string) (name string, err error) {
	dir, whole := WithoutLinks(f.Dir), path
	if !filepath.IsAbs(path) {
		whole = filepath.Join(dir, path)
	}
	whole = WithoutLinks(whole)
	switch {
	case !paths.IsWithin(dir, whole):
		return "", fmt.Errorf("%s is %w %s: copy it there first", path, ErrOutside, dir)
	case f.isPrivate(whole):
		return "", fmt.Errorf("%s %w", path, ErrPrivate)
	}
	return filepath.Rel(dir, whole)
}

func (f Folder) open(path string) (*os.File, error) {
	name, err := f.locate(path)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(f.Dir) // this also stops a link that has been made since locate looked
	if err != nil {
		return nil, err
	}
	defer root.Close()                                            //nolint:errcheck // it was only read
	return root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // opening a named pipe must not wait
}

// WithoutLinks resolves the symbolic links in as much of a path as exists.
func WithoutLinks(path string) string {
	path = filepath.Clean(path)
	resolved, err := filepath.EvalSymlinks(path)
	if parent := filepath.Dir(path); err != nil && parent != path {
		return filepath.Join(WithoutLinks(parent), filepath.Base(path))
	}
	return resolved
}
