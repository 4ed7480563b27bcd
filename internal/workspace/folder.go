package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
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

// isPrivate takes a path without links, and its name below the folder.
func (f Folder) isPrivate(path, name string) bool {
	holdsPath := func(private string) bool {
		private = withoutLinks(private)
		return isWithin(private, path) && !isWithin(private, withoutLinks(f.Dir)) // a worktree lies in the state directory
	}
	return secretName.MatchString(name) && !templateName.MatchString(name) || slices.ContainsFunc(f.Private, holdsPath)
}

// locate returns the name of a path below the folder, with its links resolved. It need not exist.
func (f Folder) locate(path string) (name string, err error) {
	dir, whole := withoutLinks(f.Dir), path
	if !filepath.IsAbs(path) {
		whole = filepath.Join(dir, path)
	}
	whole = withoutLinks(whole)
	name, err = filepath.Rel(dir, whole)
	switch {
	case err != nil || !filepath.IsLocal(name):
		return "", fmt.Errorf("%s is %w %s: copy it there first", path, ErrOutside, dir)
	case f.isPrivate(whole, name):
		return "", fmt.Errorf("%s %w", path, ErrPrivate)
	}
	return name, nil
}

func (f Folder) open(path string) (*os.File, error) {
	name, err := f.locate(path)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(f.Dir) // no link leads out of a root, not even one that is made this instant
	if err != nil {
		return nil, err
	}
	defer root.Close() //nolint:errcheck // it was only read
	return root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// withoutLinks resolves the symbolic links in as much of a path as exists.
func withoutLinks(path string) string {
	path = filepath.Clean(path)
	resolved, err := filepath.EvalSymlinks(path)
	if parent := filepath.Dir(path); err != nil && parent != path {
		return filepath.Join(withoutLinks(parent), filepath.Base(path))
	}
	return resolved
}

func isWithin(dir, path string) bool {
	name, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(name)
}
